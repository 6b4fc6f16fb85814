/*
 * A device passes the known-answer run before its first job, and on a GPU each program passes its
 * trial before a job launches it. Trials run in a child process if there is a helper program. Their
 * outcomes go into the device's health, so that each is made once among all processes.
 */
#ifndef CLP_COMPUTE_PROOF_H
#define CLP_COMPUTE_PROOF_H

#include "compute/trial.h"

typedef struct clp_prover {
    clp_engine *engine;
    clp_build_costs *costs;
    /*
     * A warm-up sets this deadline. It repeats the trials whatever is on record, on a CPU too, and
     * fails if the helper program does.
     */
    double retest_seconds;
} clp_prover;

clplace_status clp_prove_device(const clp_prover *prover);

/* These fail if the subject is barred, or is barred now. */
clplace_status clp_prove_program(const clp_prover *prover, clp_program *program);
clplace_status clp_prove_routine(const clp_prover *prover, const clp_subject *subject);

#endif
