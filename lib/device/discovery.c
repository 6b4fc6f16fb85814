#include "device/discovery.h"

#include "base/signals.h"
#include "base/text.h"
#include "device/describe.h"
#include "device/pocl_cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_PLATFORMS = 32,
    PLATFORM_NOT_FOUND_KHR = -1001
};

static clplace_status list_platform(clp_inventory *list, const clp_logger *logger,
                                    cl_platform_id id, int index)
{
    clp_platform platform;
    CLP_TRY(clp_describe_platform(id, index, &platform));
    list->has_pocl |= platform.is_pocl;
    cl_device_id ids[CLP_MAX_DEVICES];
    cl_uint count = 0;
    const cl_int code = clGetDeviceIDs(id, CL_DEVICE_TYPE_ALL, CLP_MAX_DEVICES, ids, &count);
    if (code == CL_DEVICE_NOT_FOUND)
        return CLPLACE_OK;
    CLP_TRY(clp_cl_check(code, "listing its devices"));
    for (int i = 0; i < (int)count && i < CLP_MAX_DEVICES && list->count < CLP_MAX_DEVICES; i++) {
        if (clp_describe_device(&platform, ids[i], i, &list->devices[list->count]) == CLPLACE_OK)
            list->count++;
        else
            clp_log(logger, CLPLACE_LOG_WARNING, "skipping opencl:%d:%d: %s", index, i,
                    clplace_error_message());
    }
    return CLPLACE_OK;
}

static clplace_status list_platforms(clp_inventory *list, const clp_logger *logger)
{
    cl_platform_id ids[MOST_PLATFORMS];
    cl_uint count = 0;
    const cl_int code = clGetPlatformIDs(MOST_PLATFORMS, ids, &count);
    if (code == PLATFORM_NOT_FOUND_KHR)
        return CLPLACE_OK;
    if (clp_cl_check(code, "listing the OpenCL platforms") != CLPLACE_OK)
        return CLPLACE_ERROR_NO_DEVICE;
    for (int i = 0; i < (int)count && i < MOST_PLATFORMS; i++) {
        if (list_platform(list, logger, ids[i], i) != CLPLACE_OK)
            clp_log(logger, CLPLACE_LOG_WARNING, "skipping OpenCL platform %d: %s", i,
                    clplace_error_message());
    }
    return CLPLACE_OK;
}

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int loader_order(const clp_device *a, const clp_device *b)
{
    const int order = compare(a->platform.index, b->platform.index);
    return order ? order : compare(a->index_in_platform, b->index_in_platform);
}

/* Among the listings of one card: its vendor's own, then other platforms', then unfit ones. */
static int listing_rank(const clp_device *device)
{
    if (clp_device_is_unfit(device))
        return 2;
    return device->vendor != CLP_VENDOR_OTHER && device->vendor == device->platform.vendor ? 0 : 1;
}

/* The listing that stands for the card. Partitions of a card share an address on one platform. */
static int best_listing(const clp_inventory *list, int index)
{
    const clp_device *device = &list->devices[index];
    int best = index;
    for (int i = 0; i < list->count; i++) {
        const clp_device *other = &list->devices[i];
        const clp_device *held = &list->devices[best];
        if (device->pci == CLP_NO_PCI_ADDRESS || other->pci != device->pci ||
            !clp_device_is_gpu(other) || other->platform.index == held->platform.index)
            continue;
        const int order = compare(listing_rank(other), listing_rank(held));
        if ((order ? order : loader_order(other, held)) < 0)
            best = i;
    }
    return best;
}

static void find_second_listings(clp_inventory *list)
{
    for (int i = 0; i < list->count; i++) {
        const int best = best_listing(list, i);
        list->devices[i].same_card_as = best == i ? -1 : best;
    }
}

/* Among CPU devices: PoCL's, then other real ones, then simulators, then unfit ones. */
static int cpu_rank(const clp_device *device)
{
    if (device->kind == CLP_CPU && clp_device_is_unfit(device))
        return 3;
    if (device->kind != CLP_CPU || device->platform.is_pocl)
        return 0;
    return device->limits.is_cpu ? 1 : 2;
}

static int listing_order(const void *first, const void *second)
{
    const clp_device *a = first;
    const clp_device *b = second;
    const int orders[] = {compare(a->same_card_as >= 0, b->same_card_as >= 0),
                          compare(a->kind, b->kind), compare(cpu_rank(a), cpu_rank(b)),
                          compare(a->pci, b->pci)};
    for (size_t i = 0; i < CLP_COUNT(orders); i++) {
        if (orders[i])
            return orders[i];
    }
    return loader_order(a, b);
}

static bool is_numbered(const clp_device *device)
{
    return clp_device_is_gpu(device) && device->same_card_as < 0;
}

static int vendor_number(const clp_inventory *list, const clp_device *device)
{
    int number = 0;
    for (const clp_device *other = list->devices; other < list->devices + list->count; other++)
        number += is_numbered(other) && other->vendor == device->vendor &&
                  loader_order(other, device) < 0;
    return number;
}

static void name_devices(clp_inventory *list)
{
    bool has_cpu = false;
    for (int i = 0; i < list->count; i++) {
        clp_device *device = &list->devices[i];
        device->index = i;
        if (is_numbered(device)) {
            device->vendor_number = vendor_number(list, device);
            (void)snprintf(device->selector, sizeof device->selector, "gpu:%d", i);
        } else if (device->kind == CLP_CPU && !has_cpu) {
            has_cpu = true;
            (void)snprintf(device->selector, sizeof device->selector, "cpu");
        } else {
            (void)snprintf(device->selector, sizeof device->selector, "opencl:%d:%d",
                           device->platform.index, device->index_in_platform);
        }
    }
}

static void exclude_pocl(clp_inventory *list, const char *reason)
{
    for (clp_device *device = list->devices; device < list->devices + list->count; device++) {
        if (device->platform.is_pocl && !clp_device_is_unfit(device))
            clp_text_append(device->unfit_reason, sizeof device->unfit_reason, "%s", reason);
    }
}

clplace_status clp_discover(const clp_settings *settings, clp_inventory *list)
{
    /* Not every driver can be started by two threads at once. */
    static pthread_mutex_t starting_drivers = PTHREAD_MUTEX_INITIALIZER;
    list->count = 0;
    list->pocl_problem = clp_pocl_cache_choose(settings);
    pthread_mutex_lock(&starting_drivers);
    clp_signals_guard_begin();
    clp_signals_block_begin();
    const clplace_status status = list_platforms(list, &settings->logger);
    clp_signals_block_end();
    clp_signals_guard_end();
    pthread_mutex_unlock(&starting_drivers);

    if (list->pocl_problem)
        exclude_pocl(list, list->pocl_problem);
    find_second_listings(list);
    qsort(list->devices, (size_t)list->count, sizeof *list->devices, listing_order);
    find_second_listings(list); /* again, because sorting moved the indices */
    name_devices(list);
    return status;
}
