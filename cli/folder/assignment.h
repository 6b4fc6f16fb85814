/* How many processes share the files of a folder run, and on which devices. */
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

/* It is all zeros if the command line's own options hold. */
typedef struct cli_assignment {
    clp_device_names gpus; /* The `data` split has a worker for each. */
    int cpu_processes;     /* They have no worker's number, and so keep the usual memory limit. */
} cli_assignment;

/*
 * It fails only if the program must restart, because the workers will meet any other error and
 * report it.
 */
clplace_status cli_assignment_choose(const cli_folder_job *job, cli_assignment *assignment);

/* Adds up the plans of all files. With several GPUs, the `data` row is that of their workers. */
clplace_status cli_plan_folder(const cli_folder_job *job, cli_candidates *table);

#endif
