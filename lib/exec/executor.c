#include "exec/executor.h"

#include "base/fork.h"
#include "exec/parallel.h"
#include "exec/runner.h"
#include "exec/staging.h"
#include "ops/elementwise/walk.h"
#include "plan/planner.h"
#include "tile/residence.h"

/* A job that one device does at a time, on the calling thread. */
typedef struct solo {
    clp_task task;
    clp_operation *operation;
    const clp_call *call;
    clp_host_copies *copies;
    bool began_in_place;
    int64_t finished_cells;
    clp_runner runner;
} solo;

static clplace_status finish_tile(solo *work, int64_t cells)
{
    work->call->report->tiles++;
    work->finished_cells += cells;
    if (clp_is_cancelled(work->call, work->finished_cells,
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

static clplace_status transfer(solo *work)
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

/* Finished tiles stay finished: each device does only the rest. */
static clplace_status run_on(clp_task *task, clp_engine *engine)
{
    solo *work = (solo *)task;
    clp_runner *runner = &work->runner;
    const bool keeps_outputs = runner->has_finished || work->began_in_place;
    CLP_TRY(clp_relocate(work->operation, engine, keeps_outputs, work->copies, &task->is_stranded));
    if (!runner->io)
        CLP_TRY(clp_stream_io_create(work->operation, task->on_disk, NULL, &runner->io));
    if (runner->waiting_count == 1 && !runner->has_finished && !runner->io &&
        is_transfer(work->operation))
        return transfer(work);
    runner->devices[0] =
        (clp_runner_device){.budget = clp_budget_make(work->operation, engine, task->on_disk, 1)};
    while (runner->waiting_count > 0) {
        int64_t cells = 0;
        const clplace_status status = clp_runner_step(runner, &cells);
        task->is_spent = runner->is_spent;
        CLP_TRY(status);
        if (cells > 0)
            CLP_TRY(finish_tile(work, cells));
    }
    return CLPLACE_OK;
}

static clplace_status run_solo(clp_operation *operation, const clp_call *call,
                               const clp_selection *selection, clp_host_copies *copies)
{
    clp_stopwatch watch = CLP_STOPWATCH_INITIALIZER;
    clp_runner_device place;
    solo work = {.task = {.attempt = run_on,
                          .home = clp_operation_home(operation),
                          .selection = selection,
                          .costs = {.watch = &watch}},
                 .operation = operation,
                 .call = call,
                 .copies = copies,
                 .began_in_place = clp_operation_is_in_place(operation),
                 .runner = {.logger = &call->settings->logger,
                            .costs = &work.task.costs,
                            .devices = &place,
                            .device_count = 1,
                            .waiting_count = 1,
                            .waiting = {operation->space}}};
    const clplace_status status =
        clp_restore_exported(operation, copies, clp_place_task(&work.task, call));
    call->report->seconds += watch.seconds;
    call->report->clipped_cells += work.runner.clipped_cells;
    if (status != CLPLACE_OK && work.runner.has_written)
        clp_spoil_outputs(operation);
    clp_runner_clear(&work.runner);
    return status;
}

static clplace_status run_planned(clp_operation *operation, const clp_call *call,
                                  clp_host_copies *copies)
{
    clp_selection selection = {0};
    clp_plan plan;
    CLP_TRY(clp_plan_for_run(operation, call, &selection, &plan));
    const bool is_solo = clp_plan_is_solo(&plan);
    bool is_stranded = false;
    if (!is_solo || selection.order.devices[0] != clp_operation_home(operation))
        CLP_TRY(clp_fetch_inputs(operation, NULL, copies, &is_stranded));
    return is_solo ? run_solo(operation, call, &selection, copies)
                   : clp_parallel_run(operation, call, &selection, &plan);
}

static clplace_status run(clp_operation *operation, const clp_call *call)
{
    if (clp_is_cancelled(call, 0, clp_region_cells(&operation->space)))
        return clp_fail_cancelled(operation->name);
    clp_host_copies copies = {0};
    const clplace_status status = operation->is_planned ? run_planned(operation, call, &copies)
                                                        : run_solo(operation, call, NULL, &copies);
    clp_host_copies_clear(&copies);
    return status;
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
    if (status == CLPLACE_OK && !clp_operation_is_queued(operation))
        status = clp_await_inputs(operation);
    if (status == CLPLACE_OK)
        status = run(operation, call);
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
