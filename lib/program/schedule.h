/*
 * A schedule is the shape in which kernels run, as data. Any schedule gives right results on any
 * device whose limits it fits; they differ in speed. tunable.c lists what tuning may change, and
 * its lists include every default.
 */
#ifndef CLP_PROGRAM_SCHEDULE_H
#define CLP_PROGRAM_SCHEDULE_H

#include "device/device.h"

#include <clplace/runtime.h>

/* How much a work-item holds in registers. */
typedef struct clp_blocking {
    int vector_bytes; /* 0: one cell at a time */
    int unroll;       /* vectors along a row */
    int rows;
} clp_blocking;

/* The registers of cl/window/footprint_weights.clh. */
typedef struct clp_weights_schedule {
    clp_blocking lines;
    int across;     /* vectors side by side; it divides the lines' `unroll` */
    int block_rows; /* rows of weights that share each load */
} clp_weights_schedule;

typedef struct clp_matmul_schedule {
    clp_blocking tile;    /* `unroll` is even */
    int items_across;     /* work-items side by side in a group's tile */
    int depth;            /* terms of the sum in a packed block */
    int packed_rows;      /* rows of a column-major A that a CPU packs; whole tiles */
    int64_t block_bytes;  /* the size of a CPU's packed block of B */
    int64_t launch_depth; /* the most terms in one launch */
    bool prefers_clblast; /* as the back end that `auto` tries first */
} clp_matmul_schedule;

typedef struct clp_schedule {
    int group_size; /* a power of two */
    clp_blocking separable, long_separable, smooth, box, footprint;
    clp_blocking network; /* for kernels that need every register for one vector of cells */
    clp_weights_schedule weights;
    clp_matmul_schedule matmul;
    int64_t widest_strip;         /* in cells, unless the window is wider */
    int64_t scratch_bytes;        /* a strip is narrowed until its scratch fits this */
    int64_t local_bytes_per_item; /* more leaves a GPU's compute unit too few groups */
    int64_t streaming_bytes;      /* memory is slow to deliver rows shorter than this */
    int64_t groups_per_unit;      /* groups to aim for, per compute unit */
    int64_t elements_per_item;    /* in element-wise kernels */
    int64_t specialised_cells; /* a pass over so many cells is worth a program made just for it */
    double launch_work;        /* the most cell operations in one launch */
} clp_schedule;

clp_schedule clp_schedule_choose(const clp_device_limits *limits, clplace_schedule wanted);

static inline bool clp_schedule_is_for_cpu(const clp_schedule *schedule)
{
    return schedule->group_size == 1;
}

/* The sizes that a schedule gives cl/matmul/matmul.cl, in cells of one type. */
typedef struct clp_matmul_tiling {
    int vector;
    int across, down;      /* items */
    int64_t height, width; /* of a group's tile */
    int64_t a_cells;       /* scratch for the block of A */
    int64_t panel_cells;   /* and for each `width` columns of B */
} clp_matmul_tiling;

clp_matmul_tiling clp_schedule_matmul_tiling(const clp_schedule *schedule, int cell_bytes);

#endif
