/* Compares each cell with the least-squares plane through a window: cl/terrain/moments.cl. */
#ifndef CLP_OPS_TERRAIN_MOMENTS_H
#define CLP_OPS_TERRAIN_MOMENTS_H

#include "compute/trial.h"
#include "ops/terrain/launch.h"
#include "ops/terrain/mean_window.h"

typedef struct clp_mean_result {
    int gives;        /* It is one of the CLP_GIVES values. */
    bool has_earlier; /* The output holds the largest deviation so far. */
    double lightness;
} clp_mean_result;

clplace_status clp_mean_enqueue(const clp_node *node, const clp_node_tile *tile,
                                const clp_mean_window *window, clp_mean_result result);

/* The part of the program's trial that has a short window. */
clplace_status clp_short_window_trial(clp_trial *trial);

/* For a composite operation: adds `local-relief` over a square or a Gaussian. */
clplace_status clp_add_relief(clplace_graph *graph, const clp_node *heights, clp_mean_shape shape,
                              const clp_lengths *size, const clp_node **node);

#endif
