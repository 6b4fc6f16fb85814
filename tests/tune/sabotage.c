/*
 * An OpenCL layer on top of the fault layer. It spoils single variants of a kernel, not all.
 * SABOTAGE holds rules "ACTION:TEXT", each ended by a semicolon. The first rule whose text is in a
 * program's build options applies to it:
 *
 *   fail, abort, hang   its build does so
 *   slow                each launch takes a few milliseconds more
 *   skimp               each launch leaves out its last work-group, except in the program's trial
 *   spare               nothing happens to it
 */
#include <CL/cl_layer.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    TEXT_SIZE = 1024,
    DELAY_NANOSECONDS = 4000000
};

static cl_icd_dispatch driver;
static bool (*is_in_trial)(void);

static bool calls_for(const char *options, const char *action)
{
    char rules[TEXT_SIZE];
    const char *given = getenv("SABOTAGE");
    (void)snprintf(rules, sizeof rules, "%s", given ? given : "");
    for (char *rest = rules; options && rest && *rest;) {
        const char *rule_action = strsep(&rest, ":");
        const char *text = strsep(&rest, ";");
        if (text && strstr(options, text))
            return strcmp(rule_action, action) == 0;
    }
    return false;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *user)
{
    if (calls_for(options, "abort")) {
        (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        abort();
    }
    while (calls_for(options, "hang"))
        pause();
    if (calls_for(options, "fail"))
        return CL_BUILD_PROGRAM_FAILURE;
    return driver.clBuildProgram(program, count, devices, options, notify, user);
}

static cl_int read_options(cl_command_queue queue, cl_kernel kernel, char options[TEXT_SIZE])
{
    cl_program program = NULL;
    cl_device_id device = NULL;
    cl_int code = driver.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program),
                                         (void *)&program, NULL);
    if (code == CL_SUCCESS)
        code = driver.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                                            (void *)&device, NULL);
    return code == CL_SUCCESS
               ? driver.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, TEXT_SIZE,
                                              options, NULL)
               : code;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                     const size_t *items, const size_t *group, cl_uint wait_count,
                     const cl_event *waits, cl_event *event)
{
    char options[TEXT_SIZE] = "";
    const cl_int code = read_options(queue, kernel, options);
    if (code != CL_SUCCESS)
        return code;
    if (calls_for(options, "slow"))
        (void)nanosleep(&(struct timespec){.tv_nsec = DELAY_NANOSECONDS}, NULL);
    size_t fewer = 0;
    if (calls_for(options, "skimp") && !is_in_trial()) {
        fewer = *items - *group;
        if (fewer == 0)
            return driver.clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
    }
    return driver.clEnqueueNDRangeKernel(queue, kernel, rank, offset, fewer ? &fewer : items, group,
                                         wait_count, waits, event);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

/* ocl-icd cuts a list of layers short in the environment, so a child would get only the first. */
cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch layer;
    const char *path = getenv("CLPLACE_TEST_FAULT_LAYER");
    void *faults = path ? dlopen(path, RTLD_NOW) : NULL;
    pfn_clInitLayer init_faults = NULL;
    *(void **)&init_faults = faults ? dlsym(faults, "clInitLayer") : NULL;
    *(void **)&is_in_trial = faults ? dlsym(faults, "is_in_trial") : NULL;
    if (!init_faults || !is_in_trial ||
        init_faults(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret) !=
            CL_SUCCESS)
        abort();
    layer = driver = **layer_dispatch_ret;
    layer.clBuildProgram = build_program;
    layer.clEnqueueNDRangeKernel = launch;
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
