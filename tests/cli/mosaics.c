#include "cli/mosaics.h"

#include <gdal_utils.h>

void make_whole(int band_count, const char *nodata)
{
    const array layout = {CLPLACE_INT16, 3, {band_count, WIDE_ROWS, WIDE_COLUMNS}, NULL};
    GDALDatasetH raster = GDALCreate(GDALGetDriverByName("GTiff"), "bare.tif", WIDE_COLUMNS,
                                     WIDE_ROWS, band_count, GDT_Int16, NULL);
    ck_assert_ptr_nonnull(raster);
    assert_gdal(GDALDatasetRasterIO(raster, GF_Write, 0, 0, WIDE_COLUMNS, WIDE_ROWS,
                                    array_filled(layout, 0).cells, WIDE_COLUMNS, WIDE_ROWS,
                                    GDT_Int16, band_count, NULL, 0, 0, 0));
    GDALClose(raster);
    translate(test_format("-a_srs EPSG:32633 -a_ullr 1000 5000 %d %d -a_nodata %s",
                          1000 + 2 * WIDE_COLUMNS, 5000 - 2 * WIDE_ROWS, nodata ? nodata : "none"),
              "bare.tif", "whole.tif");
}

void translate(const char *options, const char *from, const char *to)
{
    char **words = CSLTokenizeString(options);
    GDALTranslateOptions *parsed = GDALTranslateOptionsNew(words, NULL);
    GDALDatasetH source = raster_open(from);
    GDALDatasetH made = parsed ? GDALTranslate(to, source, parsed, NULL) : NULL;
    ck_assert_msg(made, "%s", CPLGetLastErrorMsg());
    GDALClose(made);
    GDALClose(source);
    GDALTranslateOptionsFree(parsed);
    CSLDestroy(words);
}

void warp(const char *options, const char *from, const char *to)
{
    char **words = CSLTokenizeString(options);
    GDALWarpAppOptions *parsed = GDALWarpAppOptionsNew(words, NULL);
    GDALDatasetH source = raster_open(from);
    GDALDatasetH result = GDALWarp(to, NULL, 1, &source, parsed, NULL);
    ck_assert_msg(result, "%s: %s", to, CPLGetLastErrorMsg());
    GDALClose(result);
    GDALClose(source);
    GDALWarpAppOptionsFree(parsed);
    CSLDestroy(words);
}

void build_vrt(const char *options, const char *tiles, const char *to)
{
    char **words = CSLTokenizeString(options);
    char **names = CSLTokenizeString(tiles);
    GDALBuildVRTOptions *parsed = GDALBuildVRTOptionsNew(words, NULL);
    GDALDatasetH made =
        GDALBuildVRT(to, CSLCount(names), NULL, (const char *const *)names, parsed, NULL);
    ck_assert_msg(made, "%s", CPLGetLastErrorMsg());
    GDALClose(made);
    GDALBuildVRTOptionsFree(parsed);
    CSLDestroy(names);
    CSLDestroy(words);
}

void assert_same_raster(const char *actual_path, const char *expected_path)
{
    GDALDatasetH actual = raster_open(actual_path);
    GDALDatasetH expected = raster_open(expected_path);
    ck_assert_int_eq(GDALGetRasterCount(actual), GDALGetRasterCount(expected));
    assert_same_georeferencing(actual, expected);
    for (int band = 1; band <= GDALGetRasterCount(actual); band++) {
        const array cells = raster_band(actual, band);
        assert_same_array(cells, raster_band(expected, band));
        assert_same_bytes(raster_holes(actual, band), raster_holes(expected, band),
                          (size_t)array_count(cells));
    }
    GDALClose(actual);
    GDALClose(expected);
}
