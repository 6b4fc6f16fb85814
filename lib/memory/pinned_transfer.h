/*
 * Large transfers, double buffered: the device copies one half of the pinned memory while the host
 * fills or empties the other.
 */
#ifndef CLP_MEMORY_PINNED_TRANSFER_H
#define CLP_MEMORY_PINNED_TRANSFER_H

#include "device/device.h"
#include "memory/view.h"

/*
 * Copies between a host view at any strides and the run of a buffer that starts at `offset`. The
 * copy is complete on return. Returns false, having done nothing, if the transfer is small or the
 * device has no pinned memory.
 */
bool clp_pinned_transfer(const clp_device *device, cl_mem buffer, int64_t offset,
                         const clp_view *host, bool is_upload, clplace_status *status);

#endif
