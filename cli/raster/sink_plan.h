/* What kind of output follows from a request, for a given input. */
#ifndef CLI_RASTER_SINK_PLAN_H
#define CLI_RASTER_SINK_PLAN_H

#include "raster/input.h"

/* Chooses an output's type and how it marks holes, or says why the open input cannot give it. */
clplace_status cli_sink_plan_make(const cli_filter_request *request, int output,
                                  const cli_filter_input *input, const cli_format *format,
                                  const char *driver, const char *path, cli_sink_plan *plan);

#endif
