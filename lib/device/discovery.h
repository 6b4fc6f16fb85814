/* Finds the devices of every platform, and gives them their order and canonical selectors. */
#ifndef CLP_DEVICE_DISCOVERY_H
#define CLP_DEVICE_DISCOVERY_H

#include "base/settings.h"
#include "device/device.h"

typedef struct clp_inventory {
    /* The numbered GPUs come first, so that gpu:N is devices[N], and then the one named "cpu". */
    clp_device devices[CLP_MAX_DEVICES];
    int count;
    bool has_pocl;            /* even if it lists no device */
    const char *pocl_problem; /* why PoCL has no cache folder, or NULL */
} clp_inventory;

/*
 * A broken platform or device is logged and skipped. Every runtime of a process gets the same list.
 * Thread-safe.
 */
clplace_status clp_discover(const clp_settings *settings, clp_inventory *list);

#endif
