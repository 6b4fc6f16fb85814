/* Files that hold more than one raster's cells, which an output must not replace. */
#ifndef CLI_FORMATS_GDAL_CONTAINER_H
#define CLI_FORMATS_GDAL_CONTAINER_H

#include "formats/gdal/support.h"

/* The function of cli_format. */
clplace_status cli_gdal_check_replacement(const cli_sink_plan *plan, const char *destination);

/* Fails if `written` is to replace the input, and its format has dropped the input's class names.
 */
clplace_status cli_gdal_check_class_names(const cli_sink_plan *plan, const char *destination,
                                          GDALDatasetH written);

#endif
