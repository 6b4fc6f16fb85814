/* Launches a kernel that finds its cells through cl/terrain/units.clh. */
#ifndef CLP_OPS_TERRAIN_LAUNCH_H
#define CLP_OPS_TERRAIN_LAUNCH_H

#include "cl/terrain/terrain_jobs.h"
#include "graph/graph.h"

/* The caller's axes that go down and across the tile's planes. */
static inline int clp_axis_down(const clp_node_tile *tile)
{
    return tile->job->order[tile->job->whole.rank - 2];
}

static inline int clp_axis_across(const clp_node_tile *tile)
{
    return tile->job->order[tile->job->whole.rank - 1];
}

static inline int64_t clp_plane_count(const clp_node_tile *tile)
{
    return clp_product(tile->shape, tile->job->whole.rank - 2);
}

/* These give units their box: all of the tile's planes, or only what is worth computing. */
clp_terrain_units clp_units_of_tile(const clp_node_tile *tile);
clp_terrain_units clp_units_of_kept(const clp_node_tile *tile);

/* Zeros the outputs of the tile's sharers, unless the units will write all their cells. */
clplace_status clp_clear_skipped(const clp_node_tile *tile, const clp_terrain_units *units);

/* Stores numbers as cells of the tile's type. `cells` has room for as many doubles. */
clp_argument clp_cells_argument(const clp_node_tile *tile, const double *values, size_t count,
                                double *cells);

typedef struct clp_terrain_kernel {
    const char *name;
    const char *source;
    double operations; /* This many for each cell is the cost model's guess, */
    double planes;     /* and it reads and writes this many planes. */
    int64_t cpu_strip, cpu_band;
} clp_terrain_kernel;

/* Cuts the box of `units`, which lies within one of the arguments, and launches the kernel. */
clplace_status clp_terrain_launch(const clp_node_tile *tile, const clp_terrain_kernel *kernel,
                                  clp_terrain_units *units, const clp_argument *arguments,
                                  size_t argument_count);

#endif
