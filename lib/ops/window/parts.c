/*
 * Each part is one pass. A filter that needs a filled copy makes that in a part before them, which
 * still looks along all axes.
 */
#include "ops/window/parts.h"

#include "ops/window/route.h"
#include "ops/window/signed_weights.h"

static bool fills_first(const clp_fitted_node *fitted)
{
    const clp_stage *stage = fitted->state;
    return stage->filled_copy.extrapolation.axis_count > 0;
}

/* A frame around the array has no place in a file of the array's shape. */
static bool has_frame(const clp_stage *stage)
{
    for (int axis = 0; axis < stage->rank; axis++) {
        if (stage->filled_copy.margins[axis] > 0)
            return true;
    }
    return false;
}

static int64_t *add_part(clp_fitted_node *fitted)
{
    const clp_stage *stage = fitted->state;
    int64_t *halo = fitted->division.halos[fitted->division.part_count++];
    for (int axis = 0; axis < CLPLACE_MAX_RANK; axis++)
        halo[axis] = axis < stage->rank ? 0 : fitted->halo[axis];
    return halo;
}

void clp_filter_divide(clp_fitted_node *fitted)
{
    const clp_stage *stage = fitted->state;
    if (stage->has_footprint || stage->fold == CLP_FOLD_MOMENTS || has_frame(stage))
        return;
    if (fills_first(fitted)) {
        int64_t *halo = add_part(fitted);
        for (int axis = 0; axis < stage->rank; axis++)
            halo[axis] = fitted->halo[axis] - clp_window_reach(&stage->windows[axis]);
    }
    int axes[CLPLACE_MAX_RANK];
    const int count = clp_route_axes(stage, axes);
    for (int i = 0; i < count; i++)
        add_part(fitted)[axes[i]] = clp_window_reach(&stage->windows[axes[i]]);
    fitted->division.carries_weights = clp_route_sums_weights(stage);
    fitted->division.carries_input = stage->keeps_holes;
}

static clplace_status fill_copy(const clp_stage *stage, clp_node_tile *tile, cl_mem target)
{
    const clp_region shape = clp_region_whole(stage->rank, tile->shape);
    return clp_extrapolate(&tile->planes, &stage->filled_copy.extrapolation, &shape,
                           tile->inputs[0].memory, target);
}

clplace_status clp_filter_enqueue_part(const clp_fitted_node *fitted, clp_node_tile *tile, int part,
                                       const cl_mem *outputs)
{
    const clp_stage *stage = fitted->state;
    if (part == 0 && fills_first(fitted))
        return fill_copy(stage, tile, outputs[0]);
    const clp_division *division = &fitted->division;
    const int weights = tile->may_miss && division->carries_weights;
    const int input = weights + (tile->may_miss && division->carries_input);
    const clp_route_buffers buffers = {
        .sources = {tile->inputs[0].memory, tile->inputs[part > 0 ? weights : 0].memory},
        .targets = {outputs[0], outputs[part < division->part_count - 1 ? weights : 0]},
        .original = tile->inputs[part > 0 ? input : 0].memory};
    return clp_route_enqueue_pass(stage, tile, part - fills_first(fitted), &buffers);
}
