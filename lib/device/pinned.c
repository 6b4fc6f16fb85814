#include "device/pinned.h"

#include <stdlib.h>

enum {
    BYTES = 2 * CLP_PINNED_HALF_BYTES
};

struct clp_pinned {
    pthread_mutex_t lock;
    bool was_tried;
    cl_mem buffer;
    char *memory;
};

clp_pinned *clp_pinned_create(const clp_device *device)
{
    if (device->kind != CLP_DISCRETE_GPU || device->limits.max_buffer_bytes < BYTES)
        return NULL;
    clp_pinned *pinned = calloc(1, sizeof *pinned);
    if (pinned)
        pthread_mutex_init(&pinned->lock, NULL);
    return pinned;
}

void clp_pinned_destroy(clp_pinned *pinned, const clp_device *device)
{
    if (!pinned)
        return;
    cl_event event = NULL;
    if (pinned->memory && clEnqueueUnmapMemObject(device->transfer_queue, pinned->buffer,
                                                  pinned->memory, 0, NULL, &event) == CL_SUCCESS) {
        clp_cl_wait_unchecked(event);
        clp_cl_release_event(event);
    }
    clp_cl_release_buffer(pinned->buffer);
    pthread_mutex_destroy(&pinned->lock);
    free(pinned);
}

/* OpenCL 1.2 cannot ask for pinned memory, but vendors document that these calls give it. */
static void allocate(clp_pinned *pinned, const clp_device *device)
{
    cl_int code = CL_SUCCESS;
    pinned->was_tried = true;
    pinned->buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                    BYTES, NULL, &code);
    if (code != CL_SUCCESS)
        return;
    char *memory = clEnqueueMapBuffer(device->transfer_queue, pinned->buffer, CL_TRUE,
                                      CL_MAP_READ | CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, &code);
    pinned->memory = code == CL_SUCCESS ? memory : NULL;
}

char *clp_pinned_take(const clp_device *device)
{
    clp_pinned *pinned = device->pinned;
    if (!pinned)
        return NULL;
    pthread_mutex_lock(&pinned->lock);
    if (!pinned->was_tried)
        allocate(pinned, device);
    char *memory = pinned->memory;
    if (!memory)
        pthread_mutex_unlock(&pinned->lock);
    return memory;
}

void clp_pinned_give(const clp_device *device)
{
    pthread_mutex_unlock(&device->pinned->lock);
}
