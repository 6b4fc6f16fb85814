/* An output means what was written, or is refused with the cause. */
#include "cli/folders.h"
#include "cli/mosaics.h"

#include "formats/gdal/verify.h"
#include "formats/staged_paths.h"

#include <math.h>

#define COPY "filter minimum --size 1 "

static void need_driver(const char *name)
{
    if (!GDALGetDriverByName(name))
        test_skip("GDAL lacks the driver");
}

/* What the first band measures at a point on the ground; NaN at a hole. */
static double measure_at(GDALDatasetH raster, double x, double y)
{
    double transform[6];
    double inverse[6];
    assert_gdal(GDALGetGeoTransform(raster, transform));
    ck_assert(GDALInvGeoTransform(transform, inverse));
    double column;
    double row;
    GDALApplyGeoTransform(inverse, x, y, &column, &row);
    GDALRasterBandH band = GDALGetRasterBand(raster, 1);
    double values[2];
    GDALRasterBandH bands[] = {band, GDALGetMaskBand(band)};
    for (int i = 0; i < 2; i++)
        assert_gdal(GDALRasterIO(bands[i], GF_Read, (int)column, (int)row, 1, 1, &values[i], 1, 1,
                                 GDT_Float64, 0, 0));
    return values[1] > 0
               ? values[0] * GDALGetRasterScale(band, NULL) + GDALGetRasterOffset(band, NULL)
               : NAN;
}

static void assert_same_ground(const char *actual_path, const char *expected_path)
{
    GDALDatasetH actual = raster_open(actual_path);
    GDALDatasetH expected = raster_open(expected_path);
    double transform[6];
    assert_gdal(GDALGetGeoTransform(expected, transform));
    bool is_same = true;
    for (int row = 0; row < RASTER_ROWS; row++) {
        for (int column = 0; column < RASTER_COLUMNS; column++) {
            double x;
            double y;
            GDALApplyGeoTransform(transform, column + 0.5, row + 0.5, &x, &y);
            const double ours = measure_at(actual, x, y);
            const double right = measure_at(expected, x, y);
            is_same &= isnan(right) ? isnan(ours) : fabs(ours - right) <= 1e-6 * fabs(right);
        }
    }
    ck_assert_msg(is_same, "%s differs from %s", actual_path, expected_path);
    GDALClose(actual);
    GDALClose(expected);
}

/* Each of these has something that some format cannot hold as it is. */
static const struct {
    const char *name, *options;
    double hole; /* It is written to one cell, unless it is 0. */
} inputs[] = {
    {"south", "-ot Int16 -a_ullr 0 0 68 42", 0},
    {"west", "-ot Int16 -a_ullr 68 42 0 0", 0},
    {"scaled", "-ot Int16 -a_scale 0.01 -a_offset 100 -a_nodata -9999", -9999},
    {"nan", "-a_nodata nan", NAN},
    {"number", "-a_nodata -9999", -9999},
    {"bytes", "-ot Byte", 255},
    {"masked", "-ot Int16 -a_nodata none -mask mask,1", 0},
};

static void make_inputs(void)
{
    GDALDatasetH raster = raster_create("bare.tif", GDT_Float32, 1, "");
    raster_set(GDALGetRasterBand(raster, 1), 300, 50);
    assert_gdal(GDALSetRasterNoDataValue(GDALGetRasterBand(raster, 1), 50));
    GDALClose(raster);
    translate("-a_ullr 0 42 68 0", "bare.tif", "holed.tif");
    translate("-a_nodata none", "holed.tif", "plain.tif");
    make_folder("in");
    for (size_t i = 0; i < CLP_COUNT(inputs); i++) {
        const char *path = test_format("in/%s.tif", inputs[i].name);
        translate(inputs[i].options, strstr(inputs[i].options, "-mask") ? "holed.tif" : "plain.tif",
                  path);
        raster = GDALOpen(path, GA_Update);
        if (inputs[i].hole != 0)
            raster_set(GDALGetRasterBand(raster, 1), 123, inputs[i].hole);
        GDALClose(raster);
    }
}

static void assert_lacks(const char *path, const char *text)
{
    size_t size = 0;
    const char *bytes = test_read_file(path, &size);
    ck_assert_msg(!memmem(bytes, size, text, strlen(text)), "%s holds '%s'", path, text);
}

static const struct {
    const char *driver, *extension;
} formats[] = {{"AAIGrid", "asc"}, {"EHdr", "bil"},  {"ENVI", "dat"},  {"GPKG", "gpkg"},
               {"GSAG", "grd"},    {"netCDF", "nc"}, {"SAGA", "sdat"}, {"XYZ", "xyz"}};

START_TEST(what_a_format_cannot_hold_is_converted)
{
    need_driver(formats[_i].driver);
    make_inputs();
    const test_process run = run_clplace(
        test_format(COPY "--context none --format %s --output-dir out in", formats[_i].driver));
    ck_assert_msg(run.status == 0, "%s", run.err);
    for (size_t i = 0; i < CLP_COUNT(inputs); i++) {
        const char *path = test_format("out/%s.%s", inputs[i].name, formats[_i].extension);
        assert_same_ground(path, test_format("in/%s.tif", inputs[i].name));
        assert_lacks(path, ".clplace");
    }
    if (EQUAL(formats[_i].driver, "AAIGrid"))
        assert_lacks("out/nan.asc", "nan");
    if (EQUAL(formats[_i].driver, "ENVI"))
        assert_lacks("out/nan.hdr", ".clplace");
}
END_TEST

START_TEST(what_cannot_be_converted_is_refused_by_name)
{
    make_inputs();
    assert_refused(COPY "--dtype int16 in/scaled.tif out.sdat", 2,
                   "SAGA cannot hold a scale of 0.01");
    GDALDatasetH raster = GDALOpen("plain.tif", GA_Update);
    assert_gdal(GDALSetGeoTransform(raster, (double[]){0, 2, 1, 42, 1, -2}));
    GDALClose(raster);
    assert_refused(COPY "plain.tif out.asc", 2, "AAIGrid cannot hold a rotated grid");
    translate("-srcwin 0 0 5 1", "in/nan.tif", "row.tif");
    assert_refused(COPY "row.tif out.xyz", 2, "XYZ cannot hold a single row");
}
END_TEST

static const struct {
    const char *driver, *name, *options;
} compressing[] = {{"JP2OpenJPEG", "out.jp2", "-b 1 -a_nodata 50"},
                   {"WEBP", "out.webp", "-ot Byte"},
                   {"GPKG", "out.gpkg", "-ot Byte -colorinterp red,green,blue"}};

START_TEST(a_format_that_can_be_lossless_is)
{
    need_driver(compressing[_i].driver);
    make_whole(3, NULL);
    translate(compressing[_i].options, "whole.tif", "in.tif");
    run_silently(test_format(COPY "in.tif %s", compressing[_i].name));
    GDALDatasetH files[] = {raster_open(compressing[_i].name), raster_open("in.tif")};
    for (int band = 1; band <= GDALGetRasterCount(files[1]); band++)
        assert_same_array(raster_band(files[0], band), raster_band(files[1], band));
    GDALClose(files[0]);
    GDALClose(files[1]);
}
END_TEST

START_TEST(a_lossy_output_may_be_asked_for_and_keeps_its_holes)
{
    need_driver("JP2OpenJPEG");
    make_whole(1, "50");
    run_silently(COPY "--co QUALITY=10 whole.tif out.jp2");
    GDALDatasetH files[] = {raster_open("out.jp2"), raster_open("whole.tif")};
    const array exact = raster_band(files[1], 1);
    ck_assert(memcmp(raster_band(files[0], 1).cells, exact.cells, array_bytes(exact)) != 0);
    assert_same_bytes(raster_holes(files[0], 1), raster_holes(files[1], 1),
                      (size_t)array_count(exact));
    GDALClose(files[0]);
    GDALClose(files[1]);
}
END_TEST

static void change_last_cell(GDALDatasetH file)
{
    raster_set(GDALGetRasterBand(file, 1), (int64_t)RASTER_ROWS * RASTER_COLUMNS - 1, 0.5);
}

static void move(GDALDatasetH file)
{
    assert_gdal(GDALSetGeoTransform(file, (double[]){1, 2, 0, 42, 0, -2}));
}

static void rescale(GDALDatasetH file)
{
    assert_gdal(GDALSetRasterScale(GDALGetRasterBand(file, 1), 2));
}

static void add_nodata(GDALDatasetH file)
{
    assert_gdal(GDALSetRasterNoDataValue(GDALGetRasterBand(file, 1),
                                         (double)array_get(raster_band(file, 1), 0)));
}

static const struct {
    void (*apply)(GDALDatasetH file);
    const char *message;
} damages[] = {{change_last_cell, "would become 0.5"},
               {move, "its place on the ground"},
               {rescale, "a scale of 1"},
               {add_nodata, "cells as holes"}};

START_TEST(a_tiff_that_differs_from_what_was_written_fails)
{
    make_inputs();
    cli_sink_plan plan = {.type = CLPLACE_FLOAT32, .options = (const char *[]){NULL}};
    assert_ok(cli_source_open("plain.tif", &plan.source));
    GDALDatasetH file = raster_open("plain.tif");
    cli_sample sample;
    assert_ok(cli_sample_open(&sample, file, &plan, false));
    cli_sample_add(&sample, 0, (cli_window){0, 0, RASTER_COLUMNS, RASTER_ROWS},
                   raster_band(file, 1).cells);
    GDALClose(file);
    translate("", "plain.tif", "out.tif");
    const cli_staging staging = {.destination = "final.tif", .path = "out.tif"};
    cli_finding finding;
    assert_ok(cli_gdal_verify(&staging, GDALGetDriverByName("GTiff"), &sample, &finding));

    file = GDALOpen("out.tif", GA_Update);
    damages[_i].apply(file);
    GDALClose(file);
    ck_assert(cli_gdal_verify(&staging, GDALGetDriverByName("GTiff"), &sample, &finding) !=
              CLPLACE_OK);
    assert_contains(clplace_error_message(), damages[_i].message);
    cli_sample_clear(&sample);
    cli_source_close(plan.source);
}
END_TEST

START_TEST(errors_name_a_cause_and_no_staged_path)
{
    cli_gdal_start();
    ck_assert(cli_gdal_require(false, "write the cells") != CLPLACE_OK);
    ck_assert_str_eq(clplace_error_message(), "GDAL cannot write the cells");
    CPLError(CE_Warning, CPLE_AppDefined, "out/.clplace-a1B2c3/a.grd is skewed");
    ck_assert(cli_gdal_require(false, "store it") != CLPLACE_OK);
    ck_assert_str_eq(clplace_error_message(), "GDAL cannot store it: out/a.grd is skewed");
}
END_TEST

START_TEST(a_binary_header_keeps_its_length_without_the_staged_path)
{
    static const char staged[] = "\0name=.clplace-a1B2c3/a.cub\0cells";
    make_folder("hidden");
    FILE *file = fopen("hidden/a.cub", "wbe");
    ck_assert(file && fwrite(staged, sizeof staged, 1, file) == 1 && fclose(file) == 0);
    assert_ok(cli_staged_paths_scrub(&(cli_staging){.name = "a.cub", .folder = "hidden"}));
    assert_same_bytes(test_read_file("hidden/a.cub", NULL), "\0name=././././././././a.cub\0cells",
                      sizeof staged);
}
END_TEST

/* An even window shows whether ranks count from the right end, and a hole whether they adapt. */
START_TEST(filters_follow_what_a_negative_scale_measures)
{
    static const char steps[] =
        "filter minimum --size 3 + opening --size 2 + median --size 2 + percentile --percentile 20 "
        "--size 4 + rank --rank 1 --disk 2 + std --size 3 ! calc --expr "
        "'minimum + 2 * opening + 3 * median + 4 * percentile + 5 * rank + 0 * std' + calc --expr "
        "std";
    make_inputs();
    translate("-ot Int16 -a_scale -0.5 -a_offset 100", "holed.tif", "stored.tif");
    run_silently("filter calc --expr x stored.tif right.tif");
    run_silently(test_format("%s stored.tif a.tif b.tif", steps));
    run_silently(test_format("%s right.tif c.tif d.tif", steps));
    assert_same_ground("a.tif", "c.tif");
    run_silently("filter maximum --size 3 + std --size 3 stored.tif top.tif rough.tif");
    run_silently("filter maximum --size 3 right.tif right_top.tif");
    assert_same_ground("top.tif", "right_top.tif");
    assert_same_ground("rough.tif", "b.tif");
    assert_refused("filter std --size 3 --residual stored.tif x.tif", 2, "its scale is negative");
}
END_TEST

START_TEST(an_npy_file_gets_the_scale_applied)
{
    make_inputs();
    run_silently(COPY "+ maximum --size 3 --residual + minimum --size 1 --dtype int16 --quiet "
                      "in/scaled.tif a.npy b.npy c.npy");
    run_silently(
        "filter maximum --size 3 --name top ! calc --expr input + calc --expr 'input - top' "
        "in/scaled.tif a.tif b.tif");
    const char *const pairs[][2] = {
        {"a.npy", "a.tif"}, {"b.npy", "b.tif"}, {"c.npy", "in/scaled.tif"}};
    for (size_t i = 0; i < CLP_COUNT(pairs); i++) {
        GDALDatasetH right = raster_open(pairs[i][1]);
        const array cells = raster_band(right, 1);
        assert_same_array(npy_read(pairs[i][0], cells), cells);
        GDALClose(right);
    }
}
END_TEST

START_TEST(an_applied_scale_makes_no_cell_the_nodata)
{
    write_text("a.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n4 5\n6 7\n");
    translate("-a_scale 0.5 -a_offset -2", "a.asc", "a.tif");
    run_silently(COPY "--nodata-out 0 a.tif out.sdat");
    GDALDatasetH output = raster_open("out.sdat");
    ck_assert_double_eq_tol(measure_at(output, 0.5, 1.5), 0, 1e-6);
    GDALClose(output);
}
END_TEST

START_TEST(pages_that_differ_in_scale_make_no_npy_file)
{
    make_whole(1, NULL);
    translate("", "whole.tif", "in.tif");
    translate("-a_scale 2 -co APPEND_SUBDATASET=YES", "whole.tif", "in.tif");
    assert_refused(COPY "in.tif out.npy", 1, "page 2 differs from the first in scale");
}
END_TEST

/* GeoPackage stores a NaN, but declares only a number as its nodata. */
START_TEST(the_holes_of_a_residual_are_declared)
{
    need_driver("GPKG");
    make_whole(1, "50");
    run_silently("filter minimum --size 3 --residual whole.tif out.gpkg");
    GDALDatasetH files[] = {raster_open("out.gpkg"), raster_open("whole.tif")};
    ck_assert(memcmp(raster_holes(files[0], 1), raster_holes(files[1], 1),
                     (size_t)WIDE_ROWS * WIDE_COLUMNS) == 0);
    GDALClose(files[0]);
    GDALClose(files[1]);
}
END_TEST

/* GRIB declares a nodata only if it rounds the cells, and the driver of .img warns of a NaN. */
START_TEST(floats_stay_exact_and_their_holes_are_marked)
{
    need_driver("GRIB");
    make_inputs();
    translate("-a_srs EPSG:4326 -a_ullr 0 0 68 42", "in/nan.tif", "south.tif");
    run_silently(COPY "+ minimum --size 1 south.tif out.grb2 out.img");
    GDALDatasetH output = raster_open("out.grb2");
    ck_assert_ptr_nonnull(memchr(raster_holes(output, 1), 1, (size_t)RASTER_ROWS * RASTER_COLUMNS));
    const uint8_t *holes = raster_holes(output, 1);
    const array cells = raster_band(output, 1);
    for (int i = 0; i < RASTER_ROWS * RASTER_COLUMNS; i++)
        ck_assert_int_eq(holes[i], isnan(array_get(cells, i)) != 0);
    GDALClose(output);
    assert_same_ground("out.grb2", "south.tif");

    /* Now the input has a mask and no nodata. */
    run_silently(COPY "out.grb2 again.grb2");
    output = raster_open("again.grb2");
    ck_assert_mem_eq(raster_holes(output, 1), holes, (size_t)RASTER_ROWS * RASTER_COLUMNS);
    GDALClose(output);
}
END_TEST

START_TEST(the_holes_of_integers_in_grib_equal_its_nodata)
{
    need_driver("GRIB");
    make_inputs();
    translate("-a_srs EPSG:4326 -ot Int16", "in/number.tif", "in.tif");
    run_silently(COPY "in.tif out.grb2");
    assert_same_ground("out.grb2", "in.tif");
    GDALDatasetH output = raster_open("out.grb2");
    ck_assert(array_get(raster_band(output, 1), 123) ==
              GDALGetRasterNoDataValue(GDALGetRasterBand(output, 1), NULL));
    GDALClose(output);
}
END_TEST

/* The hole and the end lie far beyond the rows that are decoded. */
START_TEST(a_large_png_that_lacks_its_end_or_its_nodata_fails)
{
    make_whole(1, NULL);
    translate("-ot Byte -outsize 1000 600 -a_nodata 0", "whole.tif", "in.tif");
    GDALDatasetH file = GDALOpen("in.tif", GA_Update);
    assert_gdal(GDALRasterIO(GDALGetRasterBand(file, 1), GF_Write, 5, 590, 1, 1, &(uint8_t){0}, 1,
                             1, GDT_Byte, 0, 0));
    cli_sink_plan plan = {
        .type = CLPLACE_UINT8, .nodata = cli_number_of(0), .options = (const char *[]){NULL}};
    GDALFlushCache(file);
    assert_ok(cli_source_open("in.tif", &plan.source));
    cli_sample sample;
    assert_ok(cli_sample_open(&sample, file, &plan, true));
    cli_sample_add(&sample, 0, (cli_window){0, 0, 1000, 600}, raster_band(file, 1).cells);
    GDALClose(file);
    const cli_staging staging = {.destination = "final.png", .path = "out.png"};
    GDALDriverH driver = GDALGetDriverByName("PNG");
    cli_finding finding;
    translate("-a_nodata none", "in.tif", "out.png");
    ck_assert(cli_gdal_verify(&staging, driver, &sample, &finding) != CLPLACE_OK);
    assert_contains(clplace_error_message(), "cannot mark its holes");
    translate("", "in.tif", "out.png");
    assert_ok(cli_gdal_verify(&staging, driver, &sample, &finding));
    ck_assert_int_eq(TEST_RUN("truncate", "--size=-1", "out.png").status, 0);
    ck_assert(cli_gdal_verify(&staging, driver, &sample, &finding) != CLPLACE_OK);
    assert_contains(clplace_error_message(), "is cut off");
    cli_sample_clear(&sample);
    cli_source_close(plan.source);
}
END_TEST

START_TEST(a_large_jpeg_2000_has_small_tiles_and_exact_cells)
{
    need_driver("JP2OpenJPEG");
    make_whole(1, NULL);
    translate("-ot Byte -outsize 1025 1030", "whole.tif", "in.tif");
    run_silently(COPY "in.tif out.jp2");
    GDALDatasetH files[] = {raster_open("out.jp2"), raster_open("in.tif")};
    int64_t block[2];
    cli_gdal_block(files[0], 2, block);
    ck_assert(block[0] == 512 && block[1] == 512);
    assert_same_array(raster_band(files[0], 1), raster_band(files[1], 1));
    GDALClose(files[0]);
    GDALClose(files[1]);
}
END_TEST

START_TEST(a_jpeg_clips_no_cell_to_twelve_bits)
{
    GDALDatasetH raster = raster_create("in.tif", GDT_UInt16, 1, "");
    assert_gdal(GDALFillRaster(GDALGetRasterBand(raster, 1), 4000, 0));
    raster_set(GDALGetRasterBand(raster, 1), 77, 4095 + _i);
    raster_set(GDALGetRasterBand(raster, 1), 78, UINT16_MAX);
    assert_gdal(GDALSetRasterNoDataValue(GDALGetRasterBand(raster, 1), UINT16_MAX));
    GDALClose(raster);
    if (_i)
        assert_refused(COPY "in.tif out.jpg", 2, "only 12 bits, and would clip 4096");
    else
        ck_assert_int_eq(run_clplace(COPY "in.tif out.jpg").status, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    add_table_test(tests, what_a_format_cannot_hold_is_converted, formats);
    tcase_add_test(tests, what_cannot_be_converted_is_refused_by_name);
    add_table_test(tests, a_format_that_can_be_lossless_is, compressing);
    tcase_add_test(tests, a_lossy_output_may_be_asked_for_and_keeps_its_holes);
    add_table_test(tests, a_tiff_that_differs_from_what_was_written_fails, damages);
    tcase_add_test(tests, errors_name_a_cause_and_no_staged_path);
    tcase_add_test(tests, a_binary_header_keeps_its_length_without_the_staged_path);
    tcase_add_test(tests, filters_follow_what_a_negative_scale_measures);
    tcase_add_test(tests, an_npy_file_gets_the_scale_applied);
    tcase_add_test(tests, an_applied_scale_makes_no_cell_the_nodata);
    tcase_add_test(tests, pages_that_differ_in_scale_make_no_npy_file);
    tcase_add_test(tests, the_holes_of_a_residual_are_declared);
    tcase_add_test(tests, floats_stay_exact_and_their_holes_are_marked);
    tcase_add_test(tests, the_holes_of_integers_in_grib_equal_its_nodata);
    tcase_add_test(tests, a_large_png_that_lacks_its_end_or_its_nodata_fails);
    tcase_add_test(tests, a_large_jpeg_2000_has_small_tiles_and_exact_cells);
    tcase_add_loop_test(tests, a_jpeg_clips_no_cell_to_twelve_bits, 0, 2);
}
