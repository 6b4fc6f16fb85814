#include "memory/pinned_transfer.h"

#include "device/pinned.h"

/* Below this, the driver's own staging is as good. */
enum {
    LEAST_BYTES = 1 << 20
};

/* One half of the pinned memory, and the part of the host view that is in it. */
typedef struct half {
    char *memory;
    clp_view part;
    cl_event event; /* NULL while it is free */
} half;

typedef struct pinned_transfer {
    cl_command_queue queue;
    cl_mem buffer;
    int64_t offset;
    bool is_upload;
    half halves[2];
} pinned_transfer;

static const char *name_of(const pinned_transfer *transfer)
{
    return transfer->is_upload ? "an upload" : "a download";
}

static clp_view staged(const half *held)
{
    return clp_view_dense(held->memory, held->part.type, held->part.rank, held->part.shape);
}

static clplace_status finish_half(const pinned_transfer *transfer, half *held)
{
    if (!held->event)
        return CLPLACE_OK;
    const clplace_status status = clp_cl_wait(held->event, name_of(transfer));
    clp_cl_replace_event(&held->event, NULL);
    const clp_view arrived = staged(held);
    if (status == CLPLACE_OK && !transfer->is_upload)
        clp_view_copy(&held->part, &arrived);
    return status;
}

static clplace_status start_half(pinned_transfer *transfer, half *held, const clp_view *part)
{
    CLP_TRY(finish_half(transfer, held));
    held->part = *part;
    const clp_view leaving = staged(held);
    const size_t offset = (size_t)transfer->offset;
    const size_t bytes = (size_t)clp_view_bytes(part);
    transfer->offset += (int64_t)bytes;
    cl_event event = NULL;
    if (transfer->is_upload)
        clp_view_copy(&leaving, part);
    CLP_TRY(clp_cl_check(transfer->is_upload
                             ? clEnqueueWriteBuffer(transfer->queue, transfer->buffer, CL_FALSE,
                                                    offset, bytes, held->memory, 0, NULL, &event)
                             : clEnqueueReadBuffer(transfer->queue, transfer->buffer, CL_FALSE,
                                                   offset, bytes, held->memory, 0, NULL, &event),
                         name_of(transfer)));
    held->event = event;
    return clp_cl_check(clFlush(transfer->queue), name_of(transfer));
}

/*
 * Each part is a run in C order: it has one index on the axes before `axis`, and spans those after
 * it.
 */
static clplace_status transfer_all(pinned_transfer *transfer, const clp_view *host)
{
    int axis = host->rank - 1;
    int64_t index_bytes = (int64_t)clplace_type_size(host->type);
    for (; axis > 0 && index_bytes * host->shape[axis] <= CLP_PINNED_HALF_BYTES; axis--)
        index_bytes *= host->shape[axis];
    const int64_t step = CLP_PINNED_HALF_BYTES / index_bytes;
    clp_region region = clp_region_whole(host->rank, host->shape);
    for (int outer = 0; outer < axis; outer++)
        region.count[outer] = 1;
    int turn = 0;
    do {
        for (int64_t first = 0; first < host->shape[axis]; first += step, turn = 1 - turn) {
            region.start[axis] = first;
            region.count[axis] = clp_min(step, host->shape[axis] - first);
            const clp_view part = clp_view_part(host, &region);
            CLP_TRY(start_half(transfer, &transfer->halves[turn], &part));
        }
    } while (clp_index_next(region.start, host->shape, axis));
    CLP_TRY(finish_half(transfer, &transfer->halves[turn]));
    return finish_half(transfer, &transfer->halves[1 - turn]);
}

bool clp_pinned_transfer(const clp_device *device, cl_mem buffer, int64_t offset,
                         const clp_view *host, bool is_upload, clplace_status *status)
{
    char *memory = clp_view_bytes(host) >= LEAST_BYTES ? clp_pinned_take(device, is_upload) : NULL;
    if (!memory)
        return false;
    pinned_transfer transfer = {
        clp_device_transfer_queue(device, is_upload), buffer, offset, is_upload,
        .halves = {{.memory = memory}, {.memory = memory + CLP_PINNED_HALF_BYTES}}};
    *status = transfer_all(&transfer, host);
    for (int i = 0; i < 2; i++) {
        clp_cl_wait_unchecked(transfer.halves[i].event); /* a failure may have left one running */
        clp_cl_replace_event(&transfer.halves[i].event, NULL);
    }
    clp_pinned_give(device, is_upload);
    return true;
}
