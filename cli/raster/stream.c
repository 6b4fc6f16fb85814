#include "raster/stream.h"

#include "raster/voids.h"

#include <clplace/stream.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALL_CELLS = 1 << 20
};

static const cli_raster *raster_of(const cli_stream *stream)
{
    return &(stream->source ? stream->source : stream->output->plan.source)->raster;
}

static clplace_status read_band(cli_source *feed, int band, const cli_box *box, void *cells)
{
    const cli_nodata nodata = cli_raster_nodata(&feed->raster, band);
    CLP_TRY(feed->format->read(feed, band, box, feed->raster.type, cells));
    cli_nodata_snap(&nodata, cells, (size_t)cli_box_cells(box, feed->raster.rank));
    return cli_voids_add(feed, band, box, cells);
}

/* A format that keeps the input's order of rows gets them as they were stored. */
static clplace_status write_rows(cli_sink *sink, int band, const cli_box *box, const void *cells)
{
    const cli_raster *raster = &sink->plan.source->raster;
    if (!sink->flips_rows)
        return sink->format->write(sink, band, box, cells);
    cli_box flipped = *box;
    void *rows = cli_box_flip(&flipped, raster->shape[0], cells, sink->plan.type);
    const clplace_status status =
        rows ? sink->format->write(sink, band, &flipped, rows) : clp_fail_host_memory();
    free(rows);
    return status;
}

/* The library keeps valid results from being equal to the nodata, but not from being near it. */
static clplace_status write_band(cli_sink *sink, int band, const cli_box *box, const void *cells)
{
    const cli_nodata nodata = {sink->plan.nodata, sink->plan.type, sink->plan.is_float16};
    const size_t count = (size_t)cli_box_cells(box, sink->plan.source->raster.rank);
    if (!cli_nodata_has_near(&nodata, cells, count))
        return write_rows(sink, band, box, cells);
    const size_t size = count * clplace_type_size(nodata.type);
    void *moved = malloc(size);
    if (!moved)
        return clp_fail_host_memory();
    memcpy(moved, cells, size);
    cli_nodata_avoid(&nodata, moved, count);
    const clplace_status status = write_rows(sink, band, box, moved);
    free(moved);
    return status;
}

static clplace_status move_band(const cli_stream *stream, int band, const cli_box *box, void *cells)
{
    cli_source *source = stream->source;
    if (source)
        return stream->is_mask ? source->format->read_mask(source, band, box, cells)
                               : read_band(source, band, box, cells);
    cli_output *output = stream->output;
    if (output->plan.band_count)
        band = cli_raster_data_bands(raster_of(stream), band) + stream->part;
    return stream->is_mask ? cli_holes_add(&output->holes, box, cells)
                           : write_band(output->sink, band, box, cells);
}

static size_t bytes_of(const cli_stream *stream, const cli_box *box)
{
    return (size_t)cli_box_cells(box, raster_of(stream)->rank) *
           clplace_type_size(clplace_array_type(stream->array));
}

/* `index` counts the arrays of the stack. */
static clplace_status move_array(const cli_stream *stream, int64_t index, const cli_box *box,
                                 char *cells)
{
    const cli_volumes *volumes = stream->stack.volumes;
    if (!volumes)
        return move_band(stream, stream->stack.bands[index], box, cells);
    const int64_t *pages = volumes->pages + index % volumes->count * volumes->depth;
    cli_box page = *box;
    page.extent[0] = 1;
    for (int64_t i = 0; i < box->extent[0]; i++, cells += bytes_of(stream, &page)) {
        page.start[0] = pages[box->start[0] + i];
        CLP_TRY(move_band(stream, stream->stack.bands[index / volumes->count], &page, cells));
    }
    return CLPLACE_OK;
}

static int move_box(void *user, const int64_t *start, const int64_t *count, void *cells)
{
    cli_stream *stream = user;
    const int rank = raster_of(stream)->rank;
    const int stack_rank = cli_stack_rank(&stream->stack);
    cli_box box = {{0}, {0}};
    memcpy(box.start, start + stack_rank, (size_t)rank * sizeof *start);
    memcpy(box.extent, count + stack_rank, (size_t)rank * sizeof *count);
    const int64_t first = stack_rank ? start[0] : 0;
    for (int64_t i = 0; i < (stack_rank ? count[0] : 1); i++) {
        if (move_array(stream, first + i, &box,
                       (char *)cells + (size_t)i * bytes_of(stream, &box)) != CLPLACE_OK) {
            (void)snprintf(stream->failure, sizeof stream->failure, "%s", clplace_error_message());
            return 1;
        }
    }
    return 0;
}

static int write_box(void *user, const int64_t *start, const int64_t *count, const void *cells)
{
    return move_box(user, start, count, (void *)cells);
}

/* A small raster may be split inside its blocks, because GDAL's cache then joins their parts. */
static void find_output_block(const cli_output *output, bool is_split, int64_t *block)
{
    const cli_raster *raster = &output->plan.source->raster;
    const cli_box whole = cli_raster_whole(raster);
    if (is_split && cli_box_cells(&whole, raster->rank) <= SMALL_CELLS)
        return;
    for (int axis = 0; axis < raster->rank; axis++) {
        const int64_t usual = axis >= raster->rank - 2 ? output->format->block_side : 0;
        block[axis] = output->sink ? output->sink->block[axis] : usual;
    }
}

cli_box cli_stack_box(const cli_stack *stack, const cli_raster *raster)
{
    cli_box box = cli_raster_whole(raster);
    if (stack->volumes)
        box.extent[0] = stack->volumes->depth;
    return box;
}

clplace_status cli_stream_open(cli_stream *stream, bool is_split)
{
    const cli_raster *raster = raster_of(stream);
    const int stack_rank = cli_stack_rank(&stream->stack);
    const size_t size = (size_t)raster->rank * sizeof(int64_t);
    clplace_stream callbacks = clplace_stream_default();
    callbacks.user = stream;
    if (stream->source) {
        callbacks.read = move_box;
        memcpy(callbacks.block + stack_rank, raster->block, size);
    } else {
        callbacks.write = write_box;
        find_output_block(stream->output, is_split, callbacks.block + stack_rank);
    }
    int64_t shape[CLPLACE_MAX_RANK] = {cli_stack_size(&stream->stack)};
    const cli_box whole = cli_stack_box(&stream->stack, raster);
    memcpy(shape + stack_rank, whole.extent, size);
    const clplace_type type = stream->source ? raster->type : stream->output->plan.type;
    return clplace_array_stream(&callbacks, stream->is_mask ? CLPLACE_UINT8 : type,
                                raster->rank + stack_rank, shape, &stream->array);
}
