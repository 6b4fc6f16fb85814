/* Copies a scratch file, whose pages lie one below the other, into the pages of a TIFF. */
#ifndef CLI_FORMATS_GDAL_TIFF_COPY_H
#define CLI_FORMATS_GDAL_TIFF_COPY_H

#include "formats/gdal/support.h"

/* *page is the output's first page, already created. After a failure it may need closing. */
clplace_status cli_tiff_copy_pages(const cli_sink *sink, GDALDatasetH scratch, GDALDatasetH *page);

#endif
