/* Measuring each family of kernels, by running ordinary jobs whose work a dry run has counted. */
#ifndef CLP_MEASURE_KERNELS_H
#define CLP_MEASURE_KERNELS_H

#include "measure/series.h"
#include "measure/testbed.h"
#include "plan/cost_model.h"

typedef struct clp_kernel_bench {
    clp_testbed bed;
    const clp_logger *logger;
    /* The lines fitted so far serve to subtract the time of a job's other families. */
    const clp_cost_model *model;
    /* These collect the builds and loads that the measurements cause. */
    clp_series builds, loads, clblast_builds;
} clp_kernel_bench;

/* The series stays empty for a family that the device does not use. */
clplace_status clp_measure_family(clp_kernel_bench *bench, clp_family family, double seconds,
                                  clp_series *series);

/* Measures how much longer a job takes when its scratch is newly allocated. */
clplace_status clp_measure_fresh_memory(clp_kernel_bench *bench, double seconds,
                                        clp_series *series);

#endif
