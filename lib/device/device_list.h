/* Some of a machine's devices, in an order and without repeats. All zero is the empty list. */
#ifndef CLP_DEVICE_DEVICE_LIST_H
#define CLP_DEVICE_DEVICE_LIST_H

#include "base/device_names.h"
#include "device/device.h"

typedef struct clp_device_list {
    int count;
    clp_device *devices[CLP_MAX_DEVICES];
} clp_device_list;

static inline clp_device_list clp_device_list_of(clp_device *device)
{
    return (clp_device_list){1, {device}};
}

/* Returns the device's position, or -1. */
int clp_device_list_find(const clp_device_list *list, const clp_device *device);

static inline bool clp_device_list_has(const clp_device_list *list, const clp_device *device)
{
    return clp_device_list_find(list, device) >= 0;
}

/* Adds the device at the end, unless it is there already. */
void clp_device_list_add(clp_device_list *list, clp_device *device);

#endif
