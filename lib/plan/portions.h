/* Cutting a job into the portions of a plan. The forecast and the run both get theirs here. */
#ifndef CLP_PLAN_PORTIONS_H
#define CLP_PLAN_PORTIONS_H

#include "plan/plan.h"

/* More runners pay only where there is a transfer, or a stream, for kernels to overlap. */
int clp_runners_for(const clp_operation *operation, const clp_device *device);

/* Returns the middle one of `parts` slices of the job. */
clp_region clp_middle_slice(const clp_operation *operation, int axis, int64_t parts);

/* Returns the most portions that an axis can be cut into. */
int64_t clp_most_portions(const clp_operation *operation, int axis);

/*
 * Returns the axis whose slices move fewest bytes, among those whose role has a bit in `roles`; or
 * -1.
 */
int clp_cheapest_axis(const clp_operation *operation, unsigned roles, int64_t parts);

/*
 * Cuts the job into portions, in order along the plan's axis. That axis must allow a portion for
 * every share. The caller frees *portions.
 */
clplace_status clp_portions_cut(const clp_plan *plan, const clp_operation *operation,
                                clp_portion **portions, int *count);

#endif
