#include "tile/budget.h"

#include "memory/transfer.h"
#include "tile/stream_cut.h"
#include "tile/streamed.h"
#include "tile/tile.h"

#include <inttypes.h>
#include <stdlib.h>

clp_budget clp_budget_make(const clp_operation *job, clp_engine *engine, bool on_disk, int runners)
{
    return (clp_budget){job, job, engine, on_disk, runners, clp_pool_room(engine->pool) / runners};
}

void clp_budget_refresh(clp_budget *budget)
{
    budget->bytes = clp_min(budget->bytes, clp_pool_room(budget->engine->pool) / budget->runners);
}

clplace_status clp_budget_need(const clp_budget *budget, const clp_region *tile,
                               clp_memory_need *need)
{
    CLP_TRY(clp_tile_need(budget->part, budget->engine, tile, NULL, need));
    /*
     * clp_tile_need() has counted one copy as the device's. On a CPU, device and host memory are
     * the same.
     */
    need->total_bytes +=
        (CLP_STREAMED_COPIES - 1) * clp_streamed_bytes(budget->part, budget->on_disk, tile);
    return CLPLACE_OK;
}

static bool fits(const clp_budget *budget, int64_t bytes, const clp_memory_need *need)
{
    return need->total_bytes <= bytes &&
           need->largest_buffer_bytes <= budget->engine->device->limits.max_buffer_bytes;
}

static clplace_status refuse_need(const clp_budget *budget, int64_t bytes,
                                  const clp_memory_need *need)
{
    const int64_t largest = budget->engine->device->limits.max_buffer_bytes;
    if (need->largest_buffer_bytes > largest)
        return clp_fail(CLPLACE_ERROR_DEVICE_MEMORY, CLPLACE_LAYER_OPENCL, 0,
                        "the smallest tile with its halo needs a buffer of %" PRId64
                        " bytes, and the device's largest is %" PRId64,
                        need->largest_buffer_bytes, largest);
    return clp_fail(CLPLACE_ERROR_DEVICE_MEMORY, CLPLACE_LAYER_ARGUMENT, 0,
                    "the smallest tile with its halo needs %" PRId64
                    " bytes, and the memory limit is %" PRId64 "%s",
                    need->total_bytes, bytes,
                    bytes < clp_pool_limit(budget->engine->pool) - budget->runners
                        ? " after what is in use"
                        : "");
}

/* Cuts a tile that is over budget, or fails if even its smallest part would not fit. */
static clplace_status halve(const clp_budget *budget, const clp_region *tile,
                            const clp_memory_need *need, clp_fitting *fitting)
{
    const clp_region smallest = clp_tile_smallest(budget->job, tile);
    clp_memory_need least;
    CLP_TRY(clp_budget_need(budget, &smallest, &least));
    /*
     * If one runner's share of the memory holds no tile, the runners take turns at using all of it.
     */
    const int64_t all =
        budget->bytes * budget->runners + clp_pool_room(budget->engine->pool) % budget->runners;
    const int64_t bytes = fits(budget, budget->bytes, &least) ? budget->bytes : all;
    if (fits(budget, bytes, need))
        return CLPLACE_OK;
    const bool is_streamed = clp_operation_is_streamed(budget->job, budget->on_disk);
    fitting->is_cut =
        fits(budget, bytes, &least) &&
        (is_streamed ? clp_stream_halve : clp_tile_halve)(budget->job, tile, fitting->halves);
    return fitting->is_cut ? CLPLACE_OK : refuse_need(budget, bytes, &least);
}

clplace_status clp_budget_fit(const clp_budget *budget, const clp_region *tile,
                              clp_fitting *fitting)
{
    fitting->is_cut = clp_operation_is_streamed(budget->job, budget->on_disk) &&
                      clp_stream_trim(budget->job, tile, fitting->halves);
    if (fitting->is_cut)
        return CLPLACE_OK;
    clp_memory_need need;
    CLP_TRY(clp_budget_need(budget, tile, &need));
    fitting->bytes = need.total_bytes;
    return fits(budget, budget->bytes, &need) ? CLPLACE_OK : halve(budget, tile, &need, fitting);
}

bool clp_budget_is_too_small(const clp_budget *budget, const clp_region *tile)
{
    const clp_region smallest = clp_tile_smallest(budget->job, tile);
    clp_memory_need least;
    return clp_budget_need(budget, &smallest, &least) == CLPLACE_OK &&
           least.total_bytes > budget->bytes;
}

static int64_t distance_from_middle(const clp_region *space, const clp_region *tile)
{
    int64_t distance = 0;
    for (int axis = 0; axis < tile->rank; axis++)
        distance += llabs(tile->start[axis] + tile->count[axis] / 2 - space->count[axis] / 2);
    return distance;
}

clplace_status clp_budget_find_typical(const clp_budget *budget, clp_region *tile)
{
    for (;;) {
        clp_fitting fitting;
        CLP_TRY(clp_budget_fit(budget, tile, &fitting));
        if (!fitting.is_cut)
            return CLPLACE_OK;
        const clp_region *space = &budget->job->space;
        *tile = fitting.halves[distance_from_middle(space, &fitting.halves[1]) <
                               distance_from_middle(space, &fitting.halves[0])];
    }
}

bool clp_budget_keeps(const clp_budget *budget, int operand, const clp_region *tile)
{
    const clp_operation *part = budget->part;
    const clp_operand *input = &part->operands[operand];
    if (budget->runners == 1 || part != budget->job || input->is_written || !input->view.data ||
        budget->on_disk)
        return false;
    const clp_region region = part->region(part, operand, tile);
    const int64_t bytes = clp_tile_operand_bytes(part, operand, tile);
    /* Each runner's need counts a kept input too, and this leaves one share for all the rest. */
    const int shares = budget->runners + 2;
    return bytes > 0 && bytes == clp_tile_operand_bytes(part, operand, &part->space) &&
           bytes <= clp_pool_limit(budget->engine->pool) / shares &&
           !clp_can_borrow(budget->engine->device, &input->view, &region);
}
