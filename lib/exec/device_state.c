#include "exec/device_state.h"

#include "memory/transfer.h"
#include "tile/tile.h"

void clp_device_state_init(clp_device_state *shared)
{
    *shared = (clp_device_state){0};
    pthread_mutex_init(&shared->turn, NULL);
    pthread_mutex_init(&shared->keeping, NULL);
}

void clp_device_state_clear(clp_device_state *shared)
{
    for (int i = 0; i < CLP_MAX_OPERANDS; i++) {
        if (shared->kept[i].memory)
            clp_pool_give_array(shared->pool, shared->kept[i], true);
    }
    pthread_mutex_destroy(&shared->turn);
    pthread_mutex_destroy(&shared->keeping);
}

static clplace_status upload(clp_device_state *shared, const clp_budget *budget, int operand)
{
    const clp_operation *part = budget->part;
    const clp_region region = part->region(part, operand, &part->space);
    clp_buffer buffer;
    shared->pool = budget->engine->pool;
    CLP_TRY(clp_pool_take_array(shared->pool, clp_tile_operand_bytes(part, operand, &part->space),
                                &buffer));
    clp_cl_outwait(buffer.last_use);
    const clplace_status status =
        clp_upload(budget->engine->device, buffer.memory, &part->operands[operand].view, &region);
    if (status == CLPLACE_OK)
        shared->kept[operand] = buffer;
    else
        clp_pool_give_array(shared->pool, buffer, false);
    return status;
}

clplace_status clp_device_state_keep(clp_device_state *shared, const clp_budget *budget,
                                     clp_tile_order *order, bool *has_uploaded)
{
    clplace_status status = CLPLACE_OK;
    pthread_mutex_lock(&shared->keeping);
    for (int i = 0; i < budget->part->operand_count && status == CLPLACE_OK; i++) {
        if (!clp_budget_keeps(budget, i, order->tile))
            continue;
        /* The tile must still fit as it is, since its need counts that input too. */
        clp_pool *pool = budget->engine->pool;
        const int64_t bytes =
            clp_pool_rounded(pool, clp_tile_operand_bytes(budget->part, i, order->tile));
        if (!shared->kept[i].memory && !shared->lacks_memory &&
            order->bytes + bytes <= clp_pool_room(pool)) {
            status = upload(shared, budget, i);
            *has_uploaded = true;
        }
        order->kept[i] = shared->kept[i].memory;
    }
    /* Each tile can still bring its own copy, or be cut until it needs less. */
    shared->lacks_memory |= status == CLPLACE_ERROR_DEVICE_MEMORY;
    pthread_mutex_unlock(&shared->keeping);
    return status == CLPLACE_ERROR_DEVICE_MEMORY ? CLPLACE_OK : status;
}
