/* The pictures of one branch share a range, so that they join without seams. */
#ifndef CLI_FOLDER_RANGES_H
#define CLI_FOLDER_RANGES_H

#include "folder/pool.h"

/*
 * Sets settings->ranges. Where those are percentiles that no earlier run has recorded, workers go
 * through all files first. A file that fails then has failed for the run, and the others stay
 * pending.
 */
clplace_status cli_ranges_find(cli_pool_settings *settings, const cli_filter_request *request,
                               cli_file_list *list, clplace_report *total);

#endif
