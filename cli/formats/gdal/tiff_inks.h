/* TIFFs in CMYK. Unless it is asked for the inks, GDAL converts those of 8 bits to RGB and alpha.
 */
#ifndef CLI_FORMATS_GDAL_TIFF_INKS_H
#define CLI_FORMATS_GDAL_TIFF_INKS_H

#include "formats/gdal/support.h"

#define CLI_TIFF_RAW_PREFIX "GTIFF_RAW:"

/* Whether the first bands are cyan, magenta, yellow and black. Accepts NULL. */
bool cli_tiff_has_inks(GDALDatasetH dataset);

/* Whether it is a TIFF whose inks GDAL converts. */
bool cli_tiff_hides_inks(GDALDatasetH dataset);

/* Replaces a TIFF that GDAL converts by one that shows its inks. After a failure it is NULL. */
clplace_status cli_tiff_reopen_with_inks(GDALDatasetH *dataset);

#endif
