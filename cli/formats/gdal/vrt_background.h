/*
 * Gaps of a VRT that are no rectangles: what a warp leaves empty, and the holes of tiles whose
 * nodata the VRT lacks. The VRT is opened again with another background, and gaps are where the two
 * differ.
 */
#ifndef CLI_FORMATS_GDAL_VRT_BACKGROUND_H
#define CLI_FORMATS_GDAL_VRT_BACKGROUND_H

#include "formats/gdal/support.h"

/* Opens the second copy. It is NULL if a nodata or an alpha band already marks every gap. */
clplace_status cli_vrt_open_copy(GDALDatasetH vrt, GDALDatasetH *copy);

/* Sets the bytes of `gaps` whose cells are gaps, and leaves the others. Bands count from 0. */
clplace_status cli_vrt_mark_background(GDALDatasetH vrt, GDALDatasetH copy, int band,
                                       cli_window window, uint8_t *gaps);

#endif
