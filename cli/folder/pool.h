/* Hands the files of a list to worker processes, and replaces a worker that dies or hangs. */
#ifndef CLI_FOLDER_POOL_H
#define CLI_FOLDER_POOL_H

#include "common.h"
#include "folder/assignment.h"
#include "folder/file_list.h"
#include "folder/survey.h"

enum {
    CLI_MAX_JOBS = 256
};

typedef struct cli_pool_settings {
    const cli_common *common;
    char *const *arguments; /* those after "filter", ending with NULL */
    int jobs;               /* 0: not given */
    const clp_device_names
        *assignment; /* may give the workers their devices, and then `jobs` is its count */
    const cli_survey *survey;
} cli_pool_settings;

/*
 * Sets the outcome of each file, prints each failure, and adds the work to `total`. Files stay
 * pending after an interrupt, and when the run itself fails. No worker outlives the call.
 */
clplace_status cli_pool_run(const cli_pool_settings *settings, cli_file_list *list,
                            clplace_report *total);

#endif
