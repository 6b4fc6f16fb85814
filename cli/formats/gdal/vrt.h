/*
 * The tiles of a VRT, from the rectangles of its sources. GDAL's own coverage query needs GEOS, and
 * in release 3.6 misses a gap that tiles enclose.
 */
#ifndef CLI_FORMATS_GDAL_VRT_H
#define CLI_FORMATS_GDAL_VRT_H

#include "formats/coverage.h"
#include "formats/gdal/support.h"

/*
 * A tile's path is that of the local file that holds it, or empty if there is none. A nested VRT
 * with gaps stands as several tiles with its own path.
 */
typedef struct cli_vrt_band {
    cli_tile *tiles; /* sorted; none if the band is computed in another way, as by warping */
    size_t count, capacity;
    bool has_gaps;
} cli_vrt_band;

typedef struct cli_vrt {
    int band_count; /* 0 for a dataset that is no VRT */
    cli_vrt_band *bands;
    /* Its keys are the tiles' paths. The value is true where GDAL's list of files lacks one. */
    json_t *paths;
} cli_vrt;

/* After a failure too, `vrt` is released with cli_vrt_clear(). */
clplace_status cli_vrt_read(GDALDatasetH dataset, cli_vrt *vrt);
void cli_vrt_clear(cli_vrt *vrt);

/* Whether some band has gaps, and whether all bands then have the same tiles. */
bool cli_vrt_has_gaps(const cli_vrt *vrt);
bool cli_vrt_bands_agree(const cli_vrt *vrt);

#endif
