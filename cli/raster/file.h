/* Filters one file into its outputs, in one pass and in bounded memory. */
#ifndef CLI_RASTER_FILE_H
#define CLI_RASTER_FILE_H

#include "commands/candidates.h"
#include "picture/histogram.h"
#include "raster/output.h"
#include "raster/unfilled.h"

/* What a task finds out beside its outputs, for notes. */
typedef struct cli_findings {
    cli_range ranges[CLI_MAX_BRANCHES]; /* An output that is no picture has none. */
    cli_unfilled unfilled;
} cli_findings;

typedef struct cli_filter_task {
    cli_filter_input *input; /* It is opened if need be, and left open. */
    cli_destination destinations[CLI_MAX_BRANCHES];
    cli_outputs skipped;
    const char *device;           /* If it is NULL, the runtime's is used. */
    clplace_progress_fn progress; /* It gets one fraction over all bands, and may be NULL. */
    void *progress_user;
    cli_candidates *candidates; /* If it is not NULL, it gets the plans, and nothing runs. */
    cli_findings *findings;     /* It may be NULL. */
    /*
     * If this is not NULL, nothing is written. It has an entry for each output, which counts the
     * results if those make a picture without a range.
     */
    cli_histogram *histograms;
} cli_filter_task;

/* Writes all outputs or none. Adds the work to `total`, unless the task only plans. */
clplace_status cli_filter_file(clplace_runtime *runtime, const cli_filter_request *request,
                               const cli_filter_task *task, clplace_report *total);

#endif
