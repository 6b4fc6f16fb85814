/* A workload with its arrays: running it, and judging what it leaves. */
#ifndef CLI_TUNE_WORKLOAD_RUN_H
#define CLI_TUNE_WORKLOAD_RUN_H

#include "program/schedule.h"
#include "tune/fixtures.h"
#include "tune/workloads.h"

typedef struct cli_exercise {
    const cli_workload *workload;
    cli_fixtures *stock;
    clplace_step step;
    cli_matrix *input;
    cli_matrix *other; /* a product's B, a filter's weights, or NULL */
    cli_matrix *output;
} cli_exercise;

/*
 * With a `side` of 0 the arrays are small, have ragged edges and, for a filter, holes. The exercise
 * needs no releasing.
 */
clplace_status cli_exercise_prepare(cli_exercise *exercise, const cli_workload *workload,
                                    cli_fixtures *stock, clplace_type type, int64_t side);

/* `schedule` is the one that the device has now. Returns when all runs have finished. */
clplace_status cli_exercise_run(const cli_exercise *exercise, const clp_schedule *schedule,
                                int runs);

/* Runs it on a poisoned output, and compares a sample of cells with the plain reference. */
clplace_status cli_exercise_verify(const cli_exercise *exercise, const clp_schedule *schedule);

/* Compares every cell of the verified output with those of another schedule. */
clplace_status cli_exercise_compare(const cli_exercise *exercise, const void *expected);

#endif
