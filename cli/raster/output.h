/* One output of a filter, from its plan until it is ready to be committed. */
#ifndef CLI_RASTER_OUTPUT_H
#define CLI_RASTER_OUTPUT_H

#include "raster/holes.h"
#include "raster/input.h"

typedef struct cli_destination {
    const char *path; /* It may be NULL in a task that only plans. */
    bool may_overwrite;
    const char *record; /* If it is not NULL, it is kept with the output: see formats/record.h. */
    cli_range range;    /* A picture takes this one, if there is one, in place of its own. */
} cli_destination;

/* The caller sets the first three fields, and zeros the rest. */
typedef struct cli_output {
    int number;
    cli_destination destination;
    const char *driver; /* It is that of --format, which the input's may stand in for; or NULL. */

    const cli_format *format;
    cli_sink_plan plan;
    bool is_in_place;
    cli_protection inputs;
    cli_staging staging;
    cli_sink *sink; /* It is NULL if the task only plans. */
    cli_holes holes;
    json_t *sidecars; /* The keys are the names of those that the finished output has. */
    int64_t clipped_cells;
} cli_output;

/* Fails if writing the planned output would lose anything. `input_files` must outlive it. */
clplace_status cli_output_check(cli_output *output, const cli_filter_request *request,
                                const cli_filter_input *input, cli_raster_files *input_files);

/* Makes a hidden folder for the output, or fails if its destination may not be replaced. */
clplace_status cli_output_stage(cli_output *output);

/* Creates the output there. */
clplace_status cli_output_begin(cli_output *output, const cli_filter_request *request);

/* Completes its files there, once all cells are written. */
clplace_status cli_output_finish(cli_output *output);

/* Names the output in the error's message, and returns `status`. */
clplace_status cli_output_blame(const cli_output *output, clplace_status status);

void cli_output_warn_of_clipping(const cli_output *output, bool names_it);

/* Removes all that has not been committed. */
void cli_output_close(cli_output *output);

#endif
