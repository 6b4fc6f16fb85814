/* What a file leaves undeclared: voids without a nodata, and data in an alpha band. */
#include "cli/folders.h"
#include "cli/mosaics.h"
#include "raster/voids.h"

#include <float.h>
#include <math.h>

#define MINIMUM "filter minimum --size 3 "

enum {
    SIDE = 40
};

typedef struct sample {
    GDALDataType type;
    double low, high; /* The other cells run evenly between these. */
    double marker;
    int marked; /* So many cells at the left of row 20 hold it. */
    bool is_void;
} sample;

static GDALDatasetH create(const char *path, sample given, double west)
{
    double cells[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        cells[i] = given.low + (given.high - given.low) * i / (SIDE * SIDE - 1);
    for (int i = 0; i < given.marked; i++)
        cells[20 * SIDE + i] = given.marker;
    GDALDatasetH raster =
        GDALCreate(GDALGetDriverByName("GTiff"), path, SIDE, SIDE, 1, given.type, NULL);
    if (!isnan(west))
        assert_gdal(GDALSetGeoTransform(raster, (double[]){west, 1, 0, 500, 0, -1}));
    assert_gdal(GDALRasterIO(GDALGetRasterBand(raster, 1), GF_Write, 0, 0, SIDE, SIDE, cells, SIDE,
                             SIDE, GDT_Float64, 0, 0));
    return raster;
}

/* Reads the rows from the last to the first, so many at a time. */
static bool has_voids(const char *path, int64_t rows)
{
    cli_source *source;
    assert_ok(cli_source_open(path, &source));
    assert_ok(cli_voids_watch(&source->raster));
    for (int64_t top = SIDE - rows; top >= 0; top -= rows) {
        double cells[SIDE * SIDE];
        const cli_box box = {{top, 0}, {rows, SIDE}};
        assert_ok(source->format->read(source, 0, &box, source->raster.type, cells));
        assert_ok(cli_voids_add(source, 0, &box, cells));
    }
    const bool is_refused = cli_voids_check(source, source) != CLPLACE_OK;
    if (is_refused)
        assert_contains(clplace_error_message(), "--nodata none");
    cli_voids_forget(&source->raster);
    cli_source_close(source);
    return is_refused;
}

static const sample samples[] = {
    {GDT_Int16, 300, 400, -32768, 1, true},
    {GDT_Int16, -10900, 8800, -32767, 4, true},
    {GDT_Int16, -400, 8800, -9999, 4, true},
    {GDT_Int32, 0, 1e7, -9999, 4, true},
    {GDT_Int32, 0, 100, INT32_MIN, 4, true},
    {GDT_Float32, -6000, -5000, -9999, 4, true},
    {GDT_Float32, 0, 30, -999.9, 4, true},
    {GDT_Float32, 300, 400, -FLT_MAX, 4, true},
    {GDT_Float32, 300, 400, -3.4e38, 4, true},
    {GDT_Float32, 300, 400, 9.969209968386869e36, 4, true},
    {GDT_Float64, 300, 400, -DBL_MAX, 4, true},
    {GDT_UInt16, 300, 4000, 65535, 1, true},
    {GDT_Int16, -9999, -9999, -9999, 0, true}, /* a tile beyond the coast */
    {GDT_Float32, -FLT_MAX, -FLT_MAX, -9999, 4, true},
    {GDT_UInt16, 65535, 65535, 65535, 0, true},

    {GDT_Int16, -9990, -9000, -9999, 4, false},   /* a trench */
    {GDT_Int16, -9990, -9990, -9999, 4, false},   /* its flat floor */
    {GDT_Float32, -10900, 0, -9999, 4, false},    /* a deeper one */
    {GDT_Int16, -32700, 32700, -32768, 4, false}, /* noise */
    {GDT_Float32, -3e38, 3e38, -FLT_MAX, 4, false},
    {GDT_UInt16, 300, 20000, 65535, 40, false}, /* a saturated cloud */
    {GDT_Byte, 0, 9, 255, 40, false},
    {GDT_Int16, 0, 0, 0, 0, false},
    {GDT_Float32, 300, 400, -9000, 4, false},
    {GDT_Float32, 300, 400, -INFINITY, 4, false},
};

START_TEST(only_a_usual_nodata_far_from_the_rest_is_a_void)
{
    for (size_t i = 0; i < CLP_COUNT(samples); i++) {
        GDALClose(create("a.tif", samples[i], 0));
        ck_assert_msg(has_voids("a.tif", SIDE) == samples[i].is_void, "sample %zu", i);
        ck_assert_msg(has_voids("a.tif", 1) == samples[i].is_void, "sample %zu in rows", i);
    }
}
END_TEST

START_TEST(a_nodata_a_mask_or_no_place_on_the_ground_leaves_no_doubt)
{
    GDALClose(create("a.tif", samples[0], NAN));
    ck_assert(!has_voids("a.tif", SIDE));
    GDALClose(create("a.tif", samples[0], 0));
    translate("-a_nodata -32768", "a.tif", "declared.tif");
    ck_assert(!has_voids("declared.tif", SIDE));
    translate("-a_nodata none -mask mask,1", "declared.tif", "masked.tif");
    ck_assert(!has_voids("masked.tif", SIDE));
}
END_TEST

static double cell_of(const char *path, int band, int64_t index)
{
    GDALDatasetH raster = raster_open(path);
    const double cell = (double)array_get(raster_band(raster, band), index);
    GDALClose(raster);
    return cell;
}

static const struct {
    GDALDataType type;
    double marker;
    const char *shown;
} advised[] = {{GDT_Int16, -32768, "-32768"},
               {GDT_Float32, -FLT_MAX, "-3.40282347e+38"},
               {GDT_Float64, -DBL_MAX, "-1.79769313e+308"}};

START_TEST(the_advice_of_a_refusal_works)
{
    const char *shown = advised[_i].shown;
    GDALClose(
        create("a.tif", (sample){advised[_i].type, 300, 300, advised[_i].marker, .marked = 1}, 0));
    assert_refused(MINIMUM "a.tif out.tif", 1, test_format("give --nodata %s if", shown));
    run_silently(test_format(MINIMUM "--nodata %s a.tif out.tif", shown));
    ck_assert_double_eq(cell_of("out.tif", 1, 20 * SIDE + 1), 300);
}
END_TEST

START_TEST(none_makes_every_cell_valid_but_a_gap)
{
    GDALClose(create("bare.tif", samples[0], 0));
    translate("-a_nodata -32768", "bare.tif", "a.tif");
    build_vrt("-te 0 460 41 500", "a.tif", "a.vrt");
    run_silently(MINIMUM "--nodata none bare.tif b.tif");
    ck_assert_double_eq(cell_of("b.tif", 1, 20 * SIDE + 1), -32768);
    run_silently(MINIMUM "--nodata None a.vrt c.tif");
    GDALDatasetH output = raster_open("c.tif");
    ck_assert_ptr_null(raster_nodata(output, 1));
    ck_assert_ldouble_eq(array_get(raster_band(output, 1), 20 * (SIDE + 1) + 1), -32768);
    ck_assert_mem_eq(raster_holes(output, 1) + SIDE - 1, "\0\1\0", 3);
    GDALClose(output);
}
END_TEST

START_TEST(voids_in_the_halo_fail_a_tile_too)
{
    const sample flat = {GDT_Int16, 300, .high = 300};
    GDALClose(create("a.tif", flat, 0));
    GDALClose(create("b.tif", samples[0], SIDE));
    GDALClose(create("c.tif", flat, 2 * SIDE));
    build_vrt("", "a.tif b.tif", "m.vrt");
    assert_refused(MINIMUM "--context m.vrt a.tif out.tif", 1,
                   "or the ground around it, holds -32768");

    ck_assert_int_eq(run_clplace(MINIMUM "--output-dir out a.tif b.tif c.tif").status, 1);
    ck_assert(!test_file_exists("out/a.tif") && !test_file_exists("out/b.tif"));
    ck_assert(test_file_exists("out/c.tif"));
    assert_contains(run_clplace(MINIMUM "--nodata none --output-dir out a.tif b.tif c.tif").err,
                    "it was made with other parameters");
    ck_assert_double_eq(cell_of("out/a.tif", 1, 21 * SIDE - 1), -32768);
}
END_TEST

START_TEST(a_tile_of_nothing_but_voids_is_refused)
{
    GDALClose(create("a.tif", (sample){GDT_Int16, 300, .high = 300}, 0));
    GDALClose(create("b.tif", (sample){GDT_Int16, -9999, .high = -9999}, SIDE));
    GDALClose(create("c.tif", (sample){GDT_Int16, -9999, .high = -9999}, 2 * SIDE));
    const test_process run =
        run_folder(MINIMUM "--output-dir out a.tif b.tif c.tif", "||a.tif b.tif c.tif");
    assert_contains(run.err, "holds -9999, and no real value, but declares no nodata");
}
END_TEST

START_TEST(voids_give_no_picture)
{
    GDALClose(create("a.tif", samples[5], 0));
    assert_refused(MINIMUM "a.tif out.png", 1, "holds -9999, far from its other values");
}
END_TEST

/* Band 4 is 0 in the first cell, and varies. */
static void create_infrared(const char *path, double west)
{
    GDALDatasetH raster = raster_create(path, GDT_Byte, 4, "PHOTOMETRIC=RGB ALPHA=YES");
    assert_gdal(GDALSetGeoTransform(raster, (double[]){west, 1, 0, 500, 0, -1}));
    raster_set(GDALGetRasterBand(raster, 4), 0, 0);
    GDALClose(raster);
}

static void assert_filtered_as_data(const char *path)
{
    GDALDatasetH output = raster_open(path);
    ck_assert_int_ne(GDALGetRasterColorInterpretation(GDALGetRasterBand(output, 4)), GCI_AlphaBand);
    ck_assert_int_eq(GDALGetRasterColorInterpretation(GDALGetRasterBand(output, 1)), GCI_RedBand);
    ck_assert_int_eq(raster_holes(output, 1)[0], 0);
    ck_assert_ldouble_eq(array_get(raster_band(output, 4), 1), 0);
    GDALClose(output);
}

START_TEST(infrared_that_is_tagged_as_alpha_gets_a_note)
{
    create_infrared("a.tif", 0);
    create_infrared("b.tif", RASTER_COLUMNS);
    assert_contains(run_clplace(MINIMUM "a.tif noted.tif").err, "band 4 is tagged as alpha");
    ck_assert_double_eq(cell_of("noted.tif", 4, 1), cell_of("a.tif", 4, 1));
    run_silently(MINIMUM "--alpha data --format COG a.tif cog.tif");
    assert_filtered_as_data("cog.tif");
    ck_assert_int_eq(run_clplace(MINIMUM "--alpha data --output-dir out a.tif b.tif").status, 0);
    assert_filtered_as_data("out/a.tif");
    ck_assert_double_eq(cell_of("out/a.tif", 4, RASTER_COLUMNS - 1), 0);
    assert_contains(run_clplace(MINIMUM "--output-dir out a.tif b.tif").err, "other parameters");
    assert_refused(MINIMUM "--alpha band a.tif x.tif", 2, "expected mask or data");
}
END_TEST

START_TEST(a_role_that_no_input_can_take_gets_a_warning)
{
    create_infrared("b.tif", 1000);
    GDALClose(raster_create("a.tif", GDT_Byte, 3, ""));
    static const char warning[] =
        "clplace: warning: --alpha data has no effect: no input has an alpha band\n";
    ck_assert_str_eq(run_clplace(MINIMUM "--alpha data a.tif c.tif").err, warning);
    ck_assert_str_eq(
        run_folder(MINIMUM "--alpha data --output-dir out a.tif c.tif", "out/a.tif out/c.tif||")
            .err,
        warning);
    run_silently(MINIMUM "--alpha data --output-dir mixed a.tif b.tif");
}
END_TEST

START_TEST(an_alpha_band_with_a_soft_edge_gets_none)
{
    GDALDatasetH raster = raster_create("a.tif", GDT_Byte, 4, "PHOTOMETRIC=RGB ALPHA=YES");
    for (int i = 0; i < RASTER_ROWS * RASTER_COLUMNS; i++)
        raster_set(GDALGetRasterBand(raster, 4), i, fmin(i % RASTER_COLUMNS * 60, UINT8_MAX));
    GDALClose(raster);
    run_silently(MINIMUM "a.tif out.tif");
    ck_assert_double_eq(cell_of("out.tif", 4, 2), 120);
}
END_TEST

START_TEST(an_alpha_tag_that_gdal_overrules_gets_a_note)
{
    GDALDatasetH bands = GDALCreate(GDALGetDriverByName("MEM"), "", 4, 1, 4, GDT_Byte, NULL);
    for (int i = 0; i < 4; i++)
        raster_set(GDALGetRasterBand(bands, 4), i, 9 - i);
    GDALClose(GDALCreateCopy(GDALGetDriverByName("GTiff"), "a.tif", bands, 0, NULL, NULL, NULL));
    GDALClose(bands);
    assert_contains(run_clplace(MINIMUM "a.tif out.tif").err, "--alpha data");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    tcase_add_test(tests, only_a_usual_nodata_far_from_the_rest_is_a_void);
    tcase_add_test(tests, a_nodata_a_mask_or_no_place_on_the_ground_leaves_no_doubt);
    add_table_test(tests, the_advice_of_a_refusal_works, advised);
    tcase_add_test(tests, none_makes_every_cell_valid_but_a_gap);
    tcase_add_test(tests, voids_in_the_halo_fail_a_tile_too);
    tcase_add_test(tests, a_tile_of_nothing_but_voids_is_refused);
    tcase_add_test(tests, voids_give_no_picture);
    tcase_add_test(tests, infrared_that_is_tagged_as_alpha_gets_a_note);
    tcase_add_test(tests, a_role_that_no_input_can_take_gets_a_warning);
    tcase_add_test(tests, an_alpha_band_with_a_soft_edge_gets_none);
    tcase_add_test(tests, an_alpha_tag_that_gdal_overrules_gets_a_note);
}
