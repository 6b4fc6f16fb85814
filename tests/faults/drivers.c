/* Copies the habits of particular drivers: dying queues, replaced handlers and loose division. */
#include "machine.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

enum {
    OPTIONS_SIZE = 1024
};

static cl_icd_dispatch below;

static void swallow(int number)
{
    (void)number;
}

/* Once in a process, as LLVM does. */
static void replace_handlers(const fake *described, const char *moment)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGFPE};
    static atomic_bool has_replaced;
    if (!setting_is(described, "signals", moment) || atomic_exchange(&has_replaced, true))
        return;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        (void)signal(numbers[i], swallow);
}

/* The first process to ask keeps a lock on the log until it ends. */
static bool owns_device(void)
{
    static int log = -1;
    const char *path = getenv("FAULTS_LOG");
    if (log < 0 && path)
        log = open(path, O_RDONLY | O_CLOEXEC);
    return log >= 0 && flock(log, LOCK_EX | LOCK_NB) == 0;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *code)
{
    replace_handlers(fake_of_device(device), "queue");
    if (setting_is(fake_of_device(device), "context", "exclusive") && !owns_device()) {
        *code = CL_DEVICE_NOT_AVAILABLE;
        return NULL;
    }
    return below.clCreateCommandQueue(context, device, properties, code);
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *user)
{
    static const char exact[] = " -cl-fp32-correctly-rounded-divide-sqrt";
    const fake *described = count ? fake_of_device(devices[0]) : NULL;
    replace_handlers(described, "build");
    if (options && strstr(options, "-DLOOSE_DIVISION=1"))
        note(described, "correction");
    const char *asked = options ? strstr(options, exact) : NULL;
    if (!asked)
        return below.clBuildProgram(program, count, devices, options, notify, user);
    if (setting_is(described, "division", "loose"))
        return CL_INVALID_BUILD_OPTIONS;
    note(described, "rounding");
    /* PoCL divides exactly anyway, and without the option it has compiled the program already. */
    char others[OPTIONS_SIZE];
    (void)snprintf(others, sizeof others, "%.*s%s", (int)(asked - options), options,
                   asked + strlen(exact));
    return below.clBuildProgram(program, count, devices, others, notify, user);
}

static cl_int fail_in_event(const fake *described, cl_command_queue queue, cl_event *event)
{
    cl_context context = NULL;
    cl_int code = driver.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context),
                                               (void *)&context, NULL);
    if (code != CL_SUCCESS || !event)
        return code;
    *event = driver.clCreateUserEvent(context, &code);
    const cl_int state = (cl_int)setting_number(described, "dead-event", 0);
    return code == CL_SUCCESS ? driver.clSetUserEventStatus(*event, state) : code;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                     const size_t *items, const size_t *group, cl_uint wait_count,
                     const cl_event *waits, cl_event *event)
{
    const fake *described = fake_of_queue(queue);
    replace_handlers(described, "launch");
    if (!described || described->launches < setting_number(described, "dead-after", LLONG_MAX))
        return below.clEnqueueNDRangeKernel(queue, kernel, rank, offset, items, group, wait_count,
                                            waits, event);
    note(described, "refusal");
    return setting(described, "dead-event", NULL) ? fail_in_event(described, queue, event)
                                                  : CL_OUT_OF_RESOURCES;
}

void install_driver_habits(cl_icd_dispatch *layer)
{
    below = *layer;
    layer->clCreateCommandQueue = create_queue;
    layer->clBuildProgram = build_program;
    layer->clEnqueueNDRangeKernel = launch;
}
