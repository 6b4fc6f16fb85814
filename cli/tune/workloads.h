/* The jobs on which each section of a schedule is timed and checked. */
#ifndef CLI_TUNE_WORKLOADS_H
#define CLI_TUNE_WORKLOADS_H

#include "measure/workloads.h"

typedef struct cli_workload {
    clp_sample_call call; /* A product has no operation. */
    int divisor;          /* A product's side is the rasters' side divided by this. */
    bool
        uses_preferred; /* It runs on the back end that the schedule prefers, not the native one. */
} cli_workload;

/* Lists up to `most` of a section's workloads, and returns how many it has in all. */
int cli_workloads_of(const char *section, cli_workload *workloads, int most);

#endif
