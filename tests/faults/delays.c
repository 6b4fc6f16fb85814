/* Makes transfers and kernels take known times. */
#include "cl/common/arguments.h"
#include "cl/matmul/gemm_arguments.h"
#include "machine.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <time.h>

enum {
    MOST_QUEUES = 8 * MOST_FAKES
};

static cl_icd_dispatch below;

/* The first argument of the kernel that this thread is about to launch. */
static _Thread_local union {
    clp_pass pass;
    clp_gemm gemm;
} job;
static _Thread_local size_t job_size;

static pthread_mutex_t *lock_of(cl_command_queue queue)
{
    static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
    static cl_command_queue queues[MOST_QUEUES];
    static pthread_mutex_t locks[MOST_QUEUES];
    pthread_mutex_lock(&table_lock);
    int i = 0;
    while (i < MOST_QUEUES - 1 && queues[i] && queues[i] != queue)
        i++;
    if (!queues[i])
        pthread_mutex_init(&locks[i], NULL);
    queues[i] = queue;
    pthread_mutex_unlock(&table_lock);
    return &locks[i];
}

/* A queue does one thing at a time, so only work on different queues can overlap. */
static void occupy(cl_command_queue queue, double seconds)
{
    if (seconds <= 0)
        return;
    pthread_mutex_t *lock = lock_of(queue);
    struct timespec left = {(time_t)seconds, (long)(1e9 * fmod(seconds, 1))};
    pthread_mutex_lock(lock);
    for (bool is_over = false; !is_over;)
        is_over = nanosleep(&left, &left) == 0;
    pthread_mutex_unlock(lock);
}

static void cross_link(cl_command_queue queue, size_t bytes)
{
    const fake *described = fake_of_queue(queue);
    const long long near_cpu = setting_number(described, "near-cpu", -1);
    const bool is_far = near_cpu >= 0 && sched_getcpu() != near_cpu;
    const double rate =
        1e6 * (double)setting_number(described, is_far ? "far-bandwidth" : "bandwidth", 0);
    occupy(queue, 1e-6 * (double)setting_number(described, "latency", 0) +
                      (rate > 0 ? (double)bytes / rate : 0));
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                          size_t bytes, void *host, cl_uint wait_count, const cl_event *waits,
                          cl_event *event)
{
    cross_link(queue, bytes);
    return below.clEnqueueReadBuffer(queue, buffer, blocks, offset, bytes, host, wait_count, waits,
                                     event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t bytes, const void *host, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    note(fake_of_queue(queue), "write");
    cross_link(queue, bytes);
    return below.clEnqueueWriteBuffer(queue, buffer, blocks, offset, bytes, host, wait_count, waits,
                                      event);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                        size_t offset, size_t bytes, cl_uint wait_count, const cl_event *waits,
                        cl_event *event, cl_int *code)
{
    cl_mem_flags made_with = 0;
    (void)driver.clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof made_with, &made_with, NULL);
    if (made_with & CL_MEM_ALLOC_HOST_PTR)
        note(fake_of_queue(queue), "pin");
    else
        cross_link(queue, bytes);
    return below.clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, bytes, wait_count, waits,
                                    event, code);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (index == 0)
        job_size = value && size <= sizeof job ? size : 0;
    if (index == 0 && job_size)
        memcpy(&job, value, size);
    return below.clSetKernelArg(kernel, index, size, value);
}

/* Cells of a filter's result, or hundreds of a matmul's terms. */
static double work_per_group(cl_kernel kernel)
{
    char name[32] = "";
    (void)driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    if (strncmp(name, "mat", 3) == 0)
        return (double)(job.gemm.rows * job.gemm.columns * job.gemm.depth) / 100 /
               (double)(job.gemm.bands * job.gemm.strips);
    if (job_size != sizeof job.pass)
        return 0;
    const double width = (double)job.pass.x.extent;
    const double height = (double)job.pass.y.extent;
    return width / ceil(width / (double)job.pass.strip) * height /
           ceil(height / (double)job.pass.band);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                     const size_t *items, const size_t *group, cl_uint wait_count,
                     const cl_event *waits, cl_event *event)
{
    const fake *described = fake_of_queue(queue);
    const double pace = 1e-9 * (double)setting_number(described, "pace", 0);
    const double work =
        pace > 0 && group ? work_per_group(kernel) * (double)items[0] / (double)group[0] : 0;
    occupy(queue, 1e-6 * (double)setting_number(described, "delay", 0) + pace * work);
    return below.clEnqueueNDRangeKernel(queue, kernel, rank, offset, items, group, wait_count,
                                        waits, event);
}

void install_delays(cl_icd_dispatch *layer)
{
    below = *layer;
    layer->clEnqueueReadBuffer = read_buffer;
    layer->clEnqueueWriteBuffer = write_buffer;
    layer->clEnqueueMapBuffer = map_buffer;
    layer->clSetKernelArg = set_argument;
    layer->clEnqueueNDRangeKernel = launch;
}
