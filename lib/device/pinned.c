#include "device/pinned.h"

#include <stdlib.h>

enum {
    BYTES = 2 * CLP_PINNED_HALF_BYTES
};

/* The pinned memory of one direction. */
typedef struct area {
    pthread_mutex_t lock;
    bool was_tried;
    cl_mem buffer;
    char *memory;
} area;

struct clp_pinned {
    area areas[2]; /* for downloads, and for uploads */
};

clp_pinned *clp_pinned_create(const clp_device *device)
{
    if (device->kind != CLP_DISCRETE_GPU || device->limits.max_buffer_bytes < BYTES)
        return NULL;
    clp_pinned *pinned = calloc(1, sizeof *pinned);
    for (size_t i = 0; pinned && i < CLP_COUNT(pinned->areas); i++)
        pthread_mutex_init(&pinned->areas[i].lock, NULL);
    return pinned;
}

static void clear_area(area *own, cl_command_queue queue)
{
    cl_event event = NULL;
    if (own->memory &&
        clEnqueueUnmapMemObject(queue, own->buffer, own->memory, 0, NULL, &event) == CL_SUCCESS) {
        clp_cl_wait_unchecked(event);
        clp_cl_release_event(event);
    }
    clp_cl_release_buffer(own->buffer);
    pthread_mutex_destroy(&own->lock);
}

void clp_pinned_destroy(clp_pinned *pinned, const clp_device *device)
{
    for (size_t i = 0; pinned && i < CLP_COUNT(pinned->areas); i++)
        clear_area(&pinned->areas[i], clp_device_transfer_queue(device, i));
    free(pinned);
}

/* OpenCL 1.2 cannot ask for pinned memory, but vendors document that these calls give it. */
static void allocate(area *own, cl_context context, cl_command_queue queue)
{
    cl_int code = CL_SUCCESS;
    own->was_tried = true;
    own->buffer =
        clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, BYTES, NULL, &code);
    if (code != CL_SUCCESS)
        return;
    char *memory = clEnqueueMapBuffer(queue, own->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                      BYTES, 0, NULL, NULL, &code);
    own->memory = code == CL_SUCCESS ? memory : NULL;
}

char *clp_pinned_take(const clp_device *device, bool is_upload)
{
    if (!device->pinned)
        return NULL;
    area *own = &device->pinned->areas[is_upload];
    pthread_mutex_lock(&own->lock);
    if (!own->was_tried)
        allocate(own, device->context, clp_device_transfer_queue(device, is_upload));
    char *memory = own->memory;
    if (!memory)
        pthread_mutex_unlock(&own->lock);
    return memory;
}

void clp_pinned_give(const clp_device *device, bool is_upload)
{
    pthread_mutex_unlock(&device->pinned->areas[is_upload].lock);
}
