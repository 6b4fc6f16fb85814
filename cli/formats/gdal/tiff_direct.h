/*
 * Reads large windows of an uncompressed TIFF past GDAL's cache. Filling that cache's fresh pages
 * takes longer than reading a block's cells again.
 */
#ifndef CLI_FORMATS_GDAL_TIFF_DIRECT_H
#define CLI_FORMATS_GDAL_TIFF_DIRECT_H

#include "formats/gdal/support.h"

/* It starts as zeros. Close `dataset` with cli_gdal_discard(). */
typedef struct cli_tiff_direct {
    bool is_decided;
    GDALDatasetH dataset; /* It is the file opened once more, or NULL if that would not pay. */
} cli_tiff_direct;

/*
 * Returns false if the caller has to read the window from `dataset` itself. That also holds after a
 * failure, which the usual way explains better.
 */
bool cli_tiff_direct_read(cli_tiff_direct *direct, GDALDatasetH dataset, cli_window window,
                          GDALDataType type, void *cells);

#endif
