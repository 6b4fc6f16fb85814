/* What the files that read and write netCDF share. */
#ifndef CLI_FORMATS_GDAL_NETCDF_VARIABLE_H
#define CLI_FORMATS_GDAL_NETCDF_VARIABLE_H

#include "formats/gdal/netcdf.h"

enum {
    CLI_NETCDF_MAX_RANK = 32,
    CLI_NETCDF_MAX_MARKERS = 16
};

/* Both the markers and the bounds are stored values, before the scale and offset. */
typedef struct cli_netcdf_missing {
    double markers[CLI_NETCDF_MAX_MARKERS];
    size_t marker_count;
    double low, high;
} cli_netcdf_missing;

/* A box of one band, in the axes of the variable. */
typedef struct cli_netcdf_slab {
    GUInt64 start[CLI_NETCDF_MAX_RANK];
    size_t extent[CLI_NETCDF_MAX_RANK];
} cli_netcdf_slab;

/* The cells of a box in `count` bands from `first` on, with the bands changing fastest. */
typedef struct cli_netcdf_series {
    cli_box box;
    clplace_type type;
    int first, count;
    char *cells;
} cli_netcdf_series;

struct cli_netcdf {
    char *path;
    GDALDatasetH file;
    GDALGroupH root;
    GDALMDArrayH array;
    GDALDimensionH *dimensions;
    size_t rank;
    size_t row_axis, column_axis; /* The rows come first in the file too. */
    unsigned apart;               /* It is that of cli_axes. */
    bool is_transposed;           /* The rows run along x. */
    bool is_flipped;              /* The raster's first row is the file's last. */
    bool is_from_raster;          /* GDAL's raster driver has written the file. */
    bool is_unlimited;            /* The first axis is known to be one that may grow. */
    GDALDatasetH view;            /* If it is not NULL, the raster is a VRT of this. */
    cli_netcdf_missing missing;
    cli_netcdf_series series;
};

/* Copies a text attribute, to CPLFree(). It gives "" if there is none. */
char *cli_netcdf_text(GDALMDArrayH array, const char *name);

/* Sets the row and column axes, `apart` and `is_transposed`. */
void cli_netcdf_find_axes(cli_netcdf *netcdf);

cli_netcdf_slab cli_netcdf_locate(const cli_netcdf *netcdf, int band, const cli_box *box);

/* Whether the axis is known to run along y. */
bool cli_netcdf_is_y(GDALDimensionH dimension);

clplace_status cli_netcdf_find_missing(GDALMDArrayH array, GDALDataType type,
                                       cli_netcdf_missing *missing);

/* A nodata for a variable that has missing cells and declares none. */
cli_number cli_netcdf_spare_value(const cli_netcdf_missing *missing, clplace_type type);

#endif
