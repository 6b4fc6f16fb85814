#include "ops/window/pass_fit.h"

#include "ops/window/smooth.h"

enum {
    /*
     * This is a core's share of the last-level cache. A ring that fits there is cheaper than a
     * second pass.
     */
    STREAMED_RING_BYTES = 5 << 20
};

/* A pair of sums takes two registers, so fewer fit: six with AVX-512's 32, or else half as many. */
static clp_schedule schedule_for_pairs(clp_schedule schedule)
{
    if (!clp_schedule_is_for_cpu(&schedule))
        return schedule;
    clp_blocking *sliding[] = {&schedule.separable, &schedule.long_separable};
    for (size_t i = 0; i < CLP_COUNT(sliding); i++) {
        const int quarters = sliding[i]->vector_bytes == 64 && sliding[i]->unroll == 8 ? 3 : 2;
        sliding[i]->unroll = sliding[i]->unroll * quarters / 4;
        sliding[i]->rows = sliding[i]->rows * quarters / 4;
    }
    return schedule;
}

static clp_kernel fit_kernel(const clp_schedule *schedule, const clp_pass_shape *shape,
                             clp_cell_type type)
{
    clp_kernel kernel = {.shape = shape, .type = type};
    if (shape->fold == CLP_FOLD_RANK)
        clp_fit_rank(&kernel, schedule);
    else if (shape->footprint && shape->footprint->weights)
        clp_fit_blocks(&kernel, schedule);
    else if (!shape->x.weights && !shape->y.weights)
        clp_fit_chords(&kernel, schedule);
    else if (!clp_fit_smooth(&kernel, schedule))
        clp_fit_separable(&kernel, schedule);
    return kernel;
}

static clp_kernel fit_paired_kernel(const clp_schedule *schedule, const clp_pass_shape *shape,
                                    clp_cell_type type)
{
    const clp_schedule halved = schedule_for_pairs(*schedule);
    clp_kernel kernel = fit_kernel(&halved, shape, type);
    kernel.scratch.extra_parts = 1;
    kernel.cost = (clp_cell_cost){2 * kernel.cost.input, 2 * kernel.cost.output};
    return kernel;
}

clp_pass_axis clp_pass_x_axis(const clp_pass_shape *shape)
{
    const int64_t spacing = clp_tap_spacing(shape);
    return (clp_pass_axis){shape->width, (shape->x.size - 1) * spacing + 1,
                           shape->x.before * spacing, shape->x.mode};
}

clp_layout_request clp_pass_request(const clp_kernel *kernel, const clp_schedule *schedule)
{
    const clp_pass_shape *shape = kernel->shape;
    const clp_cell_type type = kernel->type;
    const int64_t vector =
        type == CLP_CELL_INTEGER ? 1 : clp_max(kernel->blocking.vector_bytes / type, 1);
    const int64_t at_once = vector * kernel->blocking.unroll * schedule->group_size;
    const int64_t multiple = clp_max(kernel->strip_multiple, 1);
    return (clp_layout_request){
        .width = shape->width,
        .height = shape->height,
        .planes = shape->planes,
        .window_width = clp_pass_x_axis(shape).window,
        .window_height = shape->y.size,
        .cell_bytes = type,
        .vector = vector,
        .lines_at_once = clp_lines_at_once(kernel, schedule),
        .strip_step = kernel->strip ? kernel->strip : clp_max(at_once / multiple, 1) * multiple,
        .band_step = kernel->lines_at_once,
        .packs_rows = !clp_schedule_is_for_cpu(schedule),
        .scratch = kernel->scratch,
        .cost = kernel->cost,
        .forces_spill = shape->forces_spill,
    };
}

clp_fitted_pass clp_pass_fit(const clp_planes *planes, const clp_pass_shape *shape,
                             clp_cell_type type, bool is_paired)
{
    const clp_engine *engine = planes->batch->engine;
    clp_fitted_pass p = {
        (is_paired ? fit_paired_kernel : fit_kernel)(&engine->schedule, shape, type),
        .is_paired = is_paired};
    clp_prefer_stencil(&p.kernel, &engine->schedule, clp_layout_room(engine));
    const clp_layout_request request = clp_pass_request(&p.kernel, &engine->schedule);
    p.vector = (int)request.vector;
    p.layout = p.kernel.lay_out ? p.kernel.lay_out(&p.kernel, engine)
                                : clp_layout_choose(engine, &request);
    return p;
}

static bool fits(const clp_planes *planes, const clp_fitted_pass *p)
{
    const clp_schedule *schedule = &planes->batch->engine->schedule;
    const int64_t bytes = p->layout.scratch_cells * planes->type;
    const bool streams = clp_schedule_is_for_cpu(schedule) && p->kernel.scratch.ring_may_stream &&
                         bytes <= STREAMED_RING_BYTES;
    const bool has_room = !p->layout.spills && bytes <= clp_layout_room(planes->batch->engine);
    return (has_room || streams) && !p->layout.exceeds_loop_limit;
}

bool clp_pass_fits(const clp_planes *planes, const clp_pass_shape *shape)
{
    const clp_fitted_pass p = clp_pass_fit(planes, shape, planes->type, false);
    return fits(planes, &p);
}

bool clp_pass_spills(const clp_planes *planes, const clp_pass_shape *shape)
{
    return clp_pass_fit(planes, shape, planes->type, false).layout.spills;
}

bool clp_pass_takes_pairs(const clp_planes *planes, const clp_pass_shape *shape)
{
    const bool is_for_cpu = clp_schedule_is_for_cpu(&planes->batch->engine->schedule);
    if (is_for_cpu && (shape->footprint || !clp_planes_may_specialise(planes)))
        return false;
    const clp_fitted_pass p = clp_pass_fit(planes, shape, planes->type, true);
    const bool has_pairs = is_for_cpu ? p.kernel.family != CLP_FAMILY_SMOOTH : p.kernel.strip > 0;
    return has_pairs && fits(planes, &p);
}

/*
 * A Gaussian's weights are positive, which frees their sign bit. A GPU has too few registers for
 * pairs of doubles, or of compensated sums.
 */
bool clp_pass_can_pair_axes(const clp_planes *planes, const clp_pass_shape *shape)
{
    const clp_window *window = clp_smooth_window(shape);
    /* The kernel finds the holes among the cells that it sums. */
    const bool has_own_cell = window->before >= 0 && window->before < window->size;
    if (clp_schedule_is_for_cpu(&planes->batch->engine->schedule) ||
        planes->type != CLP_CELL_FLOAT || window->sigma <= 0 || !has_own_cell)
        return false;
    const clp_fitted_pass p = clp_pass_fit(planes, shape, planes->type, !shape->reads_pairs);
    return p.kernel.family == CLP_FAMILY_SMOOTH && !p.kernel.long_sums &&
           !p.layout.exceeds_loop_limit;
}
