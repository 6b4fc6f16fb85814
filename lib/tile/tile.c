#include "tile/tile.h"

#include "tile/run.h"

int64_t clp_tile_operand_bytes(const clp_operation *operation, int operand, const clp_region *tile)
{
    const size_t size = clplace_type_size(operation->operands[operand].view.type);
    if (size == 0)
        return 0;
    const clp_region region = operation->region(operation, operand, tile);
    return clp_region_cells(&region) * (int64_t)size;
}

int64_t clp_tile_bytes(const clp_operation *operation, const clp_region *tile)
{
    int64_t bytes = 0;
    for (int i = 0; i < operation->operand_count; i++)
        bytes += clp_tile_operand_bytes(operation, i, tile);
    return bytes;
}

int64_t clp_tile_intermediate_bytes(const clp_operation *operation, const clp_region *tile)
{
    for (int i = 0; i < operation->operand_count; i++) {
        if (operation->operands[i].is_intermediate && operation->operands[i].is_written)
            return clp_tile_operand_bytes(operation, i, tile);
    }
    return 0;
}

clplace_status clp_tile_need(const clp_operation *operation, clp_engine *engine,
                             const clp_region *tile, clp_work_count *work_count,
                             clp_memory_need *need)
{
    clp_batch dry_run = {.engine = engine, .work_count = work_count};
    const cl_mem buffers[CLP_MAX_OPERANDS] = {NULL};
    for (int i = 0; i < operation->operand_count; i++) {
        if (!clp_tile_uses_own_buffer(operation, i, tile))
            clp_batch_count(&dry_run, clp_tile_operand_bytes(operation, i, tile));
    }
    const clplace_status status = operation->enqueue(operation, tile, buffers, &dry_run);
    *need = dry_run.need;
    return status;
}

/*
 * Returns the slice one cell thick that lies nearest the array's middle, where no border clips a
 * halo.
 */
static clp_region slice(const clp_operation *operation, const clp_region *tile, int axis)
{
    const int64_t last = tile->start[axis] + tile->count[axis] - 1;
    clp_region part = *tile;
    part.start[axis] = clp_max(tile->start[axis], clp_min(operation->space.count[axis] / 2, last));
    part.count[axis] = 1;
    return part;
}

bool clp_tile_is_worth_cutting(const clp_operation *operation, const clp_region *tile, int axis)
{
    const clp_region part = slice(operation, tile, axis);
    return clp_tile_bytes(operation, &part) < clp_tile_bytes(operation, tile);
}

clp_region clp_tile_smallest(const clp_operation *operation, const clp_region *tile)
{
    clp_region part = *tile;
    for (int axis = 0; axis < tile->rank; axis++) {
        if (clp_tile_is_worth_cutting(operation, &part, axis))
            part = slice(operation, &part, axis);
    }
    return part;
}

void clp_tile_cut(const clp_region *tile, int axis, int64_t first_count, clp_region halves[2])
{
    halves[0] = halves[1] = *tile;
    halves[0].count[axis] = first_count;
    halves[1].start[axis] += first_count;
    halves[1].count[axis] -= first_count;
}

bool clp_tile_halve(const clp_operation *operation, const clp_region *tile, clp_region halves[2])
{
    double least_bytes = 0;
    for (int axis = 0; axis < tile->rank; axis++) {
        if (!clp_tile_is_worth_cutting(operation, tile, axis))
            continue;
        clp_region parts[2];
        clp_tile_cut(tile, axis, tile->count[axis] / 2, parts);
        const double bytes = (double)clp_tile_bytes(operation, &parts[0]) +
                             (double)clp_tile_bytes(operation, &parts[1]);
        if (least_bytes == 0 || bytes * CLP_STRIDED_PENALTY < least_bytes) {
            least_bytes = bytes;
            halves[0] = parts[0];
            halves[1] = parts[1];
        }
    }
    return least_bytes > 0;
}
