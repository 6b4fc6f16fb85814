/* Which outputs are pictures, and where their ranges come from. See docs/pictures.md. */
#ifndef CLI_RASTER_PICTURE_H
#define CLI_RASTER_PICTURE_H

#include "raster/request.h"

/* Refuses options of an output that contradict its picture. */
clplace_status cli_picture_check_options(const cli_chain *chain, int output);

/* Whether --stretch or --colormap asks for a picture, in any format. */
bool cli_picture_is_asked(const cli_output_options *options);

/* Whether the output at `path` is a picture, given that its results are floats. */
bool cli_picture_is_possible(const cli_filter_request *request, int output, const char *path);

/* The range that holds for any input; none if it takes the percentiles. */
cli_range cli_picture_fixed_range(const cli_filter_request *request, int output);

/* Whether its percentiles are made symmetric about 0. */
bool cli_picture_is_signed(const cli_filter_request *request, int output);

/* Turns the plan of an output into that of its picture. */
clplace_status cli_picture_plan(const cli_filter_request *request, int output, cli_sink_plan *plan);

#endif
