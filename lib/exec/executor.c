#include "exec/executor.h"

#include "base/fork.h"
#include "compute/walk.h"
#include "exec/parallel.h"
#include "exec/runner.h"
#include "exec/staging.h"
#include "plan/planner.h"
#include "tile/residence.h"

#include <stdlib.h>

/* One call's operation, as a task that the next device can resume after a failure. */
typedef struct execution {
    clp_task task;
    clp_operation *operation;
    const clp_call *call;
    clp_selection selection;
    clp_plan plan;
    clp_host_copies copies;
    bool began_in_place;
    clp_remainder remainder;
    clp_stopwatch watch;
    clp_runner runner; /* This runner works on the calling thread. */
    clp_runner_device device;
} execution;

static clplace_status finish_tile(execution *work, int64_t cells)
{
    work->call->report->tiles++;
    work->remainder.finished_cells += cells;
    if (clp_is_cancelled(work->call, work->remainder.finished_cells,
                         clp_region_cells(&work->operation->space)))
        return clp_fail_cancelled(work->operation->name);
    return CLPLACE_OK;
}

/* A copy between the host and a device array seldom needs scratch or a kernel. */
static bool is_transfer(const clp_operation *operation)
{
    const clp_view *input = &operation->operands[0].view;
    const clp_view *output = &operation->operands[1].view;
    return operation->is_copy && !input->storage != !output->storage &&
           clp_storage_is_direct(input->storage ? input : output, !input->storage);
}

static clplace_status transfer(execution *work)
{
    const clp_view *input = &work->operation->operands[0].view;
    const clp_view *output = &work->operation->operands[1].view;
    clp_stopwatch_start(work->task.costs.watch);
    const clplace_status status =
        input->storage ? clp_storage_read(input, output) : clp_storage_write(output, input);
    clp_stopwatch_stop(work->task.costs.watch);
    CLP_TRY(status);
    return finish_tile(work, clp_region_cells(&work->operation->space));
}

static bool has_next_tile(execution *work)
{
    clp_runner *runner = &work->runner;
    clp_remainder *rest = &work->remainder;
    if (runner->waiting_count == 0 && rest->taken < rest->count)
        runner->waiting[runner->waiting_count++] = rest->portions[rest->taken++].region;
    return runner->waiting_count > 0;
}

/* Finished tiles stay finished: each device does only the rest. */
static clplace_status run_on(clp_task *task, clp_engine *engine)
{
    execution *work = (execution *)task;
    clp_runner *runner = &work->runner;
    const bool keeps_outputs = runner->has_finished || work->began_in_place;
    CLP_TRY(
        clp_relocate(work->operation, engine, keeps_outputs, &work->copies, &task->source_failed));
    if (!runner->io)
        CLP_TRY(clp_stream_io_create(work->operation, task->on_disk, NULL, &runner->io));
    if (runner->waiting_count == 1 && !runner->has_finished && !runner->io &&
        is_transfer(work->operation))
        return transfer(work);
    runner->devices[0] =
        (clp_runner_device){.budget = clp_budget_make(work->operation, engine, task->on_disk, 1)};
    while (has_next_tile(work)) {
        int64_t cells = 0;
        const clplace_status status = clp_runner_step(runner, &cells);
        task->cannot_retry = runner->cannot_retry;
        CLP_TRY(status);
        if (cells > 0)
            CLP_TRY(finish_tile(work, cells));
    }
    return CLPLACE_OK;
}

static clplace_status run_together(clp_task *task)
{
    execution *work = (execution *)task;
    work->runner.waiting_count = 0;
    return clp_parallel_run(task, work->operation, work->call, &work->plan, &work->remainder);
}

/* Device inputs are fetched to the host first, unless the plan runs on their device alone. */
static clplace_status choose_plan(execution *work)
{
    CLP_TRY(clp_plan_for_run(work->operation, work->call, &work->selection, &work->plan));
    const bool is_solo = clp_plan_is_solo(&work->plan);
    work->task.selection = &work->selection;
    work->task.attempt_together = is_solo ? NULL : run_together;
    bool source_failed = false;
    if (is_solo && work->selection.order.devices[0] == clp_operation_home(work->operation))
        return CLPLACE_OK;
    return clp_fetch_inputs(work->operation, NULL, &work->copies, &source_failed);
}

/*
 * Zeroing this large struct would slow small calls, so only the fields that are read before they
 * are written get a value.
 */
static void start_execution(execution *work, clp_operation *operation, const clp_call *call)
{
    work->task = (clp_task){.attempt = run_on, .costs = {.watch = &work->watch}};
    work->operation = operation;
    work->call = call;
    work->selection = (clp_selection){0};
    work->copies.count = 0;
    work->began_in_place = clp_operation_is_in_place(operation);
    work->remainder = (clp_remainder){0};
    work->watch = (clp_stopwatch)CLP_STOPWATCH_INITIALIZER;
    clp_runner_init(&work->runner, &call->settings->logger, &work->task.costs, &work->device, 1);
    work->runner.waiting[work->runner.waiting_count++] = operation->space;
}

/* Waits for the inputs, and decides where the work begins. */
static clplace_status choose_devices(execution *work)
{
    clp_operation *operation = work->operation;
    if (!clp_operation_is_queued(operation))
        CLP_TRY(clp_await_inputs(operation));
    if (clp_is_cancelled(work->call, 0, clp_region_cells(&operation->space)))
        return clp_fail_cancelled(operation->name);
    if (operation->is_planned)
        CLP_TRY(choose_plan(work));
    work->task.home = clp_operation_home(operation);
    return CLPLACE_OK;
}

static void end_execution(execution *work, clplace_status status)
{
    work->call->report->seconds += work->watch.seconds;
    if (status != CLPLACE_OK && work->runner.has_written)
        clp_invalidate_outputs(work->operation);
    clp_runner_clear(&work->runner);
    clp_host_copies_clear(&work->copies);
    free(work->remainder.portions);
}

clplace_status clp_execute(clp_operation *operation, const clp_call *call)
{
    if (clp_region_cells(&operation->space) == 0)
        return CLPLACE_OK;
    CLP_TRY(clp_check_streams(operation));
    CLP_TRY(clp_check_readable(operation));
    CLP_TRY(clp_refuse_if_forked());

    clp_staging staging;
    clplace_status status = clp_staging_begin(&staging, operation);
    execution work;
    start_execution(&work, operation, call);
    if (status == CLPLACE_OK)
        status = choose_devices(&work);
    if (status == CLPLACE_OK)
        status = clp_restore_exported(operation, &work.copies, clp_place_task(&work.task, call));
    end_execution(&work, status);
    return clp_staging_end(&staging, operation, call, status);
}

clplace_status clp_execute_copy(const clp_view *input, const clp_view *output, const clp_call *call)
{
    clplace_report unseen = {.struct_size = sizeof unseen};
    const clp_call quiet = {call->settings, call->machine, call->engines, .report = &unseen};
    clp_operation copy;
    clp_copy_prepare(&copy, input, output);
    return clp_execute(&copy, &quiet);
}
