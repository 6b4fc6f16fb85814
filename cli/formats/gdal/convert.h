/* Turns a finished scratch file into one that a format can hold, and that means the same. */
#ifndef CLI_FORMATS_GDAL_CONVERT_H
#define CLI_FORMATS_GDAL_CONVERT_H

#include "formats/gdal/sample.h"

/* The new file has the type, nodata and mask of `plan`, and a scale unless that is plain. */
typedef struct cli_conversion {
    cli_sink_plan plan;
    bool turns_north_up;

    GDALDatasetH canvas; /* cli_gdal_convert() sets these two. */
    cli_sample sample;
} cli_conversion;

/* After a failure too, `to` is released with cli_conversion_clear(), which accepts zeros. */
clplace_status cli_gdal_convert(GDALDatasetH canvas, const cli_sample *sample, const char *path,
                                cli_conversion *to);
void cli_conversion_clear(cli_conversion *conversion);

#endif
