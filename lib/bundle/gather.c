#include "bundle/gather.h"

#include "base/cancel.h"
#include "exec/entry.h"

#include <clplace/memory.h>

#include <stdlib.h>

enum {
    BAND_BYTES = 16 << 20
};

/* Arrays that follow each other along an axis. A whole array is the case of one. */
typedef struct shards {
    clplace_array *const *parts;
    size_t count;
    int axis;
} shards;

static clplace_status fetch_in_order(clplace_runtime *runtime, const clp_view *source,
                                     const clp_view *host)
{
    clp_call call;
    clplace_report unseen;
    CLP_TRY(clp_call_begin(&call, runtime, &unseen, NULL));
    return clp_execute_copy(source, host, &call);
}

static clplace_status fetch(clp_gathering *work, const clp_view *source, const clp_view *host)
{
    clplace_status status = CLPLACE_OK;
    if (!source->storage)
        clp_view_copy(host, source);
    else if (source->storage->home.device->is_adopted) /* to keep order with the application */
        status = fetch_in_order(work->runtime, source, host);
    else
        status =
            clp_storage_fetch(source, host); /* This works even on a device that runs no kernels. */
    work->source_failed = status != CLPLACE_OK;
    return status;
}

/* Fills `host` with the rows of the whole from `first_row` on. */
static clplace_status assemble(clp_gathering *work, shards given, int64_t first_row,
                               const clp_view *host)
{
    int64_t corner[CLPLACE_MAX_RANK] = {-first_row}; /* the shard's, counted from the host's */
    for (size_t i = 0; i < given.count; i++) {
        const clp_view *shard = &given.parts[i]->view;
        clp_region from = {.rank = shard->rank};
        clp_region to = from;
        for (int axis = 0; axis < shard->rank; axis++) {
            const int64_t end = clp_min(corner[axis] + shard->shape[axis], host->shape[axis]);
            to.start[axis] = clp_max(corner[axis], 0);
            from.start[axis] = to.start[axis] - corner[axis];
            to.count[axis] = from.count[axis] = clp_max(end - to.start[axis], 0);
        }
        corner[given.axis] += shard->shape[given.axis];
        if (clp_region_cells(&to) == 0)
            continue;
        const clp_view source = clp_view_part(shard, &from);
        const clp_view target = clp_view_part(host, &to);
        CLP_TRY(fetch(work, &source, &target));
    }
    return CLPLACE_OK;
}

/* Devices share no context, so elements cross the host, in bands of whole rows. */
static clplace_status send_bands(clp_gathering *work, shards given, const clp_view *target)
{
    const int64_t row_bytes = clp_view_bytes(target) / target->shape[0];
    const int64_t rows = clp_min(clp_divide_up(BAND_BYTES, row_bytes), target->shape[0]);
    void *data = malloc((size_t)(rows * row_bytes));
    clplace_status status = data ? CLPLACE_OK : clp_fail_host_memory();
    clp_region band = clp_region_whole(target->rank, target->shape);
    for (; status == CLPLACE_OK && band.start[0] < target->shape[0]; band.start[0] += rows) {
        band.count[0] = clp_min(rows, target->shape[0] - band.start[0]);
        const clp_view host = clp_view_dense(data, target->type, band.rank, band.count);
        const clp_view part = clp_view_part(target, &band);
        status = assemble(work, given, band.start[0], &host);
        if (status == CLPLACE_OK)
            status = clp_storage_write(&part, &host);
    }
    free(data);
    return status;
}

static clplace_status fill(clp_gathering *work, shards given, const clp_view *target)
{
    if (clp_view_bytes(target) == 0)
        return CLPLACE_OK;
    if (!target->storage)
        return assemble(work, given, 0, target);
    if (given.count == 1 && !given.parts[0]->view.storage)
        return clp_storage_write(target, &given.parts[0]->view);
    return send_bands(work, given, target);
}

static bool is_in_place(const clp_gathering *work, const clplace_array *part)
{
    const clp_storage *storage = part->view.storage;
    return storage && work->home ? storage->home.device == work->home->device
                                 : !storage && !work->home;
}

static clplace_status join(clp_gathering *work, const clplace_entry *facts, shards given,
                           clplace_array **array)
{
    work->source_failed = false;
    if (given.count == 1 && is_in_place(work, given.parts[0])) {
        const clplace_status validity = clplace_array_synchronize(given.parts[0]);
        work->source_failed = validity != CLPLACE_OK;
        return work->source_failed ? validity : clp_array_create(given.parts[0], array);
    }
    const clp_view model = clp_view_dense(NULL, facts->type, facts->rank, facts->shape);
    CLP_TRY(clp_array_allocate(work->runtime, work->home, model.type, &model, array));
    return clp_array_keep_if(array, fill(work, given, &(*array)->view));
}

/*
 * A replica that is already at the destination is preferred. One that is invalid or out of reach is
 * skipped.
 */
static clplace_status pick_replica(clp_gathering *work, const clp_entry *entry,
                                   clplace_array **array)
{
    clplace_status status = CLPLACE_OK;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < entry->facts.part_count; i++) {
            if (is_in_place(work, entry->parts[i]) != (pass == 0))
                continue;
            status = join(work, &entry->facts, (shards){&entry->parts[i], 1, 0}, array);
            if (!work->source_failed)
                return status;
        }
    }
    return status;
}

clplace_status clp_gather(clp_gathering *work, const clp_entry *entry, clplace_array **array)
{
    CLP_TRY(clp_cancel_check());
    const clplace_entry *facts = &entry->facts;
    const shards given = {entry->parts, facts->part_count, facts->axis};
    return clp_about_entry(entry->name, facts->kind == CLPLACE_ENTRY_REPLICATED
                                            ? pick_replica(work, entry, array)
                                            : join(work, facts, given, array));
}
