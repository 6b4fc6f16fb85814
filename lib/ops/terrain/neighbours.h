/* The host's side of cl/terrain/neighbours.clh, for operations on a cell's eight neighbours. */
#ifndef CLP_OPS_TERRAIN_NEIGHBOURS_H
#define CLP_OPS_TERRAIN_NEIGHBOURS_H

#include "graph/node_trial.h"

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

/* The trial's ground is a plane that rises this much in a cell of 1 m. It has one hole. */
enum {
    CLP_TRIAL_RISE_EAST = 3,
    CLP_TRIAL_RISE_NORTH = 4
};

/* With its defaults the operation must give `wanted` there, right up to the hole and the borders.
 */
clplace_status clp_neighbours_trial(clp_trial *trial, const clp_descriptor *descriptor,
                                    double wanted);

#endif
