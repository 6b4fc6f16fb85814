#include "device/discovery.h"

#include "base/text.h"
#include "device/hip.h"
#include "device/listing.h"
#include "device/pocl_cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* The platform after a skipped driver's has moved up to the same index. */
static int loader_order(const clp_device *a, const clp_device *b)
{
    const int order = a->platform.index == b->platform.index
                          ? compare(b->is_remembered, a->is_remembered)
                          : compare(a->platform.index, b->platform.index);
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
            !clp_device_is_gpu(other) || other->platform.id == held->platform.id)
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

static int vendor_number(const clp_inventory *list, const clp_device *device)
{
    int number = 0;
    for (const clp_device *other = list->devices; other < list->devices + list->count; other++)
        number += clp_device_is_numbered(other) && other->vendor == device->vendor &&
                  loader_order(other, device) < 0;
    return number;
}

static int number_at_address(const clp_inventory *list, const clp_device *device)
{
    int number = 0;
    for (const clp_device *other = list->devices; other < list->devices + list->count; other++)
        number += device->pci != CLP_NO_PCI_ADDRESS && other->pci == device->pci &&
                  other->platform.id == device->platform.id && loader_order(other, device) < 0;
    return number;
}

static void name_devices(clp_inventory *list)
{
    bool has_cpu = false;
    for (int i = 0; i < list->count; i++) {
        clp_device *device = &list->devices[i];
        device->index = i;
        device->number_at_address = number_at_address(list, device);
        if (clp_device_is_numbered(device)) {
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

clplace_status clp_discover(const clp_settings *settings, double retry_seconds, clp_inventory *list)
{
    list->count = list->skipped_count = 0;
    list->driver_names[0] = '\0';
    list->pocl_problem = clp_pocl_cache_choose(settings);
    const clp_driver_records records = clp_driver_records_open(settings);
    const clplace_status status = clp_list_devices(&records, retry_seconds, list);
    if (status != CLPLACE_OK) {
        list->count = 0;
        return status;
    }
    if (list->skipped_count > 0)
        clp_driver_records_add_gpus(&records, list);
    if (list->pocl_problem)
        exclude_pocl(list, list->pocl_problem);
    find_second_listings(list);
    qsort(list->devices, (size_t)list->count, sizeof *list->devices, listing_order);
    find_second_listings(list); /* again, because sorting moved the indices */
    name_devices(list);
    clp_hip_apply(list);
    if (list->skipped_count == 0)
        clp_driver_records_keep_gpus(&records, list);
    return CLPLACE_OK;
}
