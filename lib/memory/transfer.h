/*
 * Raw copies between host memory and buffers, on the device's transfer queues. No work that
 * conflicts with one may still be queued, and each is complete on return.
 */
#ifndef CLP_MEMORY_TRANSFER_H
#define CLP_MEMORY_TRANSFER_H

#include "device/device.h"
#include "memory/view.h"

/* Whether a region of a view is one run of bytes in C order. */
bool clp_is_run(const clp_view *view, const clp_region *region);

/* Whether the device can work on this region of a host view where it lies. */
bool clp_can_borrow(const clp_device *device, const clp_view *view, const clp_region *region);

/* Creates a buffer over the caller's memory, to release with clp_cl_release_buffer(). */
clplace_status clp_borrow(const clp_device *device, const clp_view *view, const clp_region *region,
                          bool is_written, cl_mem *buffer);

/* Makes `buffer` hold a region of a host view. */
clplace_status clp_upload(const clp_device *device, cl_mem buffer, const clp_view *view,
                          const clp_region *region);

/* `stored` says where the elements lie in the buffer. It has the shape and type of `host`. */
clplace_status clp_write_buffer(const clp_device *device, cl_mem buffer, const clp_view *stored,
                                const clp_view *host);
clplace_status clp_read_buffer(const clp_device *device, cl_mem buffer, const clp_view *stored,
                               const clp_view *host);

/*
 * Copies a buffer's first `bytes` to another device through the host, and tells which side failed.
 */
clplace_status clp_send_buffer(const clp_device *from, cl_mem source, const clp_device *to,
                               cl_mem target, int64_t bytes, bool *source_failed);

#endif
