/*
 * Simulates a plan's runners. Each device has a processor and a link, or a link for each direction.
 * Each of those serves one runner at a time, first come, first served.
 */
#ifndef CLP_PLAN_SIMULATION_H
#define CLP_PLAN_SIMULATION_H

#include "plan/plan.h"

typedef enum clp_phase {
    CLP_UPLOADING,
    CLP_COMPUTING,
    CLP_DOWNLOADING,
    CLP_PHASES
} clp_phase;

typedef struct clp_simulated_device {
    double each[CLP_PHASES]; /* Every portion takes this many seconds in each phase. */
    double once[CLP_PHASES]; /* The first portion takes this many more. */
    int runners;             /* This is at most CLP_MOST_RUNNERS. */
    bool is_cpu;             /* A CPU's processor does the transfers too. */
    bool is_duplex;          /* Uploads and downloads do not wait for each other. */
    int own_portions;
    int done_portions; /* The simulation sets this. */
} clp_simulated_device;

/*
 * With `in_series`, every portion goes through all the devices. The simulation counts each device's
 * `own_portions` down to 0, and leaves the set-up time unset.
 */
clp_times clp_simulate(clp_simulated_device *devices, int count, int shared_portions,
                       bool in_series);

#endif
