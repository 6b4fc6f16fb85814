/* Where a raster's cells lie on the ground, and how two rasters lie to each other. */
#ifndef CLI_FORMATS_GRID_H
#define CLI_FORMATS_GRID_H

#include <stdbool.h>
#include <stdint.h>

/* Grids may be off by this part of a cell, because text headers round their coordinates. */
#define CLI_GRID_TOLERANCE 0.01

typedef struct cli_grid {
    bool is_set;
    double transform[6]; /* from column and row to the ground, in GDAL's order; it has an inverse */
    int64_t rows, columns;
} cli_grid;

typedef struct cli_point {
    double x, y;
} cli_point;

typedef enum cli_grid_match {
    CLI_GRIDS_MATCH,
    CLI_GRIDS_DIFFER_IN_CELLS, /* in their size or direction */
    CLI_GRIDS_ARE_SHIFTED      /* by a part of a cell */
} cli_grid_match;

/* The grid is not set if the transform has no inverse. */
cli_grid cli_grid_make(const double transform[6], int64_t rows, int64_t columns);

cli_point cli_grid_to_ground(const cli_grid *grid, double column, double row);

/* Gives the column and row of `base` at which `grid` starts. They are whole if the grids match. */
cli_grid_match cli_grid_locate(const cli_grid *grid, const cli_grid *base, cli_point *start);

#endif
