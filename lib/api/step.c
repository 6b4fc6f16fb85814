#include "api/step.h"

#include "base/sized.h"
#include "exec/entry.h"
#include "memory/array.h"
#include "ops/registry.h"

#include <inttypes.h>
#include <math.h>

static const clplace_step default_step = {.struct_size = sizeof default_step,
                                          .truncate = 4,
                                          .disk = -1,
                                          .diamond = -1,
                                          .percentile = NAN,
                                          .rank = -1};

static const clp_descriptor *const filters[] = {
    [CLPLACE_OP_GAUSSIAN] = &clp_operation_gaussian,
    [CLPLACE_OP_UNIFORM] = &clp_operation_uniform,
    [CLPLACE_OP_MINIMUM] = &clp_operation_minimum,
    [CLPLACE_OP_MAXIMUM] = &clp_operation_maximum,
    [CLPLACE_OP_MEDIAN] = &clp_operation_median,
    [CLPLACE_OP_PERCENTILE] = &clp_operation_percentile,
    [CLPLACE_OP_RANK] = &clp_operation_rank,
    [CLPLACE_OP_STD] = &clp_operation_std,
    [CLPLACE_OP_OPENING] = &clp_operation_opening,
    [CLPLACE_OP_CLOSING] = &clp_operation_closing,
    [CLPLACE_OP_CORRELATE] = &clp_operation_correlate,
    [CLPLACE_OP_CONVOLVE] = &clp_operation_convolve,
};

void clplace_step_init(clplace_step *step, size_t size)
{
    clp_sized_write(step, size, &default_step);
}

static clplace_status check_count(int64_t count, bool has_values, const char *name)
{
    if (count == 0 && has_values)
        return clp_fail_argument(
            "%s has values, but its count is 0; set the count, or clear the values", name);
    if (count < 0 || count > CLPLACE_MAX_RANK)
        return clp_fail_argument("%s has %" PRId64 " values; the most is %d", name, count,
                                 CLPLACE_MAX_RANK);
    return CLPLACE_OK;
}

clplace_status clp_check_integers(const clplace_integers *list, const char *name)
{
    bool has_values = false;
    for (int i = 0; i < CLPLACE_MAX_RANK; i++)
        has_values |= list->values[i] != 0;
    return check_count(list->count, has_values, name);
}

static clplace_status read_reals(const clplace_reals *list, const char *name, clp_lengths *lengths)
{
    bool has_values = false;
    lengths->count = list->count;
    for (int i = 0; i < CLPLACE_MAX_RANK; i++) {
        lengths->values[i] = list->values[i];
        has_values |= list->values[i] != 0;
    }
    return check_count(list->count, has_values, name);
}

static clplace_status read_lengths(const clplace_integers *list, const char *name,
                                   clp_lengths *lengths)
{
    lengths->count = list->count;
    for (int i = 0; i < CLPLACE_MAX_RANK; i++)
        lengths->values[i] = (double)list->values[i];
    return clp_check_integers(list, name);
}

static clplace_status check_extent(int64_t value, const char *name)
{
    return value < -1 ? clp_fail_argument("%s is negative", name) : CLPLACE_OK;
}

static clplace_status check_pattern(const clplace_array *array, const char *name, const char *role)
{
    if (array && (array->view.storage || array->view.stream))
        return clp_fail_argument("the %s must be a host array", name);
    return clp_check_computable(array, role);
}

static clplace_status read_fields(const clplace_step *given, clp_step *step)
{
    *step =
        (clp_step){.cval = given->cval,
                   .disk = {.count = given->disk != -1, .values = {(double)given->disk}},
                   .diamond = {.count = given->diamond != -1, .values = {(double)given->diamond}},
                   .truncate = given->truncate,
                   .percentile = given->percentile,
                   .rank = given->rank,
                   .footprint = given->footprint,
                   .weights = given->weights,
                   .order = given->order,
                   .mode = given->mode,
                   .origin = given->origin,
                   .axes = given->axes};
    CLP_TRY(read_reals(&given->sigma, "sigma", &step->sigma));
    CLP_TRY(read_lengths(&given->radius, "radius", &step->radius));
    CLP_TRY(read_lengths(&given->size, "size", &step->size));
    CLP_TRY(clp_check_integers(&given->order, "order"));
    CLP_TRY(clp_check_integers(&given->mode, "mode"));
    CLP_TRY(clp_check_integers(&given->origin, "origin"));
    CLP_TRY(clp_check_integers(&given->axes, "axes"));
    CLP_TRY(check_extent(given->rank, "rank"));
    CLP_TRY(check_extent(given->disk, "disk"));
    CLP_TRY(check_extent(given->diamond, "diamond"));
    CLP_TRY(check_pattern(given->footprint, "footprint", "footprint"));
    return check_pattern(given->weights, "weights", "array of weights");
}

static clplace_status refuse_others(const clp_descriptor *descriptor, const clp_step *step)
{
    bool is_taken[CLP_STEP_FIELD_COUNT] = {false};
    for (const clp_parameter *const *next = descriptor->parameters; *next; next++)
        is_taken[*next - clp_step_parameters] = true;
    for (int i = 0; i < CLP_STEP_FIELD_COUNT; i++) {
        const clp_parameter *parameter = &clp_step_parameters[i];
        if (!is_taken[i] && !clp_parameter_is_equal(parameter, step, &clp_step_defaults))
            return clp_fail_argument("%s takes no %s", descriptor->name, parameter->name);
    }
    return CLPLACE_OK;
}

clplace_status clp_step_convert(const void *given, const clp_descriptor **descriptor,
                                clp_step *step)
{
    clplace_step ours = default_step;
    CLP_TRY(clp_sized_read(&ours, given, CLP_SIZE_THROUGH(clplace_step, weights), "clplace_step"));
    *descriptor = (unsigned)ours.op < CLP_COUNT(filters) ? filters[ours.op] : NULL;
    if (!*descriptor)
        return clp_fail_argument("operation %d is not a clplace_op", (int)ours.op);
    if (ours.reserved)
        return clp_fail_argument("a step's reserved field is not 0");
    CLP_TRY(read_fields(&ours, step));
    return refuse_others(*descriptor, step);
}
