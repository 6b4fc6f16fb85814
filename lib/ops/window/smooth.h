/* What the host's sides of the two bodies of cl/window/smooth.cl share. */
#ifndef CLP_OPS_WINDOW_SMOOTH_H
#define CLP_OPS_WINDOW_SMOOTH_H

#include "ops/window/kernel.h"

enum {
    CLP_SMOOTH_MOST_NODES = 12,
    /* An output node's sum is not compensated, so this limit on its terms bounds its rounding. */
    CLP_SMOOTH_MOST_TERMS = 4096
};

static inline int clp_smooth_nodes(clp_cell_type type)
{
    return type == CLP_CELL_FLOAT ? 8 : CLP_SMOOTH_MOST_NODES;
}

static inline const clp_window *clp_smooth_window(const clp_pass_shape *shape)
{
    return shape->x.size > 1 ? &shape->x : &shape->y;
}

/* Returns how many blocks lie within all the windows of an output block. */
static inline int64_t clp_smooth_whole_blocks(const clp_window *window, int64_t block)
{
    return window->size / block - 1;
}

/* Whether weights that are interpolated over blocks of this length are accurate enough. */
bool clp_smooth_may_interpolate(const clp_window *window, clp_cell_type type, int64_t block);

/*
 * Writes the table up to the weights between nodes, and returns its length so far. Sets `places` to
 * the nodes' positions in a block.
 */
int64_t clp_smooth_write_shares(const clp_kernel *kernel, void *table, double *places);

/* These are the GPU's parts of clp_smooth_block() and clp_fit_smooth(). */
int64_t clp_smooth_tile_block(const clp_window *window, clp_cell_type type);
void clp_smooth_fit_tiles(clp_kernel *kernel);

#endif
