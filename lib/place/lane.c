#include "place/lane.h"

#include "place/placement.h"
#include "place/probe.h"
#include "place/residence.h"
#include "place/tile.h"
#include "place/tile_run.h"

#include <stdlib.h>

enum {
    MOST_MEMORY_RETRIES = 10
};

/* Replaces the next tile by its halves until it suits every post. Gives its need at each. */
static clplace_status settle_next(clp_lane *lane, int64_t *needs)
{
    for (int i = 0; i < lane->post_count;) {
        clp_region *tile = &lane->waiting[lane->waiting_count - 1];
        clp_fitting fitting;
        lane->last_post = i;
        CLP_TRY(clp_room_fit(&lane->posts[i].room, tile, &fitting));
        if (fitting.is_cut) {
            *tile = fitting.halves[1];
            lane->waiting[lane->waiting_count++] = fitting.halves[0];
            i = 0;
        } else {
            needs[i++] = fitting.bytes;
        }
    }
    return CLPLACE_OK;
}

/* A device can have less memory free than it says. Returns whether another try is worth it. */
static bool make_room(clp_lane *lane, const clp_region *tile, int64_t failed_bytes)
{
    clp_post *post = &lane->posts[lane->last_post];
    clp_room *room = &post->room;
    if (room->engine->device->stalled_bytes)
        return false;
    clp_pool_empty(room->engine->pool);
    if (post->retries++ == 0)
        return true;
    const clp_region smallest = clp_tile_smallest(room->job, tile);
    clp_memory_need least;
    if (post->retries > MOST_MEMORY_RETRIES ||
        clp_room_need(room, &smallest, &least) != CLPLACE_OK || least.total_bytes >= failed_bytes)
        return false;
    room->budget = clp_max(failed_bytes / 4 * 3, least.total_bytes);
    clp_log(lane->logger, CLPLACE_LOG_INFO, "%s: %s; trying smaller tiles",
            room->engine->device->selector, clplace_error_message());
    return true;
}

/* Whether there is another way to try on the same device, or another lane has just found one. */
static bool recovers(const clp_post *post, clplace_status status)
{
    const clp_operation *part = post->room.part;
    clp_berth *berth = post->berth;
    if (!part->recover)
        return false;
    if (!berth)
        return part->recover(part, post->room.engine, status);
    pthread_mutex_lock(&berth->turn);
    if (berth->recoveries == post->recoveries)
        berth->recoveries += part->recover(part, post->room.engine, status);
    pthread_mutex_unlock(&berth->turn);
    return berth->recoveries != post->recoveries;
}

/* Lanes that share streams already overlap each other's reads and writes. */
static bool reads_ahead(const clp_lane *lane)
{
    return !lane->posts[0].berth && lane->waiting_count > 1;
}

/* The tile after the next, cut to size so that it can be read ahead; NULL if there is none. */
static const clp_region *look_ahead(clp_lane *lane)
{
    if (!reads_ahead(lane))
        return NULL;
    const clp_region next = lane->waiting[--lane->waiting_count];
    int64_t need = 0;
    const bool is_ready = settle_next(lane, &need) == CLPLACE_OK; /* or fails in its turn */
    lane->waiting[lane->waiting_count++] = next;
    return is_ready ? &lane->waiting[lane->waiting_count - 2] : NULL;
}

static clplace_status load(clp_lane *lane, const clp_region *tile, void *held[CLP_MAX_OPERANDS])
{
    /* A CPU's idle buffers are host memory too. */
    const clp_room *room = &lane->posts[0].room;
    clp_pool *pool = room->engine->pool;
    const int64_t carried =
        CLP_CONVEYOR_COPIES * clp_streamed_bytes(room->job, room->on_disk, tile);
    if (room->engine->device->limits.is_cpu &&
        clp_pool_statistics(pool).idle_bytes + carried > room->budget)
        clp_pool_empty(pool);
    return clp_conveyor_load(lane->conveyor, tile, look_ahead(lane), held);
}

static clplace_status run_at_post(clp_lane *lane, clp_tile_order *order)
{
    const int index = lane->last_post;
    const clp_post *post = &lane->posts[index];
    const clp_operation *part = post->room.part;
    clp_crate *handed_on = &lane->carried[index % 2];
    CLP_TRY(clp_crate_grow(handed_on, clp_tile_operand_bytes(part, CLP_CARRIED_OUT, order->tile)));
    order->stand_ins[CLP_CARRIED_IN] = lane->carried[1 - index % 2].cells;
    order->stand_ins[CLP_CARRIED_OUT] = handed_on->cells;
    order->turn = post->berth ? &post->berth->turn : NULL;

    clp_stopwatch_start(lane->costs->watch);
    const clplace_status status = clp_tile_run(part, post->room.engine, order, lane->costs);
    clp_stopwatch_stop(lane->costs->watch);
    lane->has_written |= order->has_written;
    /* Any other operation was staged, so what it reads is intact. */
    lane->is_spent = status != CLPLACE_OK && order->has_written && part->reads_in_place &&
                     clp_operation_is_in_place(part);
    return status;
}

/* Sets *has_uploaded if that has taken memory, which the tile may have counted on. */
static clplace_status keep_inputs(clp_lane *lane, clp_tile_order *order, bool *has_uploaded)
{
    const clp_post *post = &lane->posts[0];
    if (!post->berth)
        return CLPLACE_OK;
    clp_stopwatch_start(lane->costs->watch);
    const clplace_status status = clp_berth_keep(post->berth, &post->room, order, has_uploaded);
    clp_stopwatch_stop(lane->costs->watch);
    return status;
}

static clplace_status advance(clp_lane *lane, int64_t *finished_cells)
{
    int64_t needs[CLP_MAX_DEVICES] = {0};
    CLP_TRY(settle_next(lane, needs));
    const clp_region tile = lane->waiting[lane->waiting_count - 1];
    clp_tile_order order = {&tile, needs[0], .is_first = !lane->has_finished};
    bool has_uploaded = false;
    CLP_TRY(keep_inputs(lane, &order, &has_uploaded));
    if (has_uploaded)
        return CLPLACE_OK;
    if (lane->conveyor)
        CLP_TRY(load(lane, &tile, order.stand_ins));

    for (int i = 0; i < lane->post_count; i++) {
        lane->last_post = i;
        order.bytes = needs[i];
        const clplace_status status =
            clp_probe_after(lane->posts[i].room.engine, run_at_post(lane, &order));
        if (status == CLPLACE_ERROR_DEVICE_MEMORY && !lane->is_spent &&
            make_room(lane, &tile, order.bytes))
            return CLPLACE_OK;
        CLP_TRY(status);
    }
    if (lane->conveyor)
        CLP_TRY(clp_conveyor_unload(lane->conveyor, !reads_ahead(lane)));
    lane->waiting_count--;
    lane->has_finished = true;
    lane->clipped_cells += order.clipped_cells;
    *finished_cells = clp_region_cells(&tile);
    return CLPLACE_OK;
}

clplace_status clp_lane_step(clp_lane *lane, int64_t *finished_cells)
{
    *finished_cells = 0;
    for (clp_post *post = lane->posts; post < lane->posts + lane->post_count; post++) {
        clp_room_refresh(&post->room);
        post->recoveries = post->berth ? post->berth->recoveries : 0;
    }
    const clplace_status status = advance(lane, finished_cells);
    const bool goes_on = clp_is_device_failure(status) && !lane->is_spent &&
                         recovers(&lane->posts[lane->last_post], status);
    return goes_on ? CLPLACE_OK : status;
}

void clp_lane_clear(clp_lane *lane)
{
    clp_conveyor_destroy(lane->conveyor);
    free(lane->carried[0].cells);
    free(lane->carried[1].cells);
}
