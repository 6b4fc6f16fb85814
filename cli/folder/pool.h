/* Hands the files of a list to worker processes, and replaces a worker that dies or hangs. */
#ifndef CLI_FOLDER_POOL_H
#define CLI_FOLDER_POOL_H

#include "common.h"
#include "folder/assignment.h"
#include "folder/file_list.h"
#include "folder/processes.h"
#include "folder/survey.h"

typedef struct cli_pool_settings {
    const cli_common *common;
    cli_processes *processes;
    int jobs;                         /* 0: not given */
    const cli_assignment *assignment; /* If it has GPUs, `jobs` is their count. */
    const cli_survey *survey;
    cli_range ranges[CLI_MAX_BRANCHES]; /* An output that gives no pictures has none. */
    cli_unfilled *unfilled;             /* It gets the sums over the files that are written. */

    /* If any outputs are named here, nothing is written, and each counts into its histogram. */
    cli_outputs measured;
    cli_histogram *histograms;
} cli_pool_settings;

/*
 * Sets the outcome of each pending file, prints each failure, and adds the work to `total`. Files
 * stay pending after an interrupt, and when the run itself fails. Only idle workers outlive the
 * call.
 */
clplace_status cli_pool_run(const cli_pool_settings *settings, cli_file_list *list,
                            clplace_report *total);

#endif
