#include "plan/portions.h"

#include "tile/streamed.h"
#include "tile/tile.h"

#include <math.h>
#include <stdlib.h>

int clp_runners_for(const clp_operation *operation, const clp_device *device)
{
    if (clp_device_has_duplex_link(device))
        return CLP_MOST_RUNNERS;
    return device->limits.is_cpu && !clp_operation_is_streamed(operation, false) ? 1 : 2;
}

static clp_region slice_of(const clp_operation *operation, int axis, int64_t start, int64_t end)
{
    clp_region slice = operation->space;
    slice.start[axis] = start;
    slice.count[axis] = end - start;
    return slice;
}

clp_region clp_middle_slice(const clp_operation *operation, int axis, int64_t parts)
{
    const int64_t extent = operation->space.count[axis];
    const int64_t count = clp_divide_up(extent, parts);
    return slice_of(operation, axis, (extent - count) / 2, (extent - count) / 2 + count);
}

/* Where an axis may be cut: a streamed output's blocks are written whole. */
typedef struct grid {
    int64_t skipped; /* This many indices of the first block lie before the output. */
    int64_t block;
    int64_t units;
} grid;

static grid grid_of(const clp_operation *operation, int axis)
{
    const clp_block_grid blocks = clp_output_blocks(operation, &operation->space, axis);
    grid found = {.skipped = blocks.skipped, .block = blocks.block};
    found.units = clp_divide_up(found.skipped + operation->space.count[axis], found.block);
    return found;
}

int64_t clp_most_portions(const clp_operation *operation, int axis)
{
    return grid_of(operation, axis).units;
}

int clp_cheapest_axis(const clp_operation *operation, unsigned roles, int64_t parts)
{
    int best = -1;
    double least = INFINITY;
    for (int axis = 0; axis < operation->space.rank; axis++) {
        const int64_t most = clp_most_portions(operation, axis);
        if (!(roles >> operation->roles[axis] & 1) || most < 2)
            continue;
        const clp_region slice = clp_middle_slice(operation, axis, clp_min(parts, most));
        const double bytes = (double)clp_tile_bytes(operation, &slice);
        if (bytes * CLP_STRIDED_PENALTY < least) {
            least = bytes;
            best = axis;
        }
    }
    return best;
}

static clp_region slice_of_units(const clp_operation *operation, int axis, const grid *cuts,
                                 int64_t first, int64_t end)
{
    return slice_of(operation, axis, clp_max(first * cuts->block - cuts->skipped, 0),
                    clp_min(end * cuts->block - cuts->skipped, operation->space.count[axis]));
}

clplace_status clp_portions_cut(const clp_plan *plan, const clp_operation *operation,
                                clp_portion **portions, int *count)
{
    *count = 0;
    *portions =
        calloc((size_t)plan->share_count * (size_t)plan->portions_per_share, sizeof **portions);
    if (!*portions)
        return clp_fail_host_memory();
    const bool is_shared =
        plan->split == CLPLACE_SPLIT_ROUTED || plan->split == CLPLACE_SPLIT_PIPELINE;
    const grid cuts = grid_of(operation, plan->axis);
    int64_t start = 0;
    double done = 0;
    for (int share = 0; share < plan->share_count; share++) {
        /* Every share gets a unit at least. */
        const int later_shares = plan->share_count - 1 - share;
        done += is_shared ? 1.0 / plan->share_count : plan->shares[share].fraction;
        const int64_t due = later_shares ? llround(done * (double)cuts.units) : cuts.units;
        const int64_t end = clp_min(clp_max(due, start + 1), cuts.units - later_shares);
        for (int64_t left = clp_min(plan->portions_per_share, end - start); left > 0; left--) {
            const int64_t next = start + (end - start) / left;
            (*portions)[(*count)++] =
                (clp_portion){slice_of_units(operation, plan->axis, &cuts, start, next),
                              plan->shares[share].engine->device};
            start = next;
        }
    }
    /* Routing gives each device a first portion, so that a slow start does not leave it idle. */
    const int owned = plan->split == CLPLACE_SPLIT_ROUTED ? plan->share_count : 0;
    for (int i = 0; i < *count && is_shared; i++)
        (*portions)[i].owner = i < owned ? plan->shares[i].engine->device : NULL;
    return CLPLACE_OK;
}
