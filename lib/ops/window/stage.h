/* A filter fitted to an array: its windows, weights and chords. */
#ifndef CLP_OPS_WINDOW_STAGE_H
#define CLP_OPS_WINDOW_STAGE_H

#include "ops/fill/extrapolate.h"
#include "ops/window/kernel.h"

/* What sets one filter apart from the others. */
typedef struct clp_filter_kind {
    clp_fold fold;
    bool is_reversed; /* Its window is reversed along each axis, as in a convolution. */
    /*
     * A rank filter returns the rank that it wants when `valid` of its window's `cells` are valid.
     */
    int64_t (*rank_among)(const clp_step *step, int64_t valid, int64_t cells);
} clp_filter_kind;

/* Whether the filter needs its window's cells one by one, and cannot take one axis at a time. */
static inline bool clp_filter_needs_cells(const clp_filter_kind *kind, const clp_step *step)
{
    return kind->fold == CLP_FOLD_RANK || kind->fold == CLP_FOLD_MOMENTS || !clp_step_is_box(step);
}

/* What weights that can cancel filter in place of an array with holes: see signed_weights.h. */
typedef struct clp_filled_copy {
    clp_extrapolation extrapolation; /* Without an axis, no copy is made. */
    /* Beyond a border whose constant is NaN, so many cells are filled too. */
    int64_t margins[CLPLACE_MAX_RANK];
} clp_filled_copy;

typedef struct clp_stage {
    clp_fold fold;
    clplace_nan_policy policy; /* The passes follow this one. */
    bool keeps_holes;          /* A missing cell has a missing result. */
    clp_filled_copy filled_copy;
    int rank;
    int64_t channels; /* Above 1, they lie along one more axis, after the `rank` others. */
    clp_window windows[CLPLACE_MAX_RANK];
    bool has_footprint; /* Without a footprint, the windows apply one after another. */
    clp_footprint footprint;
    int32_t *ranks;  /* clp_pass_shape explains this table. */
    clp_number cval; /* It is 0 unless a mode is constant. */

    /* Weights are stored divided by 2^exponent, so that their magnitudes sum to between 1 and 2. */
    int exponent;
    /*
     * Equal weights are not stored. Each cell is multiplied by `flat_weight`, and the window's mean
     * by `flat_cells`. Both are divided by powers of two as well, and both are 1 in other filters.
     */
    double flat_weight, flat_cells;
    bool is_mean;      /* The weights are not negative and sum to 1. */
    bool needs_double; /* A float's range or precision would not do. */
} clp_stage;

/* A checked step, with its axes and the array's shape in the same order. */
typedef struct clp_stage_request {
    const clp_step *step;
    const clp_step_axis *axes;
    const clp_region *space;
    const clp_filter_kind *kind;
    clp_filled_copy filled_copy; /* The shape includes its margins. */
    bool is_descending; /* The scale is negative, so the highest cell measures the least. */
    int64_t repeats;    /* Each cell of the window stands for so many of the step's. */
    int64_t channels;
} clp_stage_request;

/* After a failure too, the stage is released with clp_stage_clear(). */
clplace_status clp_stage_prepare(clp_stage *stage, const clp_stage_request *request);
void clp_stage_clear(clp_stage *stage);

#endif
