/* A VRT whose tiles are text grids or netCDF, where GDAL would take missing cells for data. */
#ifndef CLI_FORMATS_GDAL_CHECKED_MOSAIC_H
#define CLI_FORMATS_GDAL_CHECKED_MOSAIC_H

#include "formats/gdal/source.h"

/*
 * Replaces the source's dataset, whose tiles have been listed, by a copy in memory that takes such
 * tiles from checked_tile.h and skips their missing cells. Any other dataset stays.
 */
clplace_status cli_checked_mosaic_redirect(cli_gdal_source *source);

#endif
