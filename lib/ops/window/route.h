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

/* Lists the axes of a separable stage's passes if none are fused, and returns their number. */
int clp_route_axes(const clp_stage *stage, int *axes);

/* Whether a tile with holes takes a second run, which sums the weights of its valid cells. */
static inline bool clp_route_sums_weights(const clp_stage *stage)
{
    return stage->fold == CLP_FOLD_SUM && stage->policy != CLPLACE_NAN_PROPAGATE;
}

/* The second source and target are those of the second run. */
typedef struct clp_route_buffers {
    cl_mem sources[2], targets[2];
    cl_mem original;
} clp_route_buffers;

/* Enqueues just one of the passes that clp_route_axes() lists. */
clplace_status clp_route_enqueue_pass(const clp_stage *stage, clp_node_tile *tile, int index,
                                      const clp_route_buffers *buffers);

#endif
