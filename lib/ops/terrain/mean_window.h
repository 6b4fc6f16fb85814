/* The windows over which terrain operations take means. */
#ifndef CLP_OPS_TERRAIN_MEAN_WINDOW_H
#define CLP_OPS_TERRAIN_MEAN_WINDOW_H

#include "ops/terrain/lengths.h"

typedef enum clp_mean_shape {
    CLP_MEAN_SQUARE,
    CLP_MEAN_GAUSSIAN,
    CLP_MEAN_ANNULUS
} clp_mean_shape;

typedef struct clp_mean_window {
    clp_mean_shape shape;
    clp_lengths size;  /* It is a radius, or a Gaussian's sigma. */
    clp_lengths inner; /* An annulus has the cells that lie farther away than this. */
} clp_mean_window;

/* How many cells the window reaches along one of the caller's axes on the ground. */
double clp_mean_reach(const clp_geometry *geometry, const clp_mean_window *window, int axis);

/* For a `check`: checks the window, sets the halo, and gives signed float32 of this meaning. */
clplace_status clp_mean_check(const clplace_graph *graph, clp_node *node,
                              const clp_mean_window *window, clplace_meaning meaning);

/*
 * The last row of a disk's column, counted from its middle; -1 if the column misses the disk.
 * Columns run along the first of the caller's `axes`.
 */
int64_t clp_half_column(const clp_geometry *geometry, const clp_lengths *radius, const int axes[2],
                        int64_t column);

#endif
