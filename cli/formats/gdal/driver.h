/* The driver that an extension or a name picks for writing, and what it can hold. */
#ifndef CLI_FORMATS_GDAL_DRIVER_H
#define CLI_FORMATS_GDAL_DRIVER_H

#include "formats/gdal/support.h"

/* Returns NULL if no driver writes files with this extension. */
GDALDriverH cli_gdal_driver_for(const char *extension);

/* `text` is a driver's name or one of its extensions. *name lasts as long as the program. */
clplace_status cli_gdal_find_driver(const char *text, const char **name);

/* Gives `preferred` if the driver lists it, and else its first extension, which may be empty. */
cli_extension cli_gdal_extension(const char *name, const char *preferred);

/* A cloud-optimized GeoTIFF is one too. */
bool cli_gdal_is_tiff(GDALDriverH driver);

/* Refuses, before any work, an output whose shape, type or options the driver does not take. */
clplace_status cli_gdal_driver_check(GDALDriverH driver, const cli_sink_plan *plan);

#endif
