/* The arrays and events of clplace/opencl.h. */
#include "exec/array.h"
#include "exec/runtime.h"
#include "memory/storage.h"

#include <clplace/opencl.h>

#include <inttypes.h>

typedef struct buffer_facts {
    cl_mem_object_type kind;
    cl_context context;
    cl_mem_flags flags;
    size_t size;
} buffer_facts;

static clplace_status ask(cl_mem buffer, cl_mem_info name, size_t size, void *answer)
{
    const cl_int code = clGetMemObjectInfo(buffer, name, size, answer, NULL);
    return code == CL_SUCCESS ? CLPLACE_OK
                              : clp_fail_argument("the buffer is not valid (OpenCL %d)", code);
}

static clplace_status examine(cl_mem buffer, const clp_device *device, buffer_facts *facts)
{
    CLP_TRY(ask(buffer, CL_MEM_TYPE, sizeof facts->kind, &facts->kind));
    CLP_TRY(ask(buffer, CL_MEM_CONTEXT, sizeof(cl_context), (void *)&facts->context));
    CLP_TRY(ask(buffer, CL_MEM_FLAGS, sizeof facts->flags, &facts->flags));
    CLP_TRY(ask(buffer, CL_MEM_SIZE, sizeof facts->size, &facts->size));
    if (facts->kind != CL_MEM_OBJECT_BUFFER)
        return clp_fail_argument("the memory object is not a buffer");
    if (facts->context != device->context)
        return clp_fail_argument("the buffer's context is not the one that was adopted");
    return CLPLACE_OK;
}

static clplace_status check_placement(const clp_view *view, int64_t buffer_bytes)
{
    const int64_t size = (int64_t)clplace_type_size(view->type);
    for (int i = 0; i <= view->rank; i++) {
        const int64_t bytes = i < view->rank ? view->strides[i] : view->offset;
        if (bytes % size != 0)
            return clp_fail_argument("%s %" PRId64 " is not a multiple of %s's %" PRId64 " bytes",
                                     i < view->rank ? "stride" : "offset", bytes,
                                     clplace_type_name(view->type), size);
    }
    const clp_span span = clp_view_bytes(view) > 0 ? clp_view_span(view) : (clp_span){0, 0};
    if (view->offset < -span.first || view->offset > buffer_bytes - span.end)
        return clp_fail_argument("the array reaches from %" PRId64 " to %" PRId64
                                 " bytes around offset %" PRId64 ", but the buffer has %" PRId64,
                                 span.first, span.end, view->offset, buffer_bytes);
    return CLPLACE_OK;
}

static clplace_status refuse_unadopted(void)
{
    return clp_fail_argument("the runtime does not come from clplace_opencl_adopt()");
}

clplace_status clplace_opencl_wrap(clplace_runtime *runtime, cl_mem buffer, int64_t offset,
                                   clplace_type type, int rank, const int64_t *shape,
                                   const int64_t *strides, clplace_array **array)
{
    CLP_TRY(clp_array_begin(array));
    CLP_TRY(clp_runtime_check(runtime));
    clp_device *device = runtime->machine->adopted;
    if (!device)
        return refuse_unadopted();
    clplace_array model = {.runtime = runtime};
    buffer_facts facts;
    CLP_TRY(clp_array_layout(type, rank, shape, strides, &model.view));
    CLP_TRY(examine(buffer, device, &facts));
    model.view.offset = offset;
    model.is_read_only = facts.flags & CL_MEM_READ_ONLY;
    CLP_TRY(check_placement(&model.view, (int64_t)facts.size));

    clp_engine *engine = NULL;
    CLP_TRY(clp_engines_get(runtime->engines, device, &(clp_build_costs){0}, &engine));
    CLP_TRY(clp_storage_wrap(clp_engine_home(engine), buffer, clp_view_bytes(&model.view),
                             &model.view.storage));
    model.view.storage->is_write_only = facts.flags & CL_MEM_WRITE_ONLY;
    const clplace_status status = clp_array_create(&model, array);
    clp_storage_release(model.view.storage);
    return status;
}

clplace_status clplace_opencl_buffer(const clplace_array *array, cl_mem *buffer, int64_t *offset)
{
    if (!buffer || !offset)
        return clp_fail_argument("the place for the %s is NULL", buffer ? "offset" : "buffer");
    *buffer = NULL;
    CLP_TRY(clp_check_device_array(array, "array"));
    clp_storage *storage = array->view.storage;
    CLP_TRY(clp_cl_check(clRetainMemObject(storage->buffer.memory), "retaining the buffer"));
    storage->is_shared = true;
    *buffer = storage->buffer.memory;
    *offset = array->view.offset;
    return CLPLACE_OK;
}

clplace_status clplace_opencl_after(clplace_array *array, size_t count, const cl_event *events)
{
    CLP_TRY(clp_check_device_array(array, "array"));
    clp_storage *storage = array->view.storage;
    if (!storage->home.device->is_adopted)
        return refuse_unadopted();
    for (size_t i = 0; i < count; i++) {
        cl_context context = NULL;
        if (!events ||
            clGetEventInfo(events[i], CL_EVENT_CONTEXT, sizeof(cl_context), (void *)&context,
                           NULL) != CL_SUCCESS ||
            context != storage->home.device->context)
            return clp_fail_argument("event %zu is not an event of the adopted context", i);
    }
    for (size_t i = 0; i < count; i++)
        CLP_TRY(clp_storage_follow(storage, events[i]));
    return CLPLACE_OK;
}

clplace_status clplace_opencl_event(const clplace_array *array, cl_event *event)
{
    if (!event)
        return clp_fail_argument("the place for the event is NULL");
    *event = NULL;
    CLP_TRY(clp_check_device_array(array, "array"));
    return clp_storage_event(array->view.storage, event);
}
