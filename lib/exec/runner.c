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

/* Halves the next tile until it fits every device of the runner, and gives its need on each. */
static clplace_status fit_next_tile(clp_runner *runner, int64_t *needs)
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

/*
 * Frees memory or lowers the budget after a failed allocation, since a device can have less free
 * than it reports. Returns whether another try is worthwhile.
 */
static bool free_memory(clp_runner *runner, const clp_region *tile, int64_t failed_bytes)
{
    clp_runner_device *device = &runner->devices[runner->last_device];
    clp_budget *budget = &device->budget;
    if (budget->engine->device->stalled_bytes)
        return false;
    clp_activity_begin(budget->engine->device);
    clp_pool_empty(budget->engine->pool);
    clp_activity_end();
    if (device->retries++ == 0)
        return true;
    const clp_region smallest = clp_tile_smallest(budget->job, tile);
    clp_memory_need least;
    if (device->retries > MOST_MEMORY_RETRIES ||
        clp_budget_need(budget, &smallest, &least) != CLPLACE_OK ||
        least.total_bytes >= failed_bytes)
        return false;
    budget->bytes = clp_max(failed_bytes / 4 * 3, least.total_bytes);
    clp_log(runner->logger, CLPLACE_LOG_INFO, "%s: %s; trying smaller tiles",
            budget->engine->device->selector, clplace_error_message());
    return true;
}

/*
 * Whether the operation has another method for the same device, or another runner has just switched
 * to one.
 */
static bool recovers(const clp_runner_device *device, clplace_status status)
{
    const clp_operation *part = device->budget.part;
    clp_device_state *state = device->state;
    if (!part->recover)
        return false;
    if (!state)
        return part->recover(part, device->budget.engine, status);
    pthread_mutex_lock(&state->enqueue_lock);
    if (state->recoveries == device->recoveries)
        state->recoveries += part->recover(part, device->budget.engine, status);
    pthread_mutex_unlock(&state->enqueue_lock);
    return state->recoveries != device->recoveries;
}

/* Runners that share streams already overlap each other's reads and writes. */
static bool reads_ahead(const clp_runner *runner)
{
    return !runner->devices[0].state && runner->waiting_count > 1;
}

/*
 * Returns the tile after the next, cut to size so that it can be read ahead; NULL if there is none.
 */
static const clp_region *look_ahead(clp_runner *runner)
{
    if (!reads_ahead(runner))
        return NULL;
    const clp_region next = runner->waiting[--runner->waiting_count];
    int64_t need = 0;
    /* A failure here recurs, and is reported, when that tile's turn comes. */
    const bool is_ready = fit_next_tile(runner, &need) == CLPLACE_OK;
    runner->waiting[runner->waiting_count++] = next;
    return is_ready ? &runner->waiting[runner->waiting_count - 2] : NULL;
}

static clplace_status load(clp_runner *runner, const clp_region *tile, void *held[CLP_MAX_OPERANDS])
{
    /*
     * A CPU's idle buffers are host memory too, so they are freed if the stream's buffers need the
     * space.
     */
    const clp_budget *budget = &runner->devices[0].budget;
    clp_pool *pool = budget->engine->pool;
    const int64_t streamed =
        CLP_STREAMED_COPIES * clp_streamed_bytes(budget->job, budget->on_disk, tile);
    if (budget->engine->device->limits.is_cpu &&
        clp_pool_statistics(pool).idle_bytes + streamed > budget->bytes)
        clp_pool_empty(pool);
    return clp_stream_io_load(runner->io, tile, look_ahead(runner), held);
}

static clplace_status run_on_device(clp_runner *runner, clp_tile_request *request)
{
    const int index = runner->last_device;
    const clp_runner_device *device = &runner->devices[index];
    const clp_operation *part = device->budget.part;
    clp_host_buffer *intermediate = &runner->intermediates[index % 2];
    CLP_TRY(clp_host_buffer_grow(intermediate, clp_tile_intermediate_bytes(part, request->tile)));
    for (int i = 0; i < part->operand_count; i++) {
        const clp_operand *operand = &part->operands[i];
        if (operand->is_intermediate)
            request->host_regions[i] =
                runner->intermediates[(index + !operand->is_written) % 2].cells;
    }
    request->enqueue_lock = device->state ? &device->state->enqueue_lock : NULL;

    clp_stopwatch_start(runner->costs->watch);
    const clplace_status status = clp_tile_run(part, device->budget.engine, request, runner->costs);
    clp_stopwatch_stop(runner->costs->watch);
    runner->has_written |= request->has_written;
    /* Only an operation that works in place can damage its input. Any other was staged. */
    runner->cannot_retry = status != CLPLACE_OK && request->has_written && part->reads_in_place &&
                           clp_operation_is_in_place(part);
    return status;
}

/* Sets *has_uploaded if an upload has taken memory, in which case the tile must be fitted again. */
static clplace_status keep_inputs(clp_runner *runner, clp_tile_request *request, bool *has_uploaded)
{
    const clp_runner_device *device = &runner->devices[0];
    if (!device->state)
        return CLPLACE_OK;
    clp_stopwatch_start(runner->costs->watch);
    clp_activity_begin(device->budget.engine->device);
    const clplace_status status =
        clp_device_state_keep(device->state, &device->budget, request, has_uploaded);
    clp_activity_end();
    clp_stopwatch_stop(runner->costs->watch);
    return status;
}

/* Only a pipeline's last segment has readbacks, so none are left from the earlier ones. */
static clplace_status finish_tile(clp_runner *runner, const clp_tile_request *request)
{
    const clp_operation *job = runner->devices[0].budget.job;
    clplace_status status =
        runner->io ? clp_stream_io_unload(runner->io, !reads_ahead(runner)) : CLPLACE_OK;
    if (status == CLPLACE_OK && request->readbacks)
        status = job->collect(job, request->tile, request->readbacks);
    clp_readbacks_free(request->readbacks);
    return status;
}

static void refresh_devices(clp_runner *runner)
{
    for (clp_runner_device *device = runner->devices;
         device < runner->devices + runner->device_count; device++) {
        clp_budget_refresh(&device->budget);
        device->recoveries = device->state ? device->state->recoveries : 0;
    }
}

/* Returns success for a device's failure after which the tile can be tried in another way. */
static clplace_status unless_recovered(clp_runner *runner, clplace_status status)
{
    const bool goes_on = clp_is_device_failure(status) && !runner->cannot_retry &&
                         recovers(&runner->devices[runner->last_device], status);
    return goes_on ? CLPLACE_OK : status;
}

clplace_status clp_runner_step(clp_runner *runner, int64_t *finished_cells)
{
    *finished_cells = 0;
    refresh_devices(runner);
    int64_t needs[CLP_MAX_DEVICES] = {0};
    clplace_status status = fit_next_tile(runner, needs);
    if (status != CLPLACE_OK)
        return unless_recovered(runner, status);
    const clp_region tile = runner->waiting[runner->waiting_count - 1];
    clp_tile_request request = {&tile, needs[0], .is_first = !runner->has_finished};
    bool has_uploaded = false;
    status = keep_inputs(runner, &request, &has_uploaded);
    if (status != CLPLACE_OK || has_uploaded)
        return unless_recovered(runner, status);
    if (runner->io)
        CLP_TRY(load(runner, &tile, request.host_regions));

    for (int i = 0; i < runner->device_count; i++) {
        runner->last_device = i;
        request.bytes = needs[i];
        const clp_engine *engine = runner->devices[i].budget.engine;
        clp_activity_begin(engine->device);
        status = clp_probe_after(engine, run_on_device(runner, &request));
        clp_activity_end();
        if (status == CLPLACE_ERROR_DEVICE_MEMORY && !runner->cannot_retry &&
            free_memory(runner, &tile, request.bytes))
            return CLPLACE_OK;
        if (status != CLPLACE_OK)
            return unless_recovered(runner, status);
    }
    CLP_TRY(finish_tile(runner, &request));
    runner->waiting_count--;
    runner->has_finished = true;
    *finished_cells = clp_region_cells(&tile);
    return CLPLACE_OK;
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
