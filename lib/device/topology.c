#include "device/topology.h"

#include "base/text.h"

#include <hwloc.h>
#include <stdlib.h>

enum {
    DISPLAY_CLASS = 0x03,
    ACCELERATOR_CLASS = 0x12
};

struct clp_topology {
    hwloc_topology_t tree;
};

static bool has_pci_address(const clp_inventory *list)
{
    for (int i = 0; i < list->count; i++) {
        if (list->devices[i].pci != CLP_NO_PCI_ADDRESS)
            return true;
    }
    return false;
}

static bool configure(hwloc_topology_t tree, bool wants_pci)
{
    /*
     * These components would start GPU drivers or a display connection. If hwloc refuses to disable
     * one, it does not have it.
     */
    static const char *const unwanted[] = {"opencl", "gl", "cuda", "nvml", "rsmi", "levelzero"};
    for (size_t i = 0; i < CLP_COUNT(unwanted); i++)
        (void)hwloc_topology_set_components(tree, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                            unwanted[i]);
    return !wants_pci || hwloc_topology_set_type_filter(tree, HWLOC_OBJ_PCI_DEVICE,
                                                        HWLOC_TYPE_FILTER_KEEP_ALL) == 0;
}

static clp_topology *load(bool wants_pci)
{
    clp_topology *topology = malloc(sizeof *topology);
    if (!topology || hwloc_topology_init(&topology->tree) != 0) {
        free(topology);
        return NULL;
    }
    if (configure(topology->tree, wants_pci) && hwloc_topology_load(topology->tree) == 0)
        return topology;
    clp_topology_destroy(topology);
    return NULL;
}

clp_topology *clp_topology_load(const clp_inventory *list)
{
    return load(has_pci_address(list));
}

int clp_topology_list_cards(clp_pci_card *cards, int most)
{
    clp_topology *topology = load(true);
    int count = 0;
    for (hwloc_obj_t found = NULL;
         topology && count < most && (found = hwloc_get_next_pcidev(topology->tree, found));) {
        const struct hwloc_pcidev_attr_s *at = &found->attr->pcidev;
        if (at->class_id >> 8 != DISPLAY_CLASS && at->class_id >> 8 != ACCELERATOR_CLASS)
            continue;
        const char *name = hwloc_obj_get_info_by_name(found, "PCIDevice");
        clp_pci_card *card = &cards[count++];
        *card = (clp_pci_card){CLP_PCI_ADDRESS(at->domain, at->bus, at->dev, at->func),
                               at->vendor_id, at->device_id, at->class_id, ""};
        clp_text_copy_printable(card->name, sizeof card->name, name ? name : "");
    }
    clp_topology_destroy(topology);
    return count;
}

void clp_topology_destroy(clp_topology *topology)
{
    if (topology)
        hwloc_topology_destroy(topology->tree);
    free(topology);
}

/* Returns the smallest part of the machine that holds the device and has CPUs, or NULL. */
static hwloc_obj_t ancestor_with_cpus(const clp_topology *topology, const clp_device *device)
{
    if (!topology)
        return NULL;
    if (device->kind == CLP_CPU)
        return hwloc_get_root_obj(topology->tree);
    for (hwloc_obj_t card = hwloc_get_next_pcidev(topology->tree, NULL); card;
         card = hwloc_get_next_pcidev(topology->tree, card)) {
        const struct hwloc_pcidev_attr_s *at = &card->attr->pcidev;
        if (CLP_PCI_ADDRESS(at->domain, at->bus, at->dev, at->func) == device->pci)
            return hwloc_get_non_io_ancestor_obj(topology->tree, card);
    }
    return NULL;
}

clp_place clp_topology_place(const clp_topology *topology, const clp_device *device)
{
    clp_place place = {.numa_node = -1};
    const struct hwloc_obj *around = ancestor_with_cpus(topology, device);
    if (!around)
        return place;
    if (hwloc_bitmap_weight(around->nodeset) == 1)
        place.numa_node = hwloc_bitmap_first(around->nodeset);
    const int length = hwloc_bitmap_list_snprintf(place.cpus, sizeof place.cpus, around->cpuset);
    if (length < 0 || (size_t)length >= sizeof place.cpus)
        place.cpus[0] = '\0';
    return place;
}

static bool bind_thread(const clp_topology *topology, const clp_device *device,
                        int (*choose)(hwloc_bitmap_t, hwloc_const_bitmap_t, hwloc_const_bitmap_t))
{
    const struct hwloc_obj *around = ancestor_with_cpus(topology, device);
    hwloc_bitmap_t cpus = around ? hwloc_bitmap_alloc() : NULL;
    const bool bound = cpus && hwloc_get_cpubind(topology->tree, cpus, HWLOC_CPUBIND_THREAD) == 0 &&
                       choose(cpus, cpus, around->cpuset) == 0 && !hwloc_bitmap_iszero(cpus) &&
                       hwloc_set_cpubind(topology->tree, cpus, HWLOC_CPUBIND_THREAD) == 0;
    hwloc_bitmap_free(cpus);
    return bound;
}

bool clp_topology_bind(const clp_topology *topology, const clp_device *device)
{
    return bind_thread(topology, device, hwloc_bitmap_and);
}

bool clp_topology_bind_far(const clp_topology *topology, const clp_device *device)
{
    return bind_thread(topology, device, hwloc_bitmap_andnot);
}

bool clp_topology_is_far(const clp_topology *topology, const clp_device *device)
{
    const struct hwloc_obj *around = ancestor_with_cpus(topology, device);
    hwloc_bitmap_t cpus = around ? hwloc_bitmap_alloc() : NULL;
    const bool is_far =
        cpus && hwloc_get_last_cpu_location(topology->tree, cpus, HWLOC_CPUBIND_THREAD) == 0 &&
        !hwloc_bitmap_intersects(cpus, around->cpuset);
    hwloc_bitmap_free(cpus);
    return is_far;
}
