/* What one portion costs on one device. The work comes from a dry run of the code that runs it. */
#ifndef CLP_PLAN_ESTIMATE_H
#define CLP_PLAN_ESTIMATE_H

#include "plan/engines.h"
#include "plan/simulation.h"
#include "tile/budget.h"

/* A device as the planner sees it. */
typedef struct clp_candidate_device {
    clp_engine_snapshot snapshot;
    /* These lines are for the link between the calling thread and the device. */
    const clp_line *upload, *download;
} clp_candidate_device;

typedef struct clp_estimate {
    /* These have the same meaning as in clp_simulated_device. */
    double each[CLP_PHASES], once[CLP_PHASES];
    double setup;
    double tiles;
    bool is_measured;
} clp_estimate;

/* `fetches` says that inputs which are device arrays will have been brought to the host. */
clplace_status clp_estimate_portion(const clp_candidate_device *candidate, const clp_budget *budget,
                                    const clp_region *portion, bool fetches,
                                    clp_estimate *estimate);

/* Returns the part of a set-up time that the device's credit does not cover. */
double clp_unpaid_setup(const clp_candidate_device *candidate, double setup);

#endif
