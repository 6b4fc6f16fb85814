/* What drivers report about a platform and a device. */
#ifndef CLP_DEVICE_DESCRIBE_H
#define CLP_DEVICE_DESCRIBE_H

#include "base/digest.h"
#include "device/device.h"

clplace_status clp_describe_platform(cl_platform_id id, int index, clp_platform *platform);

/* Fills the fields that do not depend on the other devices. */
clplace_status clp_describe_device(const clp_platform *platform, cl_device_id id, int index,
                                   clp_device *device);

/* Identifies this device under this driver, in any process and any release. Profiles rely on it. */
clp_digest clp_device_identity(const clp_device *device);

/* Writes "0000:65:00.0", or nothing but the terminator for CLP_NO_PCI_ADDRESS. */
void clp_pci_format(clp_pci_address address, char *text, size_t size);

#endif
