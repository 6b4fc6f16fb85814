/* One way to run an operation: which devices get what, and how long that should take. */
#ifndef CLP_PLAN_PLAN_H
#define CLP_PLAN_PLAN_H

#include "compute/operation.h"
#include "device/discovery.h"

#include <clplace/report.h>

/* What a runner takes at a time. It is one tile, unless that would not fit. */
typedef struct clp_portion {
    clp_region region;
    const clp_device *owner; /* NULL: whichever device is free */
} clp_portion;

typedef struct clp_share {
    clp_engine *engine; /* whose device may not be open yet */
    double fraction;
    int runners;
    int end_stage; /* of its segment of a pipeline, which starts where the last share's ends */
} clp_share;

/* See clplace_candidate. */
typedef struct clp_times {
    double seconds, transfer, compute, overlap, setup;
} clp_times;

typedef struct clp_plan {
    clplace_split split;
    char reason[CLP_MESSAGE_SIZE]; /* why it is left out; empty if it is not */
    int share_count;
    clp_share shares[CLP_MAX_DEVICES];
    int axis; /* across which portions are cut */
    int portions_per_share;

    clp_times times;
    bool is_measured; /* no guess went into them */
    double price;     /* what plans are compared by: the time, and the set-up that still counts */
    int64_t tiles;
} clp_plan;

/* Whether one runner does it all. */
static inline bool clp_plan_is_solo(const clp_plan *plan)
{
    return plan->split == CLPLACE_SPLIT_NONE && plan->portions_per_share <= 1;
}

/* The operation, to free(), of one share of a pipeline. */
static inline clplace_status clp_plan_segment(const clp_plan *plan, const clp_operation *operation,
                                              int share, clp_operation **segment)
{
    return operation->make_segment(operation, plan->shares[0].engine,
                                   share > 0 ? plan->shares[share - 1].end_stage : 0,
                                   plan->shares[share].end_stage, segment);
}

#endif
