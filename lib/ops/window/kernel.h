/* What a pass needs to know of each marching kernel (cl/window/march.clh). */
#ifndef CLP_OPS_WINDOW_KERNEL_H
#define CLP_OPS_WINDOW_KERNEL_H

#include "compute/cells.h"
#include "ops/window/footprint.h"
#include "ops/window/layout.h"
#include "ops/window/window.h"

typedef enum clp_fold {
    CLP_FOLD_SUM,
    CLP_FOLD_MINIMUM,
    CLP_FOLD_MAXIMUM,
    CLP_FOLD_RANK,
    CLP_FOLD_MOMENTS
} clp_fold;

/* Which cells a pass folds, and how. */
typedef struct clp_pass_shape {
    clp_fold fold;
    clp_window x, y;
    int64_t width, height, planes;

    /*
     * A footprint also needs its windows and the array's extents along the axes that stack the
     * planes.
     */
    const clp_footprint *footprint;
    int outer_rank;
    const clp_window *outer;
    const int64_t *outer_extents;

    /*
     * A rank filter looks up the wanted rank here by the number of valid cells. -1 means a missing
     * result.
     */
    const int32_t *ranks;
    bool reads_pairs; /* It is the second pass of a mean: see cl/window/smooth_gpu.clh. */
    /* A trial sets these to reach, with a small window, the programs that large ones get. */
    bool forces_long_sums, forces_spill, forces_global_table;
    /* A trial gets a stencil only if it names the program's strip. */
    bool is_trial;
    int64_t forced_strip;
    /* If it is above 1, so many channels lie interleaved along x. `width` counts them all. */
    int64_t channels;
} clp_pass_shape;

/* How many cells apart the taps along x lie. */
static inline int64_t clp_tap_spacing(const clp_pass_shape *shape)
{
    return shape->x.size > 1 || shape->x.before != 0 ? clp_max(shape->channels, 1) : 1;
}

enum {
    CLP_PASSES_PER_SEARCH = 16, /* over its window, by cl/window/rank_search.clh */
    CLP_LARGEST_NETWORK = 25    /* No larger window gets a sorting network. */
};

/* This is the largest window of a stencil's trial. */
enum {
    CLP_STENCIL_TRIAL_COLUMNS = 19,
    CLP_STENCIL_TRIAL_ROWS = 9
};

typedef struct clp_kernel clp_kernel;

/* A kernel fitted to a pass. */
struct clp_kernel {
    const clp_pass_shape *shape;
    clp_cell_type type;

    const char *name;
    const char *source;
    char defines[80]; /* These are the kernel's own build options. */
    clp_blocking blocking;
    bool long_sums;
    int64_t strip_multiple; /* If it is not 0, a strip is a multiple of so many cells. */
    clp_scratch_need scratch;
    clp_cell_cost cost; /* Within a family, this should be proportional to time. */
    clp_family family;

    int64_t block, blocks_at_once; /* cl/window/smooth.cl explains these. */
    int64_t skip;                  /* cl/window/smooth_tile_gpu.clh explains this. */
    int block_rows;                /* cl/window/footprint_weights.clh explains this. */
    int network;                   /* cl/window/rank_march.clh explains this. */
    /* A stencil's program is built for this strip and so many lines. Otherwise both are 0. */
    int64_t strip;
    int lines_at_once;
    int64_t table_bytes;
    int64_t weights_offset; /* in cells */
    void (*write_table)(const clp_kernel *kernel, const clp_layout *layout, void *table);
    /* A kernel that does not march sets this, to lay itself out. */
    clp_layout (*lay_out)(clp_kernel *kernel, const clp_engine *engine);
};

/* Each completes a kernel whose shape and type are set. */
void clp_fit_separable(clp_kernel *kernel, const clp_schedule *schedule);
void clp_fit_chords(clp_kernel *kernel, const clp_schedule *schedule);
void clp_fit_blocks(clp_kernel *kernel, const clp_schedule *schedule);
void clp_fit_rank(clp_kernel *kernel, const clp_schedule *schedule);

/*
 * Gives a complete kernel the body of cl/window/stencil_gpu.clh, if that serves the pass with at
 * most `room` bytes of scratch. Its family and its cost stay.
 */
void clp_prefer_stencil(clp_kernel *kernel, const clp_schedule *schedule, int64_t room);

/*
 * Completes the kernel only if the pass is a long Gaussian along one axis, or on a GPU has any long
 * weights without zeros along one. Returns whether it has.
 */
bool clp_fit_smooth(clp_kernel *kernel, const clp_schedule *schedule);

/*
 * Returns the block length at which the smooth kernel is fastest for a window, or 0 if plain
 * correlation is faster.
 */
int64_t clp_smooth_block(const clp_window *window, clp_cell_type type,
                         const clp_schedule *schedule);

/* Whether a plain sum of so many terms could use up more than half of the promised error. */
static inline bool clp_is_long_sum(const clp_kernel *kernel, int64_t terms)
{
    return kernel->shape->fold == CLP_FOLD_SUM &&
           (terms > (kernel->type == CLP_CELL_FLOAT ? 128 : 4096) ||
            kernel->shape->forces_long_sums);
}

/* The rows that a group loads together: see cl/window/march.clh. */
static inline int clp_lines_at_once(const clp_kernel *kernel, const clp_schedule *schedule)
{
    if (kernel->lines_at_once)
        return kernel->lines_at_once;
    const bool has_cell_per_item = schedule->group_size > 1 && !kernel->blocking.vector_bytes;
    return has_cell_per_item || kernel->shape->footprint ? kernel->blocking.rows : 1;
}

/* Writes a layer's offset along each outer axis. */
static inline void clp_layer_offsets(const clp_pass_shape *shape, int64_t layer, int32_t *offsets)
{
    for (int axis = shape->outer_rank - 1; axis >= 0; axis--) {
        offsets[axis] = (int32_t)(layer % shape->outer[axis].size - shape->outer[axis].before);
        layer /= shape->outer[axis].size;
    }
}

#endif
