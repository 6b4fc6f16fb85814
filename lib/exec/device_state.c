#include "exec/device_state.h"

#include "memory/transfer.h"
#include "tile/tile.h"

void clp_device_state_init(clp_device_state *state)
{
    *state = (clp_device_state){0};
    pthread_mutex_init(&state->enqueue_lock, NULL);
    pthread_mutex_init(&state->kept_lock, NULL);
}

void clp_device_state_clear(clp_device_state *state)
{
    for (int i = 0; i < CLP_MAX_OPERANDS; i++) {
        if (state->kept[i].memory)
            clp_pool_give_array(state->pool, state->kept[i], true);
    }
    pthread_mutex_destroy(&state->enqueue_lock);
    pthread_mutex_destroy(&state->kept_lock);
}

static clplace_status upload(clp_device_state *state, const clp_budget *budget, int operand)
{
    const clp_operation *part = budget->part;
    const clp_region region = part->region(part, operand, &part->space);
    clp_buffer buffer;
    state->pool = budget->engine->pool;
    CLP_TRY(clp_pool_take_array(state->pool, clp_tile_operand_bytes(part, operand, &part->space),
                                &buffer));
    clp_cl_wait_unchecked(buffer.last_use);
    const clplace_status status =
        clp_upload(budget->engine->device, buffer.memory, &part->operands[operand].view, &region);
    if (status == CLPLACE_OK)
        state->kept[operand] = buffer;
    else
        clp_pool_give_array(state->pool, buffer, false);
    return status;
}

clplace_status clp_device_state_keep(clp_device_state *state, const clp_budget *budget,
                                     clp_tile_request *request, bool *has_uploaded)
{
    clplace_status status = CLPLACE_OK;
    pthread_mutex_lock(&state->kept_lock);
    for (int i = 0; i < budget->part->operand_count && status == CLPLACE_OK; i++) {
        if (!clp_budget_keeps(budget, i, request->tile))
            continue;
        /*
         * An input is kept only if the tile still fits beside it, though the tile's need counts
         * that input too.
         */
        clp_pool *pool = budget->engine->pool;
        const int64_t bytes =
            clp_pool_rounded(pool, clp_tile_operand_bytes(budget->part, i, request->tile));
        if (!state->kept[i].memory && !state->lacks_memory &&
            request->bytes + bytes <= clp_pool_room(pool)) {
            status = upload(state, budget, i);
            *has_uploaded = true;
        }
        request->kept[i] = state->kept[i].memory;
    }
    /*
     * A lack of memory is no failure here: each tile can still upload its own copy, or be cut until
     * it needs less.
     */
    state->lacks_memory |= status == CLPLACE_ERROR_DEVICE_MEMORY;
    pthread_mutex_unlock(&state->kept_lock);
    return status == CLPLACE_ERROR_DEVICE_MEMORY ? CLPLACE_OK : status;
}
