#include "compute/batch.h"

#include "base/cancel.h"
#include "base/clock.h"
#include "base/list.h"
#include "base/region.h"
#include "base/text.h"
#include "cl/common/flags.h"
#include "compute/proof.h"
#include "device/pocl_cache.h"

#include <stdlib.h>
#include <string.h>

/*
 * One fill of 2 GiB or more has hung NVIDIA's driver. This is a multiple of every pattern's size.
 */
enum {
    MOST_FILL_BYTES = 1 << 30
};

static bool is_on_callers_queue(const clp_batch *batch)
{
    return batch->uses_arrays && batch->engine->device->is_adopted;
}

static bool is_out_of_order(const clp_batch *batch)
{
    return batch->uses_arrays && batch->engine->device->is_out_of_order;
}

/* The queue of the next command, the events that it waits for, and its own event. */
typedef struct slot {
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event *waits;
    cl_event event;
} slot;

static clplace_status open_slot(clp_batch *batch, slot *next)
{
    const clp_device *device = batch->engine->device;
    CLP_TRY(clp_submission_prepare(&batch->submission));
    *next = (slot){.queue = batch->uses_arrays ? device->array_queue : device->queue};
    const size_t count = batch->submission->command_count;
    if (is_out_of_order(batch) && count > 0) {
        next->wait_count = 1;
        next->waits = &batch->submission->commands[count - 1].event;
    }
    return CLPLACE_OK;
}

static clplace_status close_slot(clp_batch *batch, const slot *next, cl_int code, const char *what)
{
    CLP_TRY(clp_cl_check(code, what));
    clp_submission_add(batch->submission, next->event, what);
    return CLPLACE_OK;
}

/*
 * What is queued cannot be taken back, so a long call that may be cancelled queues one launch at a
 * time. Work on a GPU's arrays is still left queued, so that the caller can go on meanwhile.
 */
static clplace_status wait_if_cancellable(const clp_batch *batch)
{
    const clp_device *device = batch->engine->device;
    const bool may_wait = !batch->uses_arrays || (device->limits.is_cpu && !device->is_adopted);
    if (clp_cancel_flag() && may_wait)
        clp_cl_wait_unchecked(clp_submission_last_event(batch->submission));
    return clp_cancel_check();
}

void clp_batch_count(clp_batch *batch, int64_t bytes)
{
    batch->need.total_bytes += clp_pool_rounded(batch->engine->pool, bytes);
    batch->need.largest_buffer_bytes = clp_max(batch->need.largest_buffer_bytes, bytes);
}

void clp_batch_note(clp_batch *batch, clp_family family, int64_t cell_bytes, clp_work work)
{
    batch->operations += work.operations;
    clp_work_count *work_count = batch->work_count;
    if (!work_count)
        return;
    work_count->family = family;
    work_count->kernels[family].starts += work.starts;
    work_count->kernels[family].bytes += work.bytes;
    work_count->kernels[family].operations += work.operations;
    work_count->wide_operations[family] +=
        cell_bytes > (int64_t)sizeof(float) ? work.operations : 0;
}

static void count_launch(clp_work_count *work_count, clp_program *program)
{
    work_count->kernels[work_count->family].starts++;
    if (work_count->program_count == (int)CLP_COUNT(work_count->programs))
        return;
    for (int i = 0; i < work_count->program_count; i++) {
        if (work_count->programs[i] == program)
            return;
    }
    work_count->programs[work_count->program_count++] = program;
    work_count->to_load += clp_program_readiness(program) == CLP_PROGRAM_CACHED;
    work_count->to_build += clp_program_readiness(program) == CLP_PROGRAM_SOURCE;
}

static clp_pool *pool_of(const clp_batch *batch)
{
    return batch->own_pool ? batch->own_pool : batch->engine->pool;
}

/* Takes a buffer from the pool for the batch. `contents` is NULL unless the buffer is a table. */
static clplace_status take(clp_batch *batch, int64_t bytes, const void *contents, bool may_be_busy,
                           cl_mem *buffer)
{
    *buffer = NULL;
    clp_batch_count(batch, bytes);
    if (clp_batch_is_dry_run(batch))
        return CLPLACE_OK;
    clp_buffer *buffers = clp_list_grow(batch->buffers, sizeof *buffers, batch->buffer_count,
                                        &batch->buffer_capacity);
    if (!buffers)
        return clp_fail_host_memory();
    batch->buffers = buffers;
    clp_pool *pool = pool_of(batch);
    clp_buffer *taken = &batch->buffers[batch->buffer_count];
    CLP_TRY(contents ? clp_pool_take_table(pool, contents, bytes, taken)
                     : clp_pool_take(pool, bytes, may_be_busy, taken));
    batch->buffer_count++;
    *buffer = taken->memory;
    return CLPLACE_OK;
}

clplace_status clp_batch_scratch(clp_batch *batch, int64_t bytes, cl_mem *buffer)
{
    const clp_device *device = batch->engine->device;
    const bool follows_last_use =
        !device->is_adopted || (batch->uses_arrays && !device->is_out_of_order);
    return take(batch, bytes, NULL, follows_last_use, buffer);
}

clplace_status clp_batch_upload_buffer(clp_batch *batch, int64_t bytes, cl_mem *buffer)
{
    CLP_TRY(take(batch, bytes, NULL, !batch->engine->device->is_adopted, buffer));
    if (*buffer)
        clp_cl_wait_unchecked(batch->buffers[batch->buffer_count - 1].last_use);
    return CLPLACE_OK;
}

clplace_status clp_batch_table(clp_batch *batch, void *contents, int64_t bytes, cl_mem *buffer)
{
    const clplace_status status = take(batch, bytes, contents, false, buffer);
    free(contents);
    return status;
}

static clplace_status take_flags(clp_batch *batch)
{
    const cl_int zero = 0;
    if (batch->has_flags)
        return CLPLACE_OK;
    CLP_TRY(clp_batch_scratch(batch, sizeof zero, &batch->flags));
    CLP_TRY(clp_batch_fill(batch, batch->flags, &zero, sizeof zero, sizeof zero));
    batch->has_flags = true;
    return CLPLACE_OK;
}

clplace_status clp_batch_error_flag(clp_batch *batch, const char *message, cl_mem *flag)
{
    CLP_TRY(take_flags(batch));
    *flag = batch->flags;
    batch->error_message = message;
    return CLPLACE_OK;
}

clplace_status clp_batch_readback(clp_batch *batch, int id, int64_t bytes, cl_mem *buffer)
{
    CLP_TRY(clp_batch_scratch(batch, bytes, buffer));
    if (clp_batch_is_dry_run(batch))
        return CLPLACE_OK;
    clp_readback *added = malloc(sizeof *added + (size_t)bytes);
    if (!added)
        return clp_fail_host_memory();
    *added = (clp_readback){batch->readbacks, id, bytes, *buffer};
    batch->readbacks = added;
    return CLPLACE_OK;
}

void clp_readbacks_free(clp_readback *first)
{
    while (first) {
        clp_readback *next = first->next;
        free(first);
        first = next;
    }
}

clplace_status clp_batch_counter(clp_batch *batch, int id, cl_mem *counter)
{
    /* The counter is filled in one piece, or Oclgrind reports one of its words as uninitialised. */
    const cl_ulong zero = 0;
    CLP_TRY(clp_batch_readback(batch, id, sizeof zero, counter));
    return clp_batch_fill(batch, *counter, &zero, sizeof zero, sizeof zero);
}

/* The error code is 0 so that this refusal does not put the device in doubt again. */
static clplace_status refuse_if_stalled(const clp_device *device)
{
    if (!device->stalled_bytes)
        return CLPLACE_OK;
    return clp_fail(CLPLACE_ERROR_DEVICE_MEMORY, CLPLACE_LAYER_OPENCL, 0, CLP_STALL_REASON);
}

/* No job launches a program that has not passed its trial, and a trial launches no other. */
static clplace_status admit(const clp_batch *batch, clp_program *program)
{
    if (!batch->on_trial)
        return clp_program_is_trusted(program)
                   ? CLPLACE_OK
                   : clp_prove_program(&(clp_prover){batch->engine, batch->costs, 0}, program);
    const clp_program_spec *spec = clp_program_spec_of(program);
    if (spec->source == batch->on_trial->source &&
        strcmp(spec->options, batch->on_trial->options) == 0)
        return CLPLACE_OK;
    return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_HOST, 0,
                    "the trial of %s with '%s' reaches %s with '%s' instead",
                    batch->on_trial->kernel, batch->on_trial->options, spec->kernel, spec->options);
}

static clplace_status launch_kernel(clp_batch *batch, const clp_program_spec *spec,
                                    const clp_argument *arguments, size_t argument_count,
                                    int64_t group_count)
{
    if (!clp_batch_needs_options(batch))
        return CLPLACE_OK;
    clp_program *program = NULL;
    CLP_TRY(clp_programs_find(batch->engine->programs, spec, &program));
    if (batch->work_count)
        count_launch(batch->work_count, program);
    if (clp_batch_is_dry_run(batch))
        return CLPLACE_OK;
    slot next;
    CLP_TRY(admit(batch, program));
    CLP_TRY(clp_program_build(program, batch->costs));
    if (batch->operations > clp_engine_launch_work(batch->engine, 1))
        CLP_TRY(wait_if_cancellable(batch));
    CLP_TRY(open_slot(batch, &next));
    clp_launch launch = {.arguments = arguments,
                         .argument_count = argument_count,
                         .group_size = (size_t)batch->engine->schedule.group_size,
                         .group_count = (size_t)group_count,
                         .on_callers_queue = is_on_callers_queue(batch),
                         .after = next.waits,
                         .was_accepted = &batch->has_launched};
    while (launch.group_size > clp_program_max_group_size(program) && launch.group_size > 1)
        launch.group_size /= 2;
    clp_device *device = batch->engine->device;
    const int64_t held = clp_pool_array_bytes(batch->engine->pool);
    CLP_TRY(refuse_if_stalled(device));
    CLP_TRY(clp_program_launch(program, &launch, batch->costs, &next.event));
    if (!batch->on_trial)
        device->proven_bytes = clp_max(device->proven_bytes, held);
    return close_slot(batch, &next, CL_SUCCESS, spec->kernel);
}

static clplace_status launch_guarded(clp_batch *batch, const clp_program_spec *spec,
                                     const clp_argument *arguments, size_t argument_count,
                                     int64_t group_count)
{
    CLP_TRY(take_flags(batch));
    const cl_int rounds = CLP_GUARD_ROUNDS;
    const clp_argument guard[] = {CLP_ARGUMENT(rounds), CLP_BUFFER_ARGUMENT(batch->flags)};
    clp_argument *all = malloc(argument_count * sizeof *all + sizeof guard);
    char *options = clp_text_format("%s -DGUARDS_LOOPS=1", spec->options);
    const clp_program_spec guarded = {spec->kernel, spec->source, options};
    clplace_status status = all && options ? CLPLACE_OK : clp_fail_host_memory();
    if (all && options) {
        memcpy(all, arguments, argument_count * sizeof *all);
        memcpy(all + argument_count, guard, sizeof guard);
        status =
            launch_kernel(batch, &guarded, all, argument_count + CLP_COUNT(guard), group_count);
    }
    free(options);
    free(all);
    return status;
}

clplace_status clp_batch_launch(clp_batch *batch, const clp_program_spec *spec,
                                const clp_argument *arguments, size_t argument_count,
                                int64_t group_count)
{
    return (batch->engine->loop_limit ? launch_guarded : launch_kernel)(
        batch, spec, arguments, argument_count, group_count);
}

clplace_status clp_batch_launch_units(clp_batch *batch, const clp_program_spec *spec,
                                      const clp_argument *arguments, size_t argument_count,
                                      const clp_units *units)
{
    const int64_t most = clp_engine_launch_units(batch->engine, units->lanes, units->work);
    for (*units->first = 0; *units->first < units->count; *units->first += most)
        CLP_TRY(clp_batch_launch(batch, spec, arguments, argument_count,
                                 clp_min(most, units->count - *units->first)));
    return CLPLACE_OK;
}

clplace_status clp_batch_fill(clp_batch *batch, cl_mem buffer, const void *pattern,
                              size_t pattern_size, int64_t bytes)
{
    if (clp_batch_is_dry_run(batch))
        return CLPLACE_OK;
    for (int64_t offset = 0; offset < bytes; offset += MOST_FILL_BYTES) {
        slot next;
        CLP_TRY(open_slot(batch, &next));
        const size_t part = (size_t)clp_min(bytes - offset, MOST_FILL_BYTES);
        const cl_int code =
            clEnqueueFillBuffer(next.queue, buffer, pattern, pattern_size, (size_t)offset, part,
                                next.wait_count, next.waits, &next.event);
        CLP_TRY(close_slot(batch, &next, code, "filling a buffer"));
        /* If a later part fails, this one may already have changed the buffer. */
        batch->has_launched |= offset + MOST_FILL_BYTES < bytes;
    }
    return CLPLACE_OK;
}

clplace_status clp_batch_copy(clp_batch *batch, cl_mem target, int64_t target_offset, cl_mem source,
                              int64_t source_offset, int64_t bytes)
{
    if (clp_batch_is_dry_run(batch))
        return CLPLACE_OK;
    slot next;
    CLP_TRY(open_slot(batch, &next));
    const cl_int code = clEnqueueCopyBuffer(next.queue, source, target, (size_t)source_offset,
                                            (size_t)target_offset, (size_t)bytes, next.wait_count,
                                            next.waits, &next.event);
    return close_slot(batch, &next, code, "copying a buffer");
}

clplace_status clp_batch_read(clp_batch *batch, cl_mem buffer, void *target, int64_t bytes)
{
    slot next;
    CLP_TRY(open_slot(batch, &next));
    const cl_int code = clEnqueueReadBuffer(next.queue, buffer, CL_FALSE, 0, (size_t)bytes, target,
                                            next.wait_count, next.waits, &next.event);
    return close_slot(batch, &next, code, "a download");
}

clplace_status clp_batch_queue(clp_batch *batch, cl_command_queue *queue)
{
    if (is_on_callers_queue(batch))
        return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_ARGUMENT, 0,
                        "this back end could block on the application's queue");
    CLP_TRY(refuse_if_stalled(batch->engine->device));
    CLP_TRY(wait_if_cancellable(batch));
    /* The library that asks for the queue builds from source. */
    CLP_TRY(clp_pocl_cache_repair_all(batch->engine->device));
    slot next;
    CLP_TRY(open_slot(batch, &next));
    batch->has_launched = true;
    *queue = next.queue;
    return CLPLACE_OK;
}

clplace_status clp_batch_track(clp_batch *batch, cl_event event, const char *what)
{
    const clplace_status status = clp_submission_prepare(&batch->submission);
    if (status == CLPLACE_OK) {
        clp_submission_add(batch->submission, event, what);
    } else {
        clp_cl_wait_unchecked(event);
        clp_cl_release_event(event);
    }
    return status;
}

/* Enqueues a marker that follows the batch's commands and `event`, which may be NULL. */
static clplace_status mark(clp_batch *batch, cl_event event)
{
    slot next;
    CLP_TRY(open_slot(batch, &next));
    cl_event waits[2] = {event, NULL};
    cl_uint count = event ? 1 : 0;
    if (next.waits)
        waits[count++] = *next.waits;
    const cl_int code =
        clEnqueueMarkerWithWaitList(next.queue, count, count ? waits : NULL, &next.event);
    return close_slot(batch, &next, code, "earlier work");
}

clplace_status clp_batch_follow(clp_batch *batch, clp_use use)
{
    cl_event dependency = is_out_of_order(batch) ? clp_timeline_dependency(batch->engine->timeline,
                                                                           use.history, use.access)
                                                 : NULL;
    const clplace_status status = dependency ? mark(batch, dependency) : CLPLACE_OK;
    clp_cl_replace_event(&dependency, NULL);
    return status;
}

clplace_status clp_batch_seal(clp_batch *batch)
{
    for (clp_readback *next = batch->readbacks; next; next = next->next)
        CLP_TRY(clp_batch_read(batch, next->buffer, next->data, next->bytes));
    if (!batch->has_flags)
        return CLPLACE_OK;
    batch->submission->reads_flags = true;
    batch->submission->error_message = batch->error_message;
    return clp_batch_read(batch, batch->flags, &batch->submission->raised, sizeof(cl_int));
}

/*
 * Waking a thread that sleeps takes longer than a CPU needs for a tiny batch, so this stays awake.
 */
static void poll_if_tiny(const clp_batch *batch, cl_event last)
{
    const double most_operations = 0x1p20;
    const double longest = 100e-6;
    if (!batch->engine->device->limits.is_cpu || batch->operations > most_operations)
        return;
    const double start = clp_clock_seconds();
    while (clp_cl_is_pending(last) && clp_clock_seconds() - start < longest)
        clp_clock_yield();
}

clplace_status clp_batch_finish(clp_batch *batch)
{
    cl_event last = clp_submission_last_event(batch->submission);
    if (!last)
        return CLPLACE_OK;
    poll_if_tiny(batch, last);
    /* A watchdog must see each launch end, since all of them together may take any time. */
    for (size_t i = 0; clp_activity_is_counted() && i + 1 < batch->submission->command_count; i++)
        clp_cl_wait_unchecked(batch->submission->commands[i].event);
    return clp_submission_result_report(
        clp_submission_result_of(batch->submission, clWaitForEvents(1, &last)));
}

void clp_batch_submit(clp_batch *batch, const clp_use *uses, int use_count, bool has_failed)
{
    if (!clp_submission_last_event(batch->submission))
        return;
    /*
     * After a failure, scratch taken since the last command may still have other batches' work
     * queued on it, so a marker stands for the end.
     */
    cl_event end = NULL;
    if (!has_failed || is_out_of_order(batch) ||
        clEnqueueMarkerWithWaitList(batch->engine->device->array_queue, 0, NULL, &end) !=
            CL_SUCCESS)
        clp_cl_replace_event(&end, clp_submission_last_event(batch->submission));
    batch->last_event = end;
    clp_timeline_submit(batch->engine->timeline, batch->submission, uses, use_count);
    batch->submission = NULL;
}

void clp_batch_release(clp_batch *batch)
{
    for (size_t i = 0; batch->submission && i < batch->submission->command_count; i++)
        clp_cl_wait_unchecked(batch->submission->commands[i].event);
    clp_submission_release(batch->submission);
    for (size_t i = 0; i < batch->buffer_count; i++)
        clp_pool_give(pool_of(batch), batch->buffers[i], batch->last_event);
    clp_cl_replace_event(&batch->last_event, NULL);
    clp_readbacks_free(batch->readbacks);
    free(batch->buffers);
}
