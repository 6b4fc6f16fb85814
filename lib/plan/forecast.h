/* How long a plan takes: its portions are estimated, and its runners are replayed. */
#ifndef CLP_PLAN_FORECAST_H
#define CLP_PLAN_FORECAST_H

#include "plan/estimate.h"

/* A job, and the devices that could do it. */
typedef struct clp_plan_input {
    const clp_operation *operation;
    bool on_disk;
    const clp_candidate_device *home; /* where its device arrays are; may be NULL */
    int count;
    clp_candidate_device candidates[CLP_MAX_DEVICES];
} clp_plan_input;

/*
 * Takes the split, the axis, the number of portions and the shares, and fills in the rest. Fails if
 * a device cannot do its share, and names it.
 */
clplace_status clp_forecast(const clp_plan_input *input, clp_plan *plan);

#endif
