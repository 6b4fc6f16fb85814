#include "formats/grid.h"

#include <math.h>
#include <string.h>

static double determinant(const double *transform)
{
    return transform[1] * transform[5] - transform[2] * transform[4];
}

cli_grid cli_grid_make(const double transform[6], int64_t rows, int64_t columns)
{
    cli_grid grid = {.rows = rows, .columns = columns};
    memcpy(grid.transform, transform, sizeof grid.transform);
    grid.is_set = isnormal(determinant(transform)) && isfinite(transform[0] + transform[3]);
    return grid;
}

cli_point cli_grid_to_ground(const cli_grid *grid, double column, double row)
{
    const double *t = grid->transform;
    return (cli_point){t[0] + column * t[1] + row * t[2], t[3] + column * t[4] + row * t[5]};
}

/* Where a corner of one grid's cells lies among those of `base`. */
static cli_point carry(const cli_grid *grid, const cli_grid *base, double column, double row)
{
    const double *t = base->transform;
    const cli_point ground = cli_grid_to_ground(grid, column, row);
    const double x = ground.x - t[0];
    const double y = ground.y - t[3];
    return (cli_point){(x * t[5] - y * t[2]) / determinant(t),
                       (y * t[1] - x * t[4]) / determinant(t)};
}

static bool is_near(cli_point a, double x, double y)
{
    return fabs(a.x - x) <= CLI_GRID_TOLERANCE && fabs(a.y - y) <= CLI_GRID_TOLERANCE;
}

cli_grid_match cli_grid_locate(const cli_grid *grid, const cli_grid *base, cli_point *start)
{
    const double width = (double)grid->columns;
    const double height = (double)grid->rows;
    const cli_point first = *start = carry(grid, base, 0, 0);
    if (!is_near(carry(grid, base, width, 0), first.x + width, first.y) ||
        !is_near(carry(grid, base, 0, height), first.x, first.y + height))
        return CLI_GRIDS_DIFFER_IN_CELLS;
    if (!is_near(first, round(first.x), round(first.y)))
        return CLI_GRIDS_ARE_SHIFTED;
    *start = (cli_point){round(first.x), round(first.y)};
    return CLI_GRIDS_MATCH;
}
