/* Whether a job runs as it is, or in sweeps through scratch files. */
#ifndef CLP_PLAN_SWEEP_CHOICE_H
#define CLP_PLAN_SWEEP_CHOICE_H

#include "graph/sweeps.h"
#include "plan/call.h"

/*
 * Leaves the count of sweeps 0 if the job is best run as it is. After a failure too, they are
 * released with clp_sweeps_clear().
 */
clplace_status clp_choose_sweeps(const clp_job_run *whole, const clp_call *call,
                                 clp_sweeps *sweeps);

#endif
