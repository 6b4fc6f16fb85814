#include "compute/transpose.h"

#include "base/region.h"

#include <stdlib.h>

enum {
    SHORTEST_SIDE = CLP_TRANSPOSED_SIDE / 4
};

static int fastest_axis(const clp_walk *walk, const clp_field *steps)
{
    int fastest = 0;
    for (int axis = 1; axis < walk->rank; axis++) {
        if (llabs(steps[axis]) <= llabs(steps[fastest]))
            fastest = axis;
    }
    return fastest;
}

/* Appends an axis of `walk`, taken `stride` elements at a time. */
static void add_axis(clp_walk *corners, const clp_walk *walk, int axis, int64_t stride)
{
    const int64_t added = corners->rank++;
    corners->extent[added] = clp_divide_up(walk->extent[axis], stride);
    corners->source_step[added] = walk->source_step[axis] * stride;
    corners->target_step[added] = walk->target_step[axis] * stride;
    corners->count *= corners->extent[added];
}

bool clp_transposition_of(const clp_walk *walk, clp_transposition *job)
{
    const int down = fastest_axis(walk, walk->source_step);
    const int across = fastest_axis(walk, walk->target_step);
    if (down == across || clp_min(walk->extent[down], walk->extent[across]) < SHORTEST_SIDE)
        return false;
    *job = (clp_transposition){
        .corners = {.count = 1,
                    .source_start = walk->source_start,
                    .target_start = walk->target_start},
        .rows = walk->extent[down],
        .columns = walk->extent[across],
        .source_down = walk->source_step[down],
        .source_across = walk->source_step[across],
        .target_down = walk->target_step[down],
        .target_across = walk->target_step[across],
    };
    for (int axis = 0; axis < walk->rank; axis++) {
        if (axis != down && axis != across)
            add_axis(&job->corners, walk, axis, 1);
    }
    add_axis(&job->corners, walk, down, CLP_TRANSPOSED_SIDE);
    add_axis(&job->corners, walk, across, CLP_TRANSPOSED_SIDE);
    return true;
}
