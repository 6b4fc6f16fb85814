#include "ops/window/route.h"

#include "cl/common/arguments.h"
#include "ops/window/pass.h"
#include "ops/window/rank_sorted.h"
#include "ops/window/scaling.h"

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
    const clp_schedule *schedule = &planes->batch->engine->schedule;
    if (clp_smooth_block(&pass->x, planes->type, schedule) ||
        clp_smooth_block(&pass->y, planes->type, schedule))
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

/*
 * A pass over the last two axes takes the place of the first of their passes. Only a CPU's kernel
 * can go along y and then x in one.
 */
static void add_separable_passes(route *chosen, const clp_planes *planes, const int64_t *shape)
{
    const clp_stage *stage = chosen->stage;
    const clp_pass_shape plane = plane_pass(stage, shape);
    const bool is_cpu = clp_schedule_is_for_cpu(&planes->batch->engine->schedule);
    const bool fuses = (is_cpu || !plane.y.has_pivot) && is_worth_fusing(planes, &plane);
    int axes[CLPLACE_MAX_RANK];
    const int count = clp_route_axes(stage, axes);
    for (int i = 0, fused = 0; i < count; i++) {
        if (!fuses || axes[i] < stage->rank - 2)
            chosen->passes[chosen->count++] = axis_pass(stage, shape, axes[i]);
        else if (fused++ == 0)
            chosen->passes[chosen->count++] = plane;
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

/* Runs one pass from data.source to data.target. The rest of `data` holds for the whole route. */
static clplace_status enqueue_pass(const route *chosen, clp_planes *planes, int index,
                                   clp_pass_data data)
{
    data.divides_target &= index == chosen->count - 1;
    data.keeps_holes &= index == chosen->count - 1;
    if (chosen->stage->fold == CLP_FOLD_SUM)
        clp_scale_sums(chosen->stage, chosen->passes, chosen->count, index, &data);
    return clp_pass_enqueue(planes, &chosen->passes[index], &data);
}

/* Runs the passes from ends->source to ends->target. */
static clplace_status enqueue_passes(const route *chosen, clp_planes *planes,
                                     const clp_pass_data *ends)
{
    clp_pass_data data = *ends;
    for (int i = 0; i < chosen->count; i++) {
        data.target = ends->target;
        if (i < chosen->count - 1)
            CLP_TRY(clp_planes_take(planes, &data.target));
        CLP_TRY(enqueue_pass(chosen, planes, i, data));
        if (i > 0)
            clp_planes_give(planes, data.source);
        data.source = data.target;
    }
    return CLPLACE_OK;
}

/* Describes the first run of a stage's passes, but for its buffers. */
static clp_pass_data describe_run(const clp_stage *stage, const clp_node_tile *tile)
{
    /* A rank filter always counts the valid cells, and its table of ranks applies the policy. */
    const bool takes_all =
        stage->fold != CLP_FOLD_RANK && (!tile->may_miss || stage->policy == CLPLACE_NAN_PROPAGATE);
    return (clp_pass_data){.conversion = tile->conversion,
                           .take = takes_all ? CLP_TAKE_ALL : CLP_TAKE_VALID,
                           .is_mean = stage->is_mean,
                           .border = stage->cval,
                           .scale = stage->fold == CLP_FOLD_MOMENTS ? MOMENTS_SCALE : 1,
                           .divisor = 1};
}

/*
 * Makes the first of two runs, which sums the valid cells. The sums stay cells, whatever type the
 * target holds.
 */
static clplace_status sum_valid(const route *chosen, clp_planes *planes, clp_pass_data *ends)
{
    clp_pass_data first = *ends;
    first.keeps_holes = false;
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

/*
 * Whether the route's two passes can hand on pairs, and if so turns them into such. The one along y
 * then goes first, since its halo is the larger and so is read only once.
 */
static bool pair_passes(route *chosen, const clp_planes *planes)
{
    if (chosen->count != 2 || !chosen->stage->is_mean)
        return false;
    const clp_pass_shape first = chosen->passes[1];
    clp_pass_shape second = chosen->passes[0];
    second.reads_pairs = true;
    if (!clp_pass_can_pair_axes(planes, &first) || !clp_pass_can_pair_axes(planes, &second))
        return false;
    chosen->passes[0] = first;
    chosen->passes[1] = second;
    return true;
}

static clplace_status enqueue_paired_passes(const route *chosen, clp_planes *planes,
                                            clp_pass_data *ends)
{
    ends->take = CLP_TAKE_PAIR;
    CLP_TRY(clp_planes_take(planes, &ends->dividend));
    CLP_TRY(enqueue_passes(chosen, planes, ends));
    clp_planes_give(planes, ends->dividend);
    return CLPLACE_OK;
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
    route chosen = choose_route(stage, planes, tile->shape);
    clp_pass_data ends = describe_run(stage, tile);
    ends.source = ends.dividend = source; /* Any buffer serves until there is a dividend. */
    ends.target = tile->output.memory;
    ends.original = tile->inputs[0].memory;
    ends.keeps_holes = tile->may_miss && stage->keeps_holes;
    const bool divides = tile->may_miss && clp_route_sums_weights(stage);
    if (divides && pair_passes(&chosen, planes))
        return enqueue_paired_passes(&chosen, planes, &ends);
    if (divides && chosen.count == 1 && clp_pass_takes_pairs(planes, &chosen.passes[0])) {
        ends.take = CLP_TAKE_PAIR;
    } else if (divides) {
        CLP_TRY(sum_valid(&chosen, planes, &ends));
        ends.take = CLP_TAKE_VALIDITY;
        ends.divides_target = true;
    }
    return enqueue_passes(&chosen, planes, &ends);
}

clplace_status clp_route_enqueue_pass(const clp_stage *stage, clp_node_tile *tile, int index,
                                      const clp_route_buffers *buffers)
{
    int axes[CLPLACE_MAX_RANK];
    route chosen = {stage, .count = clp_route_axes(stage, axes)};
    for (int i = 0; i < chosen.count; i++)
        chosen.passes[i] = axis_pass(stage, tile->shape, axes[i]);
    clp_pass_data ends = describe_run(stage, tile);
    ends.source = ends.dividend = buffers->sources[0];
    ends.target = buffers->targets[0];
    ends.original = buffers->original;
    if (tile->may_miss && clp_route_sums_weights(stage)) {
        CLP_TRY(enqueue_pass(&chosen, &tile->planes, index, ends));
        ends.source = buffers->sources[1];
        ends.dividend = ends.target;
        ends.target = buffers->targets[1];
        ends.take = CLP_TAKE_VALIDITY;
        ends.divides_target = true;
    }
    ends.keeps_holes = tile->may_miss && stage->keeps_holes;
    return enqueue_pass(&chosen, &tile->planes, index, ends);
}
