/* A workload with its arrays: running it, and judging what it leaves. */
#ifndef CLI_TUNE_WORKLOAD_RUN_H
#define CLI_TUNE_WORKLOAD_RUN_H

#include "tune/fixtures.h"
#include "tune/workloads.h"

typedef struct cli_workload_instance {
    cli_workload workload;
    cli_fixtures *fixtures;
    cli_matrix *input;
    cli_matrix *other; /* a product's B, a filter's weights, or NULL */
    cli_matrix *output;
} cli_workload_instance;

/*
 * With a `side` of 0 the arrays are small, have ragged edges and, for a filter, holes. The instance
 * needs no releasing.
 */
clplace_status cli_workload_prepare(cli_workload_instance *instance, const cli_workload *workload,
                                    cli_fixtures *fixtures, clplace_type type, int64_t side);

/* `prefers_clblast` is that of the device's schedule. Returns when all runs have finished. */
clplace_status cli_workload_run(const cli_workload_instance *instance, bool prefers_clblast,
                                int runs);

/* Runs it on a poisoned output, and compares a sample of cells with the plain reference. */
clplace_status cli_workload_verify(const cli_workload_instance *instance, bool prefers_clblast);

/* Compares every cell of the verified output with those of another schedule. */
clplace_status cli_workload_compare(const cli_workload_instance *instance, const void *expected);

#endif
