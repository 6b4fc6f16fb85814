/* Pictures of one file: their bytes, ranges and holes. */
#include "cli/pictures.h"

#include "picture/histogram.h"

#include <math.h>

#define RELIEF "filter gaussian --sigma 3 --residual "

static const struct {
    const char *saved, *steps;
    stretch range;
} stretches[] = {
    {"", "slope", {5, 25}},
    {"", "slope", {25, -5}},
    {"", "gaussian --sigma 3 --residual", {-1, 2}},
    {"-a_scale 0.5 -a_offset -100", "median --size 3", {55, 75}},
    {"-a_scale 0.5 -a_offset -100", "median --size 3 --residual", {-0.1, 0.1}},
    {"-ot Int16 -a_nodata none -mask mask,1", "maximum --size 3", {310, 350}},
    {"-b 1 -b 1 -scale_2 300 400 400 300", "maximum --size 3", {310, 390}},
};

START_TEST(a_stretch_gives_the_bytes_of_its_formula)
{
    make_hills();
    const stretch range = stretches[_i].range;
    translate(stretches[_i].saved, "dem.tif", "in.tif");
    run_silently(
        test_format("filter %s + %s --stretch %g,%g --memory-limit 300K in.tif a.tif b.tif",
                    stretches[_i].steps, stretches[_i].steps, range.low, range.high));
    assert_picture_of("b.tif", "a.tif", range);
    GDALDatasetH picture = raster_open("b.tif");
    GDALRasterBandH band = GDALGetRasterBand(picture, 1);
    ck_assert(GDALGetRasterScale(band, NULL) == 1 && GDALGetRasterOffset(band, NULL) == 0);
    GDALClose(picture);
}
END_TEST

START_TEST(an_alpha_band_becomes_the_holes_of_a_picture)
{
    make_hills();
    translate("-ot Int16 -a_nodata none -b 1 -b mask,1 -co ALPHA=YES", "dem.tif", "in.tif");
    translate("-ot Int16", "dem.tif", "values.tif");
    run_silently("filter maximum --size 1 --stretch 300,370 in.tif out.png");
    assert_picture_of("out.png", "values.tif", (stretch){300, 370});
}
END_TEST

static const struct {
    const char *steps;
    stretch range;
} own_ranges[] = {{"slope", {51, 0}},
                  {"hillshade", {0, 1}},
                  {"openness --negative", {95, 60}},
                  {"calc --expr x>330", {0, 1}}};

START_TEST(a_png_of_floats_takes_the_operations_range)
{
    make_hills();
    const char *steps = own_ranges[_i].steps;
    const stretch range =
        run_noted(test_format("filter %s + %s dem.tif a.tif b.png", steps, steps), "own range");
    ck_assert(range.low == own_ranges[_i].range.low && range.high == own_ranges[_i].range.high);
    assert_picture_of("b.png", "a.tif", range);
    run_silently(test_format("filter %s --quiet dem.tif c.png", steps));
}
END_TEST

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static stretch percentiles_of(const char *path)
{
    GDALDatasetH raster = raster_open(path);
    const array cells = raster_band(raster, 1);
    const uint8_t *holes = raster_holes(raster, 1);
    double *valid = test_alloc((size_t)array_count(cells) * sizeof *valid);
    size_t count = 0;
    for (int64_t i = 0; i < array_count(cells); i++) {
        if (!holes[i])
            valid[count++] = (double)array_get(cells, i);
    }
    GDALClose(raster);
    qsort(valid, count, sizeof *valid, compare_doubles);
    return (stretch){valid[lrint(0.02 * (double)(count - 1))],
                     valid[lrint(0.98 * (double)(count - 1))]};
}

static const struct {
    const char *steps;
    bool is_signed;
} measured[] = {{"median --size 3", false},
                {"calc --expr 310-x", false},
                {"std --size 5", false},
                {"maximum --size 3 --residual", true},
                {"gaussian --sigma 2 --order 0,1", true}};

START_TEST(other_pictures_take_percentiles)
{
    make_hills();
    const char *steps = measured[_i].steps;
    const stretch range = run_noted(
        test_format("filter %s + %s --memory-limit 400K dem.tif a.tif b.png", steps, steps),
        measured[_i].is_signed ? "symmetric" : "percentile;");
    stretch exact = percentiles_of("a.tif");
    const double reach = fmax(fabs(exact.low), fabs(exact.high));
    exact = measured[_i].is_signed ? (stretch){-reach, reach} : exact;
    /* The ends are rounded to three digits of the span, after a bin has cut them to 14 bits. */
    const double tolerance = 0.005 * (exact.high - exact.low) + 0x1p-13 * reach;
    ck_assert_double_eq_tol(range.low, exact.low, tolerance);
    ck_assert_double_eq_tol(range.high, exact.high, tolerance);
    assert_picture_of("b.png", "a.tif", range);
}
END_TEST

static const struct {
    float most, rare;
    bool is_signed;
    cli_range expected;
} flat[] = {
    {7, 7, false, {CLI_RANGE_OF_EXTREMES, 0, 14}},
    {0, -0.0F, true, {CLI_RANGE_OF_EXTREMES, -1, 1}},
    {0, 5, false, {CLI_RANGE_OF_EXTREMES, 0, 5}},
    {0, -5, true, {CLI_RANGE_OF_EXTREMES, -5, 5}},
    {NAN, INFINITY, false, {CLI_RANGE_OF_NO_CELLS, 0, 1}},
};

START_TEST(results_without_spread_still_get_a_range)
{
    float cells[1000];
    for (size_t i = 0; i < CLP_COUNT(cells); i++)
        cells[i] = i < 3 ? flat[_i].rare : flat[_i].most;
    cli_histogram histogram = {{0}};
    assert_ok(cli_histogram_count(&histogram, cells, CLP_COUNT(cells)));
    const cli_range range = cli_histogram_range(&histogram, flat[_i].is_signed);
    cli_histogram_clear(&histogram);
    ck_assert_int_eq(range.origin, flat[_i].expected.origin);
    ck_assert_msg(cli_range_equals(range, flat[_i].expected), "%g to %g", range.low, range.high);
}
END_TEST

START_TEST(outliers_do_not_move_the_percentiles)
{
    float cells[1001] = {-3.4e38F};
    for (int i = 1; i < 1000; i++)
        cells[i] = (float)(i - 100);
    cells[1000] = 3.4e38F;
    cli_histogram histogram = {{0}};
    assert_ok(cli_histogram_count(&histogram, cells, CLP_COUNT(cells)));
    const cli_range range = cli_histogram_range(&histogram, false);
    cli_histogram_clear(&histogram);
    ck_assert_msg(range.low == -80 && range.high == 880, "%g to %g", range.low, range.high);
}
END_TEST

START_TEST(integers_and_a_dtype_are_not_stretched)
{
    make_whole(1, "50");
    translate("-ot Byte", "whole.tif", "bytes.tif");
    run_silently("filter maximum --size 1 bytes.tif a.png");
    run_silently("filter calc --expr x --dtype uint8 whole.tif b.png");
    assert_same_raster("a.png", "bytes.tif");
    assert_same_raster("b.png", "bytes.tif");
}
END_TEST

static const struct {
    const char *options, *name, *driver;
} lossy[] = {
    {"", "out.jpg", "JPEG"},
    {"--colormap sequential", "out.jpg", "JPEG"},
    {"", "out.webp", "WEBP"},
    {"--colormap sequential", "out.webp", "WEBP"},
    {"--co COMPRESS=JPEG", "out.tif", "JPEG"},
    {"--co COMPRESS=JPEG --format COG --colormap sequential", "out.tif", "JPEG"},
    {"--co COMPRESS=WEBP --format COG", "out.tif", "WEBP"},
    {"", "out.jp2", "JP2OpenJPEG"},
    {"", "out.gpkg", "GPKG"},
};

START_TEST(a_lossy_picture_keeps_its_holes_in_a_mask)
{
    make_hills();
    if (!GDALGetDriverByName(lossy[_i].driver))
        test_skip("GDAL lacks the driver");
    const char *palette = strstr(lossy[_i].options, "--colormap");
    run_silently(
        test_format("filter slope --stretch 0,40 %s dem.tif exact.png", palette ? palette : ""));
    translate(palette ? "-expand rgb" : "", "exact.png", "exact.tif");
    run_silently(test_format("filter slope --stretch 0,40 %s dem.tif %s", lossy[_i].options,
                             lossy[_i].name));
    GDALDatasetH files[] = {raster_open(lossy[_i].name), raster_open("exact.tif"),
                            raster_open("dem.tif")};
    const uint8_t *holes = raster_holes(files[2], 1);
    for (int band = 1; band <= GDALGetRasterCount(files[1]); band++) {
        const array ours = raster_band(files[0], band);
        const array exact = raster_band(files[1], band);
        assert_same_bytes(raster_holes(files[0], band), holes, (size_t)array_count(ours));
        long double error = 0;
        for (int64_t i = 0; i < array_count(ours); i++)
            error += holes[i] ? 0 : fabsl(array_get(ours, i) - array_get(exact, i));
        ck_assert_ldouble_lt(error / array_count(ours), 6);
    }
    for (size_t i = 0; i < CLP_COUNT(files); i++)
        GDALClose(files[i]);
}
END_TEST

static const struct {
    const char *words, *message;
} refusals[] = {
    {"slope --stretch 5 dem.tif a.png", "'5' is not LOW,HIGH"},
    {"slope --stretch 0,5,1,5 dem.tif a.png", "is not LOW,HIGH"},
    {"slope --stretch 0,inf dem.tif a.png", "is not LOW,HIGH"},
    {"slope --stretch 3,3 dem.tif a.png", "both ends are the same"},
    {"slope --stretch 0,5 --dtype uint16 dem.tif a.png", "--dtype cannot be uint16"},
    {"slope --stretch 0,5 --nodata-out 255 dem.tif a.tif", "marks its holes with 0"},
    {"slope --nodata-out 255 dem.tif a.png", "give --dtype to write the results unstretched"},
    {"slope --stretch 0,5 ! median --size 3 dem.tif a.png", "cannot stand before a '!'"},
    {"--stretch 0,5 slope + tri dem.tif a.png b.png", "must follow the branch"},
    {"slope + --colormap gray tri dem.tif a.png b.png", "must follow the operation"},
    {"slope --colormap jet dem.tif a.png", "'jet' is not gray, diverging or sequential"},
    {"slope --colormap diverging dem.tif a.npy", "has no palette"},
    {"slope --colormap diverging two.tif a.tif", "colours one band, and it has 2"},
    {"slope two.tif a.png", "has 1 or 3 bands"},
    {"slope + tri --co QUALITY=90 dem.tif a.jpg b.png", "--co"},
};

START_TEST(a_picture_that_cannot_be_meant_is_refused)
{
    make_hills();
    translate("-b 1 -b 1", "dem.tif", "two.tif");
    assert_refused(test_format("filter %s", refusals[_i].words), 2, refusals[_i].message);
}
END_TEST

/* JPEG refuses such a width only once all cells are there, on the main thread or on another. */
START_TEST(a_picture_that_fails_keeps_back_the_others)
{
    make_hills();
    translate("-outsize 70000 3", "dem.tif", "wide.tif");
    assert_refused("filter tri + slope + slope wide.tif a.png b.tif c.jpg", 1,
                   "cannot write 'c.jpg'");
    assert_refused("filter slope + tri + slope wide.tif c.jpg a.png b.png", 1,
                   "cannot write 'c.jpg'");
}
END_TEST

START_TEST(a_plan_of_a_picture_writes_nothing)
{
    make_hills();
    ck_assert_int_eq(run_clplace("plan " RELIEF "dem.tif out.png").status, 0);
    ck_assert_int_eq(run_clplace("plan " RELIEF "--format PNG --output-dir out dem.tif").status, 0);
    ck_assert_str_eq(folder_listing(), "bare.tif dem.tif whole.tif");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    add_table_test(tests, a_stretch_gives_the_bytes_of_its_formula, stretches);
    tcase_add_test(tests, an_alpha_band_becomes_the_holes_of_a_picture);
    add_table_test(tests, a_png_of_floats_takes_the_operations_range, own_ranges);
    add_table_test(tests, other_pictures_take_percentiles, measured);
    add_table_test(tests, results_without_spread_still_get_a_range, flat);
    tcase_add_test(tests, outliers_do_not_move_the_percentiles);
    tcase_add_test(tests, integers_and_a_dtype_are_not_stretched);
    add_table_test(tests, a_lossy_picture_keeps_its_holes_in_a_mask, lossy);
    add_table_test(tests, a_picture_that_cannot_be_meant_is_refused, refusals);
    tcase_add_test(tests, a_picture_that_fails_keeps_back_the_others);
    tcase_add_test(tests, a_plan_of_a_picture_writes_nothing);
}
