#include "ops/window/step.h"

#include "base/text.h"
#include "base/type.h"
#include "memory/array.h"

#include <inttypes.h>
#include <math.h>

const clplace_array *clp_step_pattern(const clp_step *step)
{
    return step->weights ? step->weights : step->footprint;
}

static const char *pattern_name(const clp_step *step)
{
    return step->weights ? "array of weights" : "footprint";
}

/* Its disk, diamond or annulus, whose last value is the outer radius. The list may be empty. */
static const clp_lengths *round_window(const clp_step *step)
{
    return step->disk.count ? &step->disk : step->diamond.count ? &step->diamond : &step->annulus;
}

bool clp_step_is_box(const clp_step *step)
{
    return !clp_step_pattern(step) && !round_window(step)->count;
}

bool clp_step_uses_metres(const clp_step *step)
{
    return step->sigma.in_metres || step->radius.in_metres || step->size.in_metres ||
           round_window(step)->in_metres;
}

static bool is_in_metres(const clp_lengths *list, int position)
{
    return list->in_metres >> (list->count == 1 ? 0 : position) & 1;
}

static double radius_at(const clp_lengths *radii, int position)
{
    return radii->values[position] * (is_in_metres(radii, position) ? CLP_METRE_SLACK : 1);
}

static bool is_within(const clp_step *step, int position, const clp_step_axis *axes, int rank,
                      const int64_t *offset)
{
    const clp_lengths *radii = round_window(step);
    const bool in_metres = is_in_metres(radii, position);
    double distance = 0;
    for (int axis = 0; axis < rank; axis++) {
        const double length = fabs((double)offset[axis] * (in_metres ? axes[axis].unit : 1));
        distance += step->diamond.count ? length : length * length;
    }
    const double radius = radius_at(radii, position);
    return distance <= (step->diamond.count ? radius : radius * radius);
}

bool clp_step_covers(const clp_step *step, const clp_step_axis *axes, int rank,
                     const int64_t *offset)
{
    const bool is_in_first = is_within(step, 0, axes, rank, offset);
    return step->annulus.count ? !is_in_first && is_within(step, 1, axes, rank, offset)
                               : is_in_first;
}

/* How many values a list holds; 0 for a parameter that is no list along axes. */
static int64_t list_length(const clp_step *step, const clp_parameter *parameter)
{
    const void *field = (const char *)step + parameter->offset;
    if (parameter == CLP_STEP(ANNULUS))
        return 0;
    if (parameter->kind == CLP_PARAMETER_LENGTHS || parameter->kind == CLP_PARAMETER_WHOLE_LENGTHS)
        return ((const clp_lengths *)field)->count;
    if (parameter->kind == CLP_PARAMETER_INTEGERS || parameter->kind == CLP_PARAMETER_CHOICES)
        return ((const clplace_integers *)field)->count;
    return 0;
}

/* Every list must have one value or `count`. */
static clplace_status check_lengths(const clp_step *step, int count)
{
    const char *noun = count == 1 ? "axis is" : "axes are";
    for (int i = 0; i < CLP_STEP_FIELD_COUNT; i++) {
        const int64_t length = list_length(step, &clp_step_parameters[i]);
        if (length > 1 && length != count)
            return clp_fail_argument("%s has %" PRId64 " values, but %d %s filtered",
                                     clp_step_parameters[i].name, length, count, noun);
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

static double cells_at(const clp_lengths *list, const clp_step_axis *axis)
{
    const double value = list->values[list->count == 1 ? 0 : axis->position];
    return is_in_metres(list, axis->position) ? value / axis->unit : value;
}

static clplace_status refuse_reach(double reach)
{
    return clp_fail_argument("the window reaches %.0f cells; the most is %d", reach, CLP_MAX_REACH);
}

static clplace_status read_gaussian(const clp_step *step, clp_step_axis *axis)
{
    char text[CLP_REAL_TEXT_SIZE];
    axis->sigma = cells_at(&step->sigma, axis);
    if (!isfinite(axis->sigma) || axis->sigma < 0)
        return clp_fail_argument("sigma is %s; it must be finite and not negative",
                                 clp_text_real(text, axis->sigma));
    if (!isfinite(step->truncate) || step->truncate < 0)
        return clp_fail_argument("truncate is %s; it must be finite and not negative",
                                 clp_text_real(text, step->truncate));
    const double wanted = step->radius.count ? cells_at(&step->radius, axis) * CLP_METRE_SLACK
                                             : step->truncate * axis->sigma;
    if (!(wanted >= 0))
        return clp_fail_argument("radius is %.0f; it must not be negative", floor(wanted + 0.5));
    const double radius = floor(wanted + 0.5);
    if (radius > CLP_MAX_REACH)
        return refuse_reach(radius);
    const int64_t order = integer_at(&step->order, axis->position, 0);
    if (order < 0 || order > CLP_MAX_ORDER)
        return clp_fail_argument("order is %" PRId64 "; it must be 0 to %d", order, CLP_MAX_ORDER);
    axis->order = axis->sigma > 0 ? (int)order : 0;
    axis->size = axis->sigma > 0 ? 2 * (int64_t)radius + 1 : 1;
    return CLPLACE_OK;
}

static clplace_status read_round_size(const clp_lengths *radii, clp_step_axis *axis)
{
    const int outer = (int)radii->count - 1;
    const double radius =
        floor(radius_at(radii, outer) / (is_in_metres(radii, outer) ? axis->unit : 1));
    if (radius > CLP_MAX_REACH)
        return refuse_reach(radius);
    axis->size = 2 * (int64_t)radius + 1;
    return CLPLACE_OK;
}

static clplace_status read_size(const clp_step *step, clp_step_axis *axis)
{
    const clplace_array *pattern = clp_step_pattern(step);
    if (pattern) {
        axis->size = pattern->view.shape[axis->position];
        return axis->size > 0 ? CLPLACE_OK
                              : clp_fail_argument("the %s is empty", pattern_name(step));
    }
    if (!clp_step_is_box(step))
        return read_round_size(round_window(step), axis);
    double size = cells_at(&step->size, axis);
    if (is_in_metres(&step->size, axis->position) && size > 0)
        size = 2 * floor(size * CLP_METRE_SLACK / 2) + 1;
    if (!(size >= 1))
        return clp_fail_argument("size is %.0f; the least is 1", size);
    if (size > 4.0 * CLP_MAX_REACH)
        return refuse_reach(floor(size / 2));
    axis->size = (int64_t)size;
    return CLPLACE_OK;
}

static clplace_status read_axis(const clp_step *step, clp_step_axis *axis)
{
    CLP_TRY(step->sigma.count ? read_gaussian(step, axis) : read_size(step, axis));

    const int64_t origin = integer_at(&step->origin, axis->position, 0);
    if (origin < -(axis->size / 2) || origin > (axis->size - 1) / 2)
        return clp_fail_argument("origin %" PRId64 " is outside a window of %" PRId64
                                 " cells, which allows %" PRId64 " to %" PRId64,
                                 origin, axis->size, -(axis->size / 2), (axis->size - 1) / 2);
    axis->before = axis->size / 2 + origin;
    const int64_t reach = clp_step_axis_reach(axis);
    if (reach > CLP_MAX_REACH)
        return refuse_reach((double)reach);

    const int64_t mode = integer_at(&step->mode, axis->position, CLPLACE_MODE_REFLECT);
    if (mode < CLPLACE_MODE_REFLECT || mode > CLPLACE_MODE_CONSTANT)
        return clp_fail_argument("mode %" PRId64 " is not a clplace_mode", mode);
    axis->mode = (clplace_mode)mode;
    return CLPLACE_OK;
}

/* The number of filtered axes that the step implies without an array. */
static int implied_axes(const clp_step *step)
{
    int64_t count = clp_step_pattern(step) ? clp_step_pattern(step)->view.rank : 1;
    for (int i = 0; i < CLP_STEP_FIELD_COUNT && count == 1; i++)
        count = clp_max(count, list_length(step, &clp_step_parameters[i]));
    return (int)count;
}

static bool needs_cell_size(const clp_step *step, int position)
{
    return is_in_metres(&step->sigma, position) || is_in_metres(&step->radius, position) ||
           is_in_metres(&step->size, position) || round_window(step)->in_metres;
}

/* Finds the array's axis for a position in the step's lists, and starts its entry. */
static clplace_status find_axis(const clp_step *step, const clplace_graph *graph, int position,
                                clp_step_axis *axes, clp_step_axis **found)
{
    const int rank = graph->rank;
    const int64_t given = integer_at(&step->axes, position, position);
    if (given < -rank || given >= rank)
        return clp_fail_argument("axes names axis %" PRId64 " of an array of rank %d", given, rank);
    const int axis = (int)(given < 0 ? given + rank : given);
    *found = &axes[axis];
    if (axes[axis].position >= 0)
        return clp_fail_argument("axes names axis %" PRId64 " twice", given);
    axes[axis].position = position;
    axes[axis].unit = clp_cell_size(&graph->geometry, axis);
    if (axes[axis].unit == 0 && needs_cell_size(step, position))
        return clp_fail_argument("axis %" PRId64
                                 " does not lie on the ground, so it takes no length "
                                 "in metres; name the axes, or count cells along it",
                                 given);
    return CLPLACE_OK;
}

static clplace_status check_annulus_radii(const clp_lengths *radii)
{
    if (radii->count != 2)
        return clp_fail_argument("an annulus takes two radii, INNER,OUTER");
    if (is_in_metres(radii, 0) == is_in_metres(radii, 1) && radii->values[0] >= radii->values[1])
        return clp_fail_argument(
            "the annulus is empty: its inner radius must be below its outer one");
    return CLPLACE_OK;
}

/* An annulus is symmetric, so the offsets that are not negative tell whether it has a cell. */
static clplace_status check_annulus_cells(const clp_step *step, const clp_step_axis *axes, int rank)
{
    int64_t offset[CLPLACE_MAX_RANK] = {0};
    int64_t ends[CLPLACE_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++)
        ends[axis] = axes[axis].size / 2 + 1;
    do {
        if (clp_step_covers(step, axes, rank, offset))
            return CLPLACE_OK;
    } while (clp_index_next(offset, ends, rank));
    return clp_fail_argument("the annulus is empty: no cell's centre lies between its radii");
}

clplace_status clp_step_read(const clp_step *step, const clplace_graph *graph, bool needs_cells,
                             clp_step_axis *axes)
{
    const int every_axis = graph->rank ? graph->rank : implied_axes(step);
    const int count = step->axes.count ? (int)step->axes.count : every_axis;
    CLP_TRY(check_lengths(step, count));
    if (step->annulus.count)
        CLP_TRY(check_annulus_radii(&step->annulus));
    for (int axis = 0; axis < graph->rank; axis++)
        axes[axis] = (clp_step_axis){.position = -1, .size = 1};
    double cells = 1;
    for (int position = 0; position < count; position++) {
        clp_step_axis unplaced = {.position = position, .unit = 1};
        clp_step_axis *axis = &unplaced;
        if (graph->rank > 0)
            CLP_TRY(find_axis(step, graph, position, axes, &axis));
        else if (needs_cell_size(step, position))
            continue;
        CLP_TRY(read_axis(step, axis));
        cells *= (double)axis->size;
    }
    if (needs_cells && cells > CLP_MAX_FOOTPRINT_CELLS)
        return clp_fail_argument("the %s spans %.0f cells; the most is %d", pattern_name(step),
                                 cells, CLP_MAX_FOOTPRINT_CELLS);
    if (needs_cells && step->annulus.count && graph->rank > 0)
        return check_annulus_cells(step, axes, graph->rank);
    return CLPLACE_OK;
}

clp_step_effect clp_step_effect_of(const clp_step *step)
{
    bool is_difference = false;
    for (int position = 0; position < clp_max(step->order.count, step->sigma.count); position++)
        is_difference |= integer_at(&step->order, position, 0) > 0 &&
                         step->sigma.values[step->sigma.count == 1 ? 0 : position] > 0;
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
