/* Which cells of a mosaic its tiles cover. */
#ifndef CLI_RASTER_COVERAGE_H
#define CLI_RASTER_COVERAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The rows from `top` up to `bottom`, in the columns from `left` up to `right`. */
typedef struct cli_rectangle {
    int64_t top, left, bottom, right;
} cli_rectangle;

/* A file that gives a mosaic some of its cells. */
typedef struct cli_tile {
    const char *path;
    cli_rectangle area;
} cli_tile;

/* It may be empty. */
cli_rectangle cli_rectangle_overlap(cli_rectangle a, cli_rectangle b);
bool cli_rectangle_is_empty(cli_rectangle area);
bool cli_rectangles_meet(cli_rectangle a, cli_rectangle b);
size_t cli_rectangle_cells(cli_rectangle area);

/* Sorts by column and then by row, as cli_tiles_cover() needs them. */
void cli_tiles_sort(cli_tile *tiles, size_t count);
bool cli_tiles_cover(const cli_tile *tiles, size_t count, cli_rectangle area);

/* Sets one byte for each cell of `area`: 1 where no tile lies, else 0. */
void cli_tiles_mark_gaps(const cli_tile *tiles, size_t count, cli_rectangle area, uint8_t *gaps);

#endif
