#include "memory/storage.h"

#include "memory/transfer.h"

#include <stdlib.h>

/* Mapping a view on a GPU transfers its gaps too, which is wasteful beyond this ratio. */
enum {
    MOST_SPAN_PER_BYTE = 2
};

static clplace_status take_buffer(clp_home home, int64_t bytes, clp_buffer *buffer)
{
    return clp_pool_take_array(home.pool, clp_max(bytes, 1), buffer);
}

static void attach_buffer(clp_storage *storage, clp_home home, clp_buffer buffer)
{
    storage->home = home;
    storage->history = (clp_history){.last_use = buffer.last_use};
    storage->buffer = buffer;
    storage->buffer.last_use = NULL;
    storage->root = buffer.memory;
}

static void detach_buffer(clp_storage *storage)
{
    clp_buffer buffer = storage->buffer;
    buffer.last_use = clp_timeline_forget(storage->home.timeline, &storage->history);
    if (storage->is_callers) {
        clp_cl_replace_event(&buffer.last_use, NULL);
        clp_cl_release_buffer(buffer.memory);
    } else {
        clp_pool_give_array(storage->home.pool, buffer, !storage->is_shared);
    }
}

static clp_storage *new_storage(int64_t bytes)
{
    clp_storage *storage = calloc(1, sizeof *storage);
    if (storage) {
        atomic_init(&storage->references, 1);
        storage->bytes = bytes;
    }
    return storage;
}

clplace_status clp_storage_create(clp_home home, int64_t bytes, clp_storage **storage)
{
    clp_buffer buffer;
    CLP_TRY(take_buffer(home, bytes, &buffer));
    *storage = new_storage(bytes);
    if (!*storage) {
        clp_pool_give_array(home.pool, buffer, true);
        return clp_fail_host_memory();
    }
    attach_buffer(*storage, home, buffer);
    return CLPLACE_OK;
}

clplace_status clp_storage_wrap(clp_home home, cl_mem buffer, int64_t bytes, clp_storage **storage)
{
    cl_mem parent = NULL;
    size_t origin = 0;
    const char *what = "describing the buffer";
    CLP_TRY(clp_cl_check(
        clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL),
        what));
    CLP_TRY(clp_cl_check(clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof origin, &origin, NULL),
                         what));
    CLP_TRY(clp_cl_check(clRetainMemObject(buffer), "retaining the buffer"));
    clp_storage *made = *storage = new_storage(bytes);
    if (!made) {
        clp_cl_release_buffer(buffer);
        return clp_fail_host_memory();
    }
    attach_buffer(made, home, (clp_buffer){.memory = buffer});
    made->is_callers = true;
    made->is_shared = true;
    made->root = parent ? parent : buffer;
    made->root_offset = (int64_t)origin;
    return CLPLACE_OK;
}

void clp_storage_retain(clp_storage *storage)
{
    atomic_fetch_add(&storage->references, 1);
}

void clp_storage_release(clp_storage *storage)
{
    if (!storage || atomic_fetch_sub(&storage->references, 1) > 1)
        return;
    detach_buffer(storage);
    free(storage);
}

clplace_status clp_storage_await(const clp_storage *storage)
{
    return clp_timeline_check(storage->home.timeline, &storage->history, true);
}

bool clp_covers_storage(const clp_view *view)
{
    return clp_view_bytes(view) == view->storage->bytes;
}

static cl_event write_dependency(const clp_storage *storage)
{
    return clp_timeline_dependency(storage->home.timeline, &storage->history, CLP_UPDATES);
}

bool clp_storage_is_direct(const clp_view *view, bool is_written)
{
    const clp_storage *storage = view->storage;
    const clp_device *device = storage->home.device;
    if (device->is_adopted) {
        /*
         * Only the adopted queue keeps order with the application's work, and the library must not
         * wait for that work.
         */
        cl_event dependency = is_written ? write_dependency(storage) : NULL;
        const bool is_busy = dependency != NULL;
        clp_cl_replace_event(&dependency, NULL);
        if (is_busy || storage->is_shared)
            return false;
    }
    const clp_span span = clp_view_span(view);
    return device->limits.is_cpu ||
           span.end - span.first <= MOST_SPAN_PER_BYTE * clp_view_bytes(view);
}

/*
 * A driver may allocate only when a buffer is first used, so a copy can run out of memory. Frees
 * the idle buffers in that case, and returns whether to try again.
 */
static bool makes_room(clp_home home, clplace_status status)
{
    if (status == CLPLACE_ERROR_DEVICE_MEMORY)
        clp_pool_empty(home.pool);
    return status == CLPLACE_ERROR_DEVICE_MEMORY;
}

clplace_status clp_storage_read(const clp_view *view, const clp_view *host)
{
    const clp_storage *storage = view->storage;
    CLP_TRY(clp_storage_await(storage));
    return clp_read_buffer(storage->home.device, storage->buffer.memory, view, host);
}

clplace_status clp_storage_fetch(const clp_view *view, const clp_view *host)
{
    clp_device *device = view->storage->home.device;
    CLP_TRY(clp_storage_await(view->storage));
    return clp_device_blame(device,
                            clp_read_buffer(device, view->storage->buffer.memory, view, host));
}

clplace_status clp_storage_write(const clp_view *view, const clp_view *host)
{
    clp_storage *storage = view->storage;
    cl_event dependency = write_dependency(storage);
    clp_cl_wait_unchecked(dependency);
    clp_cl_replace_event(&dependency, NULL);
    const clp_device *device = storage->home.device;
    clplace_status status = clp_write_buffer(device, storage->buffer.memory, view, host);
    if (makes_room(storage->home, status))
        status = clp_write_buffer(device, storage->buffer.memory, view, host);
    if (status != CLPLACE_OK || clp_covers_storage(view))
        clp_timeline_set_valid(storage->home.timeline, &storage->history, status == CLPLACE_OK);
    return status;
}

static clplace_status send_contents(const clp_storage *storage, clp_home home, clp_buffer target,
                                    bool *source_failed)
{
    clp_device *from = storage->home.device;
    cl_mem source = storage->buffer.memory;
    clp_cl_wait_unchecked(target.last_use);
    clplace_status status =
        clp_send_buffer(from, source, home.device, target.memory, storage->bytes, source_failed);
    if (makes_room(*source_failed ? storage->home : home, status))
        status = clp_send_buffer(from, source, home.device, target.memory, storage->bytes,
                                 source_failed);
    return *source_failed ? clp_device_blame(from, status) : status;
}

clplace_status clp_storage_move(clp_storage *storage, clp_home home, bool keeps_contents,
                                bool *source_failed)
{
    *source_failed = false;
    if (storage->home.device == home.device)
        return CLPLACE_OK;
    const clplace_status validity = keeps_contents ? clp_storage_await(storage) : CLPLACE_OK;
    *source_failed = validity != CLPLACE_OK;
    CLP_TRY(validity);
    clp_buffer buffer;
    CLP_TRY(take_buffer(home, storage->bytes, &buffer));
    const clplace_status status = keeps_contents && storage->bytes > 0
                                      ? send_contents(storage, home, buffer, source_failed)
                                      : CLPLACE_OK;
    if (status != CLPLACE_OK) {
        clp_pool_give_array(home.pool, buffer, true);
        return status;
    }
    detach_buffer(storage);
    attach_buffer(storage, home, buffer);
    storage->is_shared = false;
    return CLPLACE_OK;
}

clplace_status clp_storage_follow(clp_storage *storage, cl_event event)
{
    const char *what = "an event of the application's";
    clp_timeline *timeline = storage->home.timeline;
    /* A driver may never end a command that waits for an event that has failed already. */
    if (!clp_cl_is_pending(event)) {
        if (clp_cl_state(event) < 0)
            clp_timeline_set_valid(timeline, &storage->history, false);
        return CLPLACE_OK;
    }
    clp_submission *submission = NULL;
    clplace_status status = clp_submission_prepare(&submission);
    cl_event waits[] = {event, clp_timeline_dependency(timeline, &storage->history, CLP_READS)};
    cl_event marker = NULL;
    if (status == CLPLACE_OK)
        status = clp_cl_check(clEnqueueMarkerWithWaitList(storage->home.device->array_queue,
                                                          waits[1] ? 2 : 1, waits, &marker),
                              "enqueueing a marker");
    clp_cl_replace_event(&waits[1], NULL);
    if (status != CLPLACE_OK) {
        clp_submission_release(submission);
        return status;
    }
    clp_submission_add(submission, marker, what);
    clp_timeline_submit(timeline, submission, &(clp_use){&storage->history, CLP_UPDATES}, 1);
    return CLPLACE_OK;
}

clplace_status clp_storage_event(const clp_storage *storage, cl_event *event)
{
    cl_event pending = write_dependency(storage);
    const clplace_status status =
        clp_timeline_check(storage->home.timeline, &storage->history, !pending);
    if (status != CLPLACE_OK)
        clp_cl_replace_event(&pending, NULL);
    *event = pending;
    if (pending || status != CLPLACE_OK)
        return status;
    cl_int code = CL_SUCCESS;
    *event = clCreateUserEvent(storage->home.device->context, &code);
    if (code == CL_SUCCESS)
        code = clSetUserEventStatus(*event, CL_COMPLETE);
    if (code != CL_SUCCESS)
        clp_cl_replace_event(event, NULL);
    return clp_cl_check(code, "creating an event");
}
