/* The passes by which a stage gets from its source to its target on one device. */
#ifndef CLP_OPS_WINDOW_ROUTE_H
#define CLP_OPS_WINDOW_ROUTE_H

#include "compute/convert.h"
#include "ops/window/stage.h"

bool clp_route_is_one_pass(const clp_stage *stage, const clp_planes *planes, const int64_t *shape);

/*
 * Filters dense cells of `shape`. `may_miss` is false if no cell can be missing. A route of one
 * pass may have a `conversion`, and then reads and writes elements.
 */
clplace_status clp_route_enqueue(const clp_stage *stage, clp_planes *planes, const int64_t *shape,
                                 bool may_miss, const clp_inline_conversion *conversion,
                                 cl_mem source, cl_mem target);

#endif
