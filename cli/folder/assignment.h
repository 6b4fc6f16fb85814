/* The `data` split of a folder run: its files go to workers, one for each GPU. */
#ifndef CLI_FOLDER_ASSIGNMENT_H
#define CLI_FOLDER_ASSIGNMENT_H

#include "base/device_names.h"
#include "common.h"
#include "raster/file.h"

/* A folder run's command line. */
typedef struct cli_folder_job {
    const cli_common *common;
    const cli_filter_request *request;
    int jobs; /* 0: not given */
    const char *const *inputs;
    size_t count;
} cli_folder_job;

/*
 * Gives a device for each worker, or none if the command line's own options hold. It fails only if
 * the program must restart, because the workers will meet any other error and report it.
 */
clplace_status cli_assignment_choose(const cli_folder_job *job, clp_device_names *assignment);

/* Adds up the plans of all files. With several GPUs, the `data` row is that of their workers. */
clplace_status cli_plan_folder(const cli_folder_job *job, cli_candidates *table);

#endif
