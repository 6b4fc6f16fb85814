#include "device/missing.h"

#include "base/text.h"
#include "device/pci_files.h"
#include "device/topology.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define EXPLAIN(entry, ...) clp_text_append((entry)->reason, sizeof(entry)->reason, __VA_ARGS__)

enum {
    AMD_ID = 0x1002,
    DISPLAY_CLASS = 0x03,
    FUNCTION_BITS = 7,
    BITS_BELOW_DOMAIN = 0xffff
};

typedef struct maker {
    clp_vendor vendor;
    unsigned pci_id;
    const char *name;
    const char *variables[4];    /* These hide its cards. */
    const char *driver_names[3]; /* One of these is in the name of its library or platform. */
    const char *control_file;    /* Its driver opens this for any card. */
    const char *mesa_driver;
    const char *to_install;
    const char *to_check;
} maker;

static const maker makers[] = {
    {CLP_VENDOR_NVIDIA,
     0x10de,
     "NVIDIA",
     {"CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES"},
     {"nvidia"},
     "/dev/nvidiactl",
     NULL,
     "NVIDIA's driver with its OpenCL part (nvidia-opencl-icd on Debian); in a container, write "
     "libnvidia-opencl.so.1 into /etc/OpenCL/vendors/nvidia.icd",
     "see whether nvidia-smi does"},
    {CLP_VENDOR_AMD,
     AMD_ID,
     "AMD",
     {"ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"},
     {"amdocl", "AMD Accelerated", "Advanced Micro Devices"},
     "/dev/kfd",
     "radeonsi",
     "ROCm's OpenCL (rocm-opencl-icd on Debian), or install Mesa's (mesa-opencl-icd) and set "
     "RUSTICL_ENABLE=radeonsi",
     "if ROCm does not support the card, install Mesa's OpenCL (mesa-opencl-icd) and set "
     "RUSTICL_ENABLE=radeonsi"},
    {CLP_VENDOR_INTEL,
     0x8086,
     "Intel",
     {"ZE_AFFINITY_MASK"},
     {"igdrcl", " Graphics\n"},
     NULL,
     "iris",
     "Intel's compute runtime (intel-opencl-icd), or install Mesa's OpenCL (mesa-opencl-icd) and "
     "set RUSTICL_ENABLE=iris",
     "the card may be too new or too old for that release"},
};

/*
 * Returns NULL for what is no GPU to compute on. Server and virtual adapters have other makers,
 * except AMD's old Rage XL and ES1000. Intel's accelerators are NPUs.
 */
static const maker *maker_of(const clp_pci_card *card)
{
    static const unsigned server_adapters[] = {0x4752, 0x515e, 0x515f, 0x5969};
    for (size_t i = 0; i < CLP_COUNT(server_adapters); i++) {
        if (card->vendor_id == AMD_ID && card->device_id == server_adapters[i])
            return NULL;
    }
    const bool is_gpu = card->class_id >> 8 == DISPLAY_CLASS || card->vendor_id == AMD_ID;
    for (size_t i = 0; i < CLP_COUNT(makers) && is_gpu; i++) {
        if (makers[i].pci_id == card->vendor_id)
            return &makers[i];
    }
    return NULL;
}

/* A GPU without an address may be any card of its maker, and ROCm leaves out the domain. */
static bool may_be_listed(const clp_inventory *list, const clp_pci_card *card, clp_vendor vendor)
{
    for (const clp_device *device = list->devices; device < list->devices + list->count; device++) {
        if (device->kind != CLP_CPU && device->vendor == vendor &&
            (device->pci == CLP_NO_PCI_ADDRESS || device->pci == card->address ||
             (vendor == CLP_VENDOR_AMD && device->pci == (card->address & BITS_BELOW_DOMAIN))))
            return true;
    }
    return false;
}

static bool lists_gpu_of(const clp_inventory *list, clp_vendor vendor)
{
    for (const clp_device *device = list->devices; device < list->devices + list->count; device++) {
        if (clp_device_is_gpu(device) && device->vendor == vendor)
            return true;
    }
    return false;
}

/* Whether a list such as "0,2" may name its maker's card of this number. A UUID may name any. */
static bool may_name(const char *text, int number)
{
    for (const char *entry = text; *entry && *entry != '-'; entry += *entry == ',') {
        if (strncmp(entry, "GPU-", 4) == 0 || strncmp(entry, "MIG-", 4) == 0)
            return true;
        char *end = NULL;
        const long named = strtol(entry, &end, 10);
        if (end == entry || named == number)
            return end != entry;
        entry += strcspn(entry, ",");
    }
    return false;
}

/* A card that the variable names and that is missing all the same has another trouble. */
static bool explain_hiding(const clp_inventory *list, const maker *of, int number,
                           clp_missing *entry)
{
    for (size_t i = 0; i < CLP_COUNT(of->variables) && of->variables[i]; i++) {
        const char *value = getenv(of->variables[i]);
        if (!value || strcmp(value, "all") == 0 || strcmp(value, "void") == 0 ||
            (!lists_gpu_of(list, of->vendor) && may_name(value, number)))
            continue;
        EXPLAIN(entry, "hidden by %s", of->variables[i]);
        return true;
    }
    return false;
}

static void explain_driver(const clp_inventory *list, const maker *of, clp_missing *entry)
{
    bool is_installed = false;
    for (size_t i = 0; i < CLP_COUNT(of->driver_names) && of->driver_names[i]; i++)
        is_installed |= strcasestr(list->driver_names, of->driver_names[i]) != NULL;
    const char *enabled = getenv("RUSTICL_ENABLE");
    const bool has_rusticl = of->mesa_driver && strcasestr(list->driver_names, "rusticl");
    if (list->skipped_count > 0)
        EXPLAIN(entry, "its driver may be '%s', which was skipped", list->skipped[0].name);
    else if (has_rusticl && !(enabled && strstr(enabled, of->mesa_driver)))
        EXPLAIN(entry, "Mesa's Rusticl is installed, but lists it only with RUSTICL_ENABLE=%s",
                of->mesa_driver);
    else if (is_installed)
        EXPLAIN(entry, "%s's OpenCL driver is installed, but does not list it: %s", of->name,
                of->to_check);
    else if (has_rusticl)
        EXPLAIN(entry,
                "Mesa's Rusticl is enabled, but does not list it: install a newer Mesa, or "
                "%s's own OpenCL driver",
                of->name);
    else
        EXPLAIN(entry, "it has no OpenCL driver: install %s", of->to_install);
}

static void explain_access(const maker *of, clp_missing *entry)
{
    char node[64];
    clp_pci_render_node(entry->pci, node, sizeof node);
    const int node_error = node[0] && of->mesa_driver ? clp_device_file_error(node) : 0;
    const int control_error = of->control_file ? clp_device_file_error(of->control_file) : 0;
    const char *file = node_error ? node : of->control_file;
    const int error = node_error ? node_error : control_error;
    if (error == EACCES)
        EXPLAIN(entry, "; this user may not open %s: join its group, usually render or video",
                file);
    else if (error == EPERM || node_error == ENOENT)
        EXPLAIN(entry, "; %s is not given to this container or job", file);
}

static void add_card(const clp_inventory *list, const clp_pci_card *card, int number,
                     clp_missing_list *missing)
{
    const maker *of = maker_of(card);
    clp_missing *entry = &missing->entries[missing->count++];
    entry->pci = card->address;
    entry->vendor = of->vendor;
    if (card->name[0])
        clp_text_append(entry->name, sizeof entry->name, "%s %s", of->name, card->name);
    else
        clp_text_append(entry->name, sizeof entry->name, "%s GPU %04x:%04x", of->name,
                        card->vendor_id, card->device_id);
    if (explain_hiding(list, of, number, entry))
        return;
    explain_driver(list, of, entry);
    explain_access(of, entry);
}

/* A GPU's further functions are its second screen or its virtual GPUs. */
static bool continues_card(const clp_pci_card *card, const clp_pci_card *before)
{
    return (card->address | FUNCTION_BITS) == (before->address | FUNCTION_BITS);
}

void clp_missing_find(const clp_inventory *list, clp_missing_list *missing)
{
    for (int i = 0; i < list->skipped_count; i++) {
        clp_missing *entry = &missing->entries[missing->count++];
        entry->pci = CLP_NO_PCI_ADDRESS;
        clp_text_append(entry->name, sizeof entry->name, "%s", list->skipped[i].name);
        EXPLAIN(entry, "%s; 'clplace warm' tries it again", list->skipped[i].reason);
    }
    clp_pci_card cards[CLP_MAX_DEVICES];
    const int count = clp_topology_list_cards(cards, CLP_MAX_DEVICES);
    int numbers[CLP_COUNT(makers)] = {0};
    for (int i = 0; i < count; i++) {
        const maker *of = maker_of(&cards[i]);
        if (!of || (i > 0 && continues_card(&cards[i], &cards[i - 1])))
            continue;
        const int number = numbers[of - makers]++;
        if (!may_be_listed(list, &cards[i], of->vendor))
            add_card(list, &cards[i], number, missing);
    }
}
