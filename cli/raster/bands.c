#include "raster/bands.h"

#include "base/text.h"
#include "message.h"
#include "raster/graph.h"
#include "raster/report.h"

#include <clplace/stream.h>

#include <stdio.h>
#include <stdlib.h>

/* The streams of a call. The first two are read, perhaps while another thread writes the others. */
typedef enum role {
    INPUT,
    INPUT_MASK,
    OUTPUT,
    OUTPUT_MASK,
    ROLES
} role;

enum {
    SMALL_CELLS = 1 << 20
};

typedef struct batch batch;

typedef struct channel {
    batch *work;
    role purpose;
    clplace_array *array;
    char failure[CLP_MESSAGE_SIZE]; /* of its callback, whose thread may be gone */
} channel;

struct batch {
    cli_bands *bands;
    const cli_raster *raster;
    int *numbers; /* of the bands that are not alpha */
    int total;
    int first, count; /* those of the present call */
    int stack_rank;   /* 1 if the streams have an axis for them, else 0 */
    cli_graph graph;
    clplace_job *job;
    channel channels[ROLES];
};

static clplace_status read_band(cli_source *feed, int band, const cli_box *box, void *cells)
{
    const cli_nodata nodata = cli_raster_nodata(&feed->raster, band);
    CLP_TRY(feed->format->read(feed, band, box, feed->raster.type, cells));
    cli_nodata_snap(&nodata, cells, (size_t)cli_box_cells(box, feed->raster.rank));
    return CLPLACE_OK;
}

/* The library keeps valid results from being equal to the nodata, but not from being near it. */
static clplace_status write_band(cli_sink *sink, int band, const cli_box *box, const void *cells)
{
    const cli_nodata nodata = {sink->plan.nodata, sink->plan.type, sink->plan.is_float16};
    const size_t count = (size_t)cli_box_cells(box, sink->plan.source->raster.rank);
    if (!cli_nodata_has_near(&nodata, cells, count))
        return sink->format->write(sink, band, box, cells);
    const size_t size = count * clplace_type_size(nodata.type);
    void *moved = malloc(size);
    if (!moved)
        return clp_fail_host_memory();
    memcpy(moved, cells, size);
    cli_nodata_avoid(&nodata, moved, count);
    const clplace_status status = sink->format->write(sink, band, box, moved);
    free(moved);
    return status;
}

static clplace_status move_band(const channel *way, int band, const cli_box *box, void *cells)
{
    cli_bands *bands = way->work->bands;
    cli_source *feed = bands->feed;
    switch (way->purpose) {
    case INPUT:
        return read_band(feed, band, box, cells);
    case INPUT_MASK:
        return feed->format->read_mask(feed, band, box, cells);
    case OUTPUT:
        return write_band(bands->sink, band, box, cells);
    default:
        return cli_holes_add(&bands->holes, box, cells);
    }
}

static int move_box(void *user, const int64_t *start, const int64_t *count, void *cells)
{
    channel *way = user;
    const batch *work = way->work;
    const int rank = work->raster->rank;
    cli_box box = {{0}, {0}};
    memcpy(box.start, start + work->stack_rank, (size_t)rank * sizeof *start);
    memcpy(box.extent, count + work->stack_rank, (size_t)rank * sizeof *count);
    const int64_t bytes =
        cli_box_cells(&box, rank) * (int64_t)clplace_type_size(clplace_array_type(way->array));
    const int *numbers = work->numbers + work->first + (work->stack_rank ? start[0] : 0);
    for (int64_t i = 0; i < (work->stack_rank ? count[0] : 1); i++) {
        if (move_band(way, numbers[i], &box, (char *)cells + i * bytes) != CLPLACE_OK) {
            (void)snprintf(way->failure, sizeof way->failure, "%s", clplace_error_message());
            return 1;
        }
    }
    return 0;
}

static int write_box(void *user, const int64_t *start, const int64_t *count, const void *cells)
{
    return move_box(user, start, count, (void *)cells);
}

/* A split that is asked for may cut the blocks of a raster so small that GDAL's cache joins them.
 */
static void find_output_block(const batch *work, int64_t *block)
{
    const cli_bands *bands = work->bands;
    const int rank = work->raster->rank;
    const cli_box whole = cli_raster_whole(work->raster);
    if (bands->request->split > CLPLACE_SPLIT_NONE && cli_box_cells(&whole, rank) <= SMALL_CELLS)
        return;
    for (int axis = 0; axis < rank; axis++) {
        const int64_t usual = axis >= rank - 2 ? bands->format->block_side : 0;
        block[axis] = bands->sink ? bands->sink->block[axis] : usual;
    }
}

static clplace_status open_channel(batch *work, role purpose, clplace_type type)
{
    const cli_bands *bands = work->bands;
    channel *way = &work->channels[purpose];
    const bool is_read = purpose < OUTPUT;
    const cli_raster *raster = is_read ? &bands->feed->raster : work->raster;
    const size_t size = (size_t)raster->rank * sizeof(int64_t);
    clplace_stream stream = clplace_stream_default();
    stream.read = is_read ? move_box : NULL;
    stream.write = is_read ? NULL : write_box;
    stream.user = way;
    if (is_read)
        memcpy(stream.block + work->stack_rank, raster->block, size);
    else
        find_output_block(work, stream.block + work->stack_rank);
    int64_t shape[CLPLACE_MAX_RANK] = {work->count};
    memcpy(shape + work->stack_rank, raster->shape, size);
    *way = (channel){.work = work, .purpose = purpose};
    return clplace_array_stream(&stream, type, raster->rank + work->stack_rank, shape, &way->array);
}

static clplace_status open_channels(batch *work)
{
    const cli_bands *bands = work->bands;
    CLP_TRY(open_channel(work, INPUT, bands->feed->raster.type));
    CLP_TRY(open_channel(work, OUTPUT, bands->plan.type));
    if (cli_raster_has_masks(&bands->feed->raster))
        CLP_TRY(open_channel(work, INPUT_MASK, CLPLACE_UINT8));
    return bands->holes.needs_results ? open_channel(work, OUTPUT_MASK, CLPLACE_UINT8) : CLPLACE_OK;
}

static int report_progress(void *user, double fraction)
{
    const batch *work = user;
    const cli_filter_task *task = work->bands->task;
    return task->progress(task->progress_user,
                          (work->first + fraction * work->count) / work->total);
}

static clplace_status call_library(batch *work, clplace_job_arrays arrays)
{
    cli_bands *bands = work->bands;
    clplace_run_options options = clplace_run_options_default();
    options.device = bands->task->device;
    options.split = bands->request->split;
    options.progress = bands->task->progress ? report_progress : NULL;
    options.progress_user = work;
    if (bands->task->candidates) {
        clplace_plan *plan = NULL;
        CLP_TRY(clplace_plan_job(bands->runtime, work->job, arrays, &options, &plan));
        return cli_candidates_add_plan(bands->task->candidates, plan);
    }
    clplace_report report = clplace_report_default();
    const clplace_status status =
        clplace_job_run(bands->runtime, work->job, arrays, &options, &report);
    clp_report_add(bands->total, &report);
    bands->clipped_cells += report.clipped_cells;
    return status;
}

static cli_number nodata_of(const batch *work, int index)
{
    return work->bands->feed->raster.bands[work->numbers[index]].nodata;
}

static clplace_status build_graph(batch *work)
{
    const cli_bands *bands = work->bands;
    const cli_graph_input input = {bands->feed->raster.type, work->raster->rank, work->stack_rank,
                                   nodata_of(work, work->first),
                                   .has_mask = work->channels[INPUT_MASK].array != NULL};
    CLP_TRY(cli_graph_build(&work->graph, bands->request, &input));
    clplace_output_options options = clplace_output_options_default();
    options.nodata = cli_nodata_value(bands->plan.nodata, bands->plan.type);
    options.has_mask = work->channels[OUTPUT_MASK].array != NULL;
    options.minuend = bands->request->residual ? work->graph.input : 0;
    return clplace_graph_output(work->graph.handle, work->graph.result, &options);
}

static clplace_status filter_stack(batch *work)
{
    CLP_TRY(open_channels(work));
    CLP_TRY(build_graph(work));
    const clplace_array *inputs[] = {work->channels[INPUT].array, work->channels[INPUT_MASK].array};
    clplace_array *outputs[] = {work->channels[OUTPUT].array, work->channels[OUTPUT_MASK].array};
    const clplace_job_arrays arrays = {inputs, inputs[1] ? 2 : 1, outputs, outputs[1] ? 2 : 1};
    int64_t start[CLPLACE_MAX_RANK] = {0};
    memcpy(start + work->stack_rank, work->bands->place.start,
           (size_t)work->raster->rank * sizeof *start);
    CLP_TRY(clplace_job_create(work->graph.handle, arrays, start, &work->job));
    return call_library(work, arrays);
}

static clplace_status explain(const batch *work, clplace_status status, cli_culprit *culprit)
{
    for (const channel *way = work->channels; way < work->channels + ROLES; way++) {
        if (*way->failure) {
            *culprit = way->purpose < OUTPUT ? CLI_BLAMES_INPUT : CLI_BLAMES_OUTPUT;
            return cli_fail("%s", way->failure);
        }
    }
    if (status == CLPLACE_ERROR_ARGUMENT && clplace_error_code() == CLPLACE_CAUSE_UNMARKED_HOLES)
        return clp_fail_argument("%s; give --nodata-out or a float --dtype",
                                 clplace_error_message());
    return status;
}

static clplace_status filter_all(batch *work, cli_culprit *culprit)
{
    for (int band = 0; band < work->raster->band_count; band++) {
        if (!work->raster->bands[band].is_alpha)
            work->numbers[work->total++] = band;
    }
    for (; work->first < work->total; work->first += work->count) {
        work->count = 1;
        while (work->first + work->count < work->total && work->raster->rank < CLPLACE_MAX_RANK &&
               cli_number_equals(nodata_of(work, work->first),
                                 nodata_of(work, work->first + work->count)))
            work->count++;
        work->stack_rank = work->count > 1;
        const clplace_status status = explain(work, filter_stack(work), culprit);
        clplace_job_release(work->job);
        clplace_graph_release(work->graph.handle);
        work->job = NULL;
        work->graph.handle = NULL;
        for (int i = 0; i < ROLES; i++) {
            clplace_array_release(work->channels[i].array);
            work->channels[i].array = NULL;
        }
        CLP_TRY(status);
    }
    return CLPLACE_OK;
}

clplace_status cli_filter_bands(cli_bands *bands, cli_culprit *culprit)
{
    const cli_raster *raster = &bands->plan.source->raster;
    batch work = {bands, raster, .numbers = calloc((size_t)raster->band_count, sizeof(int))};
    *culprit = CLI_BLAMES_FILTER;
    const clplace_status status =
        work.numbers ? filter_all(&work, culprit) : clp_fail_host_memory();
    free(work.numbers);
    return status;
}
