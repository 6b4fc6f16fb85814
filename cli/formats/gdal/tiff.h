/* Creates TIFF files: outputs, and the scratch file from which other formats are copied. */
#ifndef CLI_FORMATS_GDAL_TIFF_H
#define CLI_FORMATS_GDAL_TIFF_H

#include "formats/gdal/support.h"

/*
 * Creates and describes one page of an output, tiled and compressed unless the plan's options say
 * otherwise. Pages after the first are appended, in order. After a failure *tiff may need closing.
 */
clplace_status cli_tiff_create_page(const char *path, const cli_sink_plan *plan, int64_t page,
                                    GDALDatasetH *tiff);

/* Adds this program's defaults for a GeoTIFF or a COG to a list, and returns that. */
char **cli_tiff_with_defaults(char **options, GDALDriverH driver, clplace_type type);

/* Creates an uncompressed scratch TIFF, with the pages of a volume one below the other. */
clplace_status cli_tiff_create_scratch(const char *path, const cli_sink_plan *plan, bool is_tiled,
                                       GDALDatasetH *tiff);

#endif
