/* Large transfers through pinned memory: one half is on its way while the host copies the other. */
#ifndef CLP_MEMORY_PINNED_TRANSFER_H
#define CLP_MEMORY_PINNED_TRANSFER_H

#include "device/device.h"
#include "memory/view.h"

/*
 * Copies between a host view at any strides and the run of a buffer that starts at `offset`.
 * Complete on return. Returns false, having done nothing, for a small transfer or without such
 * memory.
 */
bool clp_pinned_transfer(const clp_device *device, cl_mem buffer, int64_t offset,
                         const clp_view *host, bool is_upload, clplace_status *status);

#endif
