#include "graph/regions.h"

#include "compute/walk.h"

/* A margin is as wide on both sides because a reflection at a border reaches back inward. */
clp_region clp_action_region(const clplace_job *job, const clp_action *action,
                             const clp_region *tile)
{
    clp_region region = *tile;
    for (int axis = 0; axis < tile->rank; axis++) {
        const int64_t margin = action->margin.cells[axis];
        const int64_t extent = job->shape.whole.count[axis];
        int64_t start = job->output_start[axis] + tile->start[axis] - margin;
        int64_t end = start + tile->count[axis] + 2 * margin;
        if (!job->wraps[axis] || end - start >= extent) {
            start = job->wraps[axis] ? 0 : clp_max(start, 0);
            end = job->wraps[axis] ? extent : clp_min(end, extent);
        }
        const bool is_broadcast = action->broadcast >> axis & 1;
        region.start[axis] = is_broadcast ? 0 : start < 0 ? start + extent : start;
        region.count[axis] = is_broadcast ? 1 : end - start;
    }
    return region;
}

/* Where a buffer stores the inputs' index. What has run past the axis's end comes first. */
static int64_t place_of(const clplace_job *job, const clp_region *held, int axis, int64_t index)
{
    const int64_t end = held->start[axis] + held->count[axis];
    const int64_t past = clp_max(end - job->shape.whole.count[axis], 0);
    return index < past ? index : past + index - held->start[axis];
}

clp_region clp_action_output_region(const clplace_job *job, const clp_action *action,
                                    const clp_region *tile)
{
    const clp_region held = clp_action_region(job, action, tile);
    clp_region region = held;
    for (int axis = 0; axis < tile->rank; axis++)
        region.start[axis] =
            tile->start[axis] -
            place_of(job, &held, axis, job->output_start[axis] + tile->start[axis]);
    return region;
}

clp_kept_box clp_action_kept_box(const clplace_job *job, const clp_action *action,
                                 const clp_region *tile)
{
    const clp_region region = clp_action_output_region(job, action, tile);
    clp_kept_box box = {.rank = tile->rank};
    for (int axis = 0; axis < tile->rank; axis++) {
        const int64_t start = tile->start[axis] - region.start[axis];
        box.axes[tile->rank - 1 - axis] =
            (clp_kept_axis){region.count[axis], start, start + tile->count[axis]};
    }
    return box;
}

clp_region clp_action_kept_part(const clplace_job *job, const clp_action *action,
                                const clp_region *tile)
{
    clp_action inner = *action;
    for (int axis = 0; axis < tile->rank; axis++)
        inner.margin.cells[axis] -=
            job->wraps[axis] ? 0 : job->nodes[action->node].fitted.halo[axis];
    const clp_region held = clp_action_region(job, action, tile);
    clp_region kept = clp_action_region(job, &inner, tile);
    for (int axis = 0; axis < tile->rank; axis++)
        kept.start[axis] -= held.start[axis];
    return kept;
}

/* A box of a dense buffer. A value of 16 bytes is copied as two of 8. */
static clp_view box_in(const clp_region *held, clp_region box, int64_t size)
{
    static const clplace_type types[] = {
        [1] = CLPLACE_UINT8, [2] = CLPLACE_UINT16, [4] = CLPLACE_UINT32, [8] = CLPLACE_UINT64};
    const int64_t word = clp_min(size, sizeof(int64_t));
    clp_region all = *held;
    all.count[all.rank - 1] *= size / word;
    box.start[box.rank - 1] *= size / word;
    box.count[box.rank - 1] *= size / word;
    const clp_view dense = clp_view_dense(NULL, types[word], all.rank, all.count);
    return clp_view_part(&dense, &box);
}

clplace_status clp_enqueue_crop(const clplace_job *job, clp_batch *batch, int64_t size,
                                cl_mem source, const clp_region *held, cl_mem target,
                                const clp_region *part)
{
    const double cells = (double)clp_region_cells(part);
    clp_batch_note(batch, CLP_FAMILY_CONVERT, size, (clp_work){.bytes = 2 * cells * (double)size});
    for (int i = 0; i < clp_piece_count(part, job->shape.whole.count); i++) {
        const clp_piece piece = clp_piece_at(part, job->shape.whole.count, i);
        clp_region box = piece.in_array;
        for (int axis = 0; axis < box.rank; axis++)
            box.start[axis] = place_of(job, held, axis, box.start[axis]);
        const clp_view from = box_in(held, box, size);
        const clp_view to = box_in(part, piece.in_storage, size);
        CLP_TRY(clp_copy_strided(batch, target, &to, source, &from));
    }
    return CLPLACE_OK;
}
