/* The host's side of cl/rank/sorted_rank.cl, which takes the rank filters with large windows. */
#ifndef CLP_OPS_WINDOW_RANK_SORTED_H
#define CLP_OPS_WINDOW_RANK_SORTED_H

#include "ops/window/rank_plan.h"

typedef struct clp_sorted_rank {
    clp_rank_outline outline;
    clp_rank_plan plan;
} clp_sorted_rank;

/* Returns whether the kernel can run the stage, and is predicted to beat cl/window/rank.cl. */
bool clp_sorted_rank_choose(clp_sorted_rank *sorted, const clp_stage *stage,
                            const clp_planes *planes, const int64_t *shape);

clplace_status clp_sorted_rank_enqueue(const clp_sorted_rank *sorted, clp_planes *planes,
                                       cl_mem source, cl_mem target, bool keeps_holes);

#endif
