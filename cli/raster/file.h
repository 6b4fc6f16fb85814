/* Filters one file into its outputs, in one pass and in bounded memory. */
#ifndef CLI_RASTER_FILE_H
#define CLI_RASTER_FILE_H

#include "commands/candidates.h"
#include "raster/output.h"

typedef struct cli_filter_task {
    cli_filter_input *input; /* It is opened if need be, and left open. */
    cli_destination destinations[CLI_MAX_BRANCHES];
    cli_outputs skipped;
    const char *device;           /* If it is NULL, the runtime's is used. */
    clplace_progress_fn progress; /* It gets one fraction over all bands, and may be NULL. */
    void *progress_user;
    cli_candidates *candidates; /* If it is not NULL, it gets the plans, and nothing runs. */
} cli_filter_task;

/* Writes all outputs or none. Adds the work to `total`, unless the task only plans. */
clplace_status cli_filter_file(clplace_runtime *runtime, const cli_filter_request *request,
                               const cli_filter_task *task, clplace_report *total);

#endif
