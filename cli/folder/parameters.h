/* All of a request that decides an output's contents, as docs/internals/folders.md says it is
 * recorded. */
#ifndef CLI_FOLDER_PARAMETERS_H
#define CLI_FOLDER_PARAMETERS_H

#include "raster/request.h"

#include <jansson.h>

/*
 * Defaults are left out, so that a release with new options still knows older outputs as finished.
 * So is all that only other outputs depend on. NULL when memory is short.
 */
json_t *cli_parameters_json(const cli_filter_request *request, int output);

/* The part of the geometry that an output with these traits uses. NULL when memory is short. */
json_t *cli_geometry_json(const cli_geometry *geometry, cli_traits traits);

/* The y at which the recorded cell size was measured, if that mattered. */
cli_number cli_recorded_centre(const json_t *record);

/* NULL when memory is short. */
json_t *cli_range_json(cli_range range);

/* The range of a picture; none if the record has none. */
cli_range cli_recorded_range(const json_t *record);

/* Allows for rounding, which differs with the tile that a survey is measured from. */
bool cli_geometry_json_matches(const json_t *recorded, const json_t *actual);

#endif
