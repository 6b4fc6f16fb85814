/* The sample calls that the operations' descriptors list, for the commands that run or time them.
 */
#ifndef CLP_MEASURE_WORKLOADS_H
#define CLP_MEASURE_WORKLOADS_H

#include <clplace/graph.h>

#include <stdbool.h>

/* One operation on one raster. */
typedef struct clp_sample_call {
    const char *operation;
    const char *parameter, *value; /* Both are NULL if it sets no parameter. */
    int64_t weights[2];            /* If the parameter is an array, this is its shape; else 0. */
    bool needs_zero;               /* clp_workload explains this. */
    clplace_type type;
    int family; /* It is a clp_family, for calibration. */
} clp_sample_call;

typedef enum clp_sample_use {
    CLP_SAMPLES_TO_WARM,
    CLP_SAMPLES_TO_BENCH,
    CLP_SAMPLES_TO_CALIBRATE,
    CLP_SAMPLES_TO_TUNE
} clp_sample_use;

/* It starts with its use, and with a `section` for tuning. The rest starts as 0. */
typedef struct clp_sample_cursor {
    clp_sample_use use;
    const char *section;
    int operation;
    size_t workload;
} clp_sample_cursor;

/* Returns false after the last. */
bool clp_sample_next(clp_sample_cursor *cursor, clp_sample_call *call);

typedef struct clp_sample_arrays {
    const clplace_array *input;
    clplace_array *output;
    const clplace_array *weights; /* A call with `weights` needs these. */
    clplace_value nodata;         /* It marks holes in both arrays, unless it is all zeros. */
    bool omits_holes;             /* A filter leaves them out of its windows. */
    int repeats;                  /* The call is applied so many more times, in a chain. */
} clp_sample_arrays;

clplace_status clp_sample_job(const clp_sample_call *call, const clp_sample_arrays *arrays,
                              clplace_job **job);

/* Makes that job, and runs it once. `device` and `report` may be NULL. */
clplace_status clp_sample_run(clplace_runtime *runtime, const char *device,
                              const clp_sample_call *call, const clp_sample_arrays *arrays,
                              clplace_report *report);

#endif
