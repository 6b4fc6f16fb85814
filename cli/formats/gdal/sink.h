/*
 * Writing through GDAL. The functions are those of cli_format. Boxes go straight into a TIFF of one
 * page. Every other output is copied from a scratch TIFF at the end, because most drivers can only
 * copy, pages can only be appended, and a block of all bands would be compressed once for each.
 */
#ifndef CLI_FORMATS_GDAL_SINK_H
#define CLI_FORMATS_GDAL_SINK_H

#include "formats/format.h"

bool cli_gdal_writes(const char *extension);
clplace_status cli_gdal_check_plan(const cli_sink_plan *plan, const char *path);
clplace_status cli_gdal_create(const cli_sink_plan *plan, cli_staging *staging, cli_sink **sink);
clplace_status cli_gdal_write(cli_sink *sink, int band, const cli_box *box, const void *cells);
clplace_status cli_gdal_write_mask(cli_sink *sink, const cli_box *box, const uint8_t *mask);
clplace_status cli_gdal_finish(cli_sink *sink);
void cli_gdal_close_sink(cli_sink *sink);

#endif
