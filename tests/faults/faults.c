/* Makes builds and launches go wrong in the described ways. */
#include "machine.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MOST_BUFFERS = 1024
};

static struct {
    cl_mem buffer;
    const fake *owner;
    size_t bytes;
} live[MOST_BUFFERS];
static pthread_mutex_t live_lock = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local cl_program rejected; /* by the last build */
static _Thread_local cl_mem trials_output;

static _Noreturn void crash(void)
{
    (void)fputs("simulated driver: giving up\n", stderr);
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    abort();
}

/* `text` is a kernel's name or its source, in which the file of that name is announced. */
static bool mentions(const char *text, const char *kernel)
{
    char file[64];
    (void)snprintf(file, sizeof file, "\"%s.cl\"", kernel);
    return strcmp(text, kernel) == 0 || strstr(text, file);
}

static bool is_target(const fake *described, const char *text)
{
    const char *program = setting(described, "program", NULL);
    if (mentions(text, setting(described, "spare", "no kernel")))
        return false;
    if (!program)
        return true;
    if (strcmp(program, "clblast") == 0)
        return strstr(text, "Xgemm");
    return strcmp(program, "filters") == 0 ? !mentions(text, "probe") : mentions(text, program);
}

/* To free(); empty for a program that was made from a binary. */
static char *source_of(cl_program program)
{
    size_t size = 0;
    (void)driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    char *source = calloc(size + 1, 1);
    if (!source)
        crash();
    (void)driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL);
    return source;
}

static cl_int spoil_build(fake *described, const char *source)
{
    note(described, *source ? "build" : "load");
    if (!*source)
        return setting_is(described, "binary", "reject") ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
    if (!is_target(described, source))
        return CL_SUCCESS;
    if (setting_is(described, "build", "abort"))
        crash();
    while (setting_is(described, "build", "hang"))
        pause();
    const bool fails = setting_is(described, "build", "fail") ||
                       setting_is(described, "build", "unknown-cpu") ||
                       (setting_is(described, "build", "fail-once") && described->builds++ == 0);
    return fails ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *user)
{
    char *source = source_of(program);
    const cl_int code = count ? spoil_build(fake_of_device(devices[0]), source) : CL_SUCCESS;
    free(source);
    rejected = code != CL_SUCCESS ? program : NULL;
    return rejected ? code : driver.clBuildProgram(program, count, devices, options, notify, user);
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t room, void *value, size_t *size_out)
{
    /* Quotes and a byte that is not UTF-8, which must survive the trip through JSON. */
    static const char log[] = "simulated compiler 1.0\n"
                              "kernel:7: error: \"simulated\" r\xE9jection\n"
                              "the log's last line\n";
    static const char old_log[] = "error: unknown target CPU 'generic'\n";
    if (program != rejected || name != CL_PROGRAM_BUILD_LOG)
        return driver.clGetProgramBuildInfo(program, device, name, room, value, size_out);
    if (setting_is(fake_of_device(device), "build", "unknown-cpu"))
        return answer(old_log, sizeof old_log, room, value, size_out);
    return answer(log, sizeof log, room, value, size_out);
}

static void replace_live(cl_mem old, cl_mem buffer, const fake *owner, size_t bytes)
{
    pthread_mutex_lock(&live_lock);
    for (int i = 0; i < MOST_BUFFERS; i++) {
        if (live[i].buffer == old) {
            live[i].buffer = buffer;
            live[i].owner = owner;
            live[i].bytes = bytes;
            break;
        }
    }
    pthread_mutex_unlock(&live_lock);
}

static long long live_bytes(const fake *owner)
{
    size_t bytes = 0;
    pthread_mutex_lock(&live_lock);
    for (int i = 0; i < MOST_BUFFERS; i++)
        bytes += live[i].owner == owner ? live[i].bytes : 0;
    pthread_mutex_unlock(&live_lock);
    return (long long)bytes;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                            cl_int *code)
{
    const fake *owner = fake_of_context(context);
    if ((long long)bytes > setting_number(owner, "buffer", LLONG_MAX))
        crash();
    cl_mem buffer = driver.clCreateBuffer(context, flags, bytes, host, code);
    if (buffer)
        replace_live(NULL, buffer, owner, bytes);
    return buffer;
}

bool is_in_trial(void)
{
    return trials_output != NULL;
}

/* A trial lasts from when it fills its first output until it releases that. */
static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_size, size_t offset, size_t bytes, cl_uint wait_count,
                          const cl_event *waits, cl_event *event)
{
    if (!trials_output && pattern_size == 8 && memcmp(pattern, "~trial~~", 8) == 0)
        trials_output = buffer;
    return driver.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, bytes,
                                      wait_count, waits, event);
}

static cl_int release_buffer(cl_mem buffer)
{
    trials_output = buffer == trials_output ? NULL : trials_output;
    replace_live(buffer, NULL, NULL, 0);
    return driver.clReleaseMemObject(buffer);
}

static bool is_lost(const fake *described)
{
    return described && described->launches > setting_number(described, "lost-after", LLONG_MAX);
}

static cl_int refuse_launch(const fake *described, const size_t *group)
{
    const long long limit =
        setting_number(described, "kernel-group", setting_number(described, "group", LLONG_MAX));
    if (is_lost(described))
        return CL_DEVICE_NOT_AVAILABLE;
    if (group && (long long)group[0] > limit)
        return CL_INVALID_WORK_GROUP_SIZE;
    if (!is_in_trial() && live_bytes(described) > setting_number(described, "free", LLONG_MAX))
        return (cl_int)setting_number(described, "free-code", CL_MEM_OBJECT_ALLOCATION_FAILURE);
    return CL_SUCCESS;
}

static cl_int make_failed_event(cl_kernel kernel, cl_event *event)
{
    cl_context context = NULL;
    cl_int code = driver.clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof(cl_context),
                                         (void *)&context, NULL);
    if (code != CL_SUCCESS || !event)
        return code;
    *event = driver.clCreateUserEvent(context, &code);
    return code == CL_SUCCESS ? driver.clSetUserEventStatus(*event, -9999) : code;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                     const size_t *items, const size_t *group, cl_uint wait_count,
                     const cl_event *waits, cl_event *event)
{
    fake *described = fake_of_queue(queue);
    char name[128] = "";
    (void)driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    const bool is_spared = is_in_trial() && setting_is(described, "trials", "pass");
    const char *fault =
        is_target(described, name) && !is_spared ? setting(described, "launch", "") : "";
    note(described, is_in_trial() ? "trial" : "launch");
    if (described) {
        described->launches += !mentions(name, "probe") && !is_in_trial();
        described->corrupts_reads = strcmp(fault, "wrong") == 0;
    }
    const cl_int code = refuse_launch(described, group);
    if (code != CL_SUCCESS) {
        note(described, "refusal");
        return code;
    }
    if (strcmp(fault, "abort") == 0)
        crash();
    while (strcmp(fault, "hang") == 0)
        pause();
    if (strcmp(fault, "nothing") == 0)
        return driver.clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
    if (strcmp(fault, "silent") == 0)
        return make_failed_event(kernel, event);
    return driver.clEnqueueNDRangeKernel(queue, kernel, rank, offset, items, group, wait_count,
                                         waits, event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                          size_t bytes, void *host, cl_uint wait_count, const cl_event *waits,
                          cl_event *event)
{
    const fake *described = fake_of_queue(queue);
    if (is_lost(described))
        return CL_DEVICE_NOT_AVAILABLE;
    const bool corrupts = described && described->corrupts_reads;
    const cl_int code = driver.clEnqueueReadBuffer(queue, buffer, blocks || corrupts, offset, bytes,
                                                   host, wait_count, waits, event);
    if (code == CL_SUCCESS && corrupts)
        ((unsigned char *)host)[bytes - 1] ^= 1;
    return code;
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t bytes, const void *host, cl_uint wait_count,
                           const cl_event *waits, cl_event *event)
{
    const fake *described = fake_of_queue(queue);
    if (live_bytes(described) > setting_number(described, "upload-free", LLONG_MAX))
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return driver.clEnqueueWriteBuffer(queue, buffer, blocks, offset, bytes, host, wait_count,
                                       waits, event);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                        size_t offset, size_t bytes, cl_uint wait_count, const cl_event *waits,
                        cl_event *event, cl_int *code)
{
    if (!is_lost(fake_of_queue(queue)))
        return driver.clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, bytes, wait_count,
                                         waits, event, code);
    if (code)
        *code = CL_DEVICE_NOT_AVAILABLE;
    return NULL;
}

void install_faults(cl_icd_dispatch *layer)
{
    layer->clBuildProgram = build_program;
    layer->clGetProgramBuildInfo = get_build_info;
    layer->clCreateBuffer = create_buffer;
    layer->clEnqueueFillBuffer = fill_buffer;
    layer->clReleaseMemObject = release_buffer;
    layer->clEnqueueNDRangeKernel = launch;
    layer->clEnqueueReadBuffer = read_buffer;
    layer->clEnqueueWriteBuffer = write_buffer;
    layer->clEnqueueMapBuffer = map_buffer;
}
