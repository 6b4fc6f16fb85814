/* Larger rasters, their parts and mosaics of those, made with GDAL's utilities. */
#ifndef TESTS_CLI_MOSAICS_H
#define TESTS_CLI_MOSAICS_H

#include "cli/rasters.h"

enum {
    WIDE_ROWS = 150,
    WIDE_COLUMNS = 210
};

/*
 * whole.tif: georeferenced with cells of 2 m from (1000, 5000) on, with int16 bands of 1 to 100.
 * `nodata`, unless it is NULL, is one of those values.
 */
void make_whole(int band_count, const char *nodata);

/* As gdal_translate, gdalwarp and gdalbuildvrt. Options and tiles are separated by spaces. */
void translate(const char *options, const char *from, const char *to);
void warp(const char *options, const char *from, const char *to);
void build_vrt(const char *options, const char *tiles, const char *to);

/* The same bands, with the same cells and holes. */
void assert_same_raster(const char *actual_path, const char *expected_path);

#endif
