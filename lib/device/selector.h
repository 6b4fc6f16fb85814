/* The grammar of selectors. docs/devices.md says what each means. */
#ifndef CLP_DEVICE_SELECTOR_H
#define CLP_DEVICE_SELECTOR_H

#include "device/discovery.h"

typedef enum clp_item_kind {
    CLP_ITEM_AUTO,
    CLP_ITEM_ALL,
    CLP_ITEM_ANY_GPU,
    CLP_ITEM_VENDOR,
    /* Each of the following names one device, which must exist. */
    CLP_ITEM_CPU,
    CLP_ITEM_DISK,
    CLP_ITEM_GPU_NUMBER,
    CLP_ITEM_VENDOR_NUMBER,
    CLP_ITEM_PCI,
    CLP_ITEM_OPENCL
} clp_item_kind;

typedef struct clp_selector_item {
    clp_item_kind kind;
    bool removes; /* it came after a minus sign */
    clp_vendor vendor;
    int64_t number; /* of the GPU, its PCI address, or the D of opencl:P:D */
    int64_t platform;
    char text[48]; /* in lower case, without the sign */
} clp_selector_item;

typedef struct clp_selector {
    clp_selector_item items[CLP_MAX_DEVICES];
    int count; /* at least one item adds devices */
} clp_selector;

/* A NULL text means "auto". Parsing makes no OpenCL call. */
clplace_status clp_selector_parse(const char *text, clp_selector *selector);

static inline bool clp_item_names_one(const clp_selector_item *item)
{
    return item->kind >= CLP_ITEM_CPU;
}

/* Whether the item covers the device, whatever its health. "gpu" and "auto" cover every GPU. */
bool clp_item_covers(const clp_selector_item *item, const clp_device *device);

#endif
