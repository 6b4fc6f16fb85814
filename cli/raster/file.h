/* Filters one file into another, in bounded memory. */
#ifndef CLI_RASTER_FILE_H
#define CLI_RASTER_FILE_H

#include "commands/candidates.h"
#include "raster/input.h"

typedef struct cli_filter_task {
    cli_filter_input *input; /* is opened if need be, and left open */
    const char *output;
    bool may_overwrite;
    const char *device;           /* NULL: the runtime's */
    const char *record;           /* kept with the output (see formats/record.h); NULL: none */
    clplace_progress_fn progress; /* gets one fraction over all bands; NULL: none */
    void *progress_user;
    cli_candidates
        *candidates; /* if not NULL, gets the plans; nothing runs, and no output is needed */
} cli_filter_task;

/* Adds the work of every band to `total`, unless the task only plans. */
clplace_status cli_filter_file(clplace_runtime *runtime, const cli_filter_request *request,
                               const cli_filter_task *task, clplace_report *total);

#endif
