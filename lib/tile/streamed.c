#include "tile/streamed.h"

#include "memory/stream.h"
#include "tile/tile.h"

static bool is_stream(const clp_operand *operand)
{
    return operand->view.stream && clp_view_bytes(&operand->view) > 0;
}

clplace_status clp_check_streams(const clp_operation *operation)
{
    const clp_operand *end = operation->operands + operation->operand_count;
    for (const clp_operand *operand = operation->operands; operand < end; operand++) {
        if (!is_stream(operand))
            continue;
        CLP_TRY(clp_stream_check(&operand->view, operand->is_written));
        for (const clp_operand *other = operation->operands; other < end; other++) {
            if (operand->is_written && !other->is_written &&
                other->view.stream == operand->view.stream)
                return clp_fail_argument("the %s would read and write one stream", operation->name);
        }
    }
    return CLPLACE_OK;
}

bool clp_is_streamed(const clp_operand *operand, bool on_disk)
{
    return is_stream(operand) ||
           (on_disk && operand->view.data && clp_view_bytes(&operand->view) > 0);
}

bool clp_operation_is_streamed(const clp_operation *operation, bool on_disk)
{
    for (int i = 0; i < operation->operand_count; i++) {
        if (clp_is_streamed(&operation->operands[i], on_disk))
            return true;
    }
    return false;
}

int64_t clp_streamed_bytes(const clp_operation *operation, bool on_disk, const clp_region *tile)
{
    int64_t bytes = 0;
    for (int i = 0; i < operation->operand_count; i++) {
        if (clp_is_streamed(&operation->operands[i], on_disk))
            bytes += clp_tile_operand_bytes(operation, i, tile);
    }
    return bytes;
}

/*
 * Finds the block borders that two outputs share. If none lies within the tile, the borders of the
 * longer blocks are used.
 */
static clp_block_grid join_grids(clp_block_grid a, clp_block_grid b, int64_t extent)
{
    const clp_block_grid longer = a.block >= b.block ? a : b;
    const clp_block_grid shorter = a.block >= b.block ? b : a;
    const int64_t period = shorter.block / clp_gcd(a.block, b.block);
    for (int64_t i = 0; i < period && period <= extent / longer.block + 1; i++) {
        const int64_t skipped = longer.skipped + i * longer.block;
        if (skipped % shorter.block == shorter.skipped)
            return (clp_block_grid){period * longer.block, skipped};
    }
    return longer;
}

clp_block_grid clp_output_blocks(const clp_operation *operation, const clp_region *tile, int axis)
{
    clp_block_grid joined = {.block = 1};
    for (int i = 0; i < operation->operand_count; i++) {
        const clp_operand *operand = &operation->operands[i];
        if (!operand->is_written || !operand->view.stream)
            continue;
        const clp_view part = clp_view_part(&operand->view, tile);
        clp_block_grid own;
        own.block = clp_stream_block_along(&part, axis, &own.skipped);
        joined = join_grids(joined, own, tile->count[axis]);
    }
    return joined;
}
