/*
 * The tiles of a VRT, from the rectangles of its sources. GDAL's own coverage query needs GEOS, and
 * in release 3.6 misses a gap that tiles enclose.
 */
#ifndef CLI_FORMATS_GDAL_VRT_H
#define CLI_FORMATS_GDAL_VRT_H

#include "formats/gdal/support.h"
#include "raster/coverage.h"

#include <cpl_minixml.h>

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
    json_t *text_paths;      /* Its keys are the .asc tiles that have not been checked yet. */
    bool has_irregular_gaps; /* There may be gaps that are no rectangles; see vrt_background.h. */
    bool is_float16;         /* The first tile is float16, which a VRT does not record. */
} cli_vrt;

/* After a failure too, `vrt` is released with cli_vrt_clear(). */
clplace_status cli_vrt_read(GDALDatasetH dataset, cli_vrt *vrt);
void cli_vrt_clear(cli_vrt *vrt);

/* Whether some band has gaps, and whether all bands then have the same tiles. */
bool cli_vrt_has_gaps(const cli_vrt *vrt);
bool cli_vrt_bands_agree(const cli_vrt *vrt);

/* A VRT that is being read, within those that name it. */
typedef struct cli_vrt_nesting {
    const struct cli_vrt_nesting *outer;
    const char *name;
    char folder[PATH_MAX]; /* in which its relative names start */
} cli_vrt_nesting;

/* Gives the XML, to CPLDestroyXMLNode(), or NULL for a dataset that is no VRT. */
clplace_status cli_vrt_parse(GDALDatasetH dataset, const cli_vrt_nesting *outer,
                             cli_vrt_nesting *nesting, CPLXMLNode **root);

/* The name by which to open the raster that the element `key` of `node` names. */
void cli_vrt_source_name(const cli_vrt_nesting *nesting, CPLXMLNode *node, const char *key,
                         char name[PATH_MAX]);

/* Only the name is examined, so that a mosaic's tiles need not be opened. */
bool cli_may_be_vrt(const char *name);

/* Whether the element of a band declares a nodata, and does not hide it. */
bool cli_vrt_has_nodata(CPLXMLNode *band);

/* Returns NULL if the source cannot be opened, or is one of the VRTs that contain it. */
GDALDatasetH cli_vrt_open_source(const cli_vrt_nesting *nesting, const char *name);

#endif
