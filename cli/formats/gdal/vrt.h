/*
 * The tiles of a VRT, from the rectangles of its sources. GDAL's own coverage query needs GEOS, and
 * in release 3.6 misses a gap that tiles enclose.
 */
#ifndef CLI_FORMATS_GDAL_VRT_H
#define CLI_FORMATS_GDAL_VRT_H

#include "formats/gdal/support.h"
#include "raster/coverage.h"

#include <cpl_minixml.h>

typedef struct cli_vrt_window {
    double x, y, width, height;
} cli_vrt_window;

/* One source of a band: the cells `from` of the raster `name` go to the cells `to`. */
typedef struct cli_vrt_source {
    const char *name; /* GDAL opens it by this name. */
    const char *path; /* This is the local file that holds it, or is empty. */
    int band;         /* It counts from 0, and is -1 for a mask. */
    cli_vrt_window from, to;
    bool is_warped;       /* Its cells may go anywhere. */
    double ratio, offset; /* A cell becomes cell * ratio + offset, */
    bool is_computed;     /* unless it passes through a table or a function. */
    bool keeps_sign;      /* It only copies, and into a band that is marked as signed bytes. */
} cli_vrt_source;

#define CLI_VRT_EVERYWHERE ((cli_rectangle){0, 0, INT_MAX, INT_MAX})

/* The cells of the VRT to which the source takes this part of its raster. */
cli_rectangle cli_vrt_source_area(const cli_vrt_source *source, cli_rectangle part);

/*
 * A tile's path is that of the local file that holds it, or empty if there is none. A nested VRT
 * with gaps stands as several tiles with its own path.
 */
typedef struct cli_vrt_band {
    cli_tile *tiles; /* sorted; none if the band is computed in another way, as by warping */
    size_t count, capacity;
    bool has_gaps;
    cli_vrt_source *sources;
    size_t source_count;
} cli_vrt_band;

typedef struct cli_vrt {
    int band_count; /* 0 for a dataset that is no VRT */
    cli_vrt_band *bands;
    /* Its keys are the tiles' paths. The value is true where GDAL's list of files lacks one. */
    json_t *paths;
    json_t *names;           /* Its keys hold the sources' names. */
    bool has_irregular_gaps; /* There may be gaps that are no rectangles; see vrt_background.h. */
    bool is_float16;         /* The first tile is float16, which a VRT does not record. */
    int64_t packed_block[2]; /* A tile's block, if it holds very many bands; else zeros. */
} cli_vrt;

/* After a failure too, `vrt` is released with cli_vrt_clear(). */
clplace_status cli_vrt_read(GDALDatasetH dataset, cli_vrt *vrt);
void cli_vrt_clear(cli_vrt *vrt);

/* Gives the raster the blocks of its tiles, if those must be read with all their bands at once. */
void cli_vrt_apply_blocks(const cli_vrt *vrt, cli_raster *raster);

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
