#include "ops/filter/step.h"

#include "base/error.h"
#include "base/text.h"
#include "base/type.h"
#include "memory/array.h"

#include <inttypes.h>
#include <math.h>

const clplace_step clp_step_defaults = {.struct_size = sizeof(clplace_step),
                                        .truncate = 4,
                                        .disk = -1,
                                        .diamond = -1,
                                        .percentile = NAN,
                                        .rank = -1};

const clplace_array *clp_step_pattern(const clplace_step *step)
{
    return step->weights ? step->weights : step->footprint;
}

static const char *pattern_name(const clplace_step *step)
{
    return step->weights ? "array of weights" : "footprint";
}

static const void *field_of(const clplace_step *step, const clp_parameter *parameter)
{
    return (const char *)step + parameter->offset;
}

/* How many values a list holds; 0 for a parameter that is no list. */
static int64_t list_length(const clplace_step *step, const clp_parameter *parameter)
{
    if (parameter->kind == CLP_PARAMETER_REALS)
        return ((const clplace_reals *)field_of(step, parameter))->count;
    if (parameter->kind == CLP_PARAMETER_INTEGERS || parameter->kind == CLP_PARAMETER_MODES)
        return ((const clplace_integers *)field_of(step, parameter))->count;
    return 0;
}

static bool is_given(const clplace_step *step, const clp_parameter *parameter)
{
    const void *field = field_of(step, parameter);
    if (parameter->kind == CLP_PARAMETER_REAL) {
        const double value = *(const double *)field;
        const double unset = *(const double *)field_of(&clp_step_defaults, parameter);
        return isnan(unset) ? !isnan(value) : value != unset;
    }
    if (parameter->kind == CLP_PARAMETER_EXTENT)
        return *(const int64_t *)field != -1;
    if (parameter->kind == CLP_PARAMETER_ARRAY)
        return *(const clplace_array *const *)field != NULL;
    return list_length(step, parameter) != 0;
}

static clplace_status refuse_uncounted(const char *name)
{
    return clp_fail_argument(
        "%s has values, but its count is 0; set the count, or clear the values", name);
}

clplace_status clp_check_integers(const clplace_integers *list, const char *name)
{
    for (int i = 0; i < CLPLACE_MAX_RANK && list->count == 0; i++) {
        if (list->values[i] != 0)
            return refuse_uncounted(name);
    }
    return CLPLACE_OK;
}

static clplace_status check_reals(const clplace_reals *list, const char *name)
{
    for (int i = 0; i < CLPLACE_MAX_RANK && list->count == 0; i++) {
        if (list->values[i] != 0)
            return refuse_uncounted(name);
    }
    return CLPLACE_OK;
}

static clplace_status check_counts(const clplace_step *step)
{
    for (const clp_parameter *p = clp_parameters; p < clp_parameters + clp_parameter_count; p++) {
        if (p->kind == CLP_PARAMETER_REALS)
            CLP_TRY(check_reals(field_of(step, p), p->name));
        if (p->kind == CLP_PARAMETER_INTEGERS || p->kind == CLP_PARAMETER_MODES)
            CLP_TRY(clp_check_integers(field_of(step, p), p->name));
    }
    return CLPLACE_OK;
}

static bool is_in_host_memory(const clplace_array *array)
{
    return !array->view.storage && !array->view.stream;
}

static clplace_status check_parameters(const clplace_step *step, const clp_filter_info *filter)
{
    const char *window = NULL;
    for (const clp_parameter *p = clp_parameters; p < clp_parameters + clp_parameter_count; p++) {
        if (!is_given(step, p))
            continue;
        if (!(filter->groups & p->group))
            return clp_fail_argument("%s takes no %s", filter->name, p->name);
        if (list_length(step, p) < 0 || list_length(step, p) > CLPLACE_MAX_RANK)
            return clp_fail_argument("%s has %" PRId64 " values; the most is %d", p->name,
                                     list_length(step, p), CLPLACE_MAX_RANK);
        if (p->kind == CLP_PARAMETER_ARRAY &&
            !is_in_host_memory(*(const clplace_array *const *)field_of(step, p)))
            return clp_fail_argument("the %s must be a host array", p->name);
        if (p->kind == CLP_PARAMETER_EXTENT && *(const int64_t *)field_of(step, p) < 0)
            return clp_fail_argument("%s is negative", p->name);
        if (p->group == CLP_TAKES_WINDOW && window)
            return clp_fail_argument("both a %s and a %s are given; choose one", window, p->name);
        window = p->group == CLP_TAKES_WINDOW ? p->name : window;
    }
    if ((filter->groups & CLP_TAKES_WINDOW) && !window)
        return clp_fail_argument("%s needs a size, a disk, a diamond or a footprint", filter->name);
    if ((filter->groups & CLP_TAKES_SIGMA) && step->sigma.count == 0)
        return clp_fail_argument("%s needs a sigma", filter->name);
    if ((filter->groups & CLP_TAKES_WEIGHTS) && !step->weights)
        return clp_fail_argument("%s needs weights", filter->name);
    if ((filter->groups & CLP_TAKES_RANK) && step->rank < 0)
        return clp_fail_argument("%s needs a rank", filter->name);
    if ((filter->groups & CLP_TAKES_PERCENTILE) && !(fabs(step->percentile) <= 100))
        return clp_fail_argument("%s needs a percentile from 0 to 100", filter->name);
    return CLPLACE_OK;
}

/* Every list must have one value or `count`. */
static clplace_status check_lengths(const clplace_step *step, int count)
{
    const char *noun = count == 1 ? "axis is" : "axes are";
    for (const clp_parameter *p = clp_parameters; p < clp_parameters + clp_parameter_count; p++) {
        const int64_t length = list_length(step, p);
        if (length > 1 && length != count)
            return clp_fail_argument("%s has %" PRId64 " values, but %d %s filtered", p->name,
                                     length, count, noun);
    }
    const clplace_array *pattern = clp_step_pattern(step);
    if (pattern && pattern->view.rank != count)
        return clp_fail_argument("the %s has rank %d, but %d %s filtered", pattern_name(step),
                                 pattern->view.rank, count, noun);
    return CLPLACE_OK;
}

static int64_t integer_at(const clplace_integers *list, int position, int64_t fallback)
{
    return list->count == 0 ? fallback : list->values[list->count == 1 ? 0 : position];
}

static double sigma_at(const clplace_step *step, int position)
{
    return step->sigma.values[step->sigma.count == 1 ? 0 : position];
}

static clplace_status refuse_reach(double reach)
{
    return clp_fail_argument("the window reaches %.0f cells; the most is %d", reach, CLP_MAX_REACH);
}

static clplace_status read_gaussian(const clplace_step *step, clp_step_axis *axis)
{
    char text[CLP_REAL_TEXT_SIZE];
    axis->sigma = sigma_at(step, axis->position);
    if (!isfinite(axis->sigma) || axis->sigma < 0)
        return clp_fail_argument("sigma is %s; it must be finite and not negative",
                                 clp_text_real(text, axis->sigma));
    if (!isfinite(step->truncate) || step->truncate < 0)
        return clp_fail_argument("truncate is %s; it must be finite and not negative",
                                 clp_text_real(text, step->truncate));
    const double radius = step->radius.count ? (double)integer_at(&step->radius, axis->position, 0)
                                             : floor(step->truncate * axis->sigma + 0.5);
    if (radius < 0)
        return clp_fail_argument("radius is %.0f; it must not be negative", radius);
    if (radius > CLP_MAX_REACH)
        return refuse_reach(radius);
    const int64_t order = integer_at(&step->order, axis->position, 0);
    if (order < 0 || order > CLP_MAX_ORDER)
        return clp_fail_argument("order is %" PRId64 "; it must be 0 to %d", order, CLP_MAX_ORDER);
    axis->order = axis->sigma > 0 ? (int)order : 0;
    axis->size = axis->sigma > 0 ? 2 * (int64_t)radius + 1 : 1;
    return CLPLACE_OK;
}

static clplace_status read_size(const clplace_step *step, clp_step_axis *axis)
{
    const int64_t radius = clp_max(step->disk, step->diamond);
    if (radius > CLP_MAX_REACH)
        return refuse_reach((double)radius);
    const clplace_array *pattern = clp_step_pattern(step);
    axis->size = pattern ? pattern->view.shape[axis->position]
                         : integer_at(&step->size, axis->position, 2 * radius + 1);
    if (axis->size >= 1)
        return CLPLACE_OK;
    return pattern ? clp_fail_argument("the %s is empty", pattern_name(step))
                   : clp_fail_argument("size is %" PRId64 "; the least is 1", axis->size);
}

static clplace_status read_axis(const clplace_step *step, int position, clp_step_axis *axis)
{
    *axis = (clp_step_axis){.position = position};
    CLP_TRY(step->sigma.count ? read_gaussian(step, axis) : read_size(step, axis));

    const int64_t origin = integer_at(&step->origin, position, 0);
    if (origin < -(axis->size / 2) || origin > (axis->size - 1) / 2)
        return clp_fail_argument("origin %" PRId64 " is outside a window of %" PRId64
                                 " cells, which allows %" PRId64 " to %" PRId64,
                                 origin, axis->size, -(axis->size / 2), (axis->size - 1) / 2);
    axis->before = axis->size / 2 + origin;
    const int64_t reach = clp_max(axis->before, axis->size - 1 - axis->before);
    if (reach > CLP_MAX_REACH)
        return refuse_reach((double)reach);

    const int64_t mode = integer_at(&step->mode, position, CLPLACE_MODE_REFLECT);
    if (mode < CLPLACE_MODE_REFLECT || mode > CLPLACE_MODE_CONSTANT)
        return clp_fail_argument("mode %" PRId64 " is not a clplace_mode", mode);
    axis->mode = (clplace_mode)mode;
    return CLPLACE_OK;
}

bool clp_step_is_separable(const clplace_step *step)
{
    const bool sees_whole_window = step->op == CLPLACE_OP_MEDIAN ||
                                   step->op == CLPLACE_OP_PERCENTILE ||
                                   step->op == CLPLACE_OP_RANK || step->op == CLPLACE_OP_STD;
    return !sees_whole_window && !clp_step_pattern(step) && step->disk < 0 && step->diamond < 0;
}

/* Reads `count` filtered axes, in the step's own order. */
static clplace_status read_axes(const clplace_step *step, int count, clp_step_axis *axes)
{
    CLP_TRY(check_lengths(step, count));
    double cells = 1;
    for (int position = 0; position < count; position++) {
        CLP_TRY(read_axis(step, position, &axes[position]));
        cells *= (double)axes[position].size;
    }
    if (!clp_step_is_separable(step) && cells > CLP_MAX_FOOTPRINT_CELLS)
        return clp_fail_argument("the %s spans %.0f cells; the most is %d", pattern_name(step),
                                 cells, CLP_MAX_FOOTPRINT_CELLS);
    return CLPLACE_OK;
}

/* The number of filtered axes that the step implies without an array. */
static int implied_axes(const clplace_step *step)
{
    if (step->axes.count)
        return (int)step->axes.count;
    int64_t count = clp_step_pattern(step) ? clp_step_pattern(step)->view.rank : 1;
    for (size_t i = 0; i < clp_parameter_count && count == 1; i++)
        count = clp_max(count, list_length(step, &clp_parameters[i]));
    return (int)count;
}

static clplace_status check_operation(const clplace_step *step)
{
    const clp_filter_info *filter = clp_filter_find(step->op);
    if (!filter)
        return clp_fail_argument("operation %d is not a clplace_op", (int)step->op);
    if (step->reserved)
        return clp_fail_argument("a step's reserved field is not 0");
    CLP_TRY(check_counts(step));
    return check_parameters(step, filter);
}

clplace_status clp_step_check(const clplace_step *step)
{
    clp_step_axis axes[CLPLACE_MAX_RANK];
    CLP_TRY(check_operation(step));
    return read_axes(step, implied_axes(step), axes);
}

clp_step_effect clp_step_effect_of(const clplace_step *step)
{
    bool is_difference = step->op == CLPLACE_OP_STD;
    for (int position = 0; position < clp_max(step->order.count, step->sigma.count); position++)
        is_difference |= integer_at(&step->order, position, 0) > 0 && sigma_at(step, position) > 0;
    if (!step->weights)
        return (clp_step_effect){is_difference, is_difference ? 0 : 1};

    const clp_view *view = &step->weights->view;
    clp_step_effect effect = {0};
    int64_t index[CLPLACE_MAX_RANK] = {0};
    do {
        int64_t offset = 0;
        for (int axis = 0; axis < view->rank; axis++)
            offset += index[axis] * view->strides[axis];
        const double weight = clp_type_read(view->type, view->data + offset);
        effect.is_difference |= weight < 0;
        effect.offset_gain += weight;
    } while (clp_index_next(index, view->shape, view->rank));
    return effect;
}

static clplace_status check_cval(const clplace_step *step, clplace_type type)
{
    char text[CLP_REAL_TEXT_SIZE];
    if (clp_filter_find(step->op)->is_weighted || clp_type_is_float(type) ||
        clp_type_holds(type, step->cval))
        return CLPLACE_OK;
    return clp_fail_argument("cval is %s, which %s cannot hold", clp_text_real(text, step->cval),
                             clplace_type_name(type));
}

clplace_status clp_step_read(const clplace_step *step, int rank, clplace_type type,
                             clp_step_axis *axes)
{
    CLP_TRY(check_operation(step));
    const int count = step->axes.count ? (int)step->axes.count : rank;
    clp_step_axis filtered[CLPLACE_MAX_RANK];
    CLP_TRY(read_axes(step, count, filtered));

    for (int axis = 0; axis < rank; axis++)
        axes[axis] = (clp_step_axis){.position = -1, .size = 1};
    for (int position = 0; position < count; position++) {
        const int64_t given = integer_at(&step->axes, position, position);
        if (given < -rank || given >= rank)
            return clp_fail_argument("axes names axis %" PRId64 " of an array of rank %d", given,
                                     rank);
        clp_step_axis *axis = &axes[given < 0 ? given + rank : given];
        if (axis->position >= 0)
            return clp_fail_argument("axes names axis %" PRId64 " twice", given);
        *axis = filtered[position];
        if (axis->mode == CLPLACE_MODE_CONSTANT)
            CLP_TRY(check_cval(step, type));
    }
    return CLPLACE_OK;
}
