/*
 * Page-locked host memory, from which a discrete GPU's copy engine works while the host and the
 * kernels go on. With ordinary memory a driver stages the copy itself, and may block for it.
 */
#ifndef CLP_DEVICE_PINNED_H
#define CLP_DEVICE_PINNED_H

#include "device/device.h"

enum {
    CLP_PINNED_HALF_BYTES = 4 << 20
};

/*
 * The memory is allocated at first use. Returns NULL if the device has no use for it, or if host
 * memory is short.
 */
clp_pinned *clp_pinned_create(const clp_device *device);
void clp_pinned_destroy(clp_pinned *pinned, const clp_device *device); /* accepts NULL */

/*
 * Locks and returns the pinned memory of one direction, which has two halves for double buffering.
 * Returns NULL if there is none; only otherwise must clp_pinned_give() follow.
 */
char *clp_pinned_take(const clp_device *device, bool is_upload);
void clp_pinned_give(const clp_device *device, bool is_upload);

#endif
