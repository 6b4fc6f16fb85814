#include "base/fork.h"
#include "base/type.h"
#include "exec/array.h"
#include "exec/entry.h"

#include <clplace/elementwise.h>
#include <clplace/memory.h>

#include <stdlib.h>

/* A task that finds a device for new storage, or for storage that is to move. */
typedef struct storage_task {
    clp_task task;
    int64_t bytes;
    clp_storage *storage;
    clplace_report report;
} storage_task;

static clplace_status attempt_storage(clp_task *task, clp_engine *engine)
{
    storage_task *work = (storage_task *)task;
    const clp_home home = clp_engine_home(engine);
    if (work->report.fell_back)
        clp_pool_note_fallback(home.pool);
    return work->storage ? clp_storage_move(work->storage, home, true, &task->source_failed)
                         : clp_storage_create(home, work->bytes, &work->storage);
}

static clplace_status place(storage_task *work, clplace_runtime *runtime, const char *selector)
{
    clp_call call;
    CLP_TRY(clp_call_begin(&call, runtime, &work->report, NULL));
    call.selector = selector;
    work->task.attempt = attempt_storage;
    return clp_place_task(&work->task, &call);
}

/* `home` is the device to try first, or NULL for the selector's. */
static clplace_status create(clplace_runtime *runtime, const char *selector, clp_device *home,
                             clplace_type type, int rank, const int64_t *shape,
                             clplace_array **array)
{
    clplace_array model = {.runtime = runtime};
    CLP_TRY(clp_array_begin(array));
    CLP_TRY(clp_array_layout(type, rank, shape, NULL, &model.view));
    storage_task work = {.task = {.home = home, .cannot_retry = home != NULL},
                         .bytes = clp_view_bytes(&model.view)};
    CLP_TRY(place(&work, runtime, selector));
    model.view.storage = work.storage;
    const clplace_status status = clp_array_create(&model, array);
    clp_storage_release(work.storage);
    return status;
}

clplace_status clplace_array_empty(clplace_runtime *runtime, const char *device, clplace_type type,
                                   int rank, const int64_t *shape, clplace_array **array)
{
    return create(runtime, device, NULL, type, rank, shape, array);
}

clplace_status clplace_array_zeros(clplace_runtime *runtime, const char *device, clplace_type type,
                                   int rank, const int64_t *shape, clplace_array **array)
{
    CLP_TRY(clplace_array_empty(runtime, device, type, rank, shape, array));
    /* Zero has the same bits in every type, so those for storage are filled as integers. */
    clplace_array bits = **array;
    if (clp_type_is_for_storage(type))
        bits.view.type = clplace_type_size(type) == 1 ? CLPLACE_UINT8 : CLPLACE_UINT16;
    return clp_array_keep_if(array,
                             clplace_fill(runtime, clplace_value_integer(0), &bits, NULL, NULL));
}

static clplace_status convert_through_host(const clplace_array *source, clplace_array *target)
{
    const clp_view *view = &source->view;
    void *data = malloc((size_t)clp_max(clp_view_bytes(view), 1));
    if (!data)
        return clp_fail_host_memory();
    clplace_array host = {.view = clp_view_dense(data, view->type, view->rank, view->shape)};
    clplace_status status = clplace_array_download(source, &host);
    if (status == CLPLACE_OK)
        status = clplace_convert(target->runtime, &host, target, NULL, NULL);
    free(data);
    return status;
}

clplace_status clplace_array_upload(clplace_runtime *runtime, const char *device, clplace_type type,
                                    const clplace_array *source, clplace_array **array)
{
    CLP_TRY(clp_array_begin(array));
    if (!source)
        return clp_fail_argument("the source is NULL");
    const clp_view *view = &source->view;
    CLP_TRY(clplace_array_empty(runtime, device, type, view->rank, view->shape, array));
    if (view->storage && view->storage->home.device != (*array)->view.storage->home.device)
        return clp_array_keep_if(array, convert_through_host(source, *array));
    return clp_array_keep_if(array, clplace_convert(runtime, source, *array, NULL, NULL));
}

clplace_status clplace_array_clone(const clplace_array *source, clplace_array **array)
{
    CLP_TRY(clp_array_begin(array));
    CLP_TRY(clp_check_device_array(source, "source"));
    const clp_view *view = &source->view;
    CLP_TRY(create(source->runtime, NULL, view->storage->home.device, view->type, view->rank,
                   view->shape, array));
    return clp_array_keep_if(array, clplace_convert(source->runtime, source, *array, NULL, NULL));
}

clplace_status clplace_array_download(const clplace_array *source, clplace_array *target)
{
    CLP_TRY(clp_check_device_array(source, "source"));
    if (target && target->view.storage)
        return clp_fail_argument("the target is on %s; it must be a host array",
                                 clplace_array_device(target));
    return clplace_convert(source->runtime, source, target, NULL, NULL);
}

clplace_status clplace_array_move(clplace_array *array, const char *device)
{
    CLP_TRY(clp_check_device_array(array, "array"));
    clp_storage *storage = array->view.storage;
    /*
     * An invalid array is refused first, or its failure would be blamed on each device that it is
     * offered to.
     */
    if (!storage->home.device->is_adopted)
        CLP_TRY(clp_storage_await(storage));
    return place(&(storage_task){.storage = storage}, array->runtime, device);
}

clplace_status clplace_runtime_note_fallback(clplace_runtime *runtime)
{
    CLP_TRY(clp_runtime_check(runtime));
    runtime->has_fallen_back = true;
    return CLPLACE_OK;
}

const char *clplace_array_device(const clplace_array *array)
{
    return array->view.storage ? array->view.storage->home.device->selector : NULL;
}

clplace_status clplace_array_synchronize(const clplace_array *array)
{
    if (!array)
        return clp_fail_argument("the array is NULL");
    if (!array->view.storage)
        return CLPLACE_OK;
    CLP_TRY(clp_refuse_if_forked());
    return clp_storage_await(array->view.storage);
}
