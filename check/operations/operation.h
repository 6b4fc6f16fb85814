/* How each operation of lib/ops/registry.def is checked against a plain reference. */
#ifndef CHECK_OPERATIONS_OPERATION_H
#define CHECK_OPERATIONS_OPERATION_H

#include "check/trials/workload.h"
#include "measure/workloads.h"

typedef struct check_operation check_operation;

/* A sample call that has been run on dense rasters of one type, in which NaN marks holes. */
typedef struct check_sample {
    const clp_sample_call *call;
    clplace_type type;
    int64_t rows, columns;
    const void *input, *output;
    const double *weights;
    bool omits_holes;
    int64_t cells_to_check;
} check_sample;

struct check_operation {
    /* It draws a call from the seed, runs it and judges it. The filters share theirs instead. */
    bool (*trial)(const check_operation *operation, uint64_t seed, clplace_runtime *runtime,
                  trial_outcome *outcome);
    /* Only an operation whose descriptor lists workloads needs this. */
    bool (*agrees)(const check_operation *operation, const check_sample *sample,
                   ref_verdict *verdict);
    clplace_op filter;     /* It is 0 unless clplace_filter() offers the operation. */
    double error;          /* Results for cells from 0 to 1 may be this far off in float32. */
    const void *reference; /* The two functions above know its type. */
};

#define CLP_OPERATION(name) extern const check_operation check_operation_##name;
#include "ops/registry.def"
#undef CLP_OPERATION

enum {
#define CLP_OPERATION(name) CHECK_OPERATION_##name,
#include "ops/registry.def"
#undef CLP_OPERATION
    CHECK_OPERATION_COUNT
};

/* They have the numbers of the public registry. */
extern const check_operation *const check_operations[CHECK_OPERATION_COUNT];

const check_operation *check_operation_named(const char *name);
const char *check_operation_name(const check_operation *operation);

/* Gives "?" for a number that is no filter. */
const char *check_filter_name(clplace_op filter);

/* One operation on host arrays. Its inputs have no nodata, and share the options. */
typedef struct check_call {
    const check_operation *operation;
    const clplace_graph_options *geometry;
    double scale; /* 0 stands for 1. */
    int input_count;
    const char *names[2];
    const clplace_array *inputs[2];
    const char *const
        *settings; /* Names and texts alternate, up to a NULL. The list may be NULL. */
    clplace_array *output;
    const clplace_argument *array; /* It sets one more parameter, unless it is NULL. */
} check_call;

/* Wraps C-ordered cells for such a call, which fails if this has given NULL. */
clplace_array *check_wrap(void *cells, clplace_type type, int rank, const int64_t *shape);

/* Starts the outcome from the call's status, and releases the arrays. Returns whether it succeeded.
 */
bool check_run(const check_call *call, clplace_runtime *runtime, trial_outcome *outcome);

#endif
