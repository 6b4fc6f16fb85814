/* What the list of devices lacks: skipped drivers, and cards that hwloc sees and OpenCL does not.
 */
#ifndef CLP_DEVICE_MISSING_H
#define CLP_DEVICE_MISSING_H

#include "device/inventory.h"

typedef struct clp_missing {
    char name[256];
    char reason[CLP_MESSAGE_SIZE];
    clp_pci_address pci; /* CLP_NO_PCI_ADDRESS for a driver */
    clp_vendor vendor;
} clp_missing;

typedef struct clp_missing_list {
    clp_missing entries[CLP_MOST_SKIPPED_DRIVERS + CLP_MAX_DEVICES];
    int count;
} clp_missing_list;

/* `missing` must hold zeros. This takes some 20 ms. */
void clp_missing_find(const clp_inventory *list, clp_missing_list *missing);

#endif
