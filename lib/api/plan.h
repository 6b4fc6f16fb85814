#ifndef CLP_API_PLAN_H
#define CLP_API_PLAN_H

#include "exec/entry.h"

#include <clplace/plan.h>

/* Executes the operation if `plan` is NULL, and otherwise only lists its candidate plans. */
clplace_status clp_execute_or_plan(clp_operation *operation, const clp_call *call,
                                   clplace_plan **plan);

/* Starts a call that only plans, as clp_call_begin() starts one that computes. */
clplace_status clp_plan_begin(clp_call *call, clplace_runtime *runtime, clplace_report *unseen,
                              clplace_plan **plan);

#endif
