/* The filters of scipy.ndimage share one reference, and the families of trials in check/trials/. */
#include "check/operations/operation.h"

#include <stdlib.h>
#include <string.h>

static clplace_step step_of(clplace_op op, const clp_sample_call *call)
{
    const int64_t value = strtol(call->value, NULL, 10);
    if (strcmp(call->parameter, "sigma") == 0)
        return clplace_step_gaussian((double)value);
    if (strcmp(call->parameter, "size") == 0)
        return clplace_step_box(op, value);
    clplace_step step = clplace_step_default(op);
    if (strcmp(call->parameter, "disk") == 0)
        step.disk = value;
    return step;
}

static bool agrees(const check_operation *operation, const check_sample *sample,
                   ref_verdict *verdict)
{
    const int64_t *window = sample->call->weights;
    const ref_job job = {
        .rank = 2,
        .shape = {sample->rows, sample->columns},
        .input_type = sample->type,
        .output_type = sample->type,
        .input = sample->input,
        .step_count = 1,
        .steps = {step_of(operation->filter, sample->call)},
        .footprints = {{.shape = {window[0], window[1]}, .weights = sample->weights}},
        .nan_policy = sample->omits_holes ? CLPLACE_NAN_OMIT : CLPLACE_NAN_PROPAGATE};
    return ref_compare(&job, sample->output, NULL, sample->cells_to_check, verdict);
}

#define FILTER(name, op, allowed)                    \
    const check_operation check_operation_##name = { \
        .agrees = agrees, .filter = (op), .error = (allowed)}

FILTER(gaussian, CLPLACE_OP_GAUSSIAN, 1e-5);
FILTER(uniform, CLPLACE_OP_UNIFORM, 1e-5);
FILTER(minimum, CLPLACE_OP_MINIMUM, 0);
FILTER(maximum, CLPLACE_OP_MAXIMUM, 0);
FILTER(median, CLPLACE_OP_MEDIAN, 0);
FILTER(percentile, CLPLACE_OP_PERCENTILE, 0);
FILTER(rank, CLPLACE_OP_RANK, 0);
FILTER(std, CLPLACE_OP_STD, 1e-3);
FILTER(opening, CLPLACE_OP_OPENING, 0);
FILTER(closing, CLPLACE_OP_CLOSING, 0);
FILTER(correlate, CLPLACE_OP_CORRELATE, 1e-5);
FILTER(convolve, CLPLACE_OP_CONVOLVE, 1e-5);
