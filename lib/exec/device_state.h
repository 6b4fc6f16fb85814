/* What the runners of one job share on one device. */
#ifndef CLP_EXEC_DEVICE_STATE_H
#define CLP_EXEC_DEVICE_STATE_H

#include "tile/budget.h"
#include "tile/run.h"

typedef struct clp_device_state {
    pthread_mutex_t turn;  /* held to enqueue a tile's kernels, which so stay together */
    atomic_int recoveries; /* times that the operation has turned to another way */

    pthread_mutex_t keeping; /* for the rest */
    clp_pool *pool;
    clp_buffer kept[CLP_MAX_OPERANDS];
    bool lacks_memory;
} clp_device_state;

void clp_device_state_init(clp_device_state *shared);
void clp_device_state_clear(clp_device_state *shared);

/*
 * Gives the order the buffers that already hold an input's region for its tile. An
 * input that is worth keeping is uploaded on first need, which sets *has_uploaded.
 */
clplace_status clp_device_state_keep(clp_device_state *shared, const clp_budget *budget,
                                     clp_tile_order *order, bool *has_uploaded);

#endif
