/* Gives an operation the dense buffers of one tile, and puts its results where they belong. */
#ifndef CLP_TILE_RUN_H
#define CLP_TILE_RUN_H

#include "compute/operation.h"

/* Whether an operand's own device buffer serves for this tile, so that it needs no scratch. */
bool clp_tile_uses_own_buffer(const clp_operation *operation, int operand, const clp_region *tile);

typedef struct clp_tile_order {
    const clp_region *tile;
    int64_t bytes;    /* its need */
    bool is_first;    /* no tile of the job has been done */
    bool has_written; /* set if a device array may have changed, also after a failure */
    void *stand_ins[CLP_MAX_OPERANDS]; /* dense host memory for the regions of streamed operands */
    cl_mem kept[CLP_MAX_OPERANDS];     /* buffers that already hold the regions of host inputs */
    pthread_mutex_t *turn;             /* held while the kernels are enqueued; may be NULL */
    clp_readback *readbacks;           /* A run that succeeds sets these, for the caller to free. */
} clp_tile_order;

/* The operation's device arrays are on the engine's device. Waits unless the operation is queued.
 */
clplace_status clp_tile_run(const clp_operation *operation, clp_engine *engine,
                            clp_tile_order *order, clp_build_costs *costs);

typedef struct clp_traffic {
    clp_work up, down;
    double borrowed_bytes; /* used where they lie */
} clp_traffic;

/* What running the order would transfer. Its memory and buffers are not touched. */
clp_traffic clp_tile_traffic(const clp_operation *operation, clp_engine *engine,
                             const clp_tile_order *order);

#endif
