/*
 * A runtime on one device that switches between two schedules, so that an A/B test can time them by
 * turns. It has no cache folder, so that a candidate's failure leaves no record against the device.
 */
#ifndef CLP_MEASURE_AB_RUNTIME_H
#define CLP_MEASURE_AB_RUNTIME_H

#include <clplace/runtime.h>

#include <jansson.h>
#include <stdbool.h>

typedef struct clp_ab_runtime {
    clplace_runtime *runtime;
    bool is_cpu, has_doubles;
    bool prefers_clblast; /* This describes the schedule that is in use. */
    struct clp_ab_schedules *schedules;
} clp_ab_runtime;

/*
 * The schedules are given as clp_tuner_spell() writes them from CLP_UNTUNED, and the baseline
 * starts in use. After a failure too, `ab` is released with clp_ab_runtime_close().
 */
clplace_status clp_ab_runtime_open(clp_ab_runtime *ab, const char *selector, const json_t *baseline,
                                   const json_t *candidate);

/* Accepts a struct that is all zero. */
void clp_ab_runtime_close(clp_ab_runtime *ab);

/* No call may be running on the runtime. */
void clp_ab_runtime_use(clp_ab_runtime *ab, bool is_candidate);

#endif
