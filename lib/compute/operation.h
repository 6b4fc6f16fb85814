/*
 * What the executor needs to know of any operation. An operation knows nothing of placement: it is
 * given dense buffers on one device, and enqueues the work for one tile.
 */
#ifndef CLP_COMPUTE_OPERATION_H
#define CLP_COMPUTE_OPERATION_H

#include "compute/batch.h"
#include "memory/view.h"

/* An operation's own operands come first. These two join the segments of a chain. */
enum {
    CLP_INTERMEDIATE_IN = 4,
    CLP_INTERMEDIATE_OUT,
    CLP_MAX_OPERANDS
};

/* What two tiles have in common when they differ along an axis. */
typedef enum clp_axis_role {
    CLP_AXIS_INDEPENDENT,
    CLP_AXIS_HALO, /* the cells near the cut */
    CLP_AXIS_PANEL /* a whole factor */
} clp_axis_role;

typedef struct clp_operand {
    clp_view view; /* a type of 0 marks an operand that is absent */
    bool is_written;
} clp_operand;

typedef struct clp_operation clp_operation;

struct clp_operation {
    const char *name;
    clp_region space; /* the indices of the operands that are written; tiles are parts of it */
    clp_operand operands[CLP_MAX_OPERANDS];

    /*
     * What an operand's buffer holds for a tile. Of a written one only the tile itself is kept; its
     * region never wraps, but may reach outside the array.
     */
    clp_region (*region)(const clp_operation *operation, int operand, const clp_region *tile);

    /* `buffers` has one entry per operand. */
    clplace_status (*enqueue)(const clp_operation *operation, const clp_region *tile,
                              const cl_mem *buffers, clp_batch *batch);

    /* May be NULL. After a device failure: whether there is another way to try on this engine. */
    bool (*recover)(const clp_operation *operation, clp_engine *engine, clplace_status failure);

    /*
     * Needed with a stage_count above 1: makes, to free(), the operation that does only the stages
     * from `first` up to `end`. All segments of a chain name the same engine as its `head`.
     */
    clplace_status (*make_segment)(const clp_operation *operation, const clp_engine *head,
                                   int first, int end, clp_operation **segment);
    int stage_count;

    bool is_planned; /* it notes its work for the cost model, and has set its roles */
    clp_axis_role roles[CLPLACE_MAX_RANK];
    bool reads_in_place; /* an input and the output may be one buffer, if their views coincide */
    bool is_copy;        /* operand 1 receives the bits of operand 0, so a transfer can do it */
};

#endif
