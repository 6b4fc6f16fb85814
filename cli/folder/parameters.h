/* All of a request that decides an output's contents, as it is recorded. docs/cli.md has the
 * format. */
#ifndef CLI_FOLDER_PARAMETERS_H
#define CLI_FOLDER_PARAMETERS_H

#include "raster/request.h"

#include <jansson.h>

/*
 * Defaults are left out, so that a release with new options still knows older outputs as finished.
 * NULL when memory is short.
 */
json_t *cli_parameters_json(const cli_filter_request *request);

#endif
