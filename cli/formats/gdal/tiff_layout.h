/* A TIFF from a TIFF is stored as that one is, so that whatever opened the one opens the other. */
#ifndef CLI_FORMATS_GDAL_TIFF_LAYOUT_H
#define CLI_FORMATS_GDAL_TIFF_LAYOUT_H

#include "formats/gdal/support.h"

/* The plan's creation options and those that follow from `input`, as a list to CSLDestroy(). */
char **cli_tiff_options_like(GDALDatasetH input, const cli_sink_plan *plan);

/* The bits that a TIFF packs the plan's cells into. It is 0 if they or its options forbid that. */
int cli_tiff_bits(const cli_sink_plan *plan);

#endif
