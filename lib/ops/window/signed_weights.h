/*
 * Weights that can cancel cannot be rescaled around missing cells. Under `omit` and `fill` they
 * filter a copy instead, whose ground is continued into its holes.
 */
#ifndef CLP_OPS_WINDOW_SIGNED_WEIGHTS_H
#define CLP_OPS_WINDOW_SIGNED_WEIGHTS_H

#include "ops/window/stage.h"

/* Whether the step has such weights and such a policy. */
bool clp_step_extrapolates(const clp_filter_kind *kind, const clp_step *step);

/* Plans that copy for a step whose axes are in the job's order. */
clp_filled_copy clp_filled_copy_plan(const clp_job_shape *job, const clp_step *step,
                                     const clp_step_axis *axes);

/* The copy's shape for an array or a tile of this one. */
clp_region clp_filled_copy_shape(const clp_filled_copy *copy, int rank, const int64_t *shape);

static inline bool clp_stage_needs_filled_copy(const clp_stage *stage, const clp_node_tile *tile)
{
    return tile->may_miss && stage->filled_copy.extrapolation.axis_count > 0;
}

clplace_status clp_filter_filled_copy(const clp_stage *stage, clp_node_tile *tile);

#endif
