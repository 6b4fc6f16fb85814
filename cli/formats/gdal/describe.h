/* Gives an output all that describes its cells: georeferencing, nodata, units, metadata. */
#ifndef CLI_FORMATS_GDAL_DESCRIBE_H
#define CLI_FORMATS_GDAL_DESCRIBE_H

#include "formats/gdal/support.h"

/* `input` has the bands of `output`, or is NULL when the input is not GDAL's. */
clplace_status cli_gdal_describe(GDALDatasetH output, GDALDatasetH input,
                                 const cli_sink_plan *plan);

/*
 * Adds the domains and units that a driver's copy leaves out. If the format has no room for them,
 * cli_gdal_tell_dropped() tells.
 */
void cli_gdal_complete_metadata(GDALDatasetH copy, GDALDatasetH canvas);

/* The domains of a dataset or a band, with the default one, as a list to CSLDestroy(). */
char **cli_gdal_domains(GDALMajorObjectH object);

/* The items of a domain that hold for the output too, as a list to CSLDestroy(); NULL if none do.
 */
char **cli_gdal_true_metadata(GDALMajorObjectH input, const char *domain,
                              const cli_sink_plan *plan);

/* Whether an item of a colour profile is one that only a PNG has. */
bool cli_gdal_is_png_colour(const char *item);

/* Such a domain holds one text, and no keys. */
bool cli_gdal_is_document(const char *domain);

#endif
