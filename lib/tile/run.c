#include "tile/run.h"

#include "compute/walk.h"
#include "memory/transfer.h"
#include "tile/residence.h"

_Static_assert((int)CLP_MAX_OPERANDS <= CLP_MAX_SOURCES, "each device array can be a source");

/* Where an operand's buffer comes from. */
typedef enum buffer_source {
    ABSENT,
    OWN_BUFFER,
    DEVICE_COPY,
    KEPT,
    BORROWED,
    HOST_COPY
} buffer_source;

/* An operand as one tile sees it. */
typedef struct binding {
    clp_operand operand; /* This is the operation's operand, or a view of its host region. */
    clp_region region;
    clp_region stored; /* Only this part of a written operand is stored. */
    buffer_source source;
} binding;

typedef struct tile_run {
    const clp_operation *operation;
    const clp_tile_request *request;
    const clp_region *tile;
    clp_batch batch;
    binding *bindings;
    cl_mem buffers[CLP_MAX_OPERANDS];
    clp_use uses[CLP_MAX_OPERANDS];
    int use_count;
    bool has_written; /* A device array has been written, or may have been. */
} tile_run;

/* An output's halo holds wrong values, which must not reach the caller's memory. */
static bool writes_halo(const clp_operand *operand, const clp_region *region,
                        const clp_region *tile)
{
    return operand->is_written && clp_region_cells(region) != clp_region_cells(tile);
}

bool clp_tile_uses_own_buffer(const clp_operation *operation, int operand, const clp_region *tile)
{
    const clp_operand *used = &operation->operands[operand];
    if (clp_operand_keeps_strides(used))
        return true;
    /* Kernels read back what they have written, so a write-only buffer cannot serve. */
    if (!used->view.storage || used->view.storage->is_write_only)
        return false;
    const clp_region region = operation->region(operation, operand, tile);
    return !writes_halo(used, &region, tile) && clp_is_run(&used->view, &region) &&
           clp_view_part(&used->view, &region).offset == 0;
}

static clplace_status gather(tile_run *run, int index)
{
    const clp_view *view = &run->bindings[index].operand.view;
    const clp_region *region = &run->bindings[index].region;
    const clp_view dense = clp_view_dense(NULL, view->type, region->rank, region->count);
    for (int i = 0; i < clp_piece_count(region, view->shape); i++) {
        const clp_piece piece = clp_piece_at(region, view->shape, i);
        const clp_view to = clp_view_part(&dense, &piece.in_storage);
        const clp_view from = clp_view_part(view, &piece.in_array);
        CLP_TRY(clp_copy_strided(&run->batch, run->buffers[index], &to,
                                 view->storage->buffer.memory, &from));
    }
    return CLPLACE_OK;
}

static buffer_source choose_source(const tile_run *run, int index)
{
    const clp_operand *operand = &run->bindings[index].operand;
    const clp_region *region = &run->bindings[index].region;
    if (operand->view.storage)
        return clp_tile_uses_own_buffer(run->operation, index, run->tile) ? OWN_BUFFER
                                                                          : DEVICE_COPY;
    if (run->request->kept[index])
        return KEPT;
    /* Queued work outlasts the call, and so may outlast the caller's memory. */
    const bool borrows = !clp_operation_is_queued(run->operation) &&
                         !writes_halo(operand, region, &run->bindings[index].stored) &&
                         clp_can_borrow(run->batch.engine->device, &operand->view, region);
    return borrows ? BORROWED : HOST_COPY;
}

static clplace_status provide(tile_run *run, int index)
{
    const clp_operand *operand = &run->bindings[index].operand;
    const clp_view *view = &operand->view;
    const clp_device *device = run->batch.engine->device;
    const clp_region *region = &run->bindings[index].region;
    const int64_t bytes = clp_region_cells(region) * (int64_t)clplace_type_size(view->type);
    cl_mem *buffer = &run->buffers[index];
    if (run->bindings[index].source == OWN_BUFFER || run->bindings[index].source == KEPT) {
        *buffer = view->storage ? view->storage->buffer.memory : run->request->kept[index];
        return CLPLACE_OK;
    }
    if (run->bindings[index].source == BORROWED)
        return clp_borrow(device, view, region, operand->is_written, buffer);
    if (run->bindings[index].source == HOST_COPY && !operand->is_written) {
        CLP_TRY(clp_batch_upload_buffer(&run->batch, bytes, buffer));
        return clp_upload(device, *buffer, view, region);
    }
    CLP_TRY(clp_batch_scratch(&run->batch, bytes, buffer));
    return operand->is_written ? CLPLACE_OK : gather(run, index);
}

/* Stores a written operand's tile in its array, where a command of the batch can do that. */
static clplace_status enqueue_store(tile_run *run, int index)
{
    const clp_view *view = &run->bindings[index].operand.view;
    const clp_view part = clp_view_part(view, &run->bindings[index].stored);
    /* This read copies nothing, but OpenCL needs it to make borrowed host memory current. */
    if (run->bindings[index].source == BORROWED)
        return clp_batch_read(&run->batch, run->buffers[index], part.data, clp_view_bytes(&part));
    if (run->bindings[index].source != DEVICE_COPY)
        return CLPLACE_OK;
    const clp_view held = clp_view_held(NULL, view->type, &run->bindings[index].region, run->tile);
    run->batch.has_launched = false;
    const clplace_status status = clp_copy_strided(&run->batch, view->storage->buffer.memory, &part,
                                                   run->buffers[index], &held);
    run->has_written |= status == CLPLACE_OK || run->batch.has_launched;
    return status;
}

/* Only a kernel on an array's own buffer changes the array. The others work in scratch. */
static clplace_status compute(tile_run *run)
{
    const clp_operation *operation = run->operation;
    run->batch.has_launched = false;
    if (run->request->enqueue_lock)
        pthread_mutex_lock(run->request->enqueue_lock);
    const clplace_status status =
        operation->enqueue(operation, run->tile, run->buffers, &run->batch);
    if (run->request->enqueue_lock)
        pthread_mutex_unlock(run->request->enqueue_lock);
    for (int i = 0; i < operation->operand_count; i++) {
        if (operation->operands[i].is_written && run->bindings[i].source == OWN_BUFFER)
            run->has_written |= status == CLPLACE_OK || run->batch.has_launched;
    }
    return status;
}

static clplace_status provide_operands(tile_run *run)
{
    for (int i = 0; i < run->use_count; i++)
        CLP_TRY(clp_batch_follow(&run->batch, run->uses[i]));
    for (int i = 0; i < run->operation->operand_count; i++) {
        if (run->bindings[i].source != ABSENT)
            CLP_TRY(provide(run, i));
    }
    return CLPLACE_OK;
}

static clplace_status enqueue_stores(tile_run *run)
{
    for (int i = 0; i < run->operation->operand_count; i++) {
        if (run->operation->operands[i].is_written)
            CLP_TRY(enqueue_store(run, i));
    }
    return clp_batch_seal(&run->batch);
}

static clplace_status finish_store(tile_run *run)
{
    CLP_TRY(clp_batch_finish(&run->batch));
    for (int i = 0; i < run->operation->operand_count; i++) {
        const clp_operand *operand = &run->bindings[i].operand;
        if (run->bindings[i].source != HOST_COPY || !operand->is_written)
            continue;
        const clp_view held = clp_view_held(NULL, operand->view.type, &run->bindings[i].region,
                                            &run->bindings[i].stored);
        const clp_view part = clp_view_part(&operand->view, &run->bindings[i].stored);
        CLP_TRY(clp_read_buffer(run->batch.engine->device, run->buffers[i], &held, &part));
    }
    return CLPLACE_OK;
}

/*
 * Finds an operand's region for the tile. Host memory that holds just that region is treated as the
 * whole array.
 */
static void locate(tile_run *run, int index, void *host_region)
{
    clp_view *view = &run->bindings[index].operand.view;
    clp_region *region = &run->bindings[index].region;
    run->bindings[index].operand = run->operation->operands[index];
    *region = run->operation->region(run->operation, index, run->tile);
    run->bindings[index].stored = *run->tile;
    if (host_region) {
        *view = clp_view_dense(host_region, view->type, region->rank, region->count);
        *region = run->bindings[index].stored = clp_region_whole(view->rank, view->shape);
    }
}

/* Returns whether the tile writes a device array. */
static bool bind_operands(tile_run *run)
{
    const clp_tile_request *request = run->request;
    const clp_operation *operation = run->operation;
    bool writes_array = false;
    for (int i = 0; i < operation->operand_count; i++) {
        const clp_operand *operand = &operation->operands[i];
        run->bindings[i].source = ABSENT;
        if (!operand->view.type)
            continue;
        locate(run, i, request->host_regions[i]);
        run->bindings[i].source = choose_source(run, i);
        if (!run->bindings[i].operand.view.storage)
            continue;
        const clp_access access = !operand->is_written ? CLP_READS
                                  : request->is_first && clp_operation_replaces(operation, i)
                                      ? CLP_REPLACES
                                      : CLP_UPDATES;
        run->uses[run->use_count++] = (clp_use){&operand->view.storage->history, access};
        writes_array |= operand->is_written;
    }
    run->batch.uses_arrays = run->use_count > 0;
    return writes_array;
}

clplace_status clp_tile_run(const clp_operation *operation, clp_engine *engine,
                            clp_tile_request *request, clp_build_costs *costs)
{
    binding bindings[CLP_MAX_OPERANDS];
    tile_run run = {operation, request, request->tile, .batch = {.engine = engine, .costs = costs},
                    .bindings = bindings};
    const bool writes_array = bind_operands(&run);
    const bool is_queued = clp_operation_is_queued(operation);
    CLP_TRY(clp_pool_reserve(engine->pool, request->bytes));
    clplace_status status = provide_operands(&run);
    if (status == CLPLACE_OK)
        status = compute(&run);
    if (status == CLPLACE_OK)
        status = enqueue_stores(&run);
    if (status == CLPLACE_OK && !is_queued)
        status = finish_store(&run);
    if (status == CLPLACE_OK) {
        request->readbacks = run.batch.readbacks;
        run.batch.readbacks = NULL;
    }
    request->has_written = run.has_written;
    for (int i = 0; i < run.use_count && status != CLPLACE_OK; i++) {
        if (run.uses[i].access == CLP_REPLACES)
            run.uses[i].access = CLP_UPDATES;
    }
    if (is_queued || (writes_array && status == CLPLACE_OK))
        clp_batch_submit(&run.batch, run.uses, run.use_count, status != CLPLACE_OK);
    clp_batch_release(&run.batch);
    for (int i = 0; i < operation->operand_count; i++) {
        if (run.bindings[i].source == BORROWED && run.buffers[i])
            clp_cl_release_buffer(run.buffers[i]);
    }
    clp_pool_unreserve(engine->pool, request->bytes);
    return status;
}

clp_traffic clp_tile_traffic(const clp_operation *operation, clp_engine *engine,
                             const clp_tile_request *request)
{
    binding bindings[CLP_MAX_OPERANDS];
    tile_run run = {operation, request, request->tile, .batch = {.engine = engine},
                    .bindings = bindings};
    (void)bind_operands(&run);
    clp_traffic traffic = {0};
    for (int i = 0; i < operation->operand_count; i++) {
        if (run.bindings[i].source == ABSENT)
            continue;
        const clp_operand *operand = &run.bindings[i].operand;
        const double size = (double)clplace_type_size(operand->view.type);
        if (run.bindings[i].source == BORROWED)
            traffic.borrowed_bytes += size * (double)clp_region_cells(&run.bindings[i].region);
        if (run.bindings[i].source != HOST_COPY)
            continue;
        clp_work *transfers = operand->is_written ? &traffic.down : &traffic.up;
        transfers->starts++;
        transfers->bytes +=
            size * (double)clp_region_cells(operand->is_written ? &run.bindings[i].stored
                                                                : &run.bindings[i].region);
    }
    return traffic;
}
