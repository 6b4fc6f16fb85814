/*
 * What the executor needs to know of any operation. An operation knows nothing of placement: it is
 * given dense buffers on one device, and enqueues the work for one tile.
 */
#ifndef CLP_COMPUTE_OPERATION_H
#define CLP_COMPUTE_OPERATION_H

#include "compute/batch.h"
#include "memory/view.h"

enum {
    CLP_MAX_OPERANDS = 32
};

/* What two tiles have in common when they differ along an axis. */
typedef enum clp_axis_role {
    CLP_AXIS_INDEPENDENT,
    CLP_AXIS_HALO, /* They share the cells near the cut. */
    CLP_AXIS_PANEL /* They share a whole factor of a product. */
} clp_axis_role;

typedef struct clp_operand {
    clp_view view; /* A type of 0 marks an operand that is absent. */
    bool is_written;
    /* An intermediate has no array, and passes from one pipeline segment to the next. */
    bool is_intermediate;
    bool takes_strides; /* A device array needs no dense copy: see clp_operand_layout(). */
} clp_operand;

typedef struct clp_operation clp_operation;

struct clp_operation {
    const char *name;
    clp_region space; /* Tiles are parts of this, which is the shape of the written operands. */

    /*
     * Gives what an operand's buffer holds for a tile. Of a written operand only the tile itself is
     * kept; its region never wraps, but may reach outside the array.
     */
    clp_region (*region)(const clp_operation *operation, int operand, const clp_region *tile);

    /* `buffers` has one entry per operand. */
    clplace_status (*enqueue)(const clp_operation *operation, const clp_region *tile,
                              const cl_mem *buffers, clp_batch *batch);

    /*
     * Receives what a tile asked its batch to read back, exactly once, when the tile has finished.
     * Several threads may call it at once. It is NULL for an operation that asks for nothing, and
     * only such an operation can be left queued.
     */
    clplace_status (*collect)(const clp_operation *operation, const clp_region *tile,
                              const clp_readback *readbacks);

    /* Says after a device failure whether this engine has another way to try. It may be NULL. */
    bool (*recover)(const clp_operation *operation, clp_engine *engine, clplace_status failure);

    /*
     * Makes the pipeline segment that does only the stages from `first` up to `end`; the caller
     * frees it. All segments of a pipeline get the same engine as `head`. An operation needs this
     * only if its stage_count is above 1.
     */
    clplace_status (*make_segment)(const clp_operation *operation, const clp_engine *head,
                                   int first, int end, clp_operation **segment);
    int stage_count;

    /* The planner may place it: it notes its work for the cost model, and has set `roles`. */
    bool is_planned;
    clp_axis_role roles[CLPLACE_MAX_RANK];
    bool reads_in_place; /* An input and the output may be one buffer, if their views coincide. */
    bool is_copy;        /* Operand 1 receives the bits of operand 0, so a transfer can do it. */

    int operand_count;
    clp_operand operands[CLP_MAX_OPERANDS];
};

#endif
