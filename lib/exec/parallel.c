#include "exec/parallel.h"

#include "base/thread.h"
#include "exec/runner.h"
#include "exec/work_queue.h"
#include "plan/portions.h"

#include <math.h>
#include <stdlib.h>

/* One device of the plan. */
typedef struct member {
    clp_device *device;
    clp_operation *segment; /* If this is NULL, the device runs the whole operation. */
    int runners;
    clp_device_state state;
    atomic_bool has_worked;
} member;

typedef struct parallel_run {
    const clp_operation *operation;
    const clp_call *call;
    clp_task *task;
    clp_work_queue queue;
    clp_stream_locks stream_locks;
    bool shares_tiles;
    pthread_mutex_t taking; /* A runner holds this until it has put back what it leaves. */
    int member_count;
    member members[CLP_MAX_DEVICES];
    int64_t reported_cells;
} parallel_run;

/* A runner, and the thread that drives it. */
typedef struct runner_thread {
    parallel_run *job;
    member *members; /* There is one member for each of the runner's devices. */
    clp_runner runner;
    clp_runner_device devices[CLP_MAX_DEVICES];
    clp_build_costs costs;
    clp_thread thread;
    bool is_first_to_fail; /* No other runner had seen its device fail. */
} runner_thread;

static clplace_status open_devices(runner_thread *self, clp_device_list *used)
{
    parallel_run *job = self->job;
    const bool on_disk = job->task->on_disk;
    for (int i = 0; i < self->runner.device_count; i++) {
        member *owner = &self->members[i];
        clp_engine *engine = NULL;
        self->runner.last_device = i;
        CLP_TRY(clp_engines_get(job->call->engines, owner->device, &self->costs, &engine));
        self->devices[i] =
            (clp_runner_device){clp_budget_make(job->operation, engine, on_disk, owner->runners),
                                .state = &owner->state};
        if (self->runner.device_count > 1)
            self->devices[i].budget.part = owner->segment;
        clp_device_list_add(used, owner->device);
    }
    return clp_stream_io_create(job->operation, on_disk, &job->stream_locks, &self->runner.io);
}

/*
 * Takes the next portion, or only its first tile if the runners share those. A failure to fit it
 * recurs, and is reported, when it is run.
 */
static bool take(runner_thread *self, const clp_device_list *used, clp_region *taken)
{
    parallel_run *job = self->job;
    pthread_mutex_lock(&job->taking);
    const bool has_taken = clp_work_queue_take(&job->queue, used, taken);
    clp_fitting fitting;
    while (has_taken && job->shares_tiles &&
           clp_budget_fit(&self->devices[0].budget, taken, &fitting) == CLPLACE_OK &&
           fitting.is_cut) {
        clp_work_queue_put_back(&job->queue, &fitting.halves[1]);
        *taken = fitting.halves[0];
    }
    pthread_mutex_unlock(&job->taking);
    return has_taken;
}

static clplace_status work(runner_thread *self)
{
    clp_work_queue *queue = &self->job->queue;
    clp_runner *runner = &self->runner;
    clp_device_list used = {0};
    CLP_TRY(open_devices(self, &used));
    while (clp_work_queue_goes_on(queue, &used)) {
        if (runner->waiting_count == 0 && !take(self, &used, &runner->waiting[0]))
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
        clp_device *device = self->members[self->runner.last_device].device;
        (void)clp_device_blame(device, status);
        self->is_first_to_fail = clp_work_queue_drop(queue, device);
    }
    if (status != CLPLACE_OK &&
        (!clp_is_device_failure(status) || self->job->call->settings->no_fallback))
        clp_work_queue_close(queue);
    for (int i = 0; i < self->runner.device_count && self->runner.has_finished; i++)
        self->members[i].has_worked = true;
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
static void add_costs(clp_build_costs *total, const runner_thread *threads, int count)
{
    double longest = total->watch->paused_seconds;
    for (const runner_thread *next = threads; next < threads + count; next++) {
        total->programs_built += next->costs.programs_built;
        longest = fmax(longest, next->costs.seconds);
    }
    total->seconds += longest;
    total->watch->paused_seconds = 0;
}

/*
 * Joins the threads. Returns a failure that ends the job if there is one, else a device's failure
 * if work is left, else success.
 */
static clplace_status join_threads(const parallel_run *job, runner_thread *threads, int count)
{
    runner_thread *worst = NULL;
    for (runner_thread *next = threads; next < threads + count; next++) {
        const clplace_status status = clp_thread_join(&next->thread);
        const bool matters = job->queue.portion_count > 0 || job->queue.is_closed;
        if (clp_is_device_failure(status) ? next->is_first_to_fail && matters && !worst
                                          : status != CLPLACE_OK)
            worst = next;
    }
    /* The failure that is returned enters the report when the next device is tried. */
    for (runner_thread *next = threads; next < threads + count; next++) {
        if (next->is_first_to_fail && next != worst && !job->call->settings->no_fallback)
            clp_report_fallback(job->call->report, next->thread.message);
    }
    return worst ? clp_thread_await(&worst->thread) : CLPLACE_OK;
}

static int healthy_runners(const parallel_run *job, const member *owner)
{
    return clp_device_list_has(&job->queue.failed, owner->device) ? 0 : owner->runners;
}

/* In a pipeline every runner goes through all the members. */
static void assign_threads(parallel_run *job, bool in_series, runner_thread *threads)
{
    for (member *owner = job->members; owner < job->members + job->member_count; owner++) {
        for (int i = 0; i < healthy_runners(job, owner); i++, threads++) {
            threads->job = job;
            threads->members = in_series ? job->members : owner;
            threads->costs.watch = job->task->costs.watch;
            clp_runner_init(&threads->runner, &job->call->settings->logger, &threads->costs,
                            threads->devices, in_series ? job->member_count : 1);
        }
    }
}

static clplace_status run_threads(parallel_run *job, bool in_series)
{
    int count = 0;
    for (int i = 0; i < job->member_count; i++)
        count += healthy_runners(job, &job->members[i]);
    CLP_TRY(clp_work_queue_expect(&job->queue, count, CLP_MOST_WAITING));
    runner_thread *threads = calloc((size_t)clp_max(count, 1), sizeof *threads);
    if (!threads)
        return clp_fail_host_memory();
    assign_threads(job, in_series, threads);
    for (int i = 0; i < count; i++)
        clp_thread_start(&threads[i].thread, thread_main, &threads[i]);
    const bool is_cancelled = supervise(job);
    const clplace_status status = join_threads(job, threads, count);
    add_costs(&job->task->costs, threads, count);
    for (int i = 0; i < count; i++)
        clp_runner_clear(&threads[i].runner);
    free(threads);
    return is_cancelled ? clp_fail_cancelled(job->operation->name) : status;
}

static clplace_status run(parallel_run *job, const clp_plan *plan)
{
    const bool in_series = plan->split == CLPLACE_SPLIT_PIPELINE;
    for (int i = 0; i < plan->share_count; i++) {
        member *added = &job->members[job->member_count++];
        added->device = plan->shares[i].engine->device;
        added->runners = plan->shares[i].runners;
        clp_device_state_init(&added->state);
        if (in_series)
            CLP_TRY(clp_plan_segment(plan, job->operation, i, &added->segment));
    }
    clplace_status status = run_threads(job, in_series);
    /* Runners that had already left, as all of a pipeline's do, still share what a device leaves.
     */
    while (clp_is_device_failure(status) && !job->queue.is_closed &&
           job->queue.failed.count < job->member_count) {
        clp_report_fallback(job->call->report, clplace_error_message());
        status = run_threads(job, false);
    }
    return status;
}

clplace_status clp_parallel_run(clp_task *task, const clp_operation *operation,
                                const clp_call *call, const clp_plan *plan,
                                clp_remainder *remainder)
{
    clp_portion *portions = NULL;
    int portion_count = 0;
    CLP_TRY(clp_portions_cut(plan, operation, &portions, &portion_count));
    parallel_run job = {operation,
                        call,
                        task,
                        .stream_locks = {{.mutex = PTHREAD_MUTEX_INITIALIZER},
                                         {.mutex = PTHREAD_MUTEX_INITIALIZER}},
                        .shares_tiles = plan->shares_tiles,
                        .taking = PTHREAD_MUTEX_INITIALIZER};
    clp_work_queue_init(&job.queue, portions, portion_count);
    const clplace_status status = run(&job, plan);

    for (member *next = job.members; next < job.members + job.member_count; next++) {
        if (next->has_worked)
            clp_device_list_add(&task->worked, next->device);
        clp_device_state_clear(&next->state);
        free(next->segment);
    }
    call->report->tiles += job.queue.finished_tiles;
    task->failed = job.queue.failed;
    task->cannot_retry = job.queue.is_closed;
    *remainder = (clp_remainder){job.queue.finished_cells, job.queue.portions,
                                 .count = job.queue.portion_count};
    job.queue.portions = NULL;
    clp_work_queue_clear(&job.queue);
    return status;
}
