/* The formats that GDAL provides. This header needs none of GDAL's. */
#ifndef CLI_FORMATS_GDAL_GDAL_FORMAT_H
#define CLI_FORMATS_GDAL_GDAL_FORMAT_H

#include "formats/format.h"

/* Whatever GDAL reads and writes. The pages of a TIFF are the first axis of a volume. */
extern const cli_format cli_gdal_format;

#endif
