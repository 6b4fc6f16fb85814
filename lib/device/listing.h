/* Starts the drivers and asks them for their devices, once in a process and with deadlines. */
#ifndef CLP_DEVICE_LISTING_H
#define CLP_DEVICE_LISTING_H

#include "device/driver_records.h"

/*
 * Adds the devices in the loader's order, and the drivers that it has skipped. A broken platform or
 * device is logged. With `retry_seconds` above 0, the process's first call ignores the records and
 * waits at least that long. Thread-safe.
 */
clplace_status clp_list_devices(const clp_driver_records *records, double retry_seconds,
                                clp_inventory *list);

/* Names the drivers that this process has skipped. It is constant once a listing has succeeded. */
const char *clp_skipped_driver_keys(void);

#endif
