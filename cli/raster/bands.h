/*
 * Streams a raster's bands through the library. Bands that share a nodata go in one call, as the
 * items of a batch, so that devices can divide them.
 */
#ifndef CLI_RASTER_BANDS_H
#define CLI_RASTER_BANDS_H

#include "raster/file.h"
#include "raster/holes.h"

/* What a failure is about. */
typedef enum cli_culprit {
    CLI_BLAMES_FILTER,
    CLI_BLAMES_INPUT,
    CLI_BLAMES_OUTPUT
} cli_culprit;

typedef struct cli_bands {
    clplace_runtime *runtime;
    const cli_filter_request *request;
    const cli_filter_task *task;
    clplace_report *total;
    cli_source *feed; /* what is filtered: the plan's source, or one that is made around it */
    cli_box place;    /* of the source within the feed */
    cli_sink_plan plan;
    const cli_format *format; /* of the output */
    cli_sink *sink;           /* NULL if the task only plans */
    cli_holes holes;
    int64_t clipped_cells;
} cli_bands;

clplace_status cli_filter_bands(cli_bands *bands, cli_culprit *culprit);

#endif
