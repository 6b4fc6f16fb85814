#include "ops/window/signed_weights.h"

#include "compute/walk.h"
#include "ops/window/route.h"

#include <math.h>

bool clp_step_extrapolates(const clp_filter_kind *kind, const clp_step *step)
{
    return kind->fold == CLP_FOLD_SUM && step->nan_policy != CLPLACE_NAN_PROPAGATE &&
           clp_step_effect_of(step).is_difference;
}

clp_filled_copy clp_filled_copy_plan(const clp_job_shape *job, const clp_step *step,
                                     const clp_step_axis *axes)
{
    clp_filled_copy copy = {0};
    clp_extrapolation *fill = &copy.extrapolation;
    for (int given = 0; given < job->whole.rank; given++) {
        int axis = 0;
        while (job->order[axis] != given)
            axis++;
        const clp_step_axis *along = &axes[axis];
        const int64_t reach = clp_min(clp_step_axis_reach(along), job->whole.count[axis] - 1);
        if (reach <= 0)
            continue;
        fill->axes[fill->axis_count++] =
            (clp_extrapolation_axis){axis, reach, along->mode == CLPLACE_MODE_WRAP};
        if (along->mode == CLPLACE_MODE_CONSTANT && isnan(step->cval))
            copy.margins[axis] = reach;
    }
    return copy;
}

clp_region clp_filled_copy_shape(const clp_filled_copy *copy, int rank, const int64_t *shape)
{
    clp_region padded = clp_region_whole(rank, shape);
    for (int axis = 0; axis < rank; axis++)
        padded.count[axis] += 2 * copy->margins[axis];
    return padded;
}

static clplace_status fill_and_filter(const clp_stage *stage, clp_node_tile *tile)
{
    const clp_region shape = clp_region_whole(stage->rank, tile->shape);
    cl_mem original = tile->inputs[0].memory;
    cl_mem filled;
    CLP_TRY(clp_planes_take(&tile->planes, &filled));
    CLP_TRY(clp_extrapolate(&tile->planes, &stage->filled_copy.extrapolation, &shape, original,
                            filled));
    CLP_TRY(clp_route_enqueue(stage, tile, filled));
    clp_planes_give(&tile->planes, filled);
    return CLPLACE_OK;
}

/* Sets the tile in a frame of missing cells, which are then filled as any others are. */
static clplace_status filter_with_margins(const clp_stage *stage, const clp_node_tile *tile,
                                          const clp_region *shape)
{
    clp_batch *batch = tile->planes.batch;
    const clp_cell_type type = tile->planes.type;
    clp_region inside = clp_region_whole(stage->rank, tile->shape);
    const clp_view plain =
        clp_view_dense(NULL, clp_cell_element_type(type), stage->rank, inside.count);
    const clp_view whole = clp_view_dense(NULL, plain.type, stage->rank, shape->count);
    for (int axis = 0; axis < stage->rank; axis++)
        inside.start[axis] = stage->filled_copy.margins[axis];
    const clp_view framed = clp_view_part(&whole, &inside);

    clp_node_tile padded = *tile;
    padded.shape = shape->count;
    padded.planes.cell_count = clp_region_cells(shape);
    cl_mem *input = &padded.inputs[0].memory;
    const clp_cell missing = clp_cell_from(type, NAN);
    CLP_TRY(clp_planes_take(&padded.planes, input));
    CLP_TRY(clp_planes_take(&padded.planes, &padded.output.memory));
    clp_batch_note(batch, CLP_FAMILY_CONVERT, type,
                   (clp_work){.bytes = 5 * (double)clp_view_bytes(&plain)});
    CLP_TRY(clp_batch_fill(batch, *input, &missing, type, clp_view_bytes(&whole)));
    CLP_TRY(clp_copy_strided(batch, *input, &framed, tile->inputs[0].memory, &plain));
    CLP_TRY(fill_and_filter(stage, &padded));
    CLP_TRY(clp_copy_strided(batch, tile->output.memory, &plain, padded.output.memory, &framed));
    clp_planes_give(&padded.planes, *input);
    clp_planes_give(&padded.planes, padded.output.memory);
    return CLPLACE_OK;
}

clplace_status clp_filter_filled_copy(const clp_stage *stage, clp_node_tile *tile)
{
    const clp_region shape = clp_filled_copy_shape(&stage->filled_copy, stage->rank, tile->shape);
    return clp_region_cells(&shape) > tile->planes.cell_count
               ? filter_with_margins(stage, tile, &shape)
               : fill_and_filter(stage, tile);
}
