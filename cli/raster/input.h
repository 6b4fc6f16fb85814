/* The input of a filter, with the cells around it if it has a context. */
#ifndef CLI_RASTER_INPUT_H
#define CLI_RASTER_INPUT_H

#include "raster/context.h"
#include "raster/request.h"

/* The caller sets the first three fields, and zeros the rest. */
typedef struct cli_filter_input {
    const char *path;
    cli_mosaic *mosaic;               /* It is NULL without --context. */
    const cli_neighbours *neighbours; /* It is NULL outside a survey. */

    bool is_open;
    cli_source *source;
    cli_source *feed; /* The cells of `source` are read through this; see unpacked.h. */
    char spill_folder[PATH_MAX];
    cli_context context; /* Its `input` is NULL if there is none. */

    /* These are read from the files only if the request uses them, and else are plain. */
    cli_ground ground; /* It is that of the survey or the mosaic, if there is one. */
    cli_geometry geometry;
    cli_heights *heights; /* Each band that is not alpha has an entry. */
} cli_filter_input;

/*
 * Does nothing if it is open. Messages name the files. After a failure too, `input` is released
 * with cli_filter_input_close().
 */
clplace_status cli_filter_input_open(cli_filter_input *input, const cli_filter_request *request);
void cli_filter_input_close(cli_filter_input *input);

/* Opens the input only if the answer depends on it. */
clplace_status cli_filter_input_geometry(cli_filter_input *input, const cli_filter_request *request,
                                         cli_geometry *geometry);

#endif
