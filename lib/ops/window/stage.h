/* A step fitted to an array. Most steps are one stage; an opening or a closing is two. */
#ifndef CLP_OPS_WINDOW_STAGE_H
#define CLP_OPS_WINDOW_STAGE_H

#include "ops/window/kernel.h"

enum {
    CLP_MAX_STAGES_PER_STEP = 2
};

typedef struct clp_stage {
    clp_fold fold;
    clplace_nan_policy policy;
    int rank;
    clp_window windows[CLPLACE_MAX_RANK];
    bool has_footprint; /* without one, the windows apply one after another */
    clp_footprint footprint;
    int32_t *ranks; /* see clp_pass_shape */
    double cval;    /* 0 unless a mode is constant */

    /* Weights are stored divided by 2^exponent, so that their magnitudes sum to between 1 and 2. */
    int exponent;
    bool is_mean;      /* the weights are not negative and sum to 1 */
    bool needs_double; /* a float's range or precision would not do */
} clp_stage;

/* A checked step, with its axes and the array's shape in the same order. */
typedef struct clp_stage_request {
    const clplace_step *step;
    const clp_step_axis *axes;
    const clp_region *space;
    clplace_nan_policy policy;
    bool zero_sum_derivatives;
} clp_stage_request;

int clp_stage_count(const clplace_step *step);

/* Prepares the step's stage number `index`. Cleared with clp_stage_clear(), after a failure too. */
clplace_status clp_stage_prepare(clp_stage *stage, const clp_stage_request *request, int index);
void clp_stage_clear(clp_stage *stage);

#endif
