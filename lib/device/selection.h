/* From a selector to the devices that may do a job. */
#ifndef CLP_DEVICE_SELECTION_H
#define CLP_DEVICE_SELECTION_H

#include "device/machine.h"

typedef struct clp_selection {
    /* In the order to try: the healthy devices selected, then the CPU. Never empty. */
    clp_device *devices[CLP_MAX_DEVICES];
    int count;
    clp_device_set chosen;   /* those asked to share the work; the others only stand by */
    clp_device_set eligible; /* those among which a cost model may choose */
    bool on_disk;            /* the selector was "disk" */
    /* Empty, unless using devices[0] is already a fallback: then why, as one line. */
    char shortfall[CLP_MESSAGE_SIZE];
} clp_selection;

static inline clp_selection clp_selection_of(clp_device *device)
{
    return (clp_selection){{device}, 1, .chosen = clp_only(device), .eligible = clp_only(device)};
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
 */
clplace_status clp_select_for_trial(clp_machine *machine, const char *selector,
                                    clp_device_set *devices);

/* The device's position in the selection, or -1. */
int clp_selection_find(const clp_selection *selection, const clp_device *device);

#endif
