/* A raster's georeferencing, as GDAL reads it. This header needs none of GDAL's. */
#ifndef CLI_FORMATS_GDAL_GROUND_H
#define CLI_FORMATS_GDAL_GROUND_H

#include "formats/georeference.h"

/* Implements georeference() of cli_format. */
clplace_status cli_gdal_georeference(cli_source *source, cli_georeference *found);

/* The kind is unknown if the WKT text cannot be read. */
cli_crs_units cli_gdal_crs_units(const char *crs);

/* Whether two WKT texts describe one coordinate system. */
bool cli_gdal_is_same_crs(const char *a, const char *b);

/* Whether two .prj files describe one coordinate system. */
bool cli_gdal_are_same_prj(const char *a, const char *b);

#endif
