/* What clplace_filter() shares with the entry points of jobs. */
#ifndef CLP_API_JOB_H
#define CLP_API_JOB_H

#include "api/plan.h"
#include "graph/job.h"

/* Runs the job, or with a `plan` only lists the ways to. `clipped_cells` may be NULL. */
clplace_status clp_job_execute(const clplace_job *job, clplace_job_arrays arrays,
                               const clp_call *call, int64_t *clipped_cells, clplace_plan **plan);

#endif
