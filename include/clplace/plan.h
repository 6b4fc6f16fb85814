/* Where a call would run and how long it would take. docs/internals/placement.md explains the
 * choice. */
#ifndef CLPLACE_PLAN_H
#define CLPLACE_PLAN_H

#include <clplace/graph.h>
#include <clplace/matmul.h>

CLPLACE_BEGIN_DECLS

/* The candidates for one call. Constant once made, and independent of its runtime. */
typedef struct clplace_plan clplace_plan;

/* Belongs to the caller and holds no pointers. */
typedef struct clplace_candidate {
    size_t struct_size;
    clplace_split split; /* never CLPLACE_SPLIT_AUTO */
    int is_chosen;       /* nonzero for the one that the call would run */
    char reason[1024];   /* why it is left out; empty if it could run */
    char devices[512];   /* selectors: "gpu:0,cpu" */
    int device_count;
    int reserved;
    double shares[64]; /* each device's fraction of the work */
    int64_t tiles;

    /* NaN if it is left out, or a device is not calibrated for this work. */
    double seconds;          /* transfer + compute - overlap: the forecast of a report's */
    double transfer_seconds; /* while any link is busy */
    double compute_seconds;  /* while any kernel runs */
    double overlap_seconds;  /* while both hold */
    double setup_seconds;    /* opening devices and building programs, before all that */
} clplace_candidate;

/*
 * These take the arguments of clplace_filter(), clplace_job_run() and clplace_matmul(), and refuse
 * what those would. They build and launch nothing, and touch no element of the arrays. On failure
 * *plan is NULL.
 */
CLPLACE_API clplace_status clplace_plan_filter(clplace_runtime *runtime, const clplace_step *steps,
                                               size_t step_count, const clplace_array *input,
                                               const clplace_array *output,
                                               const clplace_filter_options *options,
                                               clplace_plan **plan);
CLPLACE_API clplace_status clplace_plan_job(clplace_runtime *runtime, const clplace_job *job,
                                            clplace_job_arrays arrays,
                                            const clplace_run_options *options,
                                            clplace_plan **plan);
CLPLACE_API clplace_status clplace_plan_matmul(clplace_runtime *runtime, double alpha,
                                               const clplace_array *a, const clplace_array *b,
                                               double beta, const clplace_array *c,
                                               const clplace_matmul_options *options,
                                               clplace_plan **plan);

/* Each device alone, and then each way to split. 0 for NULL. */
CLPLACE_API int clplace_plan_count(const clplace_plan *plan);

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_candidate_init(clplace_candidate *candidate, size_t size);

static inline clplace_candidate clplace_candidate_default(void)
{
    clplace_candidate candidate;
    clplace_candidate_init(&candidate, sizeof candidate);
    return candidate;
}

CLPLACE_API clplace_status clplace_plan_describe(const clplace_plan *plan, int index,
                                                 clplace_candidate *candidate);

CLPLACE_API void clplace_plan_release(clplace_plan *plan); /* accepts NULL */

CLPLACE_END_DECLS

#endif
