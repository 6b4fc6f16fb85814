/*
 * What the host tells the filter kernels. Both compilers read this file, and every field has 64
 * bits so that they agree on the layout.
 */
#ifndef CLP_CL_ARGUMENTS_H
#define CLP_CL_ARGUMENTS_H

#ifdef __OPENCL_VERSION__
typedef long clp_field;
#else
#include <stdint.h>
typedef int64_t clp_field;
#endif

/* The values of clplace_mode. */
enum {
    CLP_REFLECT,
    CLP_MIRROR,
    CLP_NEAREST,
    CLP_WRAP,
    CLP_CONSTANT
};

/* The values of clplace_type. */
enum {
    CLP_INT8 = 1,
    CLP_UINT8,
    CLP_INT16,
    CLP_UINT16,
    CLP_INT32,
    CLP_UINT32,
    CLP_INT64,
    CLP_UINT64,
    CLP_FLOAT32,
    CLP_FLOAT64,
    CLP_FLOAT16,
    CLP_BFLOAT16
};

/* What a pass takes from each cell of its source. */
enum {
    CLP_TAKE_ALL,      /* the value; a missing cell makes the result missing */
    CLP_TAKE_VALID,    /* the value; a missing cell is left out */
    CLP_TAKE_VALIDITY, /* 1, or 0 if it is missing */
    CLP_TAKE_PAIR      /* those last two at once: see fold_sums.clh */
};

enum {
    CLP_MAX_OUTER_AXES = 7,
    CLP_SMOOTH_TILE = 4, /* sums that smooth.cl builds at once; blocks are multiples of it */
    CLP_LEVEL_RADIX = 4  /* cells of one level that make a cell of the next: see chords.clh */
};

typedef struct clp_pass_axis {
    clp_field extent;
    clp_field window;
    clp_field before; /* cell i's window starts at i - before */
    clp_field mode;
} clp_pass_axis;

/* The arguments of a pass, which is one run of a filter kernel over a stack of dense planes. */
typedef struct clp_pass {
    clp_pass_axis x, y;

    /* A work-group does one unit: `strip` columns of `band` rows of one plane. */
    clp_field strip, band, first_unit;

    /* A group's scratch holds `levels` lines of `line_pitch` cells, then rows of `ring_pitch`. */
    clp_field levels, line_pitch, ring_pitch, scratch_cells;

    clp_field take;
    clp_field is_maximum;
    clp_field is_mean;        /* the result lies among the cells, so it cannot overflow */
    clp_field divides_target; /* the result is a weight, to divide `dividend` by */
    clp_field keeps_holes;    /* the result is missing wherever `original` is */
    clp_field bypasses_cache; /* the target will not be read soon */

    clp_field source_nodata, target_nodata; /* only for access.clh's conversions: a float's bits */

    clp_field pivot;                 /* only for separable.cl */
    clp_field block, blocks_at_once; /* only for smooth.cl */
    clp_field skip;                  /* only for smooth_gpu.clh */
    clp_field dividend_border;       /* likewise: a float's bits */
    clp_field weights_offset;        /* only for footprints and smooth_gpu.clh */

    /* Only for footprints: the axes that stack the planes. */
    clp_field outer_rank;
    clp_field outer_extent[CLP_MAX_OUTER_AXES];
    clp_field outer_mode[CLP_MAX_OUTER_AXES];
} clp_pass;

typedef struct clp_kept_axis {
    clp_field extent;
    clp_field start, end;
} clp_kept_axis;

/* The shape of a tile's buffer, and the part of it that is not halo. The fastest axis is first. */
typedef struct clp_kept_box {
    clp_field rank;
    clp_kept_axis axes[CLP_MAX_OUTER_AXES + 1];
} clp_kept_box;

/* A conversion between cells and the elements of a caller's array. */
typedef struct clp_conversion {
    clp_field count;
    clp_field per_group;
    clp_field type;
    clp_field has_nodata;
    clp_field nodata; /* an integer's value, or a float's bits */
    clp_field has_mask;
    clp_field subtracts; /* write `original` minus the cell */
} clp_conversion;

#endif
