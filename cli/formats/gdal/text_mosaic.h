/* A VRT whose tiles are text grids, which GDAL must not parse unchecked. */
#ifndef CLI_FORMATS_GDAL_TEXT_MOSAIC_H
#define CLI_FORMATS_GDAL_TEXT_MOSAIC_H

#include "formats/gdal/source.h"

/*
 * Replaces the source's dataset, whose tiles have been listed, by a copy in memory that takes text
 * tiles from text_tile.h and skips their missing cells. Any other dataset stays.
 */
clplace_status cli_text_mosaic_redirect(cli_gdal_source *source);

#endif
