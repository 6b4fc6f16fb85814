#include "exec/parallel.h"

#include "base/text.h"
#include "base/thread.h"
#include "exec/runner.h"
#include "exec/work_queue.h"
#include "plan/portions.h"

#include <math.h>
#include <stdlib.h>

typedef struct member {
    clp_device *device;
    clp_operation *segment; /* NULL: it runs the whole operation */
    int runners;
    clp_device_state shared;
    atomic_bool has_worked;
} member;

typedef struct parallel_run {
    const clp_operation *operation;
    const clp_call *call;
    const clp_selection *selection;
    clp_work_queue queue;
    clp_stopwatch watch;
    clp_stream_turns turns;
    int member_count;
    member members[CLP_MAX_DEVICES];
    int64_t reported_cells;
} parallel_run;

/* A runner, and the thread that drives it. */
typedef struct runner_thread {
    parallel_run *job;
    member *route; /* one for each of the runner's devices */
    clp_runner runner;
    clp_runner_device devices[CLP_MAX_DEVICES];
    clp_build_costs costs;
    clp_thread thread;
    bool is_first_to_fail; /* on its device */
} runner_thread;

static clplace_status open_devices(runner_thread *self, clp_device_set *used)
{
    parallel_run *job = self->job;
    const bool on_disk = job->selection->on_disk;
    for (int i = 0; i < self->runner.device_count; i++) {
        member *owner = &self->route[i];
        clp_engine *engine = NULL;
        self->runner.last_device = i;
        CLP_TRY(clp_engines_get(job->call->engines, owner->device, &self->costs, &engine));
        self->devices[i] =
            (clp_runner_device){clp_budget_make(job->operation, engine, on_disk, owner->runners),
                                .shared = &owner->shared};
        if (self->runner.device_count > 1)
            self->devices[i].budget.part = owner->segment;
        *used |= clp_only(owner->device);
    }
    return clp_stream_io_create(job->operation, on_disk, &job->turns, &self->runner.io);
}

static clplace_status work(runner_thread *self)
{
    clp_work_queue *queue = &self->job->queue;
    clp_runner *runner = &self->runner;
    clp_device_set used = 0;
    CLP_TRY(open_devices(self, &used));
    while (clp_work_queue_goes_on(queue, used)) {
        if (runner->waiting_count == 0 && !clp_work_queue_take(queue, used, &runner->waiting[0]))
            break;
        runner->waiting_count += runner->waiting_count == 0;
        int64_t cells = 0;
        CLP_TRY(clp_runner_step(runner, &cells));
        if (cells > 0)
            clp_work_queue_finish(queue, cells);
    }
    return CLPLACE_OK;
}

static clplace_status thread_main(void *argument)
{
    runner_thread *self = argument;
    clp_work_queue *queue = &self->job->queue;
    clp_log_redirect(clp_work_queue_log, queue);
    const clplace_status status = work(self);
    if (clp_is_device_failure(status)) {
        clp_device *device = self->route[self->runner.last_device].device;
        (void)clp_device_blame(device, status);
        self->is_first_to_fail = clp_work_queue_drop(queue, device);
    }
    if (status != CLPLACE_OK &&
        (!clp_is_device_failure(status) || self->job->call->settings->no_fallback))
        clp_work_queue_close(queue);
    for (int i = 0; i < self->runner.device_count && self->runner.has_finished; i++)
        self->route[i].has_worked = true;
    clp_log_redirect(NULL, NULL);
    clp_work_queue_leave(queue, self->runner.waiting, self->runner.waiting_count);
    return status;
}

/* Reports progress on the calling thread until every runner has left. Returns whether cancelled. */
static bool supervise(parallel_run *job)
{
    const clp_call *call = job->call;
    const int64_t cells = clp_region_cells(&job->operation->space);
    bool is_cancelled = false;
    while (clp_work_queue_await(&job->queue, &call->settings->logger, &job->reported_cells)) {
        if (!is_cancelled && clp_is_cancelled(call, job->reported_cells, cells)) {
            is_cancelled = true;
            clp_work_queue_close(&job->queue);
        }
    }
    return is_cancelled;
}

/* Runners may build side by side, so their times do not add up. */
static void add_costs(parallel_run *job, const runner_thread *threads, int count)
{
    clplace_report *report = job->call->report;
    double longest = job->watch.paused_seconds;
    for (const runner_thread *next = threads; next < threads + count; next++) {
        report->programs_built += next->costs.programs_built;
        longest = fmax(longest, next->costs.seconds);
    }
    report->build_seconds += longest;
    job->watch.paused_seconds = 0;
}

/* The failure that ends the job, if there is one; else a device's; else success. */
static clplace_status collect(const parallel_run *job, runner_thread *threads, int count)
{
    runner_thread *worst = NULL;
    for (runner_thread *next = threads; next < threads + count; next++) {
        const clplace_status status = clp_thread_join(&next->thread);
        if (next->is_first_to_fail && !job->call->settings->no_fallback)
            clp_report_fallback(job->call->report, next->thread.message);
        if (clp_is_device_failure(status) ? next->is_first_to_fail && !worst : status != CLPLACE_OK)
            worst = next;
    }
    return worst ? clp_thread_await(&worst->thread) : CLPLACE_OK;
}

static bool is_healthy(const parallel_run *job, const member *candidate)
{
    return !(job->queue.failed & clp_only(candidate->device));
}

/* Returns the number of threads. With NULL it only counts them. */
static int assign_threads(parallel_run *job, bool in_series, runner_thread *threads)
{
    int count = 0;
    for (member *owner = job->members; owner < job->members + job->member_count; owner++) {
        for (int i = 0; i < owner->runners && is_healthy(job, owner); i++, count++) {
            if (!threads)
                continue;
            runner_thread *added = &threads[count];
            added->job = job;
            added->route = in_series ? job->members : owner;
            added->runner.logger = &job->call->settings->logger;
            added->costs.watch = &job->watch;
            added->runner.costs = &added->costs;
            added->runner.devices = added->devices;
            added->runner.device_count = in_series ? job->member_count : 1;
        }
    }
    return count;
}

/* The healthy members work until the queue is empty, or none of them can go on. */
static clplace_status run_round(parallel_run *job, bool in_series)
{
    const int count = assign_threads(job, in_series, NULL);
    CLP_TRY(clp_work_queue_expect(&job->queue, count, CLP_MOST_WAITING));
    runner_thread *threads = calloc((size_t)clp_max(count, 1), sizeof *threads);
    if (!threads)
        return clp_fail_host_memory();
    assign_threads(job, in_series, threads);
    for (int i = 0; i < count; i++)
        clp_thread_start(&threads[i].thread, thread_main, &threads[i]);
    const bool is_cancelled = supervise(job);
    const clplace_status status = collect(job, threads, count);
    add_costs(job, threads, count);
    for (int i = 0; i < count; i++) {
        job->call->report->clipped_cells += threads[i].runner.clipped_cells;
        clp_runner_clear(&threads[i].runner);
    }
    free(threads);
    return is_cancelled ? clp_fail_cancelled(job->operation->name) : status;
}

static member *add_member(parallel_run *job, clp_device *device, int runners)
{
    member *added = &job->members[job->member_count++];
    added->device = device;
    added->runners = runners;
    clp_device_state_init(&added->shared);
    return added;
}

/* Returns whether a device is left to work, if need be one of those that stood by. */
static bool find_replacement(parallel_run *job)
{
    if (assign_threads(job, false, NULL) > 0)
        return true;
    for (int i = 0; i < job->selection->order.count; i++) {
        clp_device *device = job->selection->order.devices[i];
        if (!(job->queue.failed & clp_only(device)))
            return add_member(job, device, clp_runners_for(job->operation, device));
    }
    return false;
}

static clplace_status run(parallel_run *job, const clp_plan *plan)
{
    const bool in_series = plan->split == CLPLACE_SPLIT_PIPELINE;
    for (int i = 0; i < plan->share_count; i++) {
        member *added = add_member(job, plan->shares[i].engine->device, plan->shares[i].runners);
        if (in_series)
            CLP_TRY(clp_plan_segment(plan, job->operation, i, &added->segment));
    }
    clplace_status status = run_round(job, in_series);
    while (clp_is_device_failure(status) && !job->queue.is_closed) {
        if (job->queue.portion_count == 0)
            return CLPLACE_OK;
        if (!find_replacement(job))
            break;
        status = run_round(job, false);
    }
    return status;
}

clplace_status clp_parallel_run(const clp_operation *operation, const clp_call *call,
                                const clp_selection *selection, const clp_plan *plan)
{
    clp_portion *portions = NULL;
    int portion_count = 0;
    CLP_TRY(clp_portions_cut(plan, operation, &portions, &portion_count));
    parallel_run job = {.operation = operation,
                        .call = call,
                        .selection = selection,
                        .watch = CLP_STOPWATCH_INITIALIZER,
                        .turns = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER}};
    clp_work_queue_init(&job.queue, portions, portion_count);
    if (selection->shortfall[0])
        clp_report_fallback(call->report, selection->shortfall);
    const clplace_status status = run(&job, plan);

    call->report->tiles += job.queue.finished_tiles;
    call->report->seconds += job.watch.seconds;
    char survivors[sizeof call->report->devices] = "";
    for (member *next = job.members; next < job.members + job.member_count; next++) {
        if (next->has_worked)
            clp_report_device(call->report, next->device);
        if (next->has_worked && is_healthy(&job, next))
            clp_device_names_append(survivors, sizeof survivors, next->device->selector);
        clp_device_state_clear(&next->shared);
        free(next->segment);
    }
    clp_work_queue_clear(&job.queue);
    if (status == CLPLACE_OK)
        clp_warn_of_fallback(call, survivors);
    return status;
}
