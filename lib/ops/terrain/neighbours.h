/* The host's side of cl/terrain/neighbours.clh, for operations on a cell's eight neighbours. */
#ifndef CLP_OPS_TERRAIN_NEIGHBOURS_H
#define CLP_OPS_TERRAIN_NEIGHBOURS_H

#include "ops/terrain/trial.h"

/* For a `check`: the node reaches one row and one column, and gives float32 of this meaning. */
void clp_neighbours_check(const clplace_graph *graph, clp_node *node, clplace_meaning meaning);

typedef struct clp_neighbours_kernel {
    const char *name;
    const char *source;
    int operations; /* This many for each cell is the cost model's guess. */
    int64_t choices[2];
    double factors[3];
} clp_neighbours_kernel;

clplace_status clp_neighbours_enqueue(const clp_fitted_node *fitted, const clp_node_tile *tile,
                                      const clp_neighbours_kernel *kernel);

/* These are the values of a gradient's first choice. */
enum {
    CLP_ZEVENBERGEN_THORNE,
    CLP_HORN
};

/* It chooses the gradient. Its field is the first of the operation's parameters. */
extern const clp_parameter clp_gradient_method;

#endif
