/*
 * An OpenCL layer that lists the library's programs, and neither builds nor runs them. For each
 * build it prints "program", the file's name and the options, separated by tabs, and it leaves the
 * source under that name in the current folder.
 *
 * With RECORDER_LAUNCHES, a single thread's launches each print "launch", the program's place among
 * the builds, a group's items, and the bytes of local memory that the arguments give it.
 *
 * The device keeps its type but gets a GPU's limits. RECORDER_LOCAL_KIB gives its local memory, and
 * RECORDER_NO_DOUBLES takes its doubles away.
 */
#include "faults/layer.h"
#include "probe.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OWN_SOURCE "// clplace code digest "
#define FILE_NAME "#line 1 \""

static const size_t group_limit = 256;

static atomic_int builds;

typedef struct recorded_kernel {
    char name[128];
    int build;
    size_t local_bytes;
} recorded_kernel;

/* A program is a copy of its source. */
static cl_program create_program(cl_context context, cl_uint count, const char **sources,
                                 const size_t *lengths, cl_int *code)
{
    (void)context;
    /* CLBlast's programs are refused, since they are not the library's. */
    const int is_own = count == 1 && !lengths && strstr(*sources, OWN_SOURCE) == *sources;
    char *copy = is_own ? strdup(*sources) : NULL;
    *code = copy ? CL_SUCCESS : CL_INVALID_VALUE;
    return (cl_program)copy;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *user)
{
    (void)count, (void)devices, (void)notify, (void)user;
    const char *source = (const char *)program;
    const char *line = strstr(source, FILE_NAME);
    char name[128];
    FILE *file = line && sscanf(line, FILE_NAME "%127[^\"]", name) == 1 ? fopen(name, "we") : NULL;
    if (!file || fputs(source, file) < 0 || fclose(file) != 0 ||
        printf("program\t%s\t%s\n", name, options) < 0)
        abort(); /* An error code would pass for one more failed trial. */
    builds++;
    return CL_SUCCESS;
}

/* The library then saves no binary. */
static cl_int get_program_info(cl_program program, cl_program_info name, size_t room, void *value,
                               size_t *size_out)
{
    (void)program;
    return name == CL_PROGRAM_BINARY_SIZES
               ? answer(&(size_t){0}, sizeof(size_t), room, value, size_out)
               : CL_INVALID_VALUE;
}

static cl_int release_program(cl_program program)
{
    free(program);
    return CL_SUCCESS;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *code)
{
    (void)program;
    recorded_kernel *kernel = calloc(1, sizeof *kernel);
    *code = kernel ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    if (kernel) {
        (void)snprintf(kernel->name, sizeof kernel->name, "%s", name);
        kernel->build = builds - 1;
    }
    return (cl_kernel)kernel;
}

static cl_int get_kernel_group_info(cl_kernel kernel, cl_device_id device,
                                    cl_kernel_work_group_info name, size_t room, void *value,
                                    size_t *size_out)
{
    (void)kernel, (void)device;
    return name == CL_KERNEL_WORK_GROUP_SIZE
               ? answer(&group_limit, sizeof group_limit, room, value, size_out)
               : CL_INVALID_VALUE;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    (void)index;
    ((recorded_kernel *)kernel)->local_bytes += value ? 0 : size;
    return CL_SUCCESS;
}

static cl_int release_kernel(cl_kernel kernel)
{
    free(kernel);
    return CL_SUCCESS;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                     const size_t *items, const size_t *group, cl_uint wait_count,
                     const cl_event *waits, cl_event *event)
{
    (void)rank, (void)offset, (void)items;
    recorded_kernel *own = (recorded_kernel *)kernel;
    probe_see_launch(own->name, *group);
    if (getenv("RECORDER_LAUNCHES") &&
        printf("launch\t%d\t%zu\t%zu\n", own->build, *group, own->local_bytes) < 0)
        abort();
    own->local_bytes = 0; /* The library sets every argument for each launch. */
    return driver.clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                            cl_int *code)
{
    probe_see_buffer(host, bytes);
    return driver.clCreateBuffer(context, flags, bytes, host, code);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                          size_t bytes, void *host, cl_uint wait_count, const cl_event *waits,
                          cl_event *event)
{
    const cl_int code = driver.clEnqueueReadBuffer(queue, buffer, blocks, offset, bytes, host,
                                                   wait_count, waits, event);
    if (blocks)
        probe_see_read(host, bytes);
    return code;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *size_out)
{
    const char *local_kib = getenv("RECORDER_LOCAL_KIB");
    if (name == CL_DEVICE_LOCAL_MEM_SIZE && local_kib)
        return answer(&(cl_ulong){strtoul(local_kib, NULL, 10) << 10}, sizeof(cl_ulong), room,
                      value, size_out);
    if (name == CL_DEVICE_DOUBLE_FP_CONFIG && getenv("RECORDER_NO_DOUBLES"))
        return answer(&(cl_device_fp_config){0}, sizeof(cl_device_fp_config), room, value,
                      size_out);
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE)
        return answer(&group_limit, sizeof group_limit, room, value, size_out);
    return driver.clGetDeviceInfo(device, name, room, value, size_out);
}

void install_layer(cl_icd_dispatch *layer)
{
    layer->clCreateProgramWithSource = create_program;
    layer->clBuildProgram = build_program;
    layer->clGetProgramInfo = get_program_info;
    layer->clReleaseProgram = release_program;
    layer->clCreateKernel = create_kernel;
    layer->clGetKernelWorkGroupInfo = get_kernel_group_info;
    layer->clSetKernelArg = set_argument;
    layer->clReleaseKernel = release_kernel;
    layer->clEnqueueNDRangeKernel = launch;
    layer->clCreateBuffer = create_buffer;
    layer->clEnqueueReadBuffer = read_buffer;
    layer->clGetDeviceInfo = get_device_info;
}
