/* The driver that an extension picks for writing, and what it can hold. */
#ifndef CLI_FORMATS_GDAL_DRIVER_H
#define CLI_FORMATS_GDAL_DRIVER_H

#include "formats/gdal/support.h"

/* Returns NULL if no driver writes files with this extension. */
GDALDriverH cli_gdal_driver_for(const char *extension);

/* Refuses, before any work, an output whose shape, type or options the driver does not take. */
clplace_status cli_gdal_driver_check(GDALDriverH driver, const cli_sink_plan *plan);

#endif
