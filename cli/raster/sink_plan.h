/* What kind of output follows from a request, for a given input. */
#ifndef CLI_RASTER_SINK_PLAN_H
#define CLI_RASTER_SINK_PLAN_H

#include "raster/input.h"

/*
 * That of --format, or the input's own if the output is named like it. NULL if the extension picks
 * one.
 */
const char *cli_output_driver(const cli_filter_request *request, cli_source *input,
                              const char *path);

/* Chooses an output's type and how it marks holes, or says why the open input cannot give it. */
clplace_status cli_sink_plan_make(const cli_filter_request *request, int output,
                                  const cli_filter_input *input, const cli_format *format,
                                  const char *path, cli_sink_plan *plan);

#endif
