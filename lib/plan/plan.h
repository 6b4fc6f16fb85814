/* One way to run an operation: which devices get what, and how long that should take. */
#ifndef CLP_PLAN_PLAN_H
#define CLP_PLAN_PLAN_H

#include "compute/operation.h"
#include "device/discovery.h"

#include <clplace/report.h>

enum {
    CLP_MOST_RUNNERS = 3 /* on a device: one uploads, one computes and one downloads */
};

/* What a runner takes at a time. It is one tile, unless that would not fit. */
typedef struct clp_portion {
    clp_region region;
    const clp_device *owner; /* If this is NULL, whichever device is free takes the portion. */
} clp_portion;

typedef struct clp_share {
    clp_engine *engine; /* The engine's device may not be open yet. */
    double fraction;
    int runners;
    /*
     * The share's pipeline segment ends before this stage, and starts where the previous share's
     * ends.
     */
    int end_stage;
} clp_share;

/* The fields mean what those of clplace_candidate do. */
typedef struct clp_times {
    double seconds, transfer, compute, overlap, setup;
} clp_times;

typedef struct clp_plan {
    clplace_split split;
    /* This says why the plan cannot be used, and is empty if it can. */
    char reason[CLP_MESSAGE_SIZE];
    int share_count;
    clp_share shares[CLP_MAX_DEVICES];
    int axis; /* Portions are cut across this axis. */
    int portions_per_share;
    /* The runners share the tiles of a single portion, which they take in the order of one runner.
     */
    bool shares_tiles;

    clp_times times;
    bool is_measured; /* No guess went into the times. */
    double price; /* Plans are compared by this: the time, plus the set-up that no credit covers. */
    int64_t tiles;
} clp_plan;

/* Whether one runner does the whole job. */
static inline bool clp_plan_is_solo(const clp_plan *plan)
{
    return plan->split == CLPLACE_SPLIT_NONE && plan->portions_per_share <= 1 &&
           !plan->shares_tiles;
}

/* Makes the operation for one share of a pipeline. The caller frees it. */
static inline clplace_status clp_plan_segment(const clp_plan *plan, const clp_operation *operation,
                                              int share, clp_operation **segment)
{
    return operation->make_segment(operation, plan->shares[0].engine,
                                   share > 0 ? plan->shares[share - 1].end_stage : 0,
                                   plan->shares[share].end_stage, segment);
}

#endif
