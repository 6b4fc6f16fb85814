/* What a GDAL dataset holds, in the terms of cli_raster. */
#ifndef CLI_FORMATS_GDAL_INSPECT_H
#define CLI_FORMATS_GDAL_INSPECT_H

#include "formats/gdal/support.h"

/* raster->bands is the caller's to free(), after a failure too. */
clplace_status cli_gdal_inspect(GDALDatasetH dataset, int64_t pages, cli_raster *raster);

/* Whether a later page can join the first in a volume. */
bool cli_gdal_pages_match(GDALDatasetH first, GDALDatasetH page);

/* `band` counts from 0. GDAL's own mask overlooks alpha that is not uint8 or uint16. */
bool cli_gdal_is_alpha(GDALDatasetH dataset, int band);

/* A mask counts only if it says more than the band's nodata and the alpha bands do. */
cli_mask_kind cli_gdal_mask_kind(GDALRasterBandH band);

/* Whether GDAL shows the dataset's signed bytes as unsigned ones, as it does before release 3.7. */
bool cli_gdal_hides_sign(GDALDatasetH dataset);

/* Whether the band is float32 that its file stores in 16 bits. */
bool cli_gdal_is_float16(GDALRasterBandH band);

#endif
