/* How long a plan takes: each portion's cost is estimated, and then the runners are simulated. */
#ifndef CLP_PLAN_FORECAST_H
#define CLP_PLAN_FORECAST_H

#include "plan/estimate.h"

/* A job, and the devices that could do it. */
typedef struct clp_plan_input {
    const clp_operation *operation;
    bool on_disk;
    /* The job's device arrays are on this device. It is NULL if there are none. */
    const clp_candidate_device *home;
    int count;
    clp_candidate_device candidates[CLP_MAX_DEVICES];
} clp_plan_input;

/*
 * Completes a plan whose split, axis, number of portions and shares are set. Fails if a device
 * cannot do its share, and names that device.
 */
clplace_status clp_forecast(const clp_plan_input *input, clp_plan *plan);

#endif
