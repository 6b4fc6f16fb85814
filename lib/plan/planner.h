/* Choosing among plans: by their cost once the devices are calibrated, and until then by rule. */
#ifndef CLP_PLAN_PLANNER_H
#define CLP_PLAN_PLANNER_H

#include "plan/call.h"
#include "plan/plan.h"

/*
 * Chooses the plan that the call is about to run, and notes it in the report. For a plan with one
 * runner, the device comes first in `selection`, and the plan's shares may be unset.
 */
clplace_status clp_plan_for_run(const clp_operation *operation, const clp_call *call,
                                clp_selection *selection, clp_plan *plan);

typedef struct clp_plan_list {
    clp_plan *plans; /* The caller frees these, after a failure too. */
    int count;
    int chosen;
} clp_plan_list;

/* Lists every candidate plan, and marks the one that clp_plan_for_run() would choose. */
clplace_status clp_plan_all(const clp_operation *operation, const clp_call *call,
                            clp_plan_list *list);

#endif
