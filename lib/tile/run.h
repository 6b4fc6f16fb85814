/* Gives an operation the dense buffers of one tile, and puts its results where they belong. */
#ifndef CLP_TILE_RUN_H
#define CLP_TILE_RUN_H

#include "compute/operation.h"

/* Whether an operand's own device buffer serves for this tile, so that it needs no scratch. */
bool clp_tile_uses_own_buffer(const clp_operation *operation, int operand, const clp_region *tile);

typedef struct clp_tile_request {
    const clp_region *tile;
    int64_t bytes; /* The tile needs this much device memory. */
    bool is_first; /* No tile of the job has been done yet. */
    /* The run sets this if a device array may have changed, even when it fails. */
    bool has_written;
    /* Each streamed operand has dense host memory for its region here. */
    void *host_regions[CLP_MAX_OPERANDS];
    cl_mem kept[CLP_MAX_OPERANDS]; /* These buffers already hold the regions of host inputs. */
    pthread_mutex_t *enqueue_lock; /* If set, this is held while the kernels are enqueued. */
    clp_readback *readbacks;       /* A run that succeeds sets these, for the caller to free. */
} clp_tile_request;

/*
 * Runs one tile, and waits for it unless the operation is queued. The operation's device arrays
 * must be on the engine's device.
 */
clplace_status clp_tile_run(const clp_operation *operation, clp_engine *engine,
                            clp_tile_request *request, clp_build_costs *costs);

typedef struct clp_traffic {
    clp_work up, down;
    double borrowed_bytes; /* The device uses this much host memory in place, without a transfer. */
} clp_traffic;

/* Returns what running the request would transfer, without touching its memory or buffers. */
clp_traffic clp_tile_traffic(const clp_operation *operation, clp_engine *engine,
                             const clp_tile_request *request);

#endif
