/* The driver that an extension or a name picks for writing, and what it can hold. */
#ifndef CLI_FORMATS_GDAL_DRIVER_H
#define CLI_FORMATS_GDAL_DRIVER_H

#include "formats/gdal/support.h"

/* Returns NULL if no driver writes files with this extension. */
GDALDriverH cli_gdal_driver_for(const char *extension);

/* Fails with GDAL's advice if a plugin that is not installed would write this extension. */
clplace_status cli_gdal_check_plugin(const char *extension);

/* The name of the driver that reads the source's file, or NULL if it cannot write. */
const char *cli_gdal_source_driver(cli_source *source);

/* `text` is a driver's name or one of its extensions. *name lasts as long as the program. */
clplace_status cli_gdal_find_driver(const char *text, const char **name);

/* Gives `preferred` if the driver lists it, and else its first extension, which may be empty. */
cli_extension cli_gdal_extension(const char *name, const char *preferred);

/* A cloud-optimized GeoTIFF is one too. */
bool cli_gdal_is_tiff(GDALDriverH driver);

/* Such a format spells its cells in decimal, and has no type of its own. */
bool cli_gdal_is_text(GDALDriverH driver);

bool cli_gdal_takes_option(GDALDriverH driver, const char *key);

/* Also true if the driver does not tell. */
bool cli_gdal_holds(GDALDriverH driver, clplace_type type);

/* Refuses, before any work, an output whose shape, type or options the driver does not take. */
clplace_status cli_gdal_driver_check(GDALDriverH driver, const cli_sink_plan *plan);

#endif
