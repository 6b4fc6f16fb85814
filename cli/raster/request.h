/* What a filter is asked to do, and what kind of output follows from that for a given input. */
#ifndef CLI_RASTER_REQUEST_H
#define CLI_RASTER_REQUEST_H

#include "formats/format.h"
#include "raster/steps.h"

enum {
    CLI_MAX_CREATION_OPTIONS = 64
};

typedef struct cli_filter_request {
    cli_chain chain;
    clplace_type dtype; /* 0: not given */
    clplace_nan_policy nan_policy;
    cli_number nodata;
    cli_number nodata_out;
    const char *context; /* the mosaic that halos come from; NULL: none */
    clplace_split split;
    bool residual;
    bool overwrite;
    bool update;
    bool is_alone; /* --context none: the inputs of a folder run are not each other's context */
    const char *creation_options[CLI_MAX_CREATION_OPTIONS + 1]; /* ends with NULL */
} cli_filter_request;

extern const char *const cli_nan_policy_names[CLPLACE_NAN_FILL + 1];

/* Chooses the output's type and how it marks holes, or says why `source` cannot be filtered so. */
clplace_status cli_filter_plan(const cli_filter_request *request, cli_source *source,
                               const cli_format *output_format, cli_sink_plan *plan);

#endif
