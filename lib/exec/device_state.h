/* What the runners of one job share on one device. */
#ifndef CLP_EXEC_DEVICE_STATE_H
#define CLP_EXEC_DEVICE_STATE_H

#include "tile/budget.h"
#include "tile/run.h"

typedef struct clp_device_state {
    /* A runner holds this to enqueue a tile's kernels, so that they stay together. */
    pthread_mutex_t enqueue_lock;
    /* The operation has switched to another method this often on the device. */
    atomic_int recoveries;

    pthread_mutex_t kept_lock; /* This guards the fields below. */
    clp_pool *pool;
    clp_buffer kept[CLP_MAX_OPERANDS];
    bool lacks_memory;
} clp_device_state;

void clp_device_state_init(clp_device_state *state);
void clp_device_state_clear(clp_device_state *state);

/*
 * Gives the request the buffers that already hold an input's region for its tile. An input that is
 * worth keeping is uploaded on first need, which sets *has_uploaded.
 */
clplace_status clp_device_state_keep(clp_device_state *state, const clp_budget *budget,
                                     clp_tile_request *request, bool *has_uploaded);

#endif
