/* Every OpenCL device of this machine, as one runtime sees them. Thread-safe. */
#ifndef CLP_DEVICE_MACHINE_H
#define CLP_DEVICE_MACHINE_H

#include "device/device_list.h"
#include "device/health.h"
#include "device/missing.h"
#include "device/selector.h"
#include "device/topology.h"

#include <stdatomic.h>

typedef struct clp_machine {
    const clp_settings *settings;
    pthread_mutex_t lock;
    atomic_bool discovered;
    atomic_bool worker_is_bound;
    clp_topology *topology;    /* loaded on first need */
    clp_missing_list *missing; /* found on first need */

    /* Constant after clp_machine_discover(). */
    clp_inventory list;
    clp_device *cpu; /* NULL without a CPU driver that is fit for work */
    clp_device_list visible;
    clp_device *adopted; /* if not NULL, the only device */
} clp_machine;

/* Checks the settings' selectors, without an OpenCL call. `settings` must outlive the machine. */
clplace_status clp_machine_create(const clp_settings *settings, clp_machine **machine);
void clp_machine_destroy(clp_machine *machine);

/* Does its work on first use, and refuses a forked child. The functions below come after it. */
clplace_status clp_machine_discover(clp_machine *machine);

/* The same, but it tries the drivers that are on record too, and waits at least `seconds`. */
clplace_status clp_machine_discover_afresh(clp_machine *machine, double seconds);

/* In place of discovery, before the machine is shared: takes the device of the queue alone. */
clplace_status clp_machine_adopt(clp_machine *machine, cl_command_queue queue);

/*
 * The devices that the item covers, visible or not. It fails if the one it names does not exist,
 * unless that may belong to a skipped driver.
 */
clplace_status clp_machine_match(clp_machine *machine, const clp_selector_item *item,
                                 clp_device_list *matched);

/*
 * Those that the selector's items cover, less those that it removes. On a machine with no GPU an
 * item may name one that does not exist, so that one setting serves a workstation and a CI job.
 */
clplace_status clp_machine_match_all(clp_machine *machine, const clp_selector *selector,
                                     clp_device_list *matched);

/* The error for a machine without a CPU device, which says what to do about it. */
clplace_status clp_machine_fail_without_cpu(const clp_machine *machine);

/* The device's health, unless it is excluded. */
void clp_machine_diagnose(const clp_machine *machine, const clp_device *device,
                          clp_diagnosis *diagnosis);

/* May be NULL. */
const clp_topology *clp_machine_topology(clp_machine *machine);

/* The first call takes some 20 ms. Returns NULL if memory is short. */
const clp_missing_list *clp_machine_missing(clp_machine *machine);

/* This holds for every runtime of the process, and only for GPUs. NULL stands for all of them. */
void clp_disable_gpus(const clp_device_list *devices);
bool clp_is_disabled(const clp_device *device);

#endif
