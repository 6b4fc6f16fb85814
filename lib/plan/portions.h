/* Cutting a job into the portions of a plan. The forecast and the run both get theirs here. */
#ifndef CLP_PLAN_PORTIONS_H
#define CLP_PLAN_PORTIONS_H

#include "plan/plan.h"

/* A second runner pays where there is a transfer, or a stream, for kernels to overlap. */
int clp_runners_for(const clp_operation *operation, const clp_device *device);

/* The middle one of `parts` slices of the job. */
clp_region clp_middle_slice(const clp_operation *operation, int axis, int64_t parts);

/* That an axis can be cut into. */
int64_t clp_most_portions(const clp_operation *operation, int axis);

/* Of the axes whose role has a bit in `roles`, the one whose slices move fewest bytes; or -1. */
int clp_cheapest_axis(const clp_operation *operation, unsigned roles, int64_t parts);

/* In order along the axis, which has a portion for every share. *portions is to free(). */
clplace_status clp_portions_cut(const clp_plan *plan, const clp_operation *operation,
                                clp_portion **portions, int *count);

#endif
