#include "tile/stream_cut.h"

#include "memory/stream.h"
#include "tile/streamed.h"
#include "tile/tile.h"

#include <string.h>

/* Larger tiles touch more fresh pages, and leave more of the first read and last write exposed. */
#define AMPLE_BYTES ((int64_t)16 << 20)

#define MUCH_MORE_WORK 1.2

/* A cut whose larger half needs more than this share of the tile's memory mostly adds halo. */
#define EFFECTIVE_SHARE 0.8

typedef struct cut {
    clp_region halves[2];
    bool is_effective;
    bool keeps_blocks; /* The cut divides no block of an output. */
    double work;       /* This is 0 if there is no such cut. */
} cut;

double clp_stream_work(const clp_operation *operation, const clp_region *tile)
{
    double cells = 0;
    for (int i = 0; i < operation->operand_count; i++) {
        const clp_operand *operand = &operation->operands[i];
        if (clp_tile_operand_bytes(operation, i, tile) == 0)
            continue;
        const clp_region region = operation->region(operation, i, tile);
        if (operand->is_written || !operand->view.stream) {
            cells += (double)clp_region_cells(&region);
            continue;
        }
        for (int number = 0; number < clp_piece_count(&region, operand->view.shape); number++) {
            const clp_piece piece = clp_piece_at(&region, operand->view.shape, number);
            const clp_view part = clp_view_part(&operand->view, &piece.in_array);
            cells += (double)clp_stream_block_cells(&part);
        }
    }
    return cells;
}

/*
 * Returns how many indices the first half takes so that no output block is cut, or 0 if there is no
 * such border.
 */
static int64_t border_of(const clp_operation *operation, const clp_region *tile, int axis)
{
    const clp_block_grid grid = clp_output_blocks(operation, tile, axis);
    const int64_t count = tile->count[axis];
    const int64_t last = (grid.skipped + count - 1) / grid.block * grid.block;
    const int64_t nearest = (grid.skipped + count / 2 + grid.block / 2) / grid.block * grid.block;
    return last > 0 ? clp_min(clp_max(nearest, grid.block), last) - grid.skipped : 0;
}

static cut cut_across(const clp_operation *operation, const clp_region *tile, int axis)
{
    const int64_t border = border_of(operation, tile, axis);
    cut made = {.keeps_blocks = border > 0};
    clp_tile_cut(tile, axis, border > 0 ? border : tile->count[axis] / 2, made.halves);
    const int64_t larger = clp_max(clp_tile_bytes(operation, &made.halves[0]),
                                   clp_tile_bytes(operation, &made.halves[1]));
    made.is_effective = (double)larger <= EFFECTIVE_SHARE * (double)clp_tile_bytes(operation, tile);
    made.work =
        clp_stream_work(operation, &made.halves[0]) + clp_stream_work(operation, &made.halves[1]);
    return made;
}

/* Compares two cuts, of which `later` runs across the later axis. */
static bool is_better(const cut *later, const cut *best)
{
    if (later->is_effective != best->is_effective)
        return later->is_effective;
    if (later->keeps_blocks != best->keeps_blocks)
        return later->keeps_blocks;
    return later->work * CLP_STRIDED_PENALTY < best->work;
}

static cut best_cut(const clp_operation *operation, const clp_region *tile)
{
    cut best = {.work = 0};
    for (int axis = 0; axis < tile->rank; axis++) {
        if (!clp_tile_is_worth_cutting(operation, tile, axis))
            continue;
        const cut candidate = cut_across(operation, tile, axis);
        if (best.work == 0 || is_better(&candidate, &best))
            best = candidate;
    }
    return best;
}

bool clp_stream_halve(const clp_operation *operation, const clp_region *tile, clp_region halves[2])
{
    const cut best = best_cut(operation, tile);
    memcpy(halves, best.halves, sizeof best.halves);
    return best.work > 0;
}

bool clp_stream_trim(const clp_operation *operation, const clp_region *tile, clp_region halves[2])
{
    const int64_t bytes = clp_tile_bytes(operation, tile);
    if (bytes <= AMPLE_BYTES)
        return false;
    const cut best = best_cut(operation, tile);
    memcpy(halves, best.halves, sizeof best.halves);
    return best.is_effective && best.keeps_blocks &&
           (bytes > CLP_MOST_UNCUT_BYTES ||
            best.work <= MUCH_MORE_WORK * clp_stream_work(operation, tile));
}

bool clp_stream_is_as_good(const clp_operation *operation, const clp_region *smaller,
                           const clp_region *tile)
{
    for (int axis = 0; axis < smaller->rank; axis++) {
        const clp_block_grid grid = clp_output_blocks(operation, smaller, axis);
        const int64_t count = smaller->count[axis];
        const bool is_last = smaller->start[axis] + count == operation->space.count[axis];
        if ((grid.skipped > 0 && smaller->start[axis] > 0) ||
            ((grid.skipped + count) % grid.block != 0 && !is_last))
            return false;
    }
    return clp_stream_work(operation, smaller) / (double)clp_region_cells(smaller) <=
           MUCH_MORE_WORK * clp_stream_work(operation, tile) / (double)clp_region_cells(tile);
}
