/* Runs a plan whose runners work side by side, each on a thread of its own. */
#ifndef CLP_EXEC_PARALLEL_H
#define CLP_EXEC_PARALLEL_H

#include "exec/fallback.h"
#include "plan/plan.h"

/* How far a job has come. */
typedef struct clp_remainder {
    int64_t finished_cells;
    clp_portion *portions; /* They are to free(), and hold the tiles that failed devices left. */
    int count, taken;
} clp_remainder;

/*
 * Does a task's `attempt_together`. No operand is a device array. While they run, the healthy
 * devices take over from one that fails.
 */
clplace_status clp_parallel_run(clp_task *task, const clp_operation *operation,
                                const clp_call *call, const clp_plan *plan,
                                clp_remainder *remainder);

#endif
