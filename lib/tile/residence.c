#include "tile/residence.h"

#include <stdlib.h>

clp_device *clp_operation_home(const clp_operation *operation)
{
    clp_device *home = NULL;
    for (int i = 0; i < operation->operand_count; i++) {
        const clp_storage *storage = operation->operands[i].view.storage;
        if (storage && operation->operands[i].is_written)
            return storage->home.device;
        if (storage && !home)
            home = storage->home.device;
    }
    return home;
}

bool clp_operation_is_queued(const clp_operation *operation)
{
    for (int i = 0; i < operation->operand_count; i++) {
        if (operation->operands[i].is_written && !operation->operands[i].view.storage)
            return false;
    }
    return !operation->collect;
}

/*
 * Returns the operand's storage if it is on a device and `is_written` matches, and otherwise NULL.
 */
static clp_storage *storage_of(const clp_operation *operation, int operand, bool is_written)
{
    const clp_operand *found = &operation->operands[operand];
    return found->is_written == is_written ? found->view.storage : NULL;
}

bool clp_operation_is_bound(const clp_operation *operation)
{
    for (int i = 0; i < operation->operand_count; i++) {
        if (storage_of(operation, i, true))
            return true;
    }
    return false;
}

static bool reads(const clp_operation *operation, const clp_storage *storage)
{
    for (int i = 0; i < operation->operand_count; i++) {
        const clp_storage *input = storage_of(operation, i, false);
        if (input && storage && input->root == storage->root)
            return true;
    }
    return false;
}

bool clp_operation_is_in_place(const clp_operation *operation)
{
    for (int i = 0; i < operation->operand_count; i++) {
        if (reads(operation, storage_of(operation, i, true)))
            return true;
    }
    return false;
}

bool clp_operation_replaces(const clp_operation *operation, int operand)
{
    const clp_view *view = &operation->operands[operand].view;
    return clp_covers_storage(view) && !reads(operation, view->storage);
}

clplace_status clp_check_readable(const clp_operation *operation)
{
    for (int i = 0; i < operation->operand_count; i++) {
        const clp_storage *input = storage_of(operation, i, false);
        if (input && input->is_write_only)
            return clp_fail_argument("the %s would read a buffer that is CL_MEM_WRITE_ONLY",
                                     operation->name);
    }
    return CLPLACE_OK;
}

clplace_status clp_await_inputs(const clp_operation *operation)
{
    for (int i = 0; i < operation->operand_count; i++) {
        if (storage_of(operation, i, false))
            CLP_TRY(clp_storage_await(storage_of(operation, i, false)));
    }
    return CLPLACE_OK;
}

void clp_invalidate_outputs(const clp_operation *operation)
{
    for (int i = 0; i < operation->operand_count; i++) {
        clp_storage *storage = storage_of(operation, i, true);
        if (storage)
            clp_timeline_set_valid(storage->home.timeline, &storage->history, false);
    }
}

static clplace_status pull_to_host(clp_operation *operation, int operand, bool keeps_contents,
                                   clp_host_copies *copies, bool *source_failed)
{
    clp_view *view = &operation->operands[operand].view;
    void *cells = malloc((size_t)clp_view_bytes(view));
    if (!cells)
        return clp_fail_host_memory();
    const clp_view host = clp_view_dense(cells, view->type, view->rank, view->shape);
    const clplace_status status = keeps_contents ? clp_storage_fetch(view, &host) : CLPLACE_OK;
    *source_failed = status != CLPLACE_OK;
    if (status != CLPLACE_OK) {
        free(cells);
        return status;
    }
    copies->entries[copies->count].operand = operand;
    copies->entries[copies->count].cells = cells;
    copies->entries[copies->count++].exported =
        operation->operands[operand].is_written ? *view : host;
    *view = host;
    return CLPLACE_OK;
}

clplace_status clp_fetch_inputs(clp_operation *operation, const clp_device *except,
                                clp_host_copies *copies, bool *source_failed)
{
    for (int i = 0; i < operation->operand_count; i++) {
        const clp_storage *input = storage_of(operation, i, false);
        if (input && input->home.device != except)
            CLP_TRY(pull_to_host(operation, i, true, copies, source_failed));
    }
    return CLPLACE_OK;
}

static clplace_status replace_exported(clp_operation *operation, int operand, bool keeps_contents,
                                       clp_host_copies *copies, bool *source_failed)
{
    /* Work that writes to the host is not queued, so nothing else would notice an invalid input. */
    const clplace_status validity = clp_await_inputs(operation);
    *source_failed = validity != CLPLACE_OK;
    CLP_TRY(validity);
    return pull_to_host(operation, operand, keeps_contents, copies, source_failed);
}

static clplace_status move_output(const clp_view *view, const clp_engine *engine,
                                  bool keeps_contents, bool *source_failed)
{
    const bool keeps = keeps_contents || !clp_covers_storage(view);
    CLP_TRY(clp_storage_move(view->storage, clp_engine_home(engine), keeps, source_failed));
    clp_pool_note_fallback(engine->pool);
    if (!keeps)
        clp_timeline_set_valid(engine->timeline, &view->storage->history, false);
    return CLPLACE_OK;
}

clplace_status clp_relocate(clp_operation *operation, const clp_engine *engine, bool keeps_outputs,
                            clp_host_copies *copies, bool *source_failed)
{
    /* Inputs come first, so that the outputs are left alone if an input cannot be fetched. */
    CLP_TRY(clp_fetch_inputs(operation, engine->device, copies, source_failed));
    for (int i = 0; i < operation->operand_count; i++) {
        const clp_storage *output = storage_of(operation, i, true);
        if (!output || output->home.device == engine->device)
            continue;
        CLP_TRY(
            output->is_shared
                ? replace_exported(operation, i, keeps_outputs, copies, source_failed)
                : move_output(&operation->operands[i].view, engine, keeps_outputs, source_failed));
    }
    return CLPLACE_OK;
}

clplace_status clp_restore_exported(clp_operation *operation, const clp_host_copies *copies,
                                    clplace_status status)
{
    for (int i = 0; i < copies->count; i++) {
        const clp_view *exported = &copies->entries[i].exported;
        clp_view *view = &operation->operands[copies->entries[i].operand].view;
        if (!exported->storage)
            continue;
        if (status == CLPLACE_OK)
            status =
                clp_device_blame(exported->storage->home.device, clp_storage_write(exported, view));
        *view = *exported;
    }
    return status;
}

void clp_host_copies_clear(clp_host_copies *copies)
{
    for (int i = 0; i < copies->count; i++)
        free(copies->entries[i].cells);
}
