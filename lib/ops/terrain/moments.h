/* Compares each cell with the least-squares plane through a window: cl/terrain/moments.cl. */
#ifndef CLP_OPS_TERRAIN_MOMENTS_H
#define CLP_OPS_TERRAIN_MOMENTS_H

#include "ops/terrain/launch.h"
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

typedef struct clp_mean_result {
    int gives;        /* It is one of the CLP_GIVES values. */
    bool has_earlier; /* The output holds the largest deviation so far. */
    double lightness;
} clp_mean_result;

clplace_status clp_mean_enqueue(const clp_node *node, const clp_node_tile *tile,
                                const clp_mean_window *window, clp_mean_result result);

/* For a composite operation: adds `local-relief` over a square or a Gaussian. */
clplace_status clp_add_relief(clplace_graph *graph, const clp_node *heights, clp_mean_shape shape,
                              const clp_lengths *size, const clp_node **node);

#endif
