/* A first pass over a raster, for the pictures that take their ranges from their results. */
#ifndef CLI_RASTER_PERCENTILES_H
#define CLI_RASTER_PERCENTILES_H

#include "raster/bands.h"

static inline bool cli_lacks_range(const cli_output *output)
{
    return output->plan.is_picture && !output->plan.range.origin;
}

/* Adds the results of each output that lacks a range to the histogram with the output's number. */
clplace_status cli_percentiles_count(cli_bands *bands, cli_histogram *histograms);

/* Gives each such output the range of its own results. It halves the progress left to `bands`. */
clplace_status cli_percentiles_apply(cli_bands *bands);

#endif
