/* Which operands pass through host memory tile by tile: streams, and on "disk" all host arrays. */
#ifndef CLP_TILE_STREAMED_H
#define CLP_TILE_STREAMED_H

#include "compute/operation.h"

/*
 * Host memory holds up to three copies of a tile: one for the device, one being read or written,
 * and that one in the stream's own order.
 */
enum {
    CLP_STREAMED_COPIES = 3
};

/* Refuses streams that the operation cannot use, before any work. */
clplace_status clp_check_streams(const clp_operation *operation);

bool clp_is_streamed(const clp_operand *operand, bool on_disk);
bool clp_operation_is_streamed(const clp_operation *operation, bool on_disk);

/* Returns the bytes that the streamed operands hold for a tile. */
int64_t clp_streamed_bytes(const clp_operation *operation, bool on_disk, const clp_region *tile);

/* Where an axis of a tile may be cut so that every streamed output's blocks are written whole. */
typedef struct clp_block_grid {
    int64_t block;
    int64_t skipped; /* This many indices of the first block lie before the tile. */
} clp_block_grid;

clp_block_grid clp_output_blocks(const clp_operation *operation, const clp_region *tile, int axis);

#endif
