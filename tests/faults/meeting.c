/*
 * Shows whether a download, a launch and an upload can be under way at once, whatever the speed of
 * the machine. The first three threads that upload a tile are held in turn: one in its download,
 * the next in its launch, and the third in its upload. Once all are there, on three queues and with
 * no event to wait for, a "meeting" is noted and they go on. If the library makes one of them wait
 * for another, the layer gives up instead.
 */
#include "machine.h"

#include <pthread.h>
#include <time.h>

enum {
    LEAST_BYTES = 1 << 19, /* of a transfer that belongs to a tile */
    PATIENCE_SECONDS = 60
};

enum {
    DOWNLOADER,
    LAUNCHER,
    UPLOADER,
    ROLES,
    NO_ROLE = -1
};

static cl_icd_dispatch below;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int arrived;
static cl_command_queue queues[ROLES];
static atomic_int roles_given;
static _Thread_local int role = NO_ROLE;

/* The caller holds the lock. */
static void await_arrivals(int count)
{
    const struct timespec deadline = {.tv_sec = time(NULL) + PATIENCE_SECONDS};
    while (arrived < count) {
        if (pthread_cond_timedwait(&changed, &lock, &deadline) != 0)
            arrived = ROLES;
    }
}

static void arrive_as(int wanted, cl_command_queue queue, cl_uint wait_count)
{
    pthread_mutex_lock(&lock);
    if (role == wanted && arrived == role && wait_count == 0) {
        queues[wanted] = queue;
        arrived++;
        if (arrived == ROLES && queues[0] != queues[1] && queues[0] != queue && queues[1] != queue)
            note(fake_of_queue(queue), "meeting");
        pthread_cond_broadcast(&changed);
        await_arrivals(ROLES);
    }
    pthread_mutex_unlock(&lock);
}

static void take_role(void)
{
    role = roles_given++;
    pthread_mutex_lock(&lock);
    await_arrivals(role < ROLES ? role : ROLES);
    pthread_mutex_unlock(&lock);
}

static cl_int hold_upload(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                          size_t bytes, const void *host, cl_uint wait_count, const cl_event *waits,
                          cl_event *event)
{
    if (role == NO_ROLE && bytes >= LEAST_BYTES && setting_is(fake_of_queue(queue), "meets", "1"))
        take_role();
    arrive_as(UPLOADER, queue, wait_count);
    return below.clEnqueueWriteBuffer(queue, buffer, blocks, offset, bytes, host, wait_count, waits,
                                      event);
}

static cl_int hold_launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                          const size_t *offset, const size_t *items, const size_t *group,
                          cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    arrive_as(LAUNCHER, queue, wait_count);
    return below.clEnqueueNDRangeKernel(queue, kernel, rank, offset, items, group, wait_count,
                                        waits, event);
}

static cl_int hold_download(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, void *host, cl_uint wait_count, const cl_event *waits,
                            cl_event *event)
{
    if (bytes >= LEAST_BYTES)
        arrive_as(DOWNLOADER, queue, wait_count);
    return below.clEnqueueReadBuffer(queue, buffer, blocks, offset, bytes, host, wait_count, waits,
                                     event);
}

void install_meeting(cl_icd_dispatch *layer)
{
    below = *layer;
    layer->clEnqueueWriteBuffer = hold_upload;
    layer->clEnqueueNDRangeKernel = hold_launch;
    layer->clEnqueueReadBuffer = hold_download;
}
