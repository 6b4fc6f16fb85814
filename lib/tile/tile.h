/* One tile of an operation on one engine: what it needs, and how to halve it. */
#ifndef CLP_TILE_TILE_H
#define CLP_TILE_TILE_H

#include "compute/operation.h"

/* A cut across a later axis makes transfers strided, and must save this much to be chosen. */
#define CLP_STRIDED_PENALTY 1.05

/* These return the bytes of a tile's buffers, for one operand and for all together. */
int64_t clp_tile_operand_bytes(const clp_operation *operation, int operand, const clp_region *tile);
int64_t clp_tile_bytes(const clp_operation *operation, const clp_region *tile);

/* Returns the bytes that a pipeline segment passes to the next, or 0 for any other operation. */
int64_t clp_tile_intermediate_bytes(const clp_operation *operation, const clp_region *tile);

/* Makes a dry run of the tile. `work_count` may be NULL. */
clplace_status clp_tile_need(const clp_operation *operation, clp_engine *engine,
                             const clp_region *tile, clp_work_count *work_count,
                             clp_memory_need *need);

/* Returns the part of `tile` that needs most memory once halving can gain nothing more. */
clp_region clp_tile_smallest(const clp_operation *operation, const clp_region *tile);

/* Whether a thin enough slice across this axis would need less memory than the tile. */
bool clp_tile_is_worth_cutting(const clp_operation *operation, const clp_region *tile, int axis);

void clp_tile_cut(const clp_region *tile, int axis, int64_t first_count, clp_region halves[2]);

/* Halves a tile where that adds least halo. False if no part of it would need less. */
bool clp_tile_halve(const clp_operation *operation, const clp_region *tile, clp_region halves[2]);

#endif
