/* The passes by which a stage gets from its source to its target on one device. */
#ifndef CLP_OPS_WINDOW_ROUTE_H
#define CLP_OPS_WINDOW_ROUTE_H

#include "compute/convert.h"
#include "ops/window/stage.h"

bool clp_route_is_one_pass(const clp_stage *stage, const clp_planes *planes, const int64_t *shape);

/* A filter's `enqueue`. The node's state is its stage. Only a route of one pass can convert. */
clplace_status clp_route_enqueue(const clp_fitted_node *fitted, clp_node_tile *tile);

#endif
