/*
 * Streams a raster's bands through the library. Bands whose cells mean the same go in one job, as a
 * stack, so that devices can divide them.
 */
#ifndef CLI_RASTER_BANDS_H
#define CLI_RASTER_BANDS_H

#include "raster/file.h"

typedef struct cli_bands {
    clplace_runtime *runtime;
    const cli_filter_request *request;
    const cli_filter_task *task;
    clplace_report *total;
    cli_output *outputs;
    int output_count;
    cli_source *feed; /* This is the input's source, or one that is made around it. */
    double progress_start, progress_end; /* A task may take two passes. */

    /* These tell whether a failure was one of reading or of writing. */
    bool blames_input;
    const cli_output *blamed_output;
} cli_bands;

clplace_status cli_filter_bands(cli_bands *bands);

#endif
