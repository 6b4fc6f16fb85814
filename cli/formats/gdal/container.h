/* Files that hold more than one raster's cells, which an output must not replace. */
#ifndef CLI_FORMATS_GDAL_CONTAINER_H
#define CLI_FORMATS_GDAL_CONTAINER_H

#include "formats/format.h"

/* The function of cli_format. */
clplace_status cli_gdal_check_replacement(const cli_sink_plan *plan, const char *destination);

#endif
