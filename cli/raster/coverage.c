#include "raster/coverage.h"

#include "base/region.h"

#include <stdlib.h>
#include <string.h>

cli_rectangle cli_rectangle_overlap(cli_rectangle a, cli_rectangle b)
{
    return (cli_rectangle){clp_max(a.top, b.top), clp_max(a.left, b.left),
                           clp_min(a.bottom, b.bottom), clp_min(a.right, b.right)};
}

bool cli_rectangle_is_empty(cli_rectangle area)
{
    return area.bottom <= area.top || area.right <= area.left;
}

bool cli_rectangles_meet(cli_rectangle a, cli_rectangle b)
{
    return !cli_rectangle_is_empty(cli_rectangle_overlap(a, b));
}

size_t cli_rectangle_cells(cli_rectangle area)
{
    if (cli_rectangle_is_empty(area))
        return 0;
    return (size_t)(area.bottom - area.top) * (size_t)(area.right - area.left);
}

static int compare_tiles(const void *first, const void *second)
{
    const cli_rectangle *a = &((const cli_tile *)first)->area;
    const cli_rectangle *b = &((const cli_tile *)second)->area;
    if (a->left != b->left)
        return a->left < b->left ? -1 : 1;
    return (a->top > b->top) - (a->top < b->top);
}

void cli_tiles_sort(cli_tile *tiles, size_t count)
{
    if (count > 1)
        qsort(tiles, count, sizeof *tiles, compare_tiles);
}

/* The tiles that cover one row also cover the rows below it, until the first of them ends. */
bool cli_tiles_cover(const cli_tile *tiles, size_t count, cli_rectangle area)
{
    for (int64_t row = area.top; row < area.bottom;) {
        int64_t covered = area.left;
        int64_t next_row = area.bottom;
        for (size_t i = 0; i < count && tiles[i].area.left <= covered; i++) {
            const cli_rectangle *tile = &tiles[i].area;
            if (tile->top <= row && row < tile->bottom && tile->right > covered) {
                covered = tile->right;
                next_row = clp_min(next_row, tile->bottom);
            }
        }
        if (covered < area.right)
            return false;
        row = next_row;
    }
    return true;
}

void cli_tiles_mark_gaps(const cli_tile *tiles, size_t count, cli_rectangle area, uint8_t *gaps)
{
    const int64_t width = area.right - area.left;
    memset(gaps, 1, cli_rectangle_cells(area));
    for (size_t i = 0; i < count; i++) {
        const cli_rectangle part = cli_rectangle_overlap(tiles[i].area, area);
        for (int64_t row = part.top; row < part.bottom && part.left < part.right; row++)
            memset(gaps + (row - area.top) * width + part.left - area.left, 0,
                   (size_t)(part.right - part.left));
    }
}
