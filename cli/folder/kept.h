/*
 * What a folder run takes over from the records of an earlier one. A new tile moves a survey's
 * centre and its percentiles, and would otherwise make every output stale.
 */
#ifndef CLI_FOLDER_KEPT_H
#define CLI_FOLDER_KEPT_H

#include "raster/request.h"

/*
 * The range of an input's picture, if that was made of the same input with the same parameters, and
 * the range is not provisional; else none.
 */
cli_range cli_kept_range(const cli_filter_request *request, const char *input, int output);

/* The y at which the cells of an input's outputs were measured, if `ground` still reaches it. */
cli_number cli_kept_centre(const cli_filter_request *request, const char *input,
                           const cli_ground *ground);

#endif
