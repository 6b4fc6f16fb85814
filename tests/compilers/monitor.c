/*
 * An OpenCL layer for a driver that computes nothing. It supplies the known-answer run's result and
 * changes nothing else. The file MONITOR_LOG gets a line for each call that does work or waits for
 * it: the function's name and its error code. A launch also gets one with the kernel's name.
 *
 * A trial that fails removes its program's binary from the cache. So before a result is read, each
 * binary there gets a link in the folder MONITOR_BINARIES.
 */
#include "faults/layer.h"
#include "probe.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_int note(const char *function, cl_int code)
{
    const char *path = getenv("MONITOR_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (!log || fprintf(log, "%s %d\n", function, code) < 0 || fclose(log) != 0)
        abort(); /* A missing line could hide an error. */
    return code;
}

static void keep_binaries(void)
{
    const char *cache = getenv("CLPLACE_CACHE_DIR");
    const char *kept = getenv("MONITOR_BINARIES");
    if (!cache || !kept)
        return;
    char path[PATH_MAX];
    glob_t found = {0};
    (void)snprintf(path, sizeof path, "%s/programs/*.bin", cache);
    (void)glob(path, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        (void)snprintf(path, sizeof path, "%s%s", kept, strrchr(found.gl_pathv[i], '/'));
        if (link(found.gl_pathv[i], path) != 0 && errno != EEXIST)
            perror(path);
    }
    globfree(&found);
}

#define NOTE(function, ...) note(#function, driver.function(__VA_ARGS__))

/* Calls a function that returns an object, and puts its error code in `code` if that is given. */
#define RETURN_NOTED(function, ...)                    \
    cl_int own = CL_SUCCESS;                           \
    void *object = driver.function(__VA_ARGS__, &own); \
    *(code ? code : &own) = note(#function, own);      \
    return object

#define EVENT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event
#define EVENTS wait_count, waits, event

static cl_program create_from_source(cl_context context, cl_uint count, const char **sources,
                                     const size_t *lengths, cl_int *code)
{
    RETURN_NOTED(clCreateProgramWithSource, context, count, sources, lengths);
}

static cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *accepted, cl_int *code)
{
    RETURN_NOTED(clCreateProgramWithBinary, context, count, devices, lengths, binaries, accepted);
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *user)
{
    return NOTE(clBuildProgram, program, count, devices, options, notify, user);
}

static cl_int get_program_info(cl_program program, cl_program_info name, size_t room, void *value,
                               size_t *size_out)
{
    return NOTE(clGetProgramInfo, program, name, room, value, size_out);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *code)
{
    RETURN_NOTED(clCreateKernel, program, name);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    return NOTE(clSetKernelArg, kernel, index, size, value);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                     const size_t *items, const size_t *group, EVENT_PARAMETERS)
{
    char name[128] = "";
    (void)NOTE(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    (void)note(name, CL_SUCCESS);
    probe_see_launch(name, group ? *group : 0);
    return NOTE(clEnqueueNDRangeKernel, queue, kernel, rank, offset, items, group, EVENTS);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                            cl_int *code)
{
    probe_see_buffer(host, bytes);
    RETURN_NOTED(clCreateBuffer, context, flags, bytes, host);
}

static cl_int release_buffer(cl_mem buffer)
{
    return NOTE(clReleaseMemObject, buffer);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                          size_t bytes, void *host, EVENT_PARAMETERS)
{
    keep_binaries();
    const cl_int code =
        NOTE(clEnqueueReadBuffer, queue, buffer, blocks, offset, bytes, host, EVENTS);
    if (blocks)
        probe_see_read(host, bytes);
    return code;
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t bytes, const void *host, EVENT_PARAMETERS)
{
    return NOTE(clEnqueueWriteBuffer, queue, buffer, blocks, offset, bytes, host, EVENTS);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t from,
                          size_t to, size_t bytes, EVENT_PARAMETERS)
{
    return NOTE(clEnqueueCopyBuffer, queue, source, target, from, to, bytes, EVENTS);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t size,
                          size_t offset, size_t bytes, EVENT_PARAMETERS)
{
    return NOTE(clEnqueueFillBuffer, queue, buffer, pattern, size, offset, bytes, EVENTS);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                        size_t offset, size_t bytes, EVENT_PARAMETERS, cl_int *code)
{
    RETURN_NOTED(clEnqueueMapBuffer, queue, buffer, blocks, flags, offset, bytes, EVENTS);
}

static cl_int unmap_buffer(cl_command_queue queue, cl_mem buffer, void *host, EVENT_PARAMETERS)
{
    return NOTE(clEnqueueUnmapMemObject, queue, buffer, host, EVENTS);
}

static cl_int mark(cl_command_queue queue, EVENT_PARAMETERS)
{
    return NOTE(clEnqueueMarkerWithWaitList, queue, EVENTS);
}

static cl_int flush(cl_command_queue queue)
{
    return NOTE(clFlush, queue);
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    return NOTE(clWaitForEvents, count, events);
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t room, void *value,
                             size_t *size_out)
{
    const cl_int code = NOTE(clGetEventInfo, event, name, room, value, size_out);
    const cl_int *status = value;
    if (code == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && status && *status < 0)
        (void)note("event", *status);
    return code;
}

static cl_int release_event(cl_event event)
{
    return NOTE(clReleaseEvent, event);
}

void install_layer(cl_icd_dispatch *layer)
{
    layer->clCreateProgramWithSource = create_from_source;
    layer->clCreateProgramWithBinary = create_from_binary;
    layer->clBuildProgram = build_program;
    layer->clGetProgramInfo = get_program_info;
    layer->clCreateKernel = create_kernel;
    layer->clSetKernelArg = set_argument;
    layer->clEnqueueNDRangeKernel = launch;
    layer->clCreateBuffer = create_buffer;
    layer->clReleaseMemObject = release_buffer;
    layer->clEnqueueReadBuffer = read_buffer;
    layer->clEnqueueWriteBuffer = write_buffer;
    layer->clEnqueueCopyBuffer = copy_buffer;
    layer->clEnqueueFillBuffer = fill_buffer;
    layer->clEnqueueMapBuffer = map_buffer;
    layer->clEnqueueUnmapMemObject = unmap_buffer;
    layer->clEnqueueMarkerWithWaitList = mark;
    layer->clFlush = flush;
    layer->clWaitForEvents = wait_for_events;
    layer->clGetEventInfo = get_event_info;
    layer->clReleaseEvent = release_event;
}
