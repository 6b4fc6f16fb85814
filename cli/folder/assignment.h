/* The `data` split of a folder run: its files go to workers, one for each GPU. */
#ifndef CLI_FOLDER_ASSIGNMENT_H
#define CLI_FOLDER_ASSIGNMENT_H

#include "common.h"
#include "device/discovery.h"
#include "folder/channel.h"
#include "raster/file.h"

/* A folder run's command line. */
typedef struct cli_folder_job {
    const cli_common *common;
    const cli_filter_request *request;
    int jobs; /* 0: not given */
    const char *const *inputs;
    size_t count;
} cli_folder_job;

/* A device for each worker. With a count of 0, the command line's own options hold. */
typedef struct cli_assignment {
    char devices[CLP_MAX_DEVICES][CLI_SELECTOR_SIZE];
    int count;
} cli_assignment;

/* Errors are ignored here, because the workers will meet the same ones and report them. */
void cli_assignment_choose(const cli_folder_job *job, cli_assignment *assignment);

/* Adds up the plans of all files. With several GPUs, the `data` row is that of their workers. */
clplace_status cli_plan_folder(const cli_folder_job *job, cli_candidates *table);

#endif
