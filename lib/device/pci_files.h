/* What Linux's files say about a card. As in hwloc, HWLOC_FSROOT names another root for them. */
#ifndef CLP_DEVICE_PCI_FILES_H
#define CLP_DEVICE_PCI_FILES_H

#include "device/device.h"

/* Writes an AMD card's UUID as ROCm spells it, "GPU-" and 16 digits, or an empty string. */
void clp_pci_amd_uuid(clp_pci_address address, char *text, size_t size);

/* Writes the card's render node, such as "/dev/dri/renderD128", or an empty string. */
void clp_pci_render_node(clp_pci_address address, char *text, size_t size);

/* Returns 0 if this process may read and write the device file, and else an errno value. */
int clp_device_file_error(const char *name);

#endif
