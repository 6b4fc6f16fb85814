/* The pages of a TIFF, without thumbnails, overviews and masks. Any opens in constant time. */
#ifndef CLI_FORMATS_GDAL_TIFF_PAGES_H
#define CLI_FORMATS_GDAL_TIFF_PAGES_H

#include "formats/gdal/tiff_chain.h"

typedef struct cli_tiff_page {
    int64_t number;  /* It counts all directories, from 0. */
    uint64_t offset; /* This is where its directory lies. */
    uint64_t link;   /* This link leads on to the next page, behind the page's masks. */
} cli_tiff_page;

/* All zero stands for a raster that is no TIFF, or is one directory of it. */
typedef struct cli_tiff_pages {
    bool is_raw; /* GDAL is told not to convert the colours of the pages. */
    char *path;
    cli_tiff_chain chain; /* Its file is closed. */
    uint64_t file_size;
    cli_tiff_page *list;
    int64_t count, directory_count;
    uint64_t metamorph_planes;
    /* These are set if the only directory stands for `count` planes that follow each other. */
    uint64_t plane_offset, plane_size;
} cli_tiff_pages;

/* Replaces *first if it is a thumbnail. After a failure too, the caller clears `pages`. */
clplace_status cli_tiff_pages_list(cli_tiff_pages *pages, GDALDatasetH *first);
void cli_tiff_pages_clear(cli_tiff_pages *pages);

/* Fails unless the file has this many planes, as pages or behind its only directory. */
clplace_status cli_tiff_pages_require(cli_tiff_pages *pages, GDALDatasetH first, int64_t planes);

/* Opens a TIFF without a search for its sidecars. Returns NULL on failure. */
GDALDatasetH cli_tiff_open_alone(const char *name, unsigned flags);

/* After a failure *page may need closing. */
clplace_status cli_tiff_pages_open(const cli_tiff_pages *pages, int64_t index, GDALDatasetH *page);

/* The number of the page's directory in a name such as GTIFF_DIR:1:a.tif. */
int64_t cli_tiff_pages_number(const cli_tiff_pages *pages, int64_t index);

#endif
