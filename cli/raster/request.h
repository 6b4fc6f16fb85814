/* What a filter is asked to do. */
#ifndef CLI_RASTER_REQUEST_H
#define CLI_RASTER_REQUEST_H

#include "formats/alpha.h"
#include "raster/geometry.h"
#include "raster/links.h"

enum {
    CLI_MAX_CREATION_OPTIONS = 64
};

typedef struct cli_filter_request {
    cli_chain chain;
    clplace_nan_policy nan_policy;
    cli_number nodata;
    cli_alpha_role alpha;
    cli_cell_size cell_size;
    double z_factor;            /* It is 0 if none is given. */
    const char *context;        /* Halos come from this mosaic, unless it is NULL. */
    const char *output_dir;     /* It is NULL unless this is a folder run. */
    const char *const *outputs; /* Each branch has a path, unless this is a folder run. */
    const char *driver;         /* It is NULL without --format. */
    clplace_split split;
    bool overwrite;
    bool update;
    bool is_alone; /* With --context none, the inputs of a folder run are no survey. */
    const char *creation_options[CLI_MAX_CREATION_OPTIONS + 1]; /* The list ends with NULL. */
} cli_filter_request;

static inline const char *cli_nan_policy_name(clplace_nan_policy policy)
{
    static const char *const names[] = {[CLPLACE_NAN_PROPAGATE] = "propagate",
                                        [CLPLACE_NAN_OMIT] = "omit",
                                        [CLPLACE_NAN_FILL] = "fill"};
    return names[policy];
}

#endif
