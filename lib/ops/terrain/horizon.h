/* What sky-view and openness share: their rays, and one scan along them. */
#ifndef CLP_OPS_TERRAIN_HORIZON_H
#define CLP_OPS_TERRAIN_HORIZON_H

#include "graph/graph.h"

typedef struct clp_horizon_parameters {
    clp_lengths radius, inner;
    int64_t directions;
    double azimuth; /* It is NaN for a sky that is equally bright all round. */
    bool is_negative;
} clp_horizon_parameters;

extern const clp_horizon_parameters clp_horizon_defaults;
extern const clp_parameter clp_horizon_radius, clp_horizon_inner, clp_horizon_directions;

/* For a `check`: checks the rays, and sets the halo. */
clplace_status clp_horizon_check(const clplace_graph *graph, clp_node *node,
                                 clplace_meaning meaning);

clplace_status clp_horizon_enqueue(const clp_fitted_node *fitted, clp_node_tile *tile);
bool clp_horizon_can_share(const clplace_graph *graph, const clp_sharers *sharers,
                           const clp_node *other);

/* Completes a descriptor that has one more parameter, beside those of the rays. */
#define CLP_HORIZON(parameter)                                                    \
    CLP_PARAMETERS(clp_horizon_defaults, &clp_horizon_radius, &clp_horizon_inner, \
                   &clp_horizon_directions, parameter),                           \
        .pins_axes = true, .enqueue = clp_horizon_enqueue, .can_share = clp_horizon_can_share

#endif
