/* The pictures of a folder run share a range, and keep it and their cell size as tiles are added.
 */
#include "cli/folders.h"
#include "cli/pictures.h"

#include <unistd.h>

#define RELIEF "filter minimum --size 5 --residual "
#define TO_PNG "--format PNG --output-dir out tiles"

/* They lie from north to south or from west to east, and the second is narrower than a halo. */
static const char *const columns[] = {"0 0 90 150", "90 0 1 150", "91 0 60 150", "151 0 59 150"};
static const char *const rows[] = {"0 0 210 30", "0 30 210 30", "0 60 210 30", "0 90 210 60"};

static void cut_tile(const char *from, const char *const *windows, int number)
{
    if (number == 0)
        make_folder("tiles");
    translate(test_format("-srcwin %s", windows[number]), from,
              test_format("tiles/%c.tif", 'a' + number));
}

static void cut_tiles(const char *from, const char *const *windows, int count)
{
    for (int number = 0; number < count; number++)
        cut_tile(from, windows, number);
}

static void assert_tiles_are_parts_of(const char *whole, const char *folder)
{
    for (int number = 0; number < 4; number++) {
        translate(test_format("-srcwin %s", columns[number]), whole, "part.tif");
        assert_same_raster(test_format("%s/%c.png", folder, 'a' + number), "part.tif");
    }
}

START_TEST(the_tiles_pictures_are_that_of_the_whole)
{
    make_hills();
    cut_tiles("dem.tif", columns, 4);
    const char *steps = RELIEF "+ slope + median --size 3 --colormap sequential";
    const stretch whole =
        run_noted(test_format("%s dem.tif a.png b.png c.png", steps), "symmetric");
    const stretch tiled = run_noted(test_format("%s --jobs 2 " TO_PNG, steps), "symmetric");
    ck_assert(whole.low == tiled.low && whole.high == tiled.high);
    assert_tiles_are_parts_of("a.png", "out/minimum");
    assert_tiles_are_parts_of("b.png", "out/slope");
    assert_tiles_are_parts_of("c.png", "out/median");
}
END_TEST

START_TEST(an_update_keeps_the_range)
{
    make_hills();
    cut_tiles("dem.tif", columns, 3);
    const stretch first = run_noted(RELIEF TO_PNG, "percentile");
    run_folder(RELIEF TO_PNG, "|out/a.png out/b.png out/c.png|");
    cut_tile("dem.tif", columns, 3);
    const stretch kept = noted_range(
        run_folder(RELIEF "--update " TO_PNG, "out/c.png out/d.png|out/a.png out/b.png|").err,
        "as in the earlier run");
    ck_assert(kept.low == first.low && kept.high == first.high);
    run_silently(test_format(RELIEF "--stretch %.9g,%.9g dem.tif all.png", first.low, first.high));
    assert_tiles_are_parts_of("all.png", "out");

    /* The new tile is the steepest. */
    ck_assert_double_gt(run_noted(RELIEF "--overwrite " TO_PNG, "percentile").high, first.high);
    run_noted("filter minimum --size 7 --residual --update " TO_PNG, "percentile");
}
END_TEST

/* The tile that the first run sees: all holes, a lake, or ground that is then replaced. */
static const struct {
    const char *formula;
    bool stays;
} first_tiles[] = {{"x*nan", true}, {"x*0+7", true}, {"x-500", false}};

START_TEST(an_update_keeps_no_range_that_suits_none_of_the_ground)
{
    make_hills();
    cut_tiles("dem.tif", columns, 1);
    run_silently(test_format("filter calc --expr %s --overwrite tiles/a.tif tiles/a.tif",
                             first_tiles[_i].formula));
    const char *line = "filter maximum --size 3 --context none " TO_PNG;
    run_folder(line, "out/a.png||");
    run_folder(line, "|out/a.png|");
    if (!first_tiles[_i].stays)
        translate(test_format("-srcwin %s", columns[0]), "dem.tif", "tiles/a.tif");
    cut_tile("dem.tif", columns, 2);
    const stretch updated = run_noted(test_format("%s --update", line), "percentile");
    const stretch fresh = run_noted(test_format("%s --overwrite", line), "percentile");
    ck_assert(updated.low == fresh.low && updated.high == fresh.high);
}
END_TEST

START_TEST(a_picture_with_another_range_is_stale)
{
    make_hills();
    cut_tiles("dem.tif", columns, 4);
    const char *line = RELIEF "--colormap diverging --output-dir out";
    run_noted(test_format("%s tiles/a.tif", line), "percentile");
    run_noted(test_format("%s tiles/d.tif", line), "percentile");
    line = test_format("%s tiles/a.tif tiles/d.tif", line);
    assert_contains(run_folder(line, "|out/a.tif|tiles/d.tif").err, "over another range");
    run_folder(test_format("%s --update", line), "out/d.tif|out/a.tif|");
}
END_TEST

START_TEST(a_record_knows_the_stretch_and_the_colours)
{
    make_hills();
    write_text("a.txt", "0 white\n30 red\n");
    write_text("b.txt", "# the same\n0,255,255,255\n30,255,0,0\n");
    static const struct {
        const char *options, *outcome;
    } runs[] = {{"--stretch 0,30", "out/dem.tif||"},
                {"--stretch 0,30.0", "|out/dem.tif|"},
                {"--stretch 0,31", "out/dem.tif||"},
                {"--stretch 0,31 --colormap a.txt", "out/dem.tif||"},
                {"--stretch 0,31 --colormap b.txt", "|out/dem.tif|"},
                {"--stretch 0,31 --colormap diverging", "out/dem.tif||"},
                {"--stretch 0,31 --co COMPRESS=JPEG", "out/dem.tif||"},
                {"--stretch 0,31 --co COMPRESS=JPEG", "|out/dem.tif|"}};
    for (size_t i = 0; i < CLP_COUNT(runs); i++)
        run_folder(
            test_format("filter slope %s --update --output-dir out dem.tif", runs[i].options),
            runs[i].outcome);
}
END_TEST

START_TEST(a_tile_that_cannot_be_measured_fails_once)
{
    make_hills();
    cut_tiles("dem.tif", columns, 3);
    ck_assert_int_eq(truncate("tiles/a.tif", 30000), 0);
    const char *said =
        run_folder(RELIEF "--context none " TO_PNG, "out/b.png out/c.png||tiles/a.tif").err;
    const char *failure = strstr(said, "cannot read 'tiles/a.tif'");
    ck_assert_msg(failure && !strstr(failure + 1, "cannot read 'tiles/a.tif'"), "%s", said);
}
END_TEST

START_TEST(pictures_of_bytes_get_no_range)
{
    make_whole(1, NULL);
    translate("-ot Byte", "whole.tif", "in.png");
    run_silently("filter maximum --size 1 --output-dir out in.png");
    assert_same_raster("out/in.png", "in.png");
}
END_TEST

START_TEST(an_update_keeps_the_cell_size_of_a_survey_in_degrees)
{
    make_hills();
    translate("-a_srs EPSG:4326 -a_ullr 5 60.015 5.021 60", "dem.tif", "degrees.tif");
    cut_tiles("degrees.tif", rows, 3);
    const char *line = "filter slope --update --output-dir out tiles";
    run_folder(line, "out/a.tif out/b.tif out/c.tif||");
    translate("", "out/c.tif", "before.tif");
    cut_tile("degrees.tif", rows, 3);
    run_folder(line, "out/c.tif out/d.tif|out/a.tif out/b.tif|");
    translate("-srcwin 0 0 210 29", "before.tif", "old.tif");
    translate("-srcwin 0 0 210 29", "out/c.tif", "new.tif");
    assert_same_raster("new.tif", "old.tif");

    const char *all = "out/a.tif out/b.tif out/c.tif out/d.tif||";
    run_folder(test_format("%s --cell-size 9", line), all);
    run_folder(line, all);
    run_silently("filter slope degrees.tif all.tif");
    translate(test_format("-srcwin %s", rows[3]), "all.tif", "part.tif");
    assert_same_raster("out/d.tif", "part.tif");
}
END_TEST

/* GDAL warns of a TIFF whose tags are out of order, but only when it opens the file. */
START_TEST(a_warning_about_the_context_outlasts_the_measuring)
{
    make_hills();
    cut_tiles("dem.tif", columns, 1);
    size_t size = 0;
    char *tiff = test_read_file("dem.tif", &size);
    uint32_t directory = 0;
    memcpy(&directory, tiff + 4, sizeof directory);
    char first[12];
    char *tags = tiff + directory + 2;
    memcpy(first, tags, sizeof first);
    memcpy(tags, tags + sizeof first, sizeof first);
    memcpy(tags + sizeof first, first, sizeof first);
    test_write_file("context.tif", tiff, size);
    const char *err = run_folder(RELIEF "--context context.tif " TO_PNG, "out/a.png||").err;
    assert_contains(err, "not sorted");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    tcase_add_test(tests, the_tiles_pictures_are_that_of_the_whole);
    tcase_add_test(tests, an_update_keeps_the_range);
    add_table_test(tests, an_update_keeps_no_range_that_suits_none_of_the_ground, first_tiles);
    tcase_add_test(tests, a_picture_with_another_range_is_stale);
    tcase_add_test(tests, a_record_knows_the_stretch_and_the_colours);
    tcase_add_test(tests, a_tile_that_cannot_be_measured_fails_once);
    tcase_add_test(tests, a_warning_about_the_context_outlasts_the_measuring);
    tcase_add_test(tests, pictures_of_bytes_get_no_range);
    tcase_add_test(tests, an_update_keeps_the_cell_size_of_a_survey_in_degrees);
}
