/*
 * Has a driver copy the scratch file to the output, and verifies that. If the format has not held
 * it, the scratch file is converted and copied again.
 */
#ifndef CLI_FORMATS_GDAL_COPY_H
#define CLI_FORMATS_GDAL_COPY_H

#include "formats/gdal/sample.h"

clplace_status cli_gdal_copy(const cli_staging *staging, GDALDriverH driver, GDALDatasetH canvas,
                             const cli_sample *sample);

#endif
