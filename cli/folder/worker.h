/* The inside of a worker process: it filters the files that it is told to, one after another. */
#ifndef CLI_FOLDER_WORKER_H
#define CLI_FOLDER_WORKER_H

#include "common.h"
#include "raster/request.h"

/* Returns when the run has no more files. Fails if no folder run has started this process. */
clplace_status cli_worker_serve(const cli_common *common, const cli_filter_request *request);

#endif
