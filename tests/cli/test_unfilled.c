/* What the program says and marks after fill-holes. */
#include "cli/folders.h"
#include "cli/pictures.h"

enum {
    EDGE_COLUMNS = 3,
    EDGE_CELLS = EDGE_COLUMNS * WIDE_ROWS
};

/* Beside the hills' own hole, which is enclosed, the western edge is missing. */
static void make_hills_with_open_edge(void)
{
    make_hills();
    GDALDatasetH raster = GDALOpen("dem.tif", GA_Update);
    float missing = -9999;
    assert_gdal(GDALRasterIO(GDALGetRasterBand(raster, 1), GF_Write, 0, 0, EDGE_COLUMNS, WIDE_ROWS,
                             &missing, 1, 1, GDT_Float32, 0, 0));
    GDALClose(raster);
}

static void assert_only_the_edge_is_missing(const char *path)
{
    GDALDatasetH raster = raster_open(path);
    const uint8_t *holes = raster_holes(raster, 1);
    int wrong = 0;
    for (int i = 0; i < WIDE_ROWS * WIDE_COLUMNS; i++)
        wrong += holes[i] != (i % WIDE_COLUMNS < EDGE_COLUMNS);
    ck_assert_int_eq(wrong, 0);
    GDALClose(raster);
}

static void assert_notes(const char *line, int cells)
{
    const test_process run = run_clplace(line);
    ck_assert_msg(run.status == 0, "%s", run.err);
    assert_contains(run.err, test_format("note: %d cells stay missing after fill-holes", cells));
}

static const char *const markings[] = {"", "-ot Int16", "-a_nodata none -mask mask,1",
                                       "-ot Int16 -a_nodata none -mask mask,1",
                                       "-ot UInt16 -a_nodata none -b 1 -b mask,1 -co ALPHA=YES"};

START_TEST(filled_cells_are_valid_and_the_rest_are_counted)
{
    make_hills_with_open_edge();
    translate(markings[_i], "dem.tif", "in.tif");
    assert_notes("filter fill-holes --distance 30 in.tif filled.tif", EDGE_CELLS);
    assert_only_the_edge_is_missing("filled.tif");
}
END_TEST

START_TEST(cells_are_counted_once_before_other_steps)
{
    make_hills_with_open_edge();
    assert_notes(
        "filter fill-holes --distance 30 ! tri + slope --memory-limit 1M dem.tif a.png b.tif",
        EDGE_CELLS);
    assert_only_the_edge_is_missing("a.png");
    assert_only_the_edge_is_missing("b.tif");
    translate("-b 1 -b 1", "dem.tif", "two.tif");
    assert_notes("filter fill-holes --distance 30 two.tif c.tif", 2 * EDGE_CELLS);
}
END_TEST

START_TEST(a_survey_has_one_count_without_the_halos)
{
    make_hills_with_open_edge();
    make_folder("tiles");
    translate("-srcwin 0 0 210 60", "dem.tif", "tiles/a.tif");
    translate("-srcwin 0 60 210 90", "dem.tif", "tiles/b.tif");
    assert_notes("filter fill-holes --distance 30 --jobs 2 --output-dir out tiles", EDGE_CELLS);
    build_vrt("", "out/a.tif out/b.tif", "all.vrt");
    assert_only_the_edge_is_missing("all.vrt");
}
END_TEST

START_TEST(a_complete_fill_needs_no_note)
{
    make_hills();
    run_silently("filter fill-holes --distance 30 dem.tif filled.tif");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    add_table_test(tests, filled_cells_are_valid_and_the_rest_are_counted, markings);
    tcase_add_test(tests, cells_are_counted_once_before_other_steps);
    tcase_add_test(tests, a_survey_has_one_count_without_the_halos);
    tcase_add_test(tests, a_complete_fill_needs_no_note);
}
