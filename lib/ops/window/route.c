#include "ops/window/route.h"

#include "cl/common/arguments.h"
#include "ops/window/pass.h"
#include "ops/window/rank_sorted.h"

#include <math.h>

/*
 * Moments scale their cells by this, so that neither a difference nor a sum of three differences
 * can overflow.
 */
#define MOMENTS_SCALE 0.0625

typedef struct route {
    const clp_stage *stage;
    clp_pass_shape passes[CLPLACE_MAX_RANK];
    int count;
} route;

static clp_window window_along(const clp_stage *stage, int axis)
{
    if (axis < 0 || clp_window_is_identity(&stage->windows[axis]))
        return (clp_window){.size = 1};
    return stage->windows[axis];
}

/* Describes a pass that applies the windows of the last two axes at once. */
static clp_pass_shape plane_pass(const clp_stage *stage, const int64_t *shape)
{
    const int last = stage->rank - 1;
    return (clp_pass_shape){.fold = stage->fold,
                            .x = window_along(stage, last),
                            .y = window_along(stage, last - 1),
                            .width = shape[last] * stage->channels,
                            .height = last > 0 ? shape[last - 1] : 1,
                            .planes = clp_product(shape, last - 1),
                            .channels = stage->channels};
}

/*
 * Describes a pass that applies one axis's window. The axes before it are merged into one, and so
 * are those after it.
 */
static clp_pass_shape axis_pass(const clp_stage *stage, const int64_t *shape, int axis)
{
    const int64_t outer = clp_product(shape, axis);
    const int64_t inner = clp_product(shape + axis + 1, stage->rank - 1 - axis) * stage->channels;
    const clp_window window = window_along(stage, axis);
    const clp_window none = window_along(stage, -1);
    if (axis == stage->rank - 1)
        return (clp_pass_shape){stage->fold,
                                window,
                                none,
                                .width = shape[axis] * inner,
                                .height = outer,
                                .planes = 1,
                                .channels = stage->channels};
    return (clp_pass_shape){stage->fold,           none,           window, .width = inner,
                            .height = shape[axis], .planes = outer};
}

static bool is_worth_fusing(const clp_planes *planes, const clp_pass_shape *pass)
{
    if (clp_window_is_identity(&pass->x) || clp_window_is_identity(&pass->y))
        return false;
    if (clp_smooth_block(&pass->x, planes->type) || clp_smooth_block(&pass->y, planes->type))
        return false;
    return pass->fold == CLP_FOLD_MOMENTS ||
           (!pass->x.weights == !pass->y.weights && clp_pass_fits(planes, pass));
}

/* Returns the axis whose window has a pivot, or -1 if there is none or it is the last axis. */
static int early_axis(const clp_stage *stage)
{
    int axis = stage->rank - 2;
    while (axis >= 0 && !stage->windows[axis].has_pivot)
        axis--;
    return axis;
}

/*
 * The passes go from the last axis to the first, but a window with a pivot goes before all others.
 * It removes the ground's height exactly, where any other would round it into the result.
 */
static void add_separable_passes(route *chosen, const clp_planes *planes, const int64_t *shape)
{
    const clp_stage *stage = chosen->stage;
    const clp_pass_shape plane = plane_pass(stage, shape);
    const int early = early_axis(stage);
    const bool fuses = !plane.y.has_pivot && is_worth_fusing(planes, &plane);
    if (early >= 0)
        chosen->passes[chosen->count++] = axis_pass(stage, shape, early);
    if (fuses)
        chosen->passes[chosen->count++] = plane;
    for (int axis = stage->rank - (fuses ? 3 : 1); axis >= 0; axis--) {
        if (axis != early && !clp_window_is_identity(&stage->windows[axis]))
            chosen->passes[chosen->count++] = axis_pass(stage, shape, axis);
    }
}

static route choose_route(const clp_stage *stage, const clp_planes *planes, const int64_t *shape)
{
    route chosen = {.stage = stage, .passes = {plane_pass(stage, shape)}, .count = 1};
    clp_pass_shape *first = &chosen.passes[0];
    if (stage->has_footprint) {
        first->footprint = &stage->footprint;
        first->outer_rank = stage->footprint.outer_rank;
        if (first->outer_rank == stage->rank - 1) {
            first->y = window_along(stage, -1);
            first->planes *= first->height;
            first->height = 1;
        }
        first->outer = stage->windows;
        first->outer_extents = shape;
        first->ranks = stage->ranks;
        return chosen;
    }
    chosen.count = 0;
    add_separable_passes(&chosen, planes, shape);
    chosen.count = (int)clp_max(chosen.count, 1);
    return chosen;
}

/* The factors by which one or more passes multiply their input. */
typedef struct gain {
    double sum;       /* This is the sum of the weights. */
    double magnitude; /* This is the sum of the weights' magnitudes. */
    double unit; /* The true weights have been multiplied by this, which includes a mean's count. */
    /* An infinite input becomes this: NaN under weights of both signs, and 0 under no weight. */
    double infinite;
} gain;

static gain times(gain a, gain b)
{
    const double infinite = a.infinite == 0 || b.infinite == 0 ? 0 : a.infinite * b.infinite;
    return (gain){a.sum * b.sum, a.magnitude * b.magnitude, a.unit * b.unit, infinite};
}

static gain gain_of_list(const double *weights, int64_t count)
{
    if (!weights && count > 0)
        return (gain){(double)count, (double)count, (double)count, INFINITY};
    long double sum = 0;
    double magnitude = 0;
    double infinite = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += weights[i];
        magnitude += fabs(weights[i]);
        infinite += weights[i] == 0 ? 0 : copysign(INFINITY, weights[i]);
    }
    return (gain){(double)sum, fmax(magnitude, 1), 1, infinite};
}

static gain gain_of(const clp_pass_shape *pass)
{
    if (pass->footprint)
        return gain_of_list(pass->footprint->weights, pass->footprint->cell_count);
    gain both = times(gain_of_list(pass->x.weights, pass->x.size),
                      gain_of_list(pass->y.weights, pass->y.size));
    if (pass->x.has_pivot || pass->y.has_pivot)
        both.sum = 0;
    return both;
}

/*
 * Returns the constant border's value after the earlier passes, for a pass that reads their sums.
 */
static double later_border(double cval, int take, const gain *earlier)
{
    if ((take != CLP_TAKE_ALL && isnan(cval)) || earlier->infinite == 0)
        return 0;
    if (take == CLP_TAKE_VALIDITY)
        return earlier->sum;
    return cval * (isinf(cval) ? earlier->infinite : earlier->sum);
}

/*
 * Sums are scaled only by powers of two until the last pass divides them, so a mean of integers is
 * rounded once and its ties are true ties. Sums of valid cells are left to be divided by a second
 * run, which sums their weights.
 */
static void scale_sums(const route *chosen, int index, const clp_pass_data *ends, gain *so_far,
                       clp_pass_data *data)
{
    if (index > 0) {
        data->take = CLP_TAKE_ALL;
        data->border = later_border((double)ends->border, ends->take, so_far);
    }
    *so_far = times(*so_far, gain_of(&chosen->passes[index]));
    data->scale = ldexp(1, -ilogb(so_far->magnitude) - 2);
    *so_far = times(*so_far, (gain){data->scale, data->scale, data->scale, INFINITY});
    const double flat = index == 0 ? chosen->stage->flat_weight : 1;
    data->scale *= flat;
    *so_far = times(*so_far, (gain){flat, 1, 1, flat * INFINITY});

    const double unit = ldexp(so_far->unit / chosen->stage->flat_cells, -chosen->stage->exponent);
    if (index == chosen->count - 1 && ends->take != CLP_TAKE_VALID)
        data->divisor = ends->take == CLP_TAKE_ALL ? unit : unit / so_far->sum;
}

/* Runs the passes from ends->source to ends->target. */
static clplace_status enqueue_passes(const route *chosen, clp_planes *planes,
                                     const clp_pass_data *ends)
{
    cl_mem source = ends->source;
    gain so_far = {1, 1, 1, INFINITY};
    for (int i = 0; i < chosen->count; i++) {
        const bool is_last = i == chosen->count - 1;
        clp_pass_data data = *ends;
        data.source = source;
        data.divides_target &= is_last;
        data.keeps_holes &= is_last;
        if (chosen->stage->fold == CLP_FOLD_SUM)
            scale_sums(chosen, i, ends, &so_far, &data);
        if (!is_last)
            CLP_TRY(clp_planes_take(planes, &data.target));
        CLP_TRY(clp_pass_enqueue(planes, &chosen->passes[i], &data));
        if (i > 0)
            clp_planes_give(planes, source);
        source = data.target;
    }
    return CLPLACE_OK;
}

/*
 * Makes the first of two runs, which sums the valid cells. The sums stay cells, whatever type the
 * target holds.
 */
static clplace_status sum_valid(const route *chosen, clp_planes *planes, clp_pass_data *ends)
{
    clp_pass_data first = *ends;
    clp_inline_conversion reading;
    if (ends->conversion) {
        reading =
            (clp_inline_conversion){ends->conversion->source, .target = {.type = CLPLACE_FLOAT32}};
        first.conversion = &reading;
        CLP_TRY(clp_planes_take(planes, &first.target));
    }
    ends->dividend = first.target;
    return enqueue_passes(chosen, planes, &first);
}

bool clp_route_is_one_pass(const clp_stage *stage, const clp_planes *planes, const int64_t *shape)
{
    clp_sorted_rank sorted;
    return !clp_sorted_rank_choose(&sorted, stage, planes, shape) &&
           choose_route(stage, planes, shape).count == 1;
}

clplace_status clp_route_enqueue(const clp_stage *stage, clp_node_tile *tile, cl_mem source)
{
    clp_planes *planes = &tile->planes;
    clp_sorted_rank sorted;
    if (clp_sorted_rank_choose(&sorted, stage, planes, tile->shape))
        return clp_sorted_rank_enqueue(&sorted, planes, source, tile->output.memory,
                                       tile->may_miss && stage->keeps_holes);
    const route chosen = choose_route(stage, planes, tile->shape);
    const clplace_nan_policy policy = tile->may_miss ? stage->policy : CLPLACE_NAN_PROPAGATE;
    /*
     * A rank filter always counts the valid cells, and its table of ranks applies the NaN policy.
     */
    const bool takes_all = policy == CLPLACE_NAN_PROPAGATE && stage->fold != CLP_FOLD_RANK;
    clp_pass_data ends = {.source = source,
                          .target = tile->output.memory,
                          .original = tile->inputs[0].memory,
                          .dividend = source, /* Any buffer serves until there is a dividend. */
                          .conversion = tile->conversion,
                          .take = takes_all ? CLP_TAKE_ALL : CLP_TAKE_VALID,
                          .is_mean = stage->is_mean,
                          .border = stage->cval,
                          .scale = stage->fold == CLP_FOLD_MOMENTS ? MOMENTS_SCALE : 1,
                          .divisor = 1};
    const bool divides = stage->fold == CLP_FOLD_SUM && !takes_all;
    if (divides && chosen.count == 1 && clp_pass_takes_pairs(planes, &chosen.passes[0])) {
        ends.take = CLP_TAKE_PAIR;
    } else if (divides) {
        CLP_TRY(sum_valid(&chosen, planes, &ends));
        ends.take = CLP_TAKE_VALIDITY;
        ends.divides_target = true;
    }
    ends.keeps_holes = tile->may_miss && stage->keeps_holes;
    return enqueue_passes(&chosen, planes, &ends);
}

int clp_route_axes(const clp_stage *stage, int *axes)
{
    const int early = early_axis(stage);
    int count = 0;
    if (early >= 0)
        axes[count++] = early;
    for (int axis = stage->rank - 1; axis >= 0; axis--) {
        if (axis != early && !clp_window_is_identity(&stage->windows[axis]))
            axes[count++] = axis;
    }
    return count;
}

/* Runs one pass from ends->source to ends->target, scaled as it would be after the earlier ones. */
static clplace_status enqueue_alone(const route *chosen, clp_planes *planes, int index,
                                    const clp_pass_data *ends)
{
    clp_pass_data data = *ends;
    data.divides_target &= index == chosen->count - 1;
    data.keeps_holes &= index == chosen->count - 1;
    gain so_far = {1, 1, 1, INFINITY};
    for (int i = 0; i <= index && chosen->stage->fold == CLP_FOLD_SUM; i++)
        scale_sums(chosen, i, ends, &so_far, &data);
    return clp_pass_enqueue(planes, &chosen->passes[index], &data);
}

clplace_status clp_route_enqueue_pass(const clp_stage *stage, clp_node_tile *tile, int index,
                                      const clp_route_buffers *buffers)
{
    int axes[CLPLACE_MAX_RANK];
    route chosen = {stage, .count = clp_route_axes(stage, axes)};
    for (int i = 0; i < chosen.count; i++)
        chosen.passes[i] = axis_pass(stage, tile->shape, axes[i]);
    const bool takes_all = !tile->may_miss || stage->policy == CLPLACE_NAN_PROPAGATE;
    clp_pass_data ends = {buffers->sources[0],
                          buffers->targets[0],
                          buffers->original,
                          .dividend = buffers->sources[0],
                          .take = takes_all ? CLP_TAKE_ALL : CLP_TAKE_VALID,
                          .is_mean = stage->is_mean,
                          .border = stage->cval,
                          .scale = 1,
                          .divisor = 1};
    if (tile->may_miss && clp_route_sums_weights(stage)) {
        CLP_TRY(enqueue_alone(&chosen, &tile->planes, index, &ends));
        ends.source = buffers->sources[1];
        ends.dividend = ends.target;
        ends.target = buffers->targets[1];
        ends.take = CLP_TAKE_VALIDITY;
        ends.divides_target = true;
    }
    ends.keeps_holes = tile->may_miss && stage->keeps_holes;
    return enqueue_alone(&chosen, &tile->planes, index, &ends);
}
