/* The passes by which a stage gets from its source to its target on one device. */
#ifndef CLP_OPS_WINDOW_ROUTE_H
#define CLP_OPS_WINDOW_ROUTE_H

#include "compute/convert.h"
#include "ops/window/stage.h"

bool clp_route_is_one_pass(const clp_stage *stage, const clp_planes *planes, const int64_t *shape);

/*
 * Filters `source`, which is the tile's input or a filled copy of it. The holes that are kept are
 * the input's. Only a route of one pass can convert.
 */
clplace_status clp_route_enqueue(const clp_stage *stage, clp_node_tile *tile, cl_mem source);

#endif
