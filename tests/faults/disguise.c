/* Presents PoCL's devices as the described ones. A platform's handle is its first description. */
#include "machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PCI_BUS_INFO_KHR = 0x410F,
    TOPOLOGY_AMD = 0x4037,
    PCI_BUS_ID_NV = 0x4008,
    PCI_SLOT_ID_NV = 0x4009,
    PCI_DOMAIN_ID_NV = 0x400A
};

/* Where the answer to a query goes. */
typedef struct query {
    size_t room;
    void *value;
    size_t *size_out;
} query;

typedef struct vendor {
    const char *key;
    const char *name;
    cl_uint id;
} vendor;

#define ANSWER(asked, type, ...) \
    answer(&(type){__VA_ARGS__}, sizeof(type), (asked)->room, (asked)->value, (asked)->size_out)

static cl_int answer_text(const query *asked, const char *text)
{
    return answer(text, strlen(text) + 1, asked->room, asked->value, asked->size_out);
}

static vendor vendor_of(const fake *described)
{
    static const vendor known[] = {{"nvidia", "NVIDIA Corporation", 0x10de},
                                   {"amd", "Advanced Micro Devices, Inc.", 0x1002},
                                   {"intel", "Intel(R) Corporation", 0x8086},
                                   {"apple", "Apple", 0x1027f00}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (setting_is(described, "vendor", known[i].key))
            return known[i];
    }
    return (vendor){"", "Nameless Chips", 0x1234};
}

static const char *platform_name(const fake *described)
{
    const bool is_cpu = setting_is(described, "type", "cpu");
    return setting(described, "platform",
                   is_cpu ? "Portable Computing Language" : vendor_of(described).name);
}

static fake *platform_of(const fake *described)
{
    int count = 0;
    fake *first = all_fakes(&count);
    while (strcmp(platform_name(first), platform_name(described)) != 0)
        first++;
    return first;
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count_out)
{
    int count = 0;
    fake *fakes = all_fakes(&count);
    cl_uint found = 0;
    for (int i = 0; i < count; i++) {
        if (platform_of(&fakes[i]) != &fakes[i])
            continue;
        if (platforms && found < room)
            platforms[found] = (cl_platform_id)&fakes[i];
        found++;
    }
    if (count_out)
        *count_out = found;
    return CL_SUCCESS;
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t room,
                                void *value, size_t *size_out)
{
    if (platform != real_platform() && (name == CL_PLATFORM_NAME || name == CL_PLATFORM_VENDOR))
        return answer_text(&(query){room, value, size_out}, platform_name((const fake *)platform));
    return driver.clGetPlatformInfo(real_platform(), name, room, value, size_out);
}

static cl_device_type type_of(const fake *described)
{
    if (setting_is(described, "type", "cpu"))
        return CL_DEVICE_TYPE_CPU;
    if (setting_is(described, "type", "accelerator"))
        return CL_DEVICE_TYPE_ACCELERATOR;
    return setting_is(described, "type", "none") ? 0 : CL_DEVICE_TYPE_GPU;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *devices, cl_uint *count_out)
{
    int count = 0;
    const fake *fakes = all_fakes(&count);
    cl_uint found = 0;
    for (const fake *described = fakes; described < fakes + count; described++) {
        if ((cl_platform_id)platform_of(described) != platform || !(type_of(described) & type))
            continue;
        if (setting_is(described, "type", "broken"))
            return CL_OUT_OF_HOST_MEMORY;
        if (devices && found < room)
            devices[found] = described->device;
        found++;
    }
    if (count_out)
        *count_out = found;
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int answer_pci(const fake *described, cl_device_info name, const query *asked)
{
    typedef struct {
        cl_uint domain, bus, device, function;
    } khr_address;
    typedef struct {
        cl_uint type;
        cl_uchar unused[17], bus, device, function;
    } amd_address;

    const char *text = setting(described, "pci", NULL);
    const char *style = name == PCI_BUS_INFO_KHR ? "khr" : name == TOPOLOGY_AMD ? "amd" : "nv";
    if (!text || strcmp(style, setting(described, "pci-query", "khr")) != 0)
        return CL_INVALID_VALUE;
    cl_uint at[4];
    for (int i = 0; i < 4; i++) {
        char *end = NULL;
        at[i] = (cl_uint)strtoul(text, &end, 16);
        text = end + 1;
    }
    if (name == PCI_BUS_INFO_KHR)
        return ANSWER(asked, khr_address, at[0], at[1], at[2], at[3]);
    if (name == TOPOLOGY_AMD)
        return ANSWER(asked, amd_address, 1, {0}, (cl_uchar)at[1], (cl_uchar)at[2],
                      (cl_uchar)at[3]);
    if (name == PCI_SLOT_ID_NV)
        return ANSWER(asked, cl_uint, at[2] << 3 | at[3]);
    return ANSWER(asked, cl_uint, name == PCI_BUS_ID_NV ? at[1] : at[0]);
}

static cl_int answer_limit(const fake *described, cl_device_info name, const query *asked)
{
    const long long memory = setting_number(described, "memory", 1LL << 30);
    if (name == CL_DEVICE_GLOBAL_MEM_SIZE)
        return ANSWER(asked, cl_ulong, (cl_ulong)memory);
    if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE)
        return ANSWER(asked, cl_ulong, (cl_ulong)setting_number(described, "buffer", memory / 4));
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE)
        return ANSWER(asked, size_t, (size_t)setting_number(described, "group", 256));
    if (name == CL_DEVICE_LOCAL_MEM_SIZE && type_of(described) != CL_DEVICE_TYPE_CPU)
        return ANSWER(asked, cl_ulong, 32 << 10);
    const long long units = setting_number(described, "units", 0);
    if (units && name == CL_DEVICE_MAX_COMPUTE_UNITS)
        return ANSWER(asked, cl_uint, (cl_uint)units);
    const long long width = setting_number(described, "width", 0);
    if (width && (name == CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT ||
                  name == CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT))
        return ANSWER(asked, cl_uint, (cl_uint)width);
    if (name == CL_DEVICE_SINGLE_FP_CONFIG && setting_is(described, "division", "loose"))
        return ANSWER(asked, cl_device_fp_config, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN);
    if (name == CL_DEVICE_DOUBLE_FP_CONFIG && setting_is(described, "doubles", "0"))
        return ANSWER(asked, cl_device_fp_config, 0);
    return driver.clGetDeviceInfo(described->device, name, asked->room, asked->value,
                                  asked->size_out);
}

static cl_int answer_version(const fake *described, cl_device_info name, const query *asked)
{
    const bool is_language = name == CL_DEVICE_OPENCL_C_VERSION;
    const char *number = setting(described, is_language ? "opencl-c" : "opencl", NULL);
    if (!number)
        return answer_limit(described, name, asked);
    char text[64];
    (void)snprintf(text, sizeof text, "OpenCL %s%s simulated", is_language ? "C " : "", number);
    return answer_text(asked, text);
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *size_out)
{
    const fake *described = fake_of_device(device);
    if (!described)
        return driver.clGetDeviceInfo(device, name, room, value, size_out);
    const query *asked = &(query){room, value, size_out};
    char numbered[32];
    (void)snprintf(numbered, sizeof numbered, "Simulated %d", described->number);
    switch (name) {
    case CL_DEVICE_TYPE:
        return ANSWER(asked, cl_device_type, type_of(described));
    case CL_DEVICE_NAME:
        return answer_text(asked, setting(described, "name", numbered));
    case CL_DEVICE_VENDOR:
        return answer_text(asked, vendor_of(described).name);
    case CL_DEVICE_VENDOR_ID:
        return ANSWER(asked, cl_uint, vendor_of(described).id);
    case CL_DRIVER_VERSION:
        return answer_text(asked, setting(described, "driver", "1.0"));
    case CL_DEVICE_VERSION:
    case CL_DEVICE_OPENCL_C_VERSION:
        return answer_version(described, name, asked);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return ANSWER(asked, cl_bool, !setting_is(described, "type", "gpu"));
    case PCI_BUS_INFO_KHR:
    case TOPOLOGY_AMD:
    case PCI_BUS_ID_NV:
    case PCI_SLOT_ID_NV:
    case PCI_DOMAIN_ID_NV:
        return answer_pci(described, name, asked);
    default:
        return answer_limit(described, name, asked);
    }
}

static cl_int get_kernel_group_info(cl_kernel kernel, cl_device_id device,
                                    cl_kernel_work_group_info name, size_t room, void *value,
                                    size_t *size_out)
{
    const long long limit = setting_number(fake_of_device(device), "kernel-group", 0);
    if (name == CL_KERNEL_WORK_GROUP_SIZE && limit)
        return answer(&(size_t){(size_t)limit}, sizeof(size_t), room, value, size_out);
    return driver.clGetKernelWorkGroupInfo(kernel, device, name, room, value, size_out);
}

/* The properties name a platform that the driver does not know. */
static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *user, cl_int *code)
{
    (void)properties;
    return driver.clCreateContext(NULL, count, devices, notify, user, code);
}

void install_disguises(cl_icd_dispatch *layer)
{
    layer->clGetPlatformIDs = get_platforms;
    layer->clGetPlatformInfo = get_platform_info;
    layer->clGetDeviceIDs = get_devices;
    layer->clGetDeviceInfo = get_device_info;
    layer->clGetKernelWorkGroupInfo = get_kernel_group_info;
    layer->clCreateContext = create_context;
}
