#include "device/device.h"

#include "base/clock.h"
#include "base/signals.h"
#include "device/health.h"
#include "device/pinned.h"
#include "device/pocl_cache.h"

/* The device must have a context already. A failure closes it again. */
static clplace_status create_queues(clp_device *device)
{
    cl_int code = CL_SUCCESS;
    device->queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    if (code == CL_SUCCESS)
        device->upload_queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    device->download_queue = device->upload_queue;
    if (code == CL_SUCCESS && clp_device_has_duplex_link(device))
        device->download_queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    if (code != CL_SUCCESS)
        clp_device_close(device);
    else
        device->pinned = clp_pinned_create(device);
    device->array_queue = device->queue;
    device->is_open = code == CL_SUCCESS;
    return clp_cl_check(code, "creating a queue");
}

static clplace_status create_context(clp_device *device)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform.id, 0};
    const double start = clp_clock_seconds();
    cl_int code = CL_SUCCESS;
    cl_context context = clCreateContext(properties, 1, &device->id, NULL, NULL, &code);
    CLP_TRY(clp_cl_check(code, "creating a context"));
    device->context = context;
    CLP_TRY(create_queues(device));
    device->opening_seconds = clp_clock_seconds() - start;
    return CLPLACE_OK;
}

clplace_status clp_device_open(clp_device *device)
{
    pthread_mutex_lock(&device->opening);
    clplace_status status = CLPLACE_OK;
    if (!device->context) {
        clp_pocl_cache_mark_in_use(device);
        clp_signals_guard_begin();
        clp_signals_block_begin();
        status = create_context(device);
        clp_signals_block_end();
        clp_signals_guard_end();
    }
    pthread_mutex_unlock(&device->opening);
    return status;
}

clplace_status clp_device_adopt(clp_device *device, cl_command_queue queue)
{
    cl_context context = NULL;
    cl_command_queue_properties properties = 0;
    cl_int code =
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context, NULL);
    if (code == CL_SUCCESS)
        code =
            clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    CLP_TRY(clp_cl_check(code, "describing the queue"));
    CLP_TRY(clp_cl_check(clRetainContext(context), "retaining the context"));
    device->context = context;
    CLP_TRY(create_queues(device));
    CLP_TRY(clp_cl_check(clRetainCommandQueue(queue), "retaining the queue"));
    device->array_queue = queue;
    device->is_adopted = true;
    device->is_out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    return CLPLACE_OK;
}

void clp_device_close(clp_device *device)
{
    if (!device->context)
        return;
    clp_pinned_destroy(device->pinned, device);
    device->pinned = NULL;
    const cl_command_queue queues[] = {device->is_adopted ? device->array_queue : NULL,
                                       clp_device_has_duplex_link(device) ? device->download_queue
                                                                          : NULL,
                                       device->upload_queue, device->queue};
    for (size_t i = 0; i < CLP_COUNT(queues); i++) {
        if (queues[i])
            (void)clReleaseCommandQueue(queues[i]);
    }
    (void)clReleaseContext(device->context);
    device->queue = device->upload_queue = device->download_queue = device->array_queue = NULL;
    device->context = NULL;
}

void clp_device_note_failure(clp_device *device, clplace_status status)
{
    if (status == CLPLACE_ERROR_DEVICE_LOST)
        clp_health_fail(device->health, CLP_FOR_THIS_RUNTIME, clplace_error_message(), NULL);
    else if (clp_cl_may_be_fatal(status))
        device->is_in_doubt = true;
}

clplace_status clp_device_blame(clp_device *device, clplace_status status)
{
    clp_device_note_failure(device, status);
    if (status != CLPLACE_OK)
        clp_error_prefix("%s (%s)", device->selector, device->name);
    return status;
}
