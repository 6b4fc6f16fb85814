/* Makes single calls hang, and waits and builds slow. */
#include "machine.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_LAUNCHES = 4096
};

static cl_icd_dispatch below;

/* The launches of all devices in order, and how many of them have been waited for. */
static cl_event launches[MOST_LAUNCHES];
static int launch_count, finished_count;
static pthread_mutex_t launches_lock = PTHREAD_MUTEX_INITIALIZER;

static void hang_if(const fake *described, const char *call)
{
    if (!setting_is(described, "hang", call) || is_in_trial())
        return;
    note(described, "hang");
    for (;;)
        pause();
}

/* Short sleeps keep the time from passing while the process is stopped. */
static void take_time(const fake *described, const char *key, int count)
{
    for (long long left = setting_number(described, key, 0) * count; left > 0; left -= 50000)
        (void)nanosleep(&(struct timespec){.tv_nsec = 1000 * (left < 50000 ? left : 50000)}, NULL);
}

static void hang_at_exit(void)
{
    int count = 0;
    const fake *fakes = all_fakes(&count);
    for (int i = 0; i < count; i++)
        hang_if(&fakes[i], "exit");
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *devices, cl_uint *count)
{
    const cl_int code = below.clGetDeviceIDs(platform, type, room, devices, count);
    for (cl_uint i = 0; code == CL_SUCCESS && devices && count && i < *count && i < room; i++) {
        hang_if(fake_of_device(devices[i]), "devices");
        if (setting_is(fake_of_device(devices[i]), "hang", "exit") && atexit(hang_at_exit) != 0)
            abort();
    }
    return code;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *size_out)
{
    hang_if(fake_of_device(device), "info");
    return below.clGetDeviceInfo(device, name, room, value, size_out);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *code)
{
    hang_if(fake_of_device(device), "queue");
    return below.clCreateCommandQueue(context, device, properties, code);
}

static cl_int release_queue(cl_command_queue queue)
{
    hang_if(fake_of_queue(queue), "release");
    return below.clReleaseCommandQueue(queue);
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *user)
{
    const fake *described = count ? fake_of_device(devices[0]) : NULL;
    size_t source_size = 0;
    (void)driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &source_size);
    if (source_size <= 1)
        hang_if(described, "load");
    const cl_int code = below.clBuildProgram(program, count, devices, options, notify, user);
    take_time(described, "build-time", source_size > 1);
    return code;
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t bytes, const void *host, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    hang_if(fake_of_queue(queue), "write");
    return below.clEnqueueWriteBuffer(queue, buffer, blocks, offset, bytes, host, wait_count, waits,
                                      event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                          size_t bytes, void *host, cl_uint wait_count, const cl_event *waits,
                          cl_event *event)
{
    hang_if(fake_of_queue(queue), "read");
    return below.clEnqueueReadBuffer(queue, buffer, blocks, offset, bytes, host, wait_count, waits,
                                     event);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                     const size_t *items, const size_t *group, cl_uint wait_count,
                     const cl_event *waits, cl_event *event)
{
    const cl_int code = below.clEnqueueNDRangeKernel(queue, kernel, rank, offset, items, group,
                                                     wait_count, waits, event);
    if (code != CL_SUCCESS || !event || !setting(fake_of_queue(queue), "kernel-time", NULL))
        return code;
    pthread_mutex_lock(&launches_lock);
    if (launch_count < MOST_LAUNCHES)
        launches[launch_count++] = *event;
    pthread_mutex_unlock(&launches_lock);
    return code;
}

/* Returns how many launches a wait for this event sees end. */
static int finish_launches(cl_event event)
{
    pthread_mutex_lock(&launches_lock);
    int end = launch_count;
    while (end > finished_count && launches[end - 1] != event)
        end--;
    const int count = end - finished_count;
    finished_count = end;
    pthread_mutex_unlock(&launches_lock);
    return count;
}

static const fake *fake_of_event(cl_event event)
{
    cl_context context = NULL;
    (void)driver.clGetEventInfo(event, CL_EVENT_CONTEXT, sizeof(cl_context), (void *)&context,
                                NULL);
    return context ? fake_of_context(context) : NULL;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    const fake *described = count ? fake_of_event(events[0]) : NULL;
    hang_if(described, "wait");
    if (setting(described, "kernel-time", NULL))
        take_time(described, "kernel-time", finish_launches(events[0]));
    return below.clWaitForEvents(count, events);
}

static bool is_unfinished(cl_event event)
{
    bool is_found = false;
    pthread_mutex_lock(&launches_lock);
    for (int i = finished_count; i < launch_count; i++)
        is_found |= launches[i] == event;
    pthread_mutex_unlock(&launches_lock);
    return is_found;
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t room, void *value,
                             size_t *size_out)
{
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && is_unfinished(event))
        return answer(&(cl_int){CL_RUNNING}, sizeof(cl_int), room, value, size_out);
    return below.clGetEventInfo(event, name, room, value, size_out);
}

void install_hangs(cl_icd_dispatch *layer)
{
    below = *layer;
    layer->clGetDeviceIDs = get_devices;
    layer->clGetDeviceInfo = get_device_info;
    layer->clCreateCommandQueue = create_queue;
    layer->clReleaseCommandQueue = release_queue;
    layer->clBuildProgram = build_program;
    layer->clEnqueueWriteBuffer = write_buffer;
    layer->clEnqueueReadBuffer = read_buffer;
    layer->clEnqueueNDRangeKernel = launch;
    layer->clWaitForEvents = wait_for_events;
    layer->clGetEventInfo = get_event_info;
}
