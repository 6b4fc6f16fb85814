/* The input of a filter, with the cells around it if it has a context. */
#ifndef CLI_RASTER_INPUT_H
#define CLI_RASTER_INPUT_H

#include "raster/context.h"
#include "raster/request.h"

/* The caller sets the first three fields, and zeros the rest. */
typedef struct cli_filter_input {
    const char *path;
    cli_mosaic *mosaic;               /* of --context; NULL: none */
    const cli_neighbours *neighbours; /* in a survey; NULL: none */

    bool is_open;
    cli_source *source;
    cli_context context; /* its `input` is NULL if there is none */
} cli_filter_input;

/*
 * Does nothing if it is open. Messages name the files. After a failure too, `input` is released
 * with cli_filter_input_close().
 */
clplace_status cli_filter_input_open(cli_filter_input *input, const cli_filter_request *request);
void cli_filter_input_close(cli_filter_input *input);

#endif
