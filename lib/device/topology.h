/* Where devices sit in the machine, according to hwloc. */
#ifndef CLP_DEVICE_TOPOLOGY_H
#define CLP_DEVICE_TOPOLOGY_H

#include "device/discovery.h"

typedef struct clp_topology clp_topology;

typedef struct clp_place {
    int numa_node;  /* -1: not known, or several */
    char cpus[256]; /* "0-15,32-47"; empty if not known */
} clp_place;

/*
 * Loading takes some 20 ms if a device has a PCI address. Returns NULL if hwloc fails; the
 * functions below accept that.
 */
clp_topology *clp_topology_load(const clp_inventory *list);
void clp_topology_destroy(clp_topology *topology);

typedef struct clp_pci_card {
    clp_pci_address address;
    unsigned vendor_id, device_id, class_id;
    char name[128]; /* empty if hwloc has no list of names */
} clp_pci_card;

/* Lists the display controllers and accelerators, which takes some 20 ms. Returns their count. */
int clp_topology_list_cards(clp_pci_card *cards, int most);

clp_place clp_topology_place(const clp_topology *topology, const clp_device *device);

/* Keeps the calling thread on those of its present CPUs that are near the device, if any are. */
bool clp_topology_bind(const clp_topology *topology, const clp_device *device);

/* Keeps the calling thread on those of its present CPUs that are not near the device, if any. */
bool clp_topology_bind_far(const clp_topology *topology, const clp_device *device);

/* Whether the calling thread is now on a CPU that is not near the device. */
bool clp_topology_is_far(const clp_topology *topology, const clp_device *device);

#endif
