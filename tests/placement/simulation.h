/* For tests of placement, on devices that the fault layer simulates. */
#ifndef PLACEMENT_SIMULATION_H
#define PLACEMENT_SIMULATION_H

#include "faults/rig.h"
#include "support/filtering.h"

/* As rig_devices(), with the kernels of the CPU schedule, which PoCL runs in next to no time. */
void simulate(const char *description);

/* Devices for tests that store nothing about them, and so can share built programs. */
void simulate_cards(const char *first, const char *second, const char *third);

/* A float32 job in host memory. With a depth it is a matmul, and otherwise a chain of minima. */
typedef struct sim_job {
    int64_t batch, rows, columns, depth; /* a batch of 0: no such axis */
    int steps;                           /* 0: one */
    const char *device;
    clplace_split split;
} sim_job;

clplace_report sim_run(clplace_runtime *runtime, sim_job job);

typedef struct sim_plan {
    int count;
    clplace_candidate *candidates;
    clplace_candidate chosen;
} sim_plan;

/* Takes in a plan, releases it, and checks what holds for every one. */
sim_plan sim_read(clplace_plan *plan);
sim_plan sim_plan_job(clplace_runtime *runtime, sim_job job);

/* The candidate of a split or, for CLPLACE_SPLIT_NONE, of the device. */
clplace_candidate sim_find(sim_plan plan, clplace_split split, const char *device);

#define assert_choice(candidate, way, on)                             \
    do {                                                              \
        ck_assert_str_eq((candidate).devices, on);                    \
        ck_assert_str_eq(clplace_split_name((candidate).split), way); \
    } while (0)

#endif
