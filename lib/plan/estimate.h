/* What one portion costs on one device. The work comes from a dry run of the code that runs it. */
#ifndef CLP_PLAN_ESTIMATE_H
#define CLP_PLAN_ESTIMATE_H

#include "plan/engines.h"
#include "plan/simulation.h"
#include "tile/budget.h"

/* A device as the planner sees it. */
typedef struct clp_candidate_device {
    clp_device_outlook known;
    const clp_line *upload, *download; /* of the link that the calling thread has to it */
} clp_candidate_device;

typedef struct clp_estimate {
    double each[CLP_PHASES], once[CLP_PHASES]; /* see clp_simulated_device */
    double setup;
    double tiles;
    bool is_measured;
} clp_estimate;

/* `fetches`: inputs that are device arrays will have been brought to the host. */
clplace_status clp_estimate_portion(const clp_candidate_device *candidate, const clp_budget *budget,
                                    const clp_region *portion, bool fetches,
                                    clp_estimate *estimate);

/* The part of a set-up that still counts against a device. */
double clp_unpaid_setup(const clp_candidate_device *candidate, double setup);

#endif
