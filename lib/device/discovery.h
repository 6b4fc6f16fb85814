/* Finds the devices of every platform, and gives them their order and canonical selectors. */
#ifndef CLP_DEVICE_DISCOVERY_H
#define CLP_DEVICE_DISCOVERY_H

#include "base/settings.h"
#include "device/inventory.h"

/*
 * A platform or device that is broken or hangs is skipped. Every runtime of a process gets the same
 * devices. clp_list_devices() explains `retry_seconds`. Thread-safe.
 */
clplace_status clp_discover(const clp_settings *settings, double retry_seconds,
                            clp_inventory *list);

#endif
