#include "exec/runner.h"

#include "compute/probe.h"
#include "exec/fallback.h"
#include "tile/residence.h"
#include "tile/run.h"
#include "tile/tile.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_MEMORY_RETRIES = 10
};

/* Replaces the next tile by its halves until it suits every place. Gives its need at each. */
static clplace_status settle_next(clp_runner *runner, int64_t *needs)
{
    for (int i = 0; i < runner->device_count;) {
        clp_region *tile = &runner->waiting[runner->waiting_count - 1];
        clp_fitting fitting;
        runner->last_device = i;
        CLP_TRY(clp_budget_fit(&runner->devices[i].budget, tile, &fitting));
        if (fitting.is_cut) {
            *tile = fitting.halves[1];
            runner->waiting[runner->waiting_count++] = fitting.halves[0];
            i = 0;
        } else {
            needs[i++] = fitting.bytes;
        }
    }
    return CLPLACE_OK;
}

/* A device can have less memory free than it says. Returns whether another try is worth it. */
static bool free_memory(clp_runner *runner, const clp_region *tile, int64_t failed_bytes)
{
    clp_runner_device *place = &runner->devices[runner->last_device];
    clp_budget *budget = &place->budget;
    if (budget->engine->device->stalled_bytes)
        return false;
    clp_pool_empty(budget->engine->pool);
    if (place->retries++ == 0)
        return true;
    const clp_region smallest = clp_tile_smallest(budget->job, tile);
    clp_memory_need least;
    if (place->retries > MOST_MEMORY_RETRIES ||
        clp_budget_need(budget, &smallest, &least) != CLPLACE_OK ||
        least.total_bytes >= failed_bytes)
        return false;
    budget->bytes = clp_max(failed_bytes / 4 * 3, least.total_bytes);
    clp_log(runner->logger, CLPLACE_LOG_INFO, "%s: %s; trying smaller tiles",
            budget->engine->device->selector, clplace_error_message());
    return true;
}

/* Whether there is another way to try on the same device, or another runner has just found one. */
static bool recovers(const clp_runner_device *place, clplace_status status)
{
    const clp_operation *part = place->budget.part;
    clp_device_state *shared = place->shared;
    if (!part->recover)
        return false;
    if (!shared)
        return part->recover(part, place->budget.engine, status);
    pthread_mutex_lock(&shared->turn);
    if (shared->recoveries == place->recoveries)
        shared->recoveries += part->recover(part, place->budget.engine, status);
    pthread_mutex_unlock(&shared->turn);
    return shared->recoveries != place->recoveries;
}

/* Runners that share streams already overlap each other's reads and writes. */
static bool reads_ahead(const clp_runner *runner)
{
    return !runner->devices[0].shared && runner->waiting_count > 1;
}

/* The tile after the next, cut to size so that it can be read ahead; NULL if there is none. */
static const clp_region *look_ahead(clp_runner *runner)
{
    if (!reads_ahead(runner))
        return NULL;
    const clp_region next = runner->waiting[--runner->waiting_count];
    int64_t need = 0;
    const bool is_ready = settle_next(runner, &need) == CLPLACE_OK; /* or fails in its turn */
    runner->waiting[runner->waiting_count++] = next;
    return is_ready ? &runner->waiting[runner->waiting_count - 2] : NULL;
}

static clplace_status load(clp_runner *runner, const clp_region *tile, void *held[CLP_MAX_OPERANDS])
{
    /* A CPU's idle buffers are host memory too. */
    const clp_budget *budget = &runner->devices[0].budget;
    clp_pool *pool = budget->engine->pool;
    const int64_t streamed =
        CLP_STREAMED_COPIES * clp_streamed_bytes(budget->job, budget->on_disk, tile);
    if (budget->engine->device->limits.is_cpu &&
        clp_pool_statistics(pool).idle_bytes + streamed > budget->bytes)
        clp_pool_empty(pool);
    return clp_stream_io_load(runner->io, tile, look_ahead(runner), held);
}

static clplace_status run_on_device(clp_runner *runner, clp_tile_order *order)
{
    const int index = runner->last_device;
    const clp_runner_device *place = &runner->devices[index];
    const clp_operation *part = place->budget.part;
    clp_host_buffer *handed_on = &runner->intermediates[index % 2];
    CLP_TRY(clp_host_buffer_grow(handed_on, clp_tile_handed_on_bytes(part, order->tile)));
    for (int i = 0; i < part->operand_count; i++) {
        const clp_operand *operand = &part->operands[i];
        if (operand->is_intermediate)
            order->stand_ins[i] = runner->intermediates[(index + !operand->is_written) % 2].cells;
    }
    order->turn = place->shared ? &place->shared->turn : NULL;

    clp_stopwatch_start(runner->costs->watch);
    const clplace_status status = clp_tile_run(part, place->budget.engine, order, runner->costs);
    clp_stopwatch_stop(runner->costs->watch);
    runner->has_written |= order->has_written;
    /* Any other operation was staged, so what it reads is intact. */
    runner->is_spent = status != CLPLACE_OK && order->has_written && part->reads_in_place &&
                       clp_operation_is_in_place(part);
    return status;
}

/* Sets *has_uploaded if that has taken memory, which the tile may have counted on. */
static clplace_status keep_inputs(clp_runner *runner, clp_tile_order *order, bool *has_uploaded)
{
    const clp_runner_device *place = &runner->devices[0];
    if (!place->shared)
        return CLPLACE_OK;
    clp_stopwatch_start(runner->costs->watch);
    const clplace_status status =
        clp_device_state_keep(place->shared, &place->budget, order, has_uploaded);
    clp_stopwatch_stop(runner->costs->watch);
    return status;
}

/* Only a pipeline's last segment has readbacks, so none are left from the earlier ones. */
static clplace_status finish_tile(clp_runner *runner, const clp_tile_order *order)
{
    const clp_operation *job = runner->devices[0].budget.job;
    clplace_status status =
        runner->io ? clp_stream_io_unload(runner->io, !reads_ahead(runner)) : CLPLACE_OK;
    if (status == CLPLACE_OK && order->readbacks)
        status = job->collect(job, order->tile, order->readbacks);
    clp_readbacks_free(order->readbacks);
    return status;
}

static clplace_status advance(clp_runner *runner, int64_t *finished_cells)
{
    int64_t needs[CLP_MAX_DEVICES] = {0};
    CLP_TRY(settle_next(runner, needs));
    const clp_region tile = runner->waiting[runner->waiting_count - 1];
    clp_tile_order order = {&tile, needs[0], .is_first = !runner->has_finished};
    bool has_uploaded = false;
    CLP_TRY(keep_inputs(runner, &order, &has_uploaded));
    if (has_uploaded)
        return CLPLACE_OK;
    if (runner->io)
        CLP_TRY(load(runner, &tile, order.stand_ins));

    for (int i = 0; i < runner->device_count; i++) {
        runner->last_device = i;
        order.bytes = needs[i];
        const clplace_status status =
            clp_probe_after(runner->devices[i].budget.engine, run_on_device(runner, &order));
        if (status == CLPLACE_ERROR_DEVICE_MEMORY && !runner->is_spent &&
            free_memory(runner, &tile, order.bytes))
            return CLPLACE_OK;
        CLP_TRY(status);
    }
    CLP_TRY(finish_tile(runner, &order));
    runner->waiting_count--;
    runner->has_finished = true;
    *finished_cells = clp_region_cells(&tile);
    return CLPLACE_OK;
}

clplace_status clp_runner_step(clp_runner *runner, int64_t *finished_cells)
{
    *finished_cells = 0;
    for (clp_runner_device *place = runner->devices; place < runner->devices + runner->device_count;
         place++) {
        clp_budget_refresh(&place->budget);
        place->recoveries = place->shared ? place->shared->recoveries : 0;
    }
    const clplace_status status = advance(runner, finished_cells);
    const bool goes_on = clp_is_device_failure(status) && !runner->is_spent &&
                         recovers(&runner->devices[runner->last_device], status);
    return goes_on ? CLPLACE_OK : status;
}

void clp_runner_init(clp_runner *runner, const clp_logger *logger, clp_build_costs *costs,
                     clp_runner_device *devices, int device_count)
{
    memset(runner, 0, offsetof(clp_runner, waiting));
    runner->logger = logger;
    runner->costs = costs;
    runner->devices = devices;
    runner->device_count = device_count;
}

void clp_runner_clear(clp_runner *runner)
{
    clp_stream_io_destroy(runner->io);
    free(runner->intermediates[0].cells);
    free(runner->intermediates[1].cells);
}
