/* netCDF variables and signed bytes as the tiles of a VRT. */
#include "cli/cubes.h"
#include "cli/folders.h"
#include "cli/mosaics.h"
#include "cli/opens.h"
#include "formats/gdal/support.h"

#include <math.h>

/* Gives the cells of the last band as floats, with NaN at the holes. */
static array read_last_band(const char *path)
{
    cli_source *source;
    assert_ok(cli_source_open(path, &source));
    const cli_raster *raster = &source->raster;
    const array stored =
        array_filled((array){raster->type, 2, {raster->shape[0], raster->shape[1]}, NULL}, 0);
    const array cells =
        array_filled((array){CLPLACE_FLOAT32, 2, {raster->shape[0], raster->shape[1]}, NULL}, 0);
    uint8_t *holes = test_alloc((size_t)array_count(cells));
    const cli_box whole = cli_raster_whole(raster);
    assert_ok(cli_source_read_with_holes(source, raster->band_count - 1, &whole, NULL, stored.cells,
                                         holes));
    for (int64_t i = 0; i < array_count(cells); i++)
        array_set(cells, i, holes[i] ? NAN : array_get(stored, i));
    cli_source_close(source);
    return cells;
}

/* The marked tile comes second, and covers the first only where it has cells of its own. */
START_TEST(a_tile_of_a_vrt_has_the_same_holes)
{
    make_marked(_i);
    const array alone = read_last_band("in.nc");
    make_folder("sub");
    ck_assert_int_eq(rename("in.nc", "sub/marked.cdf"), 0);
    translate("-of VRT", "sub/marked.cdf", "copy.vrt");
    assert_same_array(read_last_band("copy.vrt"), alone);
    warp("-of VRT -to SRC_METHOD=GEOTRANSFORM", "sub/marked.cdf", "warped.vrt");
    assert_same_array(read_last_band("warped.vrt"), alone);

    const array mosaic = cells_for("sx");
    finish_cube(start_encoded(_i), mosaic);
    build_vrt("", "in.nc NETCDF:sub/marked.cdf:v", "both.vrt");
    for (int64_t i = 2; i < array_count(mosaic); i++)
        array_set(mosaic, i, array_get(alone, i));
    assert_same_array(read_last_band("both.vrt"), mosaic);
}
END_TEST

START_TEST(a_vrt_that_averages_a_tile_leaves_out_its_holes)
{
    const cube made = start_cube("sx", GDT_Int16);
    ck_assert(GDALMDArraySetNoDataValueAsDouble(made.array, -900));
    const array cells = cells_for("sx");
    for (int64_t i = 0; i < array_count(cells); i++)
        array_set(cells, i, i == 0 ? -900 : 40);
    finish_cube(made, cells);
    translate("-of VRT -r average -outsize 5 2", "in.nc", "half.vrt");
    const array half = read_last_band("half.vrt");
    for (int64_t i = 0; i < array_count(half); i++)
        ck_assert(array_get(half, i) == 40);
}
END_TEST

/* signed.tif has a hole and then -1. plain.tif has unsigned bytes, and lies to the west of it. */
static void make_signed_bytes(void)
{
    make_whole(1, NULL);
    translate("-ot Byte -srcwin 0 0 4 2", "whole.tif", "plain.tif");
    translate(CLI_GDAL_HAS_INT8
                  ? "-ot Int8 -a_nodata -128 -srcwin 4 0 4 2"
                  : "-ot Byte -co PIXELTYPE=SIGNEDBYTE -a_nodata -128 -srcwin 4 0 4 2",
              "whole.tif", "signed.tif");
    GDALDatasetH raster = GDALOpen("signed.tif", GA_Update);
    assert_gdal(GDALRasterIO(GDALGetRasterBand(raster, 1), GF_Write, 0, 0, 2, 1,
                             (int8_t[]){-128, -1}, 2, 1, cli_gdal_type(CLPLACE_INT8), 0, 0));
    GDALClose(raster);
}

START_TEST(a_vrt_of_signed_bytes_is_read_right_or_refused)
{
    make_signed_bytes();
    const array alone = read_last_band("signed.tif");
    ck_assert(isnan(array_get(alone, 0)) && array_get(alone, 1) == -1);
    translate("-of VRT", "signed.tif", "copy.vrt");
    assert_same_array(read_last_band("copy.vrt"), alone);

    translate(CLI_GDAL_HAS_INT8 ? "-of netCDF" : "-of netCDF -co PIXELTYPE=SIGNEDBYTE",
              "signed.tif", "signed.nc");
    build_vrt("", "signed.tif", "a.vrt");
    warp("-of VRT", "signed.tif", "b.vrt");
    build_vrt("", "signed.nc", "c.vrt");
    build_vrt("", "NETCDF:signed.nc:Band1", "d.vrt");
    for (char name[] = "a.vrt"; *name <= 'd'; ++*name) {
        if (CLI_GDAL_HAS_INT8)
            assert_same_array(read_last_band(name), alone);
        else
            assert_refused(test_format("filter minimum --size 1 %s out.tif", name), 1,
                           "a VRT misreads signed bytes");
    }
    if (!CLI_GDAL_HAS_INT8) {
        build_vrt("", "plain.tif signed.tif", "mixed.vrt");
        assert_refused("filter minimum --size 3 mixed.vrt out.tif", 1,
                       "signed.tif': a VRT misreads signed bytes");
        assert_refused("filter minimum --size 1 mixed.vrt out.tif", 1, "misreads signed bytes");
        translate("-of VRT -ot Int16", "mixed.vrt", "wide.vrt");
        assert_refused("filter minimum --size 1 wide.vrt out.tif", 1, "misreads signed bytes");
    }
}
END_TEST

/* The variable has several blocks and bands, and its rows run northwards. */
START_TEST(a_large_tile_keeps_its_cells_and_is_opened_only_when_needed)
{
    const cube made = start_cube("mnw", GDT_Int16);
    ck_assert(GDALMDArraySetNoDataValueAsDouble(made.array, -9));
    add_attribute(made.array, "valid_max", GDT_Int16, &(double){90}, 1);
    finish_cube(made, cells_for("mnw"));
    make_folder("sub");
    ck_assert_int_eq(rename("in.nc", "sub/a.nc"), 0);
    build_vrt("", "NETCDF:\"sub/a.nc\":v", "sub/a.vrt");
    assert_same_array(read_last_band("sub/a.vrt"), read_last_band("sub/a.nc"));

    const int watch = opens_watch("sub/a.nc");
    assert_ok(status_of_opening("sub/a.vrt"));
    ck_assert_int_eq(opens_count(watch), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    add_table_test(tests, a_tile_of_a_vrt_has_the_same_holes, markings);
    tcase_add_test(tests, a_vrt_that_averages_a_tile_leaves_out_its_holes);
    tcase_add_test(tests, a_vrt_of_signed_bytes_is_read_right_or_refused);
    tcase_add_test(tests, a_large_tile_keeps_its_cells_and_is_opened_only_when_needed);
}
