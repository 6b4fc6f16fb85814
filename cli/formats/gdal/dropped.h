/* Names what an input says of itself and its finished output does not. */
#ifndef CLI_FORMATS_GDAL_DROPPED_H
#define CLI_FORMATS_GDAL_DROPPED_H

#include "formats/gdal/support.h"

/* Gives one warning, if anything is lost that would still be true. */
clplace_status cli_gdal_tell_dropped(GDALDatasetH output, GDALDriverH driver,
                                     const cli_sink_plan *plan);

#endif
