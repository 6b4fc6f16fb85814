/* Measures how a projection stretches the ground. This header needs none of GDAL's. */
#ifndef CLI_FORMATS_GDAL_PROJECTION_H
#define CLI_FORMATS_GDAL_PROJECTION_H

#include "formats/georeference.h"

/* Returns zeros for a regional projection such as UTM, or one that does not reach the grid. */
cli_distortion cli_gdal_distortion(const char *crs, const cli_grid *grid);

#endif
