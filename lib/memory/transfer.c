#include "memory/transfer.h"

#include "memory/pinned_transfer.h"

bool clp_is_run(const clp_view *view, const clp_region *region)
{
    if (clp_piece_count(region, view->shape) > 1)
        return false;
    const clp_view part = clp_view_part(view, region);
    return clp_view_is_dense(&part);
}

bool clp_can_borrow(const clp_device *device, const clp_view *view, const clp_region *region)
{
    return device->limits.is_cpu && clp_is_run(view, region) &&
           (uintptr_t)clp_view_part(view, region).data % clplace_type_size(view->type) == 0;
}

clplace_status clp_borrow(const clp_device *device, const clp_view *view, const clp_region *region,
                          bool is_written, cl_mem *buffer)
{
    const cl_mem_flags access = is_written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    const clp_view part = clp_view_part(view, region);
    cl_int code = CL_SUCCESS;
    *buffer = clCreateBuffer(device->context, access | CL_MEM_USE_HOST_PTR,
                             (size_t)clp_view_bytes(&part), part.data, &code);
    return clp_cl_check(code, "wrapping host memory");
}

static clplace_status complete(cl_int code, cl_event *event, const char *what)
{
    CLP_TRY(clp_cl_check(code, what));
    const clplace_status status = clp_cl_wait(*event, what);
    clp_cl_release_event(*event);
    return status;
}

typedef struct mapping {
    cl_command_queue queue;
    cl_mem buffer;
    char *start;
    clp_view view; /* in host memory */
} mapping;

static clplace_status map(const clp_device *device, cl_mem buffer, const clp_view *stored,
                          cl_map_flags flags, mapping *mapped)
{
    const clp_span span = clp_view_span(stored);
    cl_int code = CL_SUCCESS;
    cl_event event = NULL;
    *mapped =
        (mapping){clp_device_transfer_queue(device, flags != CL_MAP_READ), buffer, .view = *stored};
    mapped->start = clEnqueueMapBuffer(mapped->queue, buffer, CL_FALSE, flags,
                                       (size_t)(stored->offset + span.first),
                                       (size_t)(span.end - span.first), 0, NULL, &event, &code);
    CLP_TRY(complete(code, &event, "mapping a buffer"));
    mapped->view.data = mapped->start - span.first;
    return CLPLACE_OK;
}

static clplace_status unmap(const mapping *mapped)
{
    cl_event event = NULL;
    const cl_int code =
        clEnqueueUnmapMemObject(mapped->queue, mapped->buffer, mapped->start, 0, NULL, &event);
    return complete(code, &event, "unmapping a buffer");
}

clplace_status clp_write_buffer(const clp_device *device, cl_mem buffer, const clp_view *stored,
                                const clp_view *host)
{
    const bool has_gaps = !clp_view_is_dense(stored);
    clplace_status status = CLPLACE_OK;
    if (!has_gaps && clp_pinned_transfer(device, buffer, stored->offset, host, true, &status))
        return status;
    if (!has_gaps && clp_view_is_dense(host)) {
        cl_event event = NULL;
        const cl_int code =
            clEnqueueWriteBuffer(device->upload_queue, buffer, CL_FALSE, (size_t)stored->offset,
                                 (size_t)clp_view_bytes(host), host->data, 0, NULL, &event);
        return complete(code, &event, "an upload");
    }
    mapping mapped;
    CLP_TRY(map(device, buffer, stored, has_gaps ? CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION,
                &mapped));
    clp_view_copy(&mapped.view, host);
    return unmap(&mapped);
}

clplace_status clp_read_buffer(const clp_device *device, cl_mem buffer, const clp_view *stored,
                               const clp_view *host)
{
    clplace_status status = CLPLACE_OK;
    if (clp_view_is_dense(stored) &&
        clp_pinned_transfer(device, buffer, stored->offset, host, false, &status))
        return status;
    if (clp_view_is_dense(stored) && clp_view_is_dense(host)) {
        cl_event event = NULL;
        const cl_int code =
            clEnqueueReadBuffer(device->download_queue, buffer, CL_FALSE, (size_t)stored->offset,
                                (size_t)clp_view_bytes(host), host->data, 0, NULL, &event);
        return complete(code, &event, "a download");
    }
    mapping mapped;
    CLP_TRY(map(device, buffer, stored, CL_MAP_READ, &mapped));
    clp_view_copy(host, &mapped.view);
    return unmap(&mapped);
}

clplace_status clp_upload(const clp_device *device, cl_mem buffer, const clp_view *view,
                          const clp_region *region)
{
    const clp_view stored = clp_view_dense(NULL, view->type, region->rank, region->count);
    if (clp_piece_count(region, view->shape) == 1) {
        const clp_view part = clp_view_part(view, region);
        return clp_write_buffer(device, buffer, &stored, &part);
    }
    mapping mapped;
    CLP_TRY(map(device, buffer, &stored, CL_MAP_WRITE_INVALIDATE_REGION, &mapped));
    clp_view_gather(mapped.start, view, region);
    return unmap(&mapped);
}

clplace_status clp_send_buffer(const clp_device *from, cl_mem source, const clp_device *to,
                               cl_mem target, int64_t bytes, bool *source_failed)
{
    const clp_view stored = clp_view_dense(NULL, CLPLACE_UINT8, 1, &bytes);
    mapping mapped;
    *source_failed = true;
    CLP_TRY(map(from, source, &stored, CL_MAP_READ, &mapped));
    const clplace_status status = clp_write_buffer(to, target, &stored, &mapped.view);
    const clplace_status unmapped = unmap(&mapped);
    *source_failed = status == CLPLACE_OK && unmapped != CLPLACE_OK;
    return status == CLPLACE_OK ? unmapped : status;
}
