/* Lossy compression changes the bytes that mark a picture's holes, so those go into a mask. */
#ifndef CLI_FORMATS_GDAL_LOSSY_H
#define CLI_FORMATS_GDAL_LOSSY_H

#include "formats/gdal/support.h"

bool cli_gdal_is_lossy_picture(GDALDriverH driver, const cli_sink_plan *plan);

/* Shows such a picture with the bands and the mask that its driver takes. */
clplace_status cli_gdal_lossy_view(GDALDriverH driver, const cli_sink_plan *plan,
                                   GDALDatasetH picture, GDALDatasetH *view);

#endif
