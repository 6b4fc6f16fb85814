#include "exec/staging.h"

#include <stdlib.h>

static bool needs_copy(const clp_operation *operation, const clp_view *output)
{
    const bool may_coincide = operation->reads_in_place && output->storage;
    for (int i = 0; i < operation->operand_count; i++) {
        const clp_operand *input = &operation->operands[i];
        if (!input->is_written && clp_view_bytes(&input->view) > 0 &&
            clp_views_overlap(&input->view, output) &&
            !(may_coincide && clp_views_coincide(&input->view, output)))
            return true;
    }
    return false;
}

static clplace_status make_copy(const clp_view *model, clp_view *copy)
{
    *copy = clp_view_dense(NULL, model->type, model->rank, model->shape);
    if (model->storage) {
        const clp_home home = model->storage->home;
        const clplace_status status =
            clp_storage_create(home, clp_view_bytes(model), &copy->storage);
        /* A copy on the host makes the call wait, which an adopted queue does not allow. */
        if (status != CLPLACE_ERROR_DEVICE_MEMORY || home.device->is_adopted)
            return clp_device_blame(home.device, status);
    }
    copy->data = malloc((size_t)clp_view_bytes(model));
    return copy->data ? CLPLACE_OK : clp_fail_host_memory();
}

clplace_status clp_staging_begin(clp_staging *staging, clp_operation *operation)
{
    for (int i = 0; i < operation->operand_count; i++)
        staging->destinations[i].type = 0;
    for (int i = 0; i < operation->operand_count; i++) {
        clp_view *view = &operation->operands[i].view;
        if (!operation->operands[i].is_written || !needs_copy(operation, view))
            continue;
        clp_view copy;
        CLP_TRY(make_copy(view, &copy));
        staging->destinations[i] = *view;
        *view = copy;
    }
    return CLPLACE_OK;
}

static clplace_status deliver(const clp_view *copy, const clp_view *destination,
                              const clp_call *call)
{
    if (!destination->storage) {
        clp_view_copy(destination, copy);
        return CLPLACE_OK;
    }
    /*
     * After a fallback the destination moves to the copy's device, unless the application holds its
     * buffer.
     */
    bool source_failed;
    if (copy->storage && !destination->storage->is_shared)
        CLP_TRY(clp_storage_move(destination->storage, copy->storage->home, true, &source_failed));
    return clp_execute_copy(copy, destination, call);
}

clplace_status clp_staging_end(clp_staging *staging, clp_operation *operation, const clp_call *call,
                               clplace_status status)
{
    for (int i = 0; i < operation->operand_count; i++) {
        clp_view *view = &operation->operands[i].view;
        if (!staging->destinations[i].type)
            continue;
        if (status == CLPLACE_OK)
            status = deliver(view, &staging->destinations[i], call);
        free(view->data);
        clp_storage_release(view->storage);
        *view = staging->destinations[i];
    }
    return status;
}
