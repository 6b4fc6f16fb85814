/* In a folder run, inputs that lie side by side are each other's context. */
#include "cli/folders.h"
#include "cli/mosaics.h"

#include <unistd.h>

#define FILTER "filter uniform --size 9 "
#define NOTE "inputs lie side by side"

static void cut(const char *options, int column, int row, int width, int height, const char *name)
{
    translate(test_format("-srcwin %d %d %d %d %s", column, row, width, height, options),
              "whole.tif", name);
}

/*
 * Cuts whole.tif into 3 by 4 uneven tiles that reach `overlap` cells into the next. One column of
 * them is narrower than the halos. Bit i of `missing` leaves out tile i.
 */
static const char *cut_unevenly(const char *options, int overlap, unsigned missing)
{
    static const int columns[] = {0, 60, 63, 140, WIDE_COLUMNS};
    static const int rows[] = {0, 40, 95, WIDE_ROWS};
    const char *names = "";
    for (int i = 0; i < 12; i++) {
        const int x = i % 4;
        const int y = i / 4;
        if (missing >> i & 1)
            continue;
        cut(options, columns[x], rows[y], columns[x + 1] - columns[x] + (x < 3 ? overlap : 0),
            rows[y + 1] - rows[y] + (y < 2 ? overlap : 0), test_format("%d.tif", i));
        names = test_format("%d.tif %s", i, names);
    }
    return names;
}

/* Each output in `folder` must equal the same window of `expected`. */
static void assert_windows_in(const char *folder, const char *expected, const char *names)
{
    char **list = CSLTokenizeString(names);
    for (char **name = list; *name; name++) {
        const char *output = test_format("%s/%s", folder, *name);
        GDALDatasetH made = raster_open(output);
        double at[6];
        assert_gdal(GDALGetGeoTransform(made, at));
        translate(test_format("-projwin %.17g %.17g %.17g %.17g", at[0], at[3],
                              at[0] + at[1] * GDALGetRasterXSize(made),
                              at[3] + at[5] * GDALGetRasterYSize(made)),
                  expected, "window.tif");
        GDALClose(made);
        assert_same_raster(output, "window.tif");
    }
    CSLDestroy(list);
}

static void assert_windows_of(const char *expected, const char *names)
{
    assert_windows_in("out", expected, names);
}

static const struct {
    const char *saved;
    int overlap;
    unsigned missing;
    const char *operation;
} surveys[] = {
    {"", 0, 0, "maximum --size 9 --nan propagate"},
    {"", 1, 0, "opening --size 7,5 --origin 2,-1 --jobs 2"},
    {"", 0, 0, "minimum --size 5 --mode wrap ! maximum --size 9 --memory-limit 40K"},
    {"-ot Float32", 0, 1 << 6, "median --size 9"},
    {"", 0, 1 << 3 | 1 << 6, "minimum --size 9 --nan fill"},
    {"-a_nodata none", 0, 1 << 6 | 1 << 11, "minimum --size 9"},
    {"-a_nodata none -ot Float32", 0, 1 << 0, "minimum --size 9 --mode wrap"},
    {"-a_nodata none -mask mask,1", 0, 0, "maximum --size 9 --nan propagate"},
    {"", 0, 1 << 6, "minimum --size 9 --nodata 49"},
};

START_TEST(uneven_tiles_equal_their_mosaic)
{
    make_whole(2, "50");
    const char *names = cut_unevenly(surveys[_i].saved, surveys[_i].overlap, surveys[_i].missing);
    const char *operation = surveys[_i].operation;
    const test_process run =
        run_clplace(test_format("filter %s --output-dir out %s", operation, names));
    ck_assert_msg(run.status == 0, "%s", run.err);
    assert_contains(run.err, NOTE);

    build_vrt("", names, "mosaic.vrt");
    run_silently(test_format("filter %s --output-dir all mosaic.vrt", operation));
    translate(strstr(surveys[_i].saved, "none") && surveys[_i].missing ? "-mask none" : "",
              "all/mosaic.tif", "expected.tif");
    assert_windows_of("expected.tif", names);
}
END_TEST

START_TEST(a_gap_is_left_out_of_a_mean)
{
    make_whole(1, NULL);
    const char *names = cut_unevenly("-scale 0 100 300 300", 0, 1 << 6);
    run_silently(test_format(FILTER "--quiet --output-dir out %s", names));
    translate("-scale 0 100 300 300", "whole.tif", "flat.tif");
    assert_windows_of("flat.tif", names);
}
END_TEST

START_TEST(more_neighbours_than_stay_open_are_all_read)
{
    make_whole(1, NULL);
    const char *names = "";
    for (int i = 0; i < 42; i++) {
        cut("", i % 7 * 3, i / 7 * 3, 3, 3, test_format("%d.tif", i));
        names = test_format("%s %d.tif", names, i);
    }
    cut("", 0, 0, 21, 18, "corner.tif");
    run_silently(test_format("filter median --size 19 --quiet --output-dir out %s", names));
    run_silently("filter median --size 19 corner.tif all.tif");
    assert_windows_of("all.tif", names);
}
END_TEST

/* The left tile has a nodata of 1, and the right one valid cells of 1 and a nodata of 2. */
START_TEST(each_tile_has_its_own_nodata)
{
    make_whole(1, NULL);
    const char *type = _i ? "-ot Float32" : "";
    cut(test_format("%s -scale 0 100 70 70 -a_nodata 1", type), 0, 0, 4, 4, "left.tif");
    cut(test_format("%s -scale 0 100 1 1 -a_nodata 2", type), 4, 0, 4, 2, "valid.tif");
    cut(test_format("%s -scale 0 100 2 2 -a_nodata 2", type), 4, 2, 4, 2, "holes.tif");
    run_silently("filter uniform --size 1,3 --quiet --output-dir out left.tif valid.tif holes.tif");
    GDALDatasetH left = raster_open("out/left.tif");
    ck_assert_ldouble_eq_tol(array_get(raster_band(left, 1), 3), 47, 1e-4);
    ck_assert_ldouble_eq_tol(array_get(raster_band(left, 1), 15), 70, 1e-4);
    GDALClose(left);
}
END_TEST

START_TEST(a_text_grid_of_whole_numbers_joins_one_with_fractions)
{
    write_text("a.asc", "ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n");
    write_text("b.asc", "ncols 2\nnrows 1\nxllcorner 2\nyllcorner 0\ncellsize 1\n3.5 0.5\n");
    run_folder(MAXIMUM "--output-dir out a.asc b.asc", "out/a.asc out/b.asc||");
    GDALDatasetH output = raster_open("out/a.asc");
    assert_same_array(raster_band(output, 1),
                      (array){CLPLACE_FLOAT32, 2, {1, 2}, (float[]){2, 3.5F}});
    GDALClose(output);
}
END_TEST

/* Each is beside a tile of 40 by 40 at the corner. */
static const struct {
    const char *first, *second;
} beside[] = {
    {"", "-srcwin 18 18 40 40"},
    {"", "-srcwin 32 0 11 40"},
    {"", "-srcwin 32 32 10 10"},
    {"-a_srs EPSG:25832", "-srcwin 40 0 40 40 -a_srs EPSG:25832+7837"},
    {"-a_srs EPSG:3035", "-srcwin 40 0 40 40 -a_srs EPSG:3035 -of EHdr"},
};

START_TEST(tiles_that_overlap_or_spell_their_system_differently_are_neighbours)
{
    const char *second = strstr(beside[_i].second, "EHdr") ? "b.bil" : "b.tif";
    make_whole(1, NULL);
    cut(beside[_i].first, 0, 0, 40, 40, "a.tif");
    translate(beside[_i].second, "whole.tif", second);
    const test_process run = run_clplace(test_format(FILTER "--output-dir out a.tif %s", second));
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, NOTE);
}
END_TEST

START_TEST(a_lost_neighbour_makes_no_seam_unnoticed)
{
    static const char header[] = "ncols 2\nnrows 2\nxllcorner 2\nyllcorner 0\ncellsize 1\n";
    write_text("a.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n3 4\n");
    write_text("b.asc", test_format("%s5 6\n7 8\n", header));
    run_folder(MAXIMUM "--output-dir out a.asc b.asc", "out/a.asc out/b.asc||");
    assert_contains(run_folder(MAXIMUM "--output-dir out a.asc", "||a.asc").err,
                    "neighbours or a --context that this run lacks");
    write_text("b.asc", test_format("%s5 6\n", header));
    run_folder(MAXIMUM "--update --output-dir out a.asc b.asc", "||a.asc b.asc");
}
END_TEST

static void assert_filtered_alone(const char *name)
{
    run_silently(test_format(FILTER "--overwrite %s alone.tif", name));
    assert_same_raster(test_format("out/%s", name), "alone.tif");
}

static const struct {
    const char *second;
    const char *option;
    const char *message;
} apart[] = {
    {"-srcwin 0 0 40 40 -scale 0 100 100 0", "", ""},
    {"-srcwin 20 0 40 40", "", ""},
    {"-srcwin 8 8 40 40", "", ""},
    {"-srcwin 10 0 5 70", "", ""},
    {"-srcwin 41 0 40 40", "", ""},
    {"-srcwin 40 0 40 40", "--context none", ""},
    {"-srcwin 40 0 40 40 -ot Byte", "--context none", ""},
    {"-srcwin 40 0 40 40 -outsize 20 20", "", "touch, but differ in grid"},
    {"-srcwin 40 0 40 40 -a_srs EPSG:32632", "", "touch, but differ in grid or coordinate system"},
};

START_TEST(rasters_that_are_no_neighbours_are_filtered_alone)
{
    make_whole(1, NULL);
    cut("", 0, 0, 40, 40, "a.tif");
    translate(apart[_i].second, "whole.tif", "b.tif");
    const test_process run =
        run_folder(test_format(FILTER "%s --output-dir out a.tif b.tif", apart[_i].option),
                   "out/a.tif out/b.tif||");
    assert_contains(run.err, apart[_i].message);
    ck_assert_msg(*apart[_i].message || !*run.err, "%s", run.err);
    assert_filtered_alone("a.tif");
    assert_filtered_alone("b.tif");
}
END_TEST

static const struct {
    const char *options;
    const char *unit;
    const char *message;
} misfits[] = {
    {"-ot Float32", "m", "differ in type (int16 and float32); convert one to match the other"},
    {"-a_scale 0.1", "m", "'a.tif' and 'b.tif' are neighbours, but differ in scale (1 and 0.1)"},
    {"-a_offset 100", "m", "differ in offset (0 and 100)"},
    {"-b 1 -b 1", "m", "differ in their bands (1 and 2)"},
    {"", "ft", "differ in unit (metre and ft)"},
};

static void set_unit(const char *path, const char *unit)
{
    GDALDatasetH raster = GDALOpen(path, GA_Update);
    assert_gdal(GDALSetRasterUnitType(GDALGetRasterBand(raster, 1), unit));
    GDALClose(raster);
}

START_TEST(neighbours_that_differ_are_refused)
{
    make_whole(1, NULL);
    cut("", 0, 0, 40, 40, "a.tif");
    cut(misfits[_i].options, 40, 0, 40, 40, "b.tif");
    set_unit("a.tif", "metre");
    set_unit("b.tif", misfits[_i].unit);
    assert_refused(FILTER "--output-dir out a.tif b.tif", 2, misfits[_i].message);
}
END_TEST

START_TEST(a_survey_of_several_years_is_refused)
{
    make_whole(1, NULL);
    cut("", 0, 0, 40, 40, "a.tif");
    cut("", 40, 0, 40, 40, "b.tif");
    cut("", 40, 0, 40, 40, "later.tif");
    assert_refused(FILTER "--output-dir out a.tif b.tif later.tif", 2,
                   "'b.tif' and 'later.tif' cover each other; filter each survey by itself, give "
                   "--context");
}
END_TEST

static void cut_row(int count)
{
    for (int i = 0; i < count; i++)
        cut("", 20 * i, 0, 20, 20, test_format("%d.tif", i));
}

static void set_cell(const char *path, int column, double value)
{
    GDALDatasetH raster = GDALOpen(path, GA_Update);
    raster_set(GDALGetRasterBand(raster, 1), column, value);
    GDALClose(raster);
}

START_TEST(a_tile_is_made_again_only_when_its_halo_changes)
{
    const char *update = test_format(FILTER "--update %s --output-dir out 0.tif 1.tif 2.tif",
                                     _i ? "--context mosaic.vrt" : "");
    make_whole(1, NULL);
    cut_row(4);
    build_vrt("", "0.tif 1.tif 2.tif", "mosaic.vrt");
    run_folder(update, "out/0.tif out/1.tif out/2.tif||");
    build_vrt("", "0.tif 1.tif 2.tif 3.tif", "mosaic.vrt");
    update = test_format("%s 3.tif", update);
    run_folder(update, "out/2.tif out/3.tif|out/0.tif out/1.tif|");
    set_cell("1.tif", 10, 500);
    run_folder(update, "out/1.tif|out/0.tif out/2.tif out/3.tif|");
    set_cell("1.tif", 3, 500);
    run_folder(update, "out/0.tif out/1.tif|out/2.tif out/3.tif|");
    run_folder(update, "|out/0.tif out/1.tif out/2.tif out/3.tif|");
    run_silently(FILTER "mosaic.vrt all.tif");
    assert_windows_of("all.tif", "0.tif 1.tif 2.tif 3.tif");
}
END_TEST

START_TEST(a_damaged_tile_fails_only_those_that_need_it)
{
    make_whole(1, NULL);
    cut_row(4);
    build_vrt("", "0.tif 1.tif 2.tif 3.tif", "mosaic.vrt");
    ck_assert_int_eq(truncate("3.tif", 600), 0);
    const test_process run =
        run_folder(test_format(FILTER "%s --output-dir out 0.tif 1.tif 2.tif 3.tif",
                               _i ? "--context mosaic.vrt" : ""),
                   "out/0.tif out/1.tif||2.tif 3.tif");
    assert_contains(run.err, _i ? "'2.tif': its context 'mosaic.vrt'" : "its neighbour '3.tif'");
}
END_TEST

#define IN_METRES "filter slope + median --size 5m --quiet "

/* The cells are 0.5 m, or about that in feet, or about 1 m by 0.6 m in degrees. */
static const struct {
    const char *placed;
    unsigned missing;
} grounds[] = {
    {"-a_ullr 1000 5000 1105 4925", 0},
    {"-a_ullr 1000 5000 1105 4925 -a_nodata none", 1 << 3 | 1 << 6},
    {"-a_srs EPSG:2263 -a_ullr 1000 5000 1315 4775", 1 << 6},
    {"-a_srs EPSG:4326 -a_ullr 10 50 10.0016021728515625 49.9988555908203125", 0},
};

START_TEST(tiles_equal_the_whole_in_metres)
{
    make_whole(2, "50");
    translate(grounds[_i].placed, "whole.tif", "placed.tif");
    translate("", "placed.tif", "whole.tif");
    const char *names = cut_unevenly("", 0, grounds[_i].missing);
    build_vrt("", names, "all.vrt");
    run_silently(IN_METRES "all.vrt slope.tif median.tif");
    run_silently(test_format(IN_METRES "--output-dir out --jobs 2 %s", names));
    assert_windows_in("out/slope", "slope.tif", names);
    assert_windows_in("out/median", "median.tif", names);
    run_silently(IN_METRES "--context all.vrt --output-dir part 5.tif");
    assert_windows_in("part/slope", "slope.tif", "5.tif");
    assert_windows_in("part/median", "median.tif", "5.tif");
}
END_TEST

START_TEST(each_branch_depends_on_its_own_halo)
{
    make_whole(1, NULL);
    cut("", 0, 0, 40, 40, "a.tif");
    cut("", 40, 0, 3, 40, "b.tif");
    cut("", 43, 0, 40, 40, "c.tif");
    const char *tiles = "--update --output-dir out a.tif b.tif c.tif";
    const char *narrow = "filter calc --expr x + slope";
    run_silently(test_format("%s --quiet %s", narrow, tiles));
    const char *line = test_format("%s + std --size 20m %s", narrow, tiles);
    run_folder(line, "out/std/a.tif out/std/b.tif out/std/c.tif|out/calc/a.tif out/slope/a.tif "
                     "out/calc/b.tif out/slope/b.tif out/calc/c.tif out/slope/c.tif|");
    cut("-scale 0 100 0 50", 43, 0, 40, 40, "c.tif");
    run_folder(line, "out/std/a.tif out/slope/b.tif out/std/b.tif out/calc/c.tif out/slope/c.tif "
                     "out/std/c.tif|out/calc/a.tif out/slope/a.tif out/calc/b.tif|");
}
END_TEST

START_TEST(a_survey_in_degrees_has_the_cell_size_of_its_centre)
{
    make_whole(1, NULL);
    for (int i = 0; i < 3; i++)
        cut(test_format("-a_srs EPSG:4326 -a_ullr 10 %d 11 %d", 50 - i, 49 - i), 0, 0, 16, 16,
            test_format("%d.tif", i));
    const char *line = "filter slope --output-dir out 0.tif 1.tif";
    const char *warning = strstr(run_folder(line, "out/0.tif out/1.tif||").err, "varies by 4.0%");
    ck_assert(warning && !strstr(warning + 1, "varies by"));
    const char *said = run_folder(test_format("%s 2.tif", line), "out/2.tif|out/0.tif|1.tif").err;
    assert_contains(said, "that of the earlier run is used");
    assert_contains(run_folder(test_format("%s --cell-size 7000", line), "||0.tif 1.tif").err,
                    "another cell size");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    add_table_test(tests, uneven_tiles_equal_their_mosaic, surveys);
    tcase_add_test(tests, a_gap_is_left_out_of_a_mean);
    tcase_add_test(tests, more_neighbours_than_stay_open_are_all_read);
    tcase_add_loop_test(tests, each_tile_has_its_own_nodata, 0, 2);
    tcase_add_test(tests, a_text_grid_of_whole_numbers_joins_one_with_fractions);
    add_table_test(tests, rasters_that_are_no_neighbours_are_filtered_alone, apart);
    add_table_test(tests, neighbours_that_differ_are_refused, misfits);
    tcase_add_test(tests, a_survey_of_several_years_is_refused);
    tcase_add_loop_test(tests, a_tile_is_made_again_only_when_its_halo_changes, 0, 2);
    tcase_add_loop_test(tests, a_damaged_tile_fails_only_those_that_need_it, 0, 2);
    tcase_add_loop_test(tests, tiles_that_overlap_or_spell_their_system_differently_are_neighbours,
                        0, CLP_COUNT(beside));
    tcase_add_test(tests, a_lost_neighbour_makes_no_seam_unnoticed);
    add_table_test(tests, tiles_equal_the_whole_in_metres, grounds);
    tcase_add_test(tests, each_branch_depends_on_its_own_halo);
    tcase_add_test(tests, a_survey_in_degrees_has_the_cell_size_of_its_centre);
}
