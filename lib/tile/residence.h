/* Where an operation's device arrays live, and what becomes of them when it runs elsewhere. */
#ifndef CLP_TILE_RESIDENCE_H
#define CLP_TILE_RESIDENCE_H

#include "compute/operation.h"

/*
 * Returns the device of the first device array that the operation writes, else of the first that it
 * reads, else NULL.
 */
clp_device *clp_operation_home(const clp_operation *operation);

/* Whether all of the operation's results stay on a device, so that the call need not wait. */
bool clp_operation_is_queued(const clp_operation *operation);

/* Whether the operation writes any device array, and so must run on that array's device. */
bool clp_operation_is_bound(const clp_operation *operation);

/* Whether the operation writes device memory that it also reads. */
bool clp_operation_is_in_place(const clp_operation *operation);

/* Whether a written operand is a whole device array whose old contents do not matter. */
bool clp_operation_replaces(const clp_operation *operation, int operand);

/* Refuses an input whose buffer is write-only. */
clplace_status clp_check_readable(const clp_operation *operation);

/* Waits for the device arrays that the operation reads, and fails if one is invalid. */
clplace_status clp_await_inputs(const clp_operation *operation);

/* Marks the device arrays that the operation writes as invalid. */
void clp_invalidate_outputs(const clp_operation *operation);

/* The host copies that stand in for operands on another device. `count` starts as 0. */
typedef struct clp_host_copies {
    int count;
    struct {
        int operand;
        void *cells;
        /* If this view has a storage, the copy is an output's, and is written there at the end. */
        clp_view exported;
    } entries[CLP_MAX_OPERANDS];
} clp_host_copies;

/* Points the inputs that are on a device, other than `except`, at host copies. */
clplace_status clp_fetch_inputs(clp_operation *operation, const clp_device *except,
                                clp_host_copies *copies, bool *source_failed);

/*
 * Moves the outputs to the engine's device, and points inputs that are elsewhere at host copies. An
 * output whose buffer the application holds gets a host copy too, and does not move. Sets
 * *source_failed if an array cannot be read from the device that it is on.
 */
clplace_status clp_relocate(clp_operation *operation, const clp_engine *engine, bool keeps_outputs,
                            clp_host_copies *copies, bool *source_failed);

/*
 * Points the outputs that got host copies at their own buffers again, and copies the results there
 * if `status` is success.
 */
clplace_status clp_restore_exported(clp_operation *operation, const clp_host_copies *copies,
                                    clplace_status status);

void clp_host_copies_clear(clp_host_copies *copies);

#endif
