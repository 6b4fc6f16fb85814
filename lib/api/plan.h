#ifndef CLP_API_PLAN_H
#define CLP_API_PLAN_H

#include "exec/entry.h"
#include "graph/sweeps.h"

#include <clplace/plan.h>

/* Lists the candidate plans for an operation, in place of clp_execute(). */
clplace_status clp_list_plans(clp_operation *operation, const clp_call *call, clplace_plan **plan);

/* The same in place of clp_execute_sweeps(). Each candidate is the sum over the sweeps. */
clplace_status clp_list_sweep_plans(const clp_sweeps *sweeps, clp_operation *whole,
                                    const clp_call *call, clplace_plan **plan);

/* Starts a call that only plans, as clp_call_begin() starts one that computes. */
clplace_status clp_plan_begin(clp_call *call, clplace_runtime *runtime, clplace_report *unseen,
                              clplace_plan **plan);

#endif
