/* From a selector to the devices that may do a job. */
#ifndef CLP_DEVICE_SELECTION_H
#define CLP_DEVICE_SELECTION_H

#include "device/machine.h"

typedef struct clp_selection {
    /* In the order to try: the healthy devices selected, then the CPU. Never empty. */
    clp_device_list order;
    clp_device_list chosen;   /* those asked to share the work; the others only stand by */
    clp_device_list eligible; /* those among which a cost model may choose */
    bool on_disk;             /* the selector was "disk" */
    /* Empty, unless using the first device is already a fallback: then why, as one line. */
    char shortfall[CLP_MESSAGE_SIZE];
} clp_selection;

static inline clp_selection clp_selection_of(clp_device *device)
{
    const clp_device_list only = clp_device_list_of(device);
    return (clp_selection){.order = only, .chosen = only, .eligible = only};
}

/* Puts a device first. One that was not there takes the place of the last. */
void clp_selection_prefer(clp_selection *selection, clp_device *device);

/*
 * Discovers the devices on first use. A NULL selector is the settings' one. Under no_fallback, a
 * shortfall is an error and the selection holds only its first device. Thread-safe.
 */
clplace_status clp_select(clp_machine *machine, const char *selector, clp_selection *selection);

/*
 * The devices to warm up: all that the selector covers, healthy or not, unless they are hidden,
 * disabled or unfit. "auto" adds the CPU, as does a selector that would otherwise cover nothing.
 * They are in the machine's order.
 */
clplace_status clp_select_ignoring_health(clp_machine *machine, const char *selector,
                                          clp_device_list *devices);

#endif
