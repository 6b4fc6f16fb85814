/*
 * Which outputs lose precision. Only JPEG does by default. Lossy compression changes the bytes that
 * mark a picture's holes, so those go into a mask.
 */
#ifndef CLI_FORMATS_GDAL_LOSSY_H
#define CLI_FORMATS_GDAL_LOSSY_H

#include "formats/gdal/support.h"

/* The plan's options, and those that make the format lossless, as a list to CSLDestroy(). */
char **cli_gdal_lossless_options(GDALDriverH driver, const cli_sink_plan *plan);

/* Whether the format is lossy by nature, or the user's options allow it to be. */
bool cli_gdal_is_lossy(GDALDriverH driver, const cli_sink_plan *plan);

/* The same, if the loss is that of a codec for pictures, and not one of digits. */
bool cli_gdal_has_lossy_codec(GDALDriverH driver, const cli_sink_plan *plan);

/* Whether it is a JPEG file, or a TIFF with that compression. */
bool cli_gdal_is_jpeg(GDALDriverH driver, const cli_sink_plan *plan);

/* Whether it is a picture in a format that may be lossy. */
bool cli_gdal_is_lossy_picture(GDALDriverH driver, const cli_sink_plan *plan);

/* Shows such a picture with the bands and the mask that its driver takes. */
clplace_status cli_gdal_lossy_view(GDALDriverH driver, const cli_sink_plan *plan,
                                   GDALDatasetH picture, GDALDatasetH *view);

#endif
