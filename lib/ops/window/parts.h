/* A separable filter as parts that each look along one axis: see clp_division. */
#ifndef CLP_OPS_WINDOW_PARTS_H
#define CLP_OPS_WINDOW_PARTS_H

#include "graph/graph.h"

/* Sets the division of a filter whose stage and halo are fitted. */
void clp_filter_divide(clp_fitted_node *fitted);

clplace_status clp_filter_enqueue_part(const clp_fitted_node *fitted, clp_node_tile *tile, int part,
                                       const cl_mem *outputs);

#endif
