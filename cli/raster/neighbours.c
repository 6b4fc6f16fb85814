#include "raster/neighbours.h"

#include "message.h"
#include "raster/unpacked.h"

#include <stdlib.h>

enum {
    MAX_OPEN = 32 /* A wide halo over small tiles would run out of file descriptors. */
};

clplace_status cli_neighbours_open(cli_neighbour_reader *reader, const cli_neighbours *neighbours,
                                   cli_number nodata)
{
    *reader = (cli_neighbour_reader){.neighbours = neighbours, .nodata = nodata};
    reader->sources = (cli_source **)calloc(neighbours->count + 1, sizeof(cli_source *));
    reader->feeds = (cli_source **)calloc(neighbours->count + 1, sizeof(cli_source *));
    return reader->sources && reader->feeds ? CLPLACE_OK : clp_fail_host_memory();
}

static void close_tile(cli_neighbour_reader *reader, size_t index)
{
    reader->open_count -= reader->sources[index] != NULL;
    cli_source_close(reader->feeds[index]);
    cli_source_close(reader->sources[index]);
    reader->sources[index] = reader->feeds[index] = NULL;
}

void cli_neighbours_close(cli_neighbour_reader *reader)
{
    for (size_t i = 0; reader->open_count > 0; i++)
        close_tile(reader, i);
    free((void *)reader->feeds);
    free((void *)reader->sources);
    *reader = (cli_neighbour_reader){0};
}

static void make_room(cli_neighbour_reader *reader)
{
    while (reader->open_count >= MAX_OPEN) {
        close_tile(reader, reader->next_to_close);
        reader->next_to_close = (reader->next_to_close + 1) % reader->neighbours->count;
    }
}

static clplace_status open_tile(cli_neighbour_reader *reader, size_t index)
{
    const cli_tile *tile = &reader->neighbours->tiles[index];
    cli_source *source;
    make_room(reader);
    CLP_TRY(cli_source_open(tile->path, &source));
    cli_raster *raster = &source->raster;
    cli_raster_widen(raster, reader->neighbours->place.type);
    cli_raster_set_nodata(raster, reader->nodata);
    if (!cli_raster_fits(raster, tile->area, reader->neighbours->place.type)) {
        cli_source_close(source);
        return cli_fail("it has changed since the run began");
    }
    reader->sources[index] = source;
    reader->open_count++;
    return CLPLACE_OK;
}

static clplace_status about_tile(const cli_tile *tile, clplace_status status)
{
    if (status != CLPLACE_OK)
        clp_error_prefix("its neighbour '%s'", tile->path);
    return status;
}

clplace_status cli_neighbours_source(cli_neighbour_reader *reader, size_t index,
                                     cli_source **source)
{
    if (!reader->sources[index])
        CLP_TRY(about_tile(&reader->neighbours->tiles[index], open_tile(reader, index)));
    *source = reader->sources[index];
    return CLPLACE_OK;
}

/* Cells with one byte each that marks the holes. */
typedef struct patch {
    cli_rectangle area;
    char *cells;
    uint8_t *holes;
} patch;

static void copy_valid(const patch *from, const patch *to, size_t cell_size)
{
    size_t i = 0;
    for (int64_t row = from->area.top; row < from->area.bottom; row++) {
        size_t k = (size_t)((row - to->area.top) * (to->area.right - to->area.left) +
                            from->area.left - to->area.left);
        for (int64_t column = from->area.left; column < from->area.right; column++, i++, k++) {
            if (from->holes[i])
                continue;
            memcpy(to->cells + k * cell_size, from->cells + i * cell_size, cell_size);
            to->holes[k] = 0;
        }
    }
}

static clplace_status read_tile(cli_neighbour_reader *reader, size_t index, int data_band,
                                const patch *whole)
{
    const cli_tile *tile = &reader->neighbours->tiles[index];
    cli_source *source;
    CLP_TRY(cli_neighbours_source(reader, index, &source));
    if (!reader->feeds[index])
        CLP_TRY(cli_unpack(source, reader->spill_folder, &reader->feeds[index]));
    patch part = {.area = cli_rectangle_overlap(tile->area, whole->area)};
    const size_t count = cli_rectangle_cells(part.area);
    const size_t cell_size = clplace_type_size(source->raster.type);
    part.cells = calloc(count, cell_size + 1);
    if (!part.cells)
        return clp_fail_host_memory();
    part.holes = (uint8_t *)part.cells + count * cell_size;
    const cli_box box = cli_box_within(part.area, tile->area);
    const clplace_status status = cli_source_read_with_holes(reader->feeds[index], data_band, &box,
                                                             NULL, part.cells, part.holes);
    if (status == CLPLACE_OK)
        copy_valid(&part, whole, cell_size);
    free(part.cells);
    return about_tile(tile, status);
}

clplace_status cli_neighbours_read(cli_neighbour_reader *reader, int data_band, cli_rectangle area,
                                   void *cells, uint8_t *holes)
{
    const patch whole = {area, cells, holes};
    memset(holes, 1, cli_rectangle_cells(area));
    for (size_t i = 0; i < reader->neighbours->count; i++) {
        if (cli_rectangles_meet(reader->neighbours->tiles[i].area, area))
            CLP_TRY(read_tile(reader, i, data_band, &whole));
    }
    return CLPLACE_OK;
}
