/* Runs a plan whose runners work side by side, each on a thread of its own. */
#ifndef CLP_EXEC_PARALLEL_H
#define CLP_EXEC_PARALLEL_H

#include "exec/fallback.h"
#include "plan/plan.h"

/*
 * No operand is a device array. What a failed device leaves is done by the plan's other devices,
 * and when none is left, by the rest of the selection. Fills the report.
 */
clplace_status clp_parallel_run(const clp_operation *operation, const clp_call *call,
                                const clp_selection *selection, const clp_plan *plan);

#endif
