/* Measuring each family of kernels, by running ordinary jobs whose work a dry run has counted. */
#ifndef CLP_MEASURE_KERNELS_H
#define CLP_MEASURE_KERNELS_H

#include "measure/series.h"
#include "measure/testbed.h"
#include "plan/cost_model.h"

typedef struct clp_kernel_bench {
    clp_testbed bed;
    const clp_logger *logger;
    const clp_cost_model *model; /* so far; the time of a job's other families is taken off */
    clp_series builds, loads, clblast_builds; /* seen along the way */
} clp_kernel_bench;

/* The series stays empty for a family that the device does not use. */
clplace_status clp_measure_family(clp_kernel_bench *bench, clp_family family, double seconds,
                                  clp_series *series);

/* How much longer a job takes whose scratch is new. */
clplace_status clp_measure_fresh_memory(clp_kernel_bench *bench, double seconds,
                                        clp_series *series);

#endif
