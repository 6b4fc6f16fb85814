/*
 * Plays a plan's runners through in simulated time. Each device has a link and a processor, each of
 * which serves one runner at a time, in the order of their coming.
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
    double each[CLP_PHASES]; /* seconds for every portion */
    double once[CLP_PHASES]; /* more for the first */
    int runners;             /* 1 or 2 */
    bool is_cpu;             /* its processor does the transfers too */
    int own_portions;
    int done_portions; /* set by the replay */
} clp_simulated_device;

/* `in_series`: every portion goes through all devices. Uses up their own portions. Sets no set-up.
 */
clp_times clp_simulate(clp_simulated_device *devices, int count, int shared_portions,
                       bool in_series);

#endif
