#include "device/describe.h"

#include "base/host.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

/* Extension queries, which older headers lack. */
enum {
    PCI_BUS_INFO_KHR = 0x410F,
    TOPOLOGY_AMD = 0x4037,
    TOPOLOGY_IS_PCIE_AMD = 1,
    PCI_BUS_ID_NV = 0x4008,
    PCI_SLOT_ID_NV = 0x4009,
    PCI_DOMAIN_ID_NV = 0x400A
};

enum {
    LONGEST_TEXT = 4096,
    MOST_DIMENSIONS = 16
};

/* A series of queries to one device, which keeps the first error. */
typedef struct device_query {
    cl_device_id id;
    cl_int code;
} device_query;

static void ask(device_query *device, cl_device_info name, void *value, size_t size)
{
    const cl_int code = clGetDeviceInfo(device->id, name, size, value, NULL);
    if (device->code == CL_SUCCESS)
        device->code = code;
}

static cl_uint ask_uint(device_query *device, cl_device_info name)
{
    cl_uint value = 0;
    ask(device, name, &value, sizeof value);
    return value;
}

static int64_t ask_ulong(device_query *device, cl_device_info name)
{
    cl_ulong value = 0;
    ask(device, name, &value, sizeof value);
    return value > INT64_MAX ? INT64_MAX : (int64_t)value;
}

/* Drivers pad names with spaces and use any encoding. Ours go into tables and JSON. */
static void ask_text(device_query *device, cl_device_info name, char *text, size_t size)
{
    char raw[LONGEST_TEXT] = "";
    ask(device, name, raw, sizeof raw - 1);
    clp_text_copy_printable(text, size, raw);
}

static clplace_status platform_text(cl_platform_id id, cl_platform_info name, char *text,
                                    size_t size)
{
    char raw[LONGEST_TEXT] = "";
    const cl_int code = clGetPlatformInfo(id, name, sizeof raw - 1, raw, NULL);
    clp_text_copy_printable(text, size, raw);
    return clp_cl_check(code, "describing a platform");
}

static clp_vendor find_vendor(cl_uint pci_id, const char *name)
{
    static const struct {
        clp_vendor vendor;
        cl_uint pci_id;
        const char *name;
    } known[] = {
        {CLP_VENDOR_NVIDIA, 0x10de, "NVIDIA"}, {CLP_VENDOR_AMD, 0x1002, "Advanced Micro Devices"},
        {CLP_VENDOR_AMD, 0x1002, "AMD"},       {CLP_VENDOR_INTEL, 0x8086, "Intel"},
        {CLP_VENDOR_APPLE, 0x106b, "Apple"},
    };
    for (size_t i = 0; i < CLP_COUNT(known); i++) {
        if (pci_id == known[i].pci_id || strncmp(name, known[i].name, strlen(known[i].name)) == 0)
            return known[i].vendor;
    }
    return CLP_VENDOR_OTHER;
}

clplace_status clp_describe_platform(cl_platform_id id, int index, clp_platform *platform)
{
    *platform = (clp_platform){.id = id, .index = index};
    char vendor[128];
    CLP_TRY(platform_text(id, CL_PLATFORM_NAME, platform->name, sizeof platform->name));
    CLP_TRY(platform_text(id, CL_PLATFORM_VERSION, platform->version, sizeof platform->version));
    CLP_TRY(platform_text(id, CL_PLATFORM_VENDOR, vendor, sizeof vendor));
    platform->vendor = find_vendor(0, vendor);
    platform->is_pocl = strstr(platform->name, "Portable Computing Language") != NULL;
    return CLPLACE_OK;
}

/* Makes an optional query, and returns whether the driver knows it. */
static bool ask_optional(cl_device_id id, cl_device_info name, void *value, size_t size)
{
    return clGetDeviceInfo(id, name, size, value, NULL) == CL_SUCCESS;
}

static clp_pci_address find_pci_address(cl_device_id id)
{
    cl_uint khr[4] = {0};
    if (ask_optional(id, PCI_BUS_INFO_KHR, khr, sizeof khr))
        return CLP_PCI_ADDRESS(khr[0], khr[1] & 0xff, khr[2] & 0x1f, khr[3] & 7);

    struct {
        cl_uint type;
        cl_uchar unused[17], bus, device, function;
    } amd = {0};
    if (ask_optional(id, TOPOLOGY_AMD, &amd, sizeof amd) && amd.type == TOPOLOGY_IS_PCIE_AMD)
        return CLP_PCI_ADDRESS(0, amd.bus, amd.device & 0x1f, amd.function & 7);

    cl_uint domain = 0;
    cl_uint bus = 0;
    cl_uint slot = 0; /* device and function */
    if (!ask_optional(id, PCI_BUS_ID_NV, &bus, sizeof bus) ||
        !ask_optional(id, PCI_SLOT_ID_NV, &slot, sizeof slot))
        return CLP_NO_PCI_ADDRESS;
    if (!ask_optional(id, PCI_DOMAIN_ID_NV, &domain, sizeof domain))
        domain = 0;
    return CLP_PCI_ADDRESS(domain, bus & 0xff, slot >> 3 & 0x1f, slot & 7);
}

void clp_pci_format(clp_pci_address address, char *text, size_t size)
{
    text[0] = '\0';
    if (address != CLP_NO_PCI_ADDRESS)
        (void)snprintf(text, size, "%04x:%02x:%02x.%x", (unsigned)(address >> 16),
                       (unsigned)(address >> 8 & 0xff), (unsigned)(address >> 3 & 0x1f),
                       (unsigned)(address & 7));
}

/* A simulator that claims every type counts as a CPU, so that it is never preferred to one. */
static clp_device_kind find_kind(cl_device_id id, cl_device_type type)
{
    if (type & CL_DEVICE_TYPE_CPU)
        return CLP_CPU;
    if (!(type & CL_DEVICE_TYPE_GPU))
        return CLP_ACCELERATOR;
    cl_bool unified = CL_FALSE;
    return ask_optional(id, CL_DEVICE_HOST_UNIFIED_MEMORY, &unified, sizeof unified) && unified
               ? CLP_INTEGRATED_GPU
               : CLP_DISCRETE_GPU;
}

static clp_device_limits ask_limits(device_query *device, cl_device_type type)
{
    size_t group = 0;
    size_t items[MOST_DIMENSIONS] = {0};
    cl_device_fp_config floats = 0;
    cl_device_fp_config doubles = 0;
    ask(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, &group, sizeof group);
    ask(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, items, sizeof items);
    const cl_uint native = ask_uint(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    const cl_uint preferred = ask_uint(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT);
    return (clp_device_limits){
        .is_cpu = (type & CL_DEVICE_TYPE_CPU) && !(type & CL_DEVICE_TYPE_GPU),
        .has_doubles =
            ask_optional(device->id, CL_DEVICE_DOUBLE_FP_CONFIG, &doubles, sizeof doubles) &&
            doubles,
        .can_divide_exactly =
            ask_optional(device->id, CL_DEVICE_SINGLE_FP_CONFIG, &floats, sizeof floats) &&
            (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        .compute_units = (int)ask_uint(device, CL_DEVICE_MAX_COMPUTE_UNITS),
        .float_vector_width = (int)(native > preferred ? native : preferred),
        .max_group_size = (int64_t)(group < items[0] ? group : items[0]),
        .local_bytes = ask_ulong(device, CL_DEVICE_LOCAL_MEM_SIZE),
        .global_bytes = ask_ulong(device, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_buffer_bytes = ask_ulong(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
    };
}

/* Versions read "OpenCL 1.1 Mesa" or "OpenCL C 1.1". A version in any other form is accepted. */
static void check_version(clp_device *device, const char *version, const char *prefix)
{
    const size_t length = strlen(prefix);
    if (clp_device_is_unfit(device) || strncmp(version, prefix, length) != 0)
        return;
    const char *number = version + length;
    if (strncmp(number, "1.0", 3) == 0 || strncmp(number, "1.1", 3) == 0)
        clp_text_append(device->unfit_reason, sizeof device->unfit_reason,
                        "its driver offers only %s%.3s, and clplace needs 1.2 or later", prefix,
                        number);
}

static void check_versions(clp_device *device)
{
    char language[LONGEST_TEXT] = "";
    check_version(device, device->version, "OpenCL ");
    check_version(device, device->platform.version, "OpenCL ");
    if (ask_optional(device->id, CL_DEVICE_OPENCL_C_VERSION, language, sizeof language - 1))
        check_version(device, language, "OpenCL C ");
}

clplace_status clp_describe_device(const clp_platform *platform, cl_device_id id, int index,
                                   clp_device *device)
{
    *device = (clp_device){.id = id,
                           .platform = *platform,
                           .index_in_platform = index,
                           .vendor_number = -1,
                           .same_card_as = -1};
    device_query asked = {.id = id};
    cl_device_type type = 0;
    ask(&asked, CL_DEVICE_TYPE, &type, sizeof type);
    ask_text(&asked, CL_DEVICE_NAME, device->name, sizeof device->name);
    ask_text(&asked, CL_DEVICE_VENDOR, device->vendor_name, sizeof device->vendor_name);
    ask_text(&asked, CL_DEVICE_VERSION, device->version, sizeof device->version);
    ask_text(&asked, CL_DRIVER_VERSION, device->driver, sizeof device->driver);
    device->vendor = find_vendor(ask_uint(&asked, CL_DEVICE_VENDOR_ID), device->vendor_name);
    device->kind = find_kind(id, type);
    device->pci = device->kind == CLP_CPU ? CLP_NO_PCI_ADDRESS : find_pci_address(id);
    device->limits = ask_limits(&asked, type);
    check_versions(device);
    return clp_cl_check(asked.code, "describing a device");
}

/* The host's name is included because the nodes of a cluster share a home folder. */
clp_digest clp_device_identity(const clp_device *device)
{
    char host[256];
    char place[32];
    clp_host_name(host, sizeof host);
    clp_pci_format(device->pci, place, sizeof place);
    if (!place[0])
        (void)snprintf(place, sizeof place, "%d:%d", device->platform.index,
                       device->index_in_platform);
    const char *const parts[] = {host,
                                 place,
                                 device->name,
                                 device->driver,
                                 device->platform.name,
                                 device->version,
                                 device->platform.version};
    return clp_digest_of(parts, CLP_COUNT(parts));
}
