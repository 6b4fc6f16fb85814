/* A cell is a hole to clplace exactly where it is one to GDAL. */
#include "cli/mosaics.h"

#include <float.h>
#include <math.h>

#define COPY "filter maximum --size 1 --overwrite "

enum {
    CELLS = RASTER_ROWS * RASTER_COLUMNS
};

static const struct {
    GDALDataType type;
    double nodata;
    double middle; /* of the cells' values */
    double step;   /* between them */
} bands[] = {
    {GDT_Float32, -9999, -9999, 0x1p-10},
    {GDT_Float32, -3.40282e+38, -FLT_MAX + 20 * 0x1p104, 0x1p104},
    {GDT_Float32, -3.4e+38, -FLT_MAX + 20 * 0x1p104, 0x1p104},
    {GDT_Float32, 1.70141e+38, 1.70141e+38, 0x1p103},
    {GDT_Float32, 0, 0, FLT_MIN},
    {GDT_Float64, -9999, -9999, 0x1p-10},
    {GDT_Float64, -3.402823e+38, -FLT_MAX, 0x1p104},
    {GDT_Int16, -1.6, 0, 1},
    {GDT_Byte, 254.6, 235, 1},
    {GDT_Byte, 255.4, 235, 1},
};

/* The last 41 cells lie around the nodata, so that some are past any whole vector. */
static void write_band(int index, bool declares)
{
    GDALDatasetH raster = raster_create("in.tif", bands[index].type, 1, "");
    GDALRasterBandH band = GDALGetRasterBand(raster, 1);
    for (int i = -20; i <= 20; i++)
        raster_set(band, CELLS - 21 + i, bands[index].middle + i * bands[index].step);
    if (declares)
        assert_gdal(GDALSetRasterNoDataValue(band, bands[index].nodata));
    GDALClose(raster);
}

START_TEST(the_holes_that_are_read_are_those_of_gdal)
{
    write_band(_i, true);
    run_silently(COPY "--dtype float64 --nodata-out nan in.tif out.tif");
    GDALDatasetH input = raster_open("in.tif");
    GDALDatasetH output = raster_open("out.tif");
    assert_same_bytes(raster_holes(output, 1), raster_holes(input, 1), CELLS);
    GDALClose(input);
    GDALClose(output);
}
END_TEST

START_TEST(no_valid_result_is_a_hole_to_gdal)
{
    const int index = (const int[]){0, 4, 5, 6}[_i];
    write_band(index, false);
    run_silently(test_format(COPY "--nodata-out %.17g in.tif out.tif", bands[index].nodata));
    GDALDatasetH input = raster_open("in.tif");
    GDALDatasetH output = raster_open("out.tif");
    ck_assert_ptr_null(memchr(raster_holes(output, 1), 1, CELLS));
    const array before = raster_band(input, 1);
    const array after = raster_band(output, 1);
    for (int i = 0; i < CELLS; i++) {
        const long double value = array_get(before, i);
        ck_assert(fabsl(array_get(after, i) - value) <= 1.1e-6 * fabsl(value) + FLT_MIN);
    }
    GDALClose(input);
    GDALClose(output);
}
END_TEST

START_TEST(a_nodata_as_gdalinfo_prints_it_is_enough)
{
    const array input = {CLPLACE_FLOAT32, 1, {3}, (float[]){300, -FLT_MAX, 300}};
    npy_write("in.npy", input);
    run_silently("filter minimum --size 3 --nodata -3.40282e+38 in.npy out.npy");
    ck_assert_ldouble_eq(array_get(npy_read("out.npy", input), 0), 300);
}
END_TEST

static const struct {
    double nodata;
    double stored;
    bool is_hole;
} halves[] = {{-9999, -10000, true},   {-9999, -9992, true},      {-9999, -10008, false},
              {-32768, -32752, false}, {-99999, -INFINITY, true}, {-99999, -65504, false}};

START_TEST(a_float16_band_holds_its_nodata_as_well_as_it_can)
{
    GDALDatasetH raster = raster_create("in.tif", GDT_Float32, 1, "NBITS=16");
    raster_set(GDALGetRasterBand(raster, 1), 5, halves[_i].stored);
    assert_gdal(GDALSetRasterNoDataValue(GDALGetRasterBand(raster, 1), halves[_i].nodata));
    GDALClose(raster);
    static const char *const options[] = {"", "--co NBITS=16"};
    for (size_t i = 0; i < CLP_COUNT(options); i++) {
        run_silently(test_format(COPY "%s in.tif out.tif", options[i]));
        GDALDatasetH output = raster_open("out.tif");
        ck_assert_int_eq(raster_holes(output, 1)[5], halves[_i].is_hole);
        GDALClose(output);
    }
    translate("-a_ullr 0 21 34 0 -co NBITS=16", "in.tif", "tile.tif");
    build_vrt("", "tile.tif", "in.vrt");
    run_silently(COPY "in.vrt out.tif");
    GDALDatasetH output = raster_open("out.tif");
    ck_assert_int_eq(raster_holes(output, 1)[5], halves[_i].is_hole);
    GDALClose(output);
}
END_TEST

START_TEST(a_float16_output_keeps_holes_and_results_apart)
{
    npy_write("in.npy", (array){CLPLACE_FLOAT32, 2, {1, 3}, (float[]){-10003, NAN, -9997}});
    assert_refused(COPY "--co NBITS=16 --nodata-out -9999 in.npy out.tif", 2,
                   "-9999 is no value of a 16-bit float");
    run_silently(COPY "--co NBITS=16 --nodata-out -10000 in.npy out.tif");
    GDALDatasetH output = raster_open("out.tif");
    ck_assert_mem_eq(raster_holes(output, 1), "\0\1\0", 3);
    GDALClose(output);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    add_table_test(tests, the_holes_that_are_read_are_those_of_gdal, bands);
    tcase_add_loop_test(tests, no_valid_result_is_a_hole_to_gdal, 0, 4);
    tcase_add_test(tests, a_nodata_as_gdalinfo_prints_it_is_enough);
    add_table_test(tests, a_float16_band_holds_its_nodata_as_well_as_it_can, halves);
    tcase_add_test(tests, a_float16_output_keeps_holes_and_results_apart);
}
