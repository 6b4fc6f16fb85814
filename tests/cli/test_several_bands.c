/* An operation that makes three bands out of one. */
#include "cli/folders.h"
#include "cli/pictures.h"

#include <math.h>

/* Each band has one radius, so that it follows from one deviation. */
#define MSTP "mstp --broad 9,9,1 --meso 4,4,1 --local 2,2,1 "

static const int radii[] = {9, 4, 2};

static void assert_close(array actual, array expected, double tolerance)
{
    long double worst = 0;
    int64_t other_holes = 0;
    for (int64_t i = 0; i < array_count(expected); i++) {
        other_holes += !isnan(array_get(actual, i)) != !isnan(array_get(expected, i));
        worst = fmaxl(worst, fabsl(array_get(actual, i) - array_get(expected, i)));
    }
    ck_assert_int_eq(other_holes, 0);
    ck_assert_ldouble_le(worst, tolerance);
}

static const struct {
    const char *saved, *after;
} chains[] = {
    {"", ""},
    {"-a_nodata none -mask mask,1", "! maximum --size 3"},
    {"-ot UInt16 -a_nodata none -b 1 -b mask,1 -co ALPHA=YES", "! calc --expr x+input/1000"}};

START_TEST(each_band_goes_through_the_steps_after_it)
{
    make_hills();
    translate(chains[_i].saved, "dem.tif", "in.tif");
    run_silently(test_format("filter " MSTP "%s in.tif all.tif", chains[_i].after));
    GDALDatasetH all = raster_open("all.tif");
    ck_assert_int_eq(GDALGetRasterCount(all), 3);
    for (int band = 1; band <= 3; band++) {
        run_silently(test_format("filter deviation --radius %d ! calc --expr 1-exp(-1.2*abs(x)) %s "
                                 "--overwrite in.tif one.tif",
                                 radii[band - 1], chains[_i].after));
        GDALDatasetH one = raster_open("one.tif");
        assert_same_georeferencing(all, one);
        assert_close(raster_band(all, band), raster_band(one, 1), 1e-6);
        GDALClose(one);
    }
    GDALClose(all);
}
END_TEST

START_TEST(the_bands_are_a_first_axis_or_colours)
{
    make_hills();
    const stretch range = run_noted("filter " MSTP "+ slope + " MSTP "+ " MSTP "+ " MSTP
                                    "--stretch 0,1 dem.tif a.tif slope.tif b.npy c.png d.tif",
                                    "own range");
    assert_picture_of("c.png", "a.tif", range);
    assert_same_raster("d.tif", "c.png");
    run_silently("filter " MSTP "--stretch 0,1 --format COG dem.tif e.tif");
    assert_same_raster("e.tif", "c.png");
    run_silently("filter " MSTP "--quiet dem.tif f.jpg");
    GDALDatasetH lossy[] = {raster_open("f.jpg"), raster_open("dem.tif")};
    assert_same_bytes(raster_holes(lossy[0], 3), raster_holes(lossy[1], 1),
                      (size_t)WIDE_ROWS * WIDE_COLUMNS);
    GDALClose(lossy[0]);
    GDALClose(lossy[1]);
    run_silently("filter slope dem.tif alone.tif");
    assert_same_raster("slope.tif", "alone.tif");
    GDALDatasetH files[] = {raster_open("a.tif"), raster_open("d.tif")};
    const array stack =
        npy_read("b.npy", (array){CLPLACE_FLOAT32, 3, {3, WIDE_ROWS, WIDE_COLUMNS}, NULL});
    for (int band = 0; band < 3; band++) {
        const array cells = raster_band(files[0], band + 1);
        assert_same_bytes((char *)stack.cells + (size_t)band * array_bytes(cells), cells.cells,
                          array_bytes(cells));
        ck_assert_int_eq(GDALGetRasterColorInterpretation(GDALGetRasterBand(files[1], band + 1)),
                         GCI_RedBand + band);
    }
    GDALClose(files[0]);
    GDALClose(files[1]);
}
END_TEST

/* The last band reaches furthest here. */
START_TEST(a_survey_gives_each_band_its_halo)
{
    make_hills();
    translate("-srcwin 0 0 100 150", "dem.tif", "a.tif");
    translate("-srcwin 100 0 5 150", "dem.tif", "b.tif");
    translate("-srcwin 105 0 105 150", "dem.tif", "c.tif");
    const char *line = "filter mstp --broad 2,2,1 --meso 4,4,1 --local 9,9,1 --quiet";
    run_silently(test_format("%s --output-dir out a.tif b.tif c.tif", line));
    run_silently(test_format("%s --context dem.tif a.tif part.tif", line));
    assert_same_raster("out/a.tif", "part.tif");
}
END_TEST

START_TEST(clipped_cells_are_told_for_the_right_output)
{
    make_hills();
    const test_process run = run_clplace("filter " MSTP "+ calc --expr x --dtype uint8 "
                                         "--nodata-out 0 dem.tif a.tif b.tif");
    assert_contains(run.err, "warning: b.tif: ");
    ck_assert_ptr_null(strstr(run.err, "a.tif"));
}
END_TEST

START_TEST(what_cannot_work_is_refused_by_name)
{
    make_hills();
    translate("-b 1 -b 1", "dem.tif", "two.tif");
    assert_refused("filter " MSTP "two.tif a.tif", 2,
                   "mstp makes 3 bands out of one, and it has 2");
    assert_refused("filter " MSTP "--colormap diverging dem.tif a.png", 2, "but mstp gives 3");
    assert_refused("filter " MSTP "--band 1 dem.tif a.tif", 2, "--band");
    const char *branches = "tri";
    const char *outputs = "tri.tif";
    for (int i = 0; i < 11; i++) {
        branches = test_format("%s + " MSTP, branches);
        outputs = test_format("%s %d.tif", outputs, i);
    }
    assert_refused(test_format("filter %s dem.tif %s", branches, outputs), 2, "room for 32 arrays");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    add_table_test(tests, each_band_goes_through_the_steps_after_it, chains);
    tcase_add_test(tests, the_bands_are_a_first_axis_or_colours);
    tcase_add_test(tests, a_survey_gives_each_band_its_halo);
    tcase_add_test(tests, clipped_cells_are_told_for_the_right_output);
    tcase_add_test(tests, what_cannot_work_is_refused_by_name);
}
