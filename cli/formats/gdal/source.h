/* Reading through GDAL. The functions are those of cli_format. */
#ifndef CLI_FORMATS_GDAL_SOURCE_H
#define CLI_FORMATS_GDAL_SOURCE_H

#include "formats/gdal/netcdf.h"
#include "formats/gdal/stack.h"
#include "formats/gdal/text_grid.h"
#include "formats/gdal/vrt.h"

typedef struct cli_gdal_source {
    cli_source base;
    GDALDatasetH dataset; /* of a stack, the first page */
    GDALDatasetH page;    /* the later page that was last asked for, or NULL */
    int64_t page_index;
    cli_tiff_stack stack;
    cli_netcdf *netcdf; /* It is NULL for other formats. */
    cli_text_kind text_kind;
    double text_range[2]; /* A text grid's valid cells lie within these. */
    bool is_tile;
    cli_vrt vrt;
    GDALDatasetH vrt_copy;  /* or NULL; see vrt_background.h */
    void *headers;          /* cli_gdal_list_quantities() keeps what it has read here. */
    char memory_folder[64]; /* under /vsimem, removed on closing; empty if there is none */
} cli_gdal_source;

/* The two halves of cli_gdal_open(), for a format that hands GDAL a file of its own making. */
clplace_status cli_gdal_source_new(const char *path, cli_source **source);
clplace_status cli_gdal_source_attach(cli_gdal_source *source, const char *name,
                                      const char *const *open_options);

/* A tile keeps the rows, columns and bands of GDAL's raster driver, in which a VRT counts. */
clplace_status cli_gdal_open(const char *path, bool is_tile, cli_source **source);

clplace_status cli_gdal_read(cli_source *source, int band, const cli_box *box, clplace_type type,
                             void *cells);
clplace_status cli_gdal_read_mask(cli_source *source, int band, const cli_box *box, uint8_t *mask);
clplace_status cli_gdal_list_tiles(cli_source *source, cli_rectangle area, json_t *paths);
void cli_gdal_close_source(cli_source *source);

/* The page is valid until the next call. It is NULL if `source` is not read through GDAL. */
clplace_status cli_gdal_page(cli_source *source, int64_t index, GDALDatasetH *page);

#endif
