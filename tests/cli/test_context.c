/* With --context, tiles that are filtered one by one join without seams. */
#include "cli/folders.h"
#include "cli/mosaics.h"

#define EXACT "maximum --size 9"
#define TILES "0.tif 1.tif 2.tif 3.tif"

/* Cuts a raster into TILES, whose sizes differ. */
static void cut_in_four(const char *path)
{
    GDALDatasetH raster = raster_open(path);
    const int width = GDALGetRasterXSize(raster);
    const int height = GDALGetRasterYSize(raster);
    GDALClose(raster);
    const int x[] = {0, width * 2 / 5, width};
    const int y[] = {0, height * 4 / 7, height};
    for (int i = 0; i < 4; i++)
        translate(test_format("-srcwin %d %d %d %d", x[i % 2], y[i / 2], x[i % 2 + 1] - x[i % 2],
                              y[i / 2 + 1] - y[i / 2]),
                  path, test_format("%d.tif", i));
}

/* Joins the results by their georeferencing, which therefore has to be right. */
static void filter_tiles(const char *operation, const char *context)
{
    for (int i = 0; i < 4; i++)
        run_silently(test_format("filter %s --overwrite --context %s %d.tif out%d.tif", operation,
                                 context, i, i));
    build_vrt("", "out0.tif out1.tif out2.tif out3.tif", "joined.vrt");
}

static const struct {
    int band_count;
    const char *saved;
    const char *mosaic;
    const char *operation;
} surveys[] = {
    {2, "", "", EXACT " --nan propagate"},
    {1, "", "", "minimum --size 5 --mode wrap ! " EXACT " --memory-limit 40K"},
    {1, "", "-vrtnodata 32767", EXACT},
    {1, "", "", "minimum --size 3 --nodata 49"},
    {1, "-a_nodata none", "-addalpha", EXACT " --nodata 50"},
    {1, "-a_nodata none -mask mask,1", "", EXACT " --nan propagate"},
};

START_TEST(four_tiles_equal_the_whole)
{
    make_whole(surveys[_i].band_count, "50");
    translate(surveys[_i].saved, "whole.tif", "survey.tif");
    cut_in_four("survey.tif");
    build_vrt(surveys[_i].mosaic, TILES, "mosaic.vrt");
    filter_tiles(surveys[_i].operation, "mosaic.vrt");
    run_silently(test_format("filter %s survey.tif all.tif", surveys[_i].operation));
    assert_same_raster("joined.vrt", "all.tif");
}
END_TEST

START_TEST(a_local_relief_of_real_terrain_has_no_seams)
{
    const char *path = test_data_path("dem/slovenia_1m.tif");
    cut_in_four(path);
    build_vrt("", TILES, "mosaic.vrt");
    filter_tiles("gaussian --sigma 10 --residual", "mosaic.vrt");
    GDALDatasetH whole = raster_open(path);
    GDALDatasetH joined = raster_open("joined.vrt");
    ref_job job = job_for(raster_band(whole, 1), clplace_step_gaussian(10));
    job.residual = true;
    assert_matches_reference(raster_band(joined, 1), &job);
    GDALClose(joined);
    GDALClose(whole);

    filter_tiles("minimum --disk 3", "mosaic.vrt");
    run_silently(test_format("filter minimum --disk 3 '%s' all.tif", path));
    assert_same_raster("joined.vrt", "all.tif");
}
END_TEST

START_TEST(the_input_beats_the_mosaic_and_takes_its_nodata)
{
    make_whole(1, "50");
    translate("-srcwin 20 30 40 50 -scale 0 100 0 50", "whole.tif", "expected.tif");
    translate("-a_nodata none", "expected.tif", "in.tif");
    run_silently("filter maximum --size 1 --context whole.tif in.tif out.tif");
    assert_same_raster("out.tif", "expected.tif");
}
END_TEST

static const struct {
    const char *saved;
    const char *mosaic;
    const char *options;
} gaps[] = {{"", "", ""},
            {"-ot Float32", "", ""},
            {"-b 1 -b 1", "", ""},
            {"", "-vrtnodata 7", "--nodata 9"},
            {"", "-vrtnodata 7 -hidenodata", ""}};

/* Flat ground in 3 by 3 tiles, of which the middle one is missing. */
static void build_ring(const char *saved, const char *mosaic)
{
    const char *names = "";
    for (int i = 0; i < 9; i += i == 3 ? 2 : 1) {
        translate(test_format("-scale 0 100 300 300 -srcwin %d %d 20 20 %s", i % 3 * 20, i / 3 * 20,
                              saved),
                  "whole.tif", test_format("%d.tif", i));
        names = test_format("%s %d.tif", names, i);
    }
    build_vrt(mosaic, names, "ring.vrt");
    build_vrt(mosaic, "ring.vrt", "nested.vrt");
}

static void assert_flat(const char *path, int hole_count)
{
    GDALDatasetH raster = raster_open(path);
    const array cells = raster_band(raster, 1);
    const uint8_t *holes = raster_holes(raster, 1);
    for (int64_t i = 0; i < array_count(cells); i++) {
        ck_assert(holes[i] || array_get(cells, i) == 300);
        hole_count -= holes[i];
    }
    ck_assert_int_eq(hole_count, 0);
    GDALClose(raster);
}

START_TEST(a_gap_in_a_vrt_is_a_hole)
{
    static const char *const mosaics[] = {"ring.vrt", "nested.vrt"};
    make_whole(1, NULL);
    build_ring(gaps[_i].saved, gaps[_i].mosaic);
    const char *filter = test_format("filter minimum --size 9 --overwrite %s", gaps[_i].options);
    for (size_t i = 0; i < CLP_COUNT(mosaics); i++) {
        run_silently(test_format("%s --context %s 0.tif out.tif", filter, mosaics[i]));
        assert_flat("out.tif", 0);
        run_silently(test_format("%s %s out.tif", filter, mosaics[i]));
        assert_flat("out.tif", 20 * 20);
    }
}
END_TEST

START_TEST(what_a_warp_leaves_empty_is_a_hole)
{
    make_whole(1, NULL);
    build_ring(_i ? "-ot Float32" : "", "");
    warp("-te 990 4960 1040 5000 -tr 2 2", "0.tif", "wider.vrt");
    build_vrt("", "wider.vrt", "outer.vrt");
    warp("-dstnodata 7", "ring.vrt", "warped_ring.vrt");
    ck_assert_int_eq(rename("ring.vrt", "ring.xml"), 0);
    build_vrt("", "ring.xml", "renamed.vrt");
    run_silently("filter minimum --size 9 wider.vrt a.tif");
    assert_flat("a.tif", 5 * 20);
    run_silently("filter minimum --size 9 outer.vrt b.tif");
    assert_flat("b.tif", 5 * 20);
    run_silently("filter minimum --size 9 --context outer.vrt 0.tif c.tif");
    assert_flat("c.tif", 0);
    run_silently("filter minimum --size 9 renamed.vrt d.tif");
    assert_flat("d.tif", 20 * 20);
    ck_assert_int_eq(rename("ring.xml", "ring.vrt"), 0);
    run_silently("filter minimum --size 9 warped_ring.vrt e.tif");
    assert_flat("e.tif", 20 * 20);
}
END_TEST

START_TEST(a_tile_keeps_its_holes_in_a_vrt_without_a_nodata)
{
    make_whole(1, NULL);
    translate("-srcwin 0 0 20 20 -scale 0 100 300 300", "whole.tif", "a.tif");
    translate("-srcwin 20 0 20 20 -scale 0 100 -5 -5 -a_nodata -5", "whole.tif", "b.tif");
    build_vrt(_i ? "-vrtnodata 7 -hidenodata" : "", "a.tif b.tif", "mosaic.vrt");
    run_silently("filter minimum --size 9 mosaic.vrt out.tif");
    assert_flat("out.tif", 20 * 20);
}
END_TEST

START_TEST(gaps_in_integers_need_a_nodata_outside_a_tiff)
{
    make_whole(1, NULL);
    build_ring("", "");
    assert_refused("filter minimum --size 9 ring.vrt out.asc", 2, "give --nodata-out");
    run_silently("filter minimum --size 9 --nodata-out -1 ring.vrt out.asc");
    assert_flat("out.asc", 20 * 20);
}
END_TEST

static const struct {
    const char *saved;
    const char *reason;
} misfits[] = {
    {"-b 1 -ot Float32", "its type is int16, and the input's is float32"},
    {"-b 1 -b 1", "its number of bands is 1, and the input's is 2"},
    {"-a_srs EPSG:32634", "differs from the input's, 'WGS 84 / UTM zone 34N'"},
    {"-outsize 50% 50%", "its cells (2 by -2) differ from the input's (4 by -4)"},
    {"-a_ullr 1000 4700 1420 5000", "in size or direction"},
    {"-srcwin 0 0 10 10 -a_ullr 1001 5000 1021 4980", "not aligned with its cells"},
    {"-srcwin 205 0 10 10", "it does not cover the input"},
    {"-srcwin 0 -1 10 10", "which starts at its column 0, row -1"},
};

START_TEST(a_mosaic_that_does_not_fit_is_refused)
{
    make_whole(1, NULL);
    translate(misfits[_i].saved, "whole.tif", "in.tif");
    assert_refused("filter " EXACT " --context whole.tif in.tif out.tif", 1, misfits[_i].reason);
}
END_TEST

START_TEST(both_files_must_exist_and_be_georeferenced)
{
    make_whole(1, NULL);
    npy_write("in.npy", ARRAY_2D(CLPLACE_INT16, 4, 4));
    assert_refused("filter " EXACT " --context whole.tif in.npy out.tif", 1,
                   "the input has no georeferencing");
    assert_refused("filter " EXACT " --context bare.tif whole.tif out.tif", 1,
                   "it has no georeferencing");
    assert_refused("filter " EXACT " --context none.vrt whole.tif out.tif", 1,
                   "'none.vrt' cannot be the context of 'whole.tif': No such file");
}
END_TEST

START_TEST(a_missing_neighbour_is_an_error_and_not_a_gap)
{
    make_whole(1, NULL);
    cut_in_four("whole.tif");
    build_vrt("", TILES, "mosaic.vrt");
    ck_assert_int_eq(remove("1.tif"), 0);
    assert_refused("filter " EXACT " --context mosaic.vrt 0.tif out.tif", 1,
                   "its context 'mosaic.vrt'");
}
END_TEST

static const char *const parked[] = {"mosaics/all.vrt", "tiles/1.tif", "tiles/1.tif.aux.xml"};

START_TEST(a_context_is_put_back_after_a_killed_run)
{
    make_whole(1, "50");
    make_folder("mosaics");
    make_folder("tiles");
    cut_in_four("whole.tif");
    translate("-co PROFILE=GeoTIFF", "1.tif", "tiles/1.tif");
    build_vrt("", "0.tif tiles/1.tif 2.tif 3.tif", "mosaics/all.vrt");
    run_silently("filter " EXACT " --context whole.tif 0.tif expected.tif");
    leave_parked(parked[_i]);
    run_silently("filter " EXACT " --context mosaics/all.vrt 0.tif out.tif");
    assert_same_raster("out.tif", "expected.tif");
    ck_assert(test_file_exists(parked[_i]));
    leave_parked(parked[_i]);
    run_silently("filter " EXACT " --context mosaics/all.vrt --output-dir out 0.tif");
    assert_same_raster("out/0.tif", "expected.tif");
    ck_assert(test_file_exists(parked[_i]));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    add_table_test(tests, four_tiles_equal_the_whole, surveys);
    tcase_add_test(tests, a_local_relief_of_real_terrain_has_no_seams);
    tcase_add_test(tests, the_input_beats_the_mosaic_and_takes_its_nodata);
    add_table_test(tests, a_gap_in_a_vrt_is_a_hole, gaps);
    add_table_test(tests, a_mosaic_that_does_not_fit_is_refused, misfits);
    tcase_add_test(tests, both_files_must_exist_and_be_georeferenced);
    tcase_add_test(tests, a_missing_neighbour_is_an_error_and_not_a_gap);
    tcase_add_loop_test(tests, what_a_warp_leaves_empty_is_a_hole, 0, 2);
    tcase_add_loop_test(tests, a_tile_keeps_its_holes_in_a_vrt_without_a_nodata, 0, 2);
    add_table_test(tests, a_context_is_put_back_after_a_killed_run, parked);
    tcase_add_test(tests, gaps_in_integers_need_a_nodata_outside_a_tiff);
}
