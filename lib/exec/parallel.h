/* Runs a plan whose runners work side by side, each on a thread of its own. */
#ifndef CLP_EXEC_PARALLEL_H
#define CLP_EXEC_PARALLEL_H

#include "exec/fallback.h"
#include "plan/plan.h"

/* How far a job has come. */
typedef struct clp_remainder {
    int64_t finished_cells;
    /* These hold the tiles that failed devices left undone. The caller frees them. */
    clp_portion *portions;
    int count, taken;
} clp_remainder;

/*
 * Implements a task's `attempt_together`. No operand may be a device array. The plan's healthy
 * devices take over from one that fails, so work is left only when all of them have failed.
 */
clplace_status clp_parallel_run(clp_task *task, const clp_operation *operation,
                                const clp_call *call, const clp_plan *plan,
                                clp_remainder *remainder);

#endif
