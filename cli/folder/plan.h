/* Which output each input of a folder run gets. All clashes are found here, before any work. */
#ifndef CLI_FOLDER_PLAN_H
#define CLI_FOLDER_PLAN_H

#include "raster/request.h"

typedef enum cli_outcome {
    CLI_PENDING,
    CLI_WRITTEN,
    CLI_SKIPPED,
    CLI_FAILED
} cli_outcome;

typedef struct cli_folder_file {
    const char *input;
    char *output;
    double weight; /* its share of the work, for the progress bar */
    cli_outcome outcome;
    char *error; /* why it failed; NULL too if memory was short */
} cli_folder_file;

typedef struct cli_folder_plan {
    cli_folder_file *files; /* in the order of the command line */
    size_t count;
} cli_folder_plan;

/* Creates `folder`. After a failure too, `plan` is released with cli_folder_plan_clear(). */
clplace_status cli_folder_plan_make(cli_folder_plan *plan, const cli_filter_request *request,
                                    const char *folder, const char *const *inputs, size_t count);
void cli_folder_plan_clear(cli_folder_plan *plan);

#endif
