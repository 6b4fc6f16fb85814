/* Cells of different files meet in a window only if their scale, offset and unit agree. */
#include "cli/folders.h"
#include "cli/mosaics.h"

#define FILTER "filter maximum --size 5 --quiet --overwrite "
#define SLOPE "filter slope --quiet --overwrite "
#define CALC "filter calc --expr x --quiet --overwrite "

enum {
    SIDE = 20
};

typedef struct quantity {
    const char *unit;
    double scale, offset;
} quantity;

static void state(const char *path, quantity stated)
{
    GDALDatasetH raster = GDALOpen(path, GA_Update);
    GDALRasterBandH band = GDALGetRasterBand(raster, GDALGetRasterCount(raster));
    assert_gdal(GDALSetRasterUnitType(band, stated.unit));
    assert_gdal(GDALSetRasterScale(band, stated.scale));
    assert_gdal(GDALSetRasterOffset(band, stated.offset));
    GDALClose(raster);
}

static void name_unit(const char *path, const char *unit)
{
    state(path, (quantity){unit, 1, 0});
}

/*
 * a.tif, b.tif and c.tif lie in a row, and row.tif holds all three. The VRTs are built first, since
 * gdalbuildvrt may skip tiles whose scales differ.
 */
static void make_row(int band_count)
{
    make_whole(band_count, NULL);
    for (int i = 0; i < 3; i++)
        translate(test_format("-srcwin %d 0 %d %d", i * SIDE, SIDE, SIDE), "whole.tif",
                  test_format("%c.tif", 'a' + i));
    translate(test_format("-srcwin 0 0 %d %d", 3 * SIDE, SIDE), "whole.tif", "row.tif");
    build_vrt("", "a.tif b.tif c.tif", "row.vrt");
    build_vrt("", "b.tif c.tif", "east.vrt");
    build_vrt("", "a.tif east.vrt", "nested.vrt");
}

static void replace_in(const char *path, const char *old, const char *replacement)
{
    const char *text = test_read_file(path, NULL);
    const char *found = strstr(text, old);
    ck_assert_msg(found, "%s lacks %s", path, old);
    write_text(
        path, test_format("%.*s%s%s", (int)(found - text), text, replacement, found + strlen(old)));
}

static void assert_same_results(const char *command, const char *input, const char *expected)
{
    run_silently(test_format("%s%s actual.tif", command, input));
    run_silently(test_format("%s%s expected.tif", command, expected));
    assert_same_raster("actual.tif", "expected.tif");
}

static const struct {
    quantity west, east;
    const char *command;
    const char *cause;
} misfits[] = {
    {{"m", 1, 0}, {"ft", 1, 0}, FILTER, "differ in unit (m and ft)"},
    {{"m", 1, 0}, {"ft", 1, 0}, SLOPE, "differ in unit (m and ft)"},
    {{"K", 1, 0}, {"degC", 1, 0}, FILTER, "differ in unit (K and degC)"},
    {{"", 0.1, 0}, {"", 0.01, 0}, FILTER, "differ in scale (0.1 and 0.01)"},
    {{"", 0.1, 0}, {"", 1, 0}, FILTER, "differ in scale (0.1 and 1)"},
    {{"m", 1, 0}, {"m", 1, 100}, SLOPE, "differ in offset (0 and 100)"},
    {{"", 1, 0}, {"ft", 1, 0}, SLOPE, "unit (ft and none; without one, heights count as 1 m)"},
    {{"ft", 1, 0}, {"", 1, 0}, SLOPE, "unit (ft and none; without one, heights count as 1 m)"},
};

START_TEST(tiles_that_differ_are_refused_wherever_they_meet)
{
    static const char *const mosaics[] = {"row.vrt", "nested.vrt", "warped.vrt", "doubled.vrt"};
    make_row(2);
    warp("", "row.vrt", "warped.vrt");
    translate("-scale 0 1 0 2", "row.vrt", "doubled.vrt");
    state("a.tif", misfits[_i].west);
    state("b.tif", misfits[_i].east);
    state("c.tif", misfits[_i].east);
    const char *command = misfits[_i].command;
    const char *cause = misfits[_i].cause;
    /* A common conversion hides only whether a tile names a unit. */
    const size_t count = CLP_COUNT(mosaics) - (strstr(cause, "none") != NULL);
    for (size_t i = 0; i < count; i++) {
        assert_refused(test_format("%s%s out.tif", command, mosaics[i]), 1, cause);
        assert_refused(test_format("%s--context %s a.tif out.tif", command, mosaics[i]), 1, cause);
    }
    assert_refused(test_format("%s--output-dir out a.tif b.tif", command), 2, cause);
    assert_refused(test_format("%s--output-dir out a.tif east.vrt", command), 2, cause);
}
END_TEST

START_TEST(a_refusal_names_both_files_and_a_way_out)
{
    make_row(1);
    name_unit("a.tif", "m");
    name_unit("b.tif", "ft");
    assert_refused(FILTER "--context row.vrt a.tif out.tif", 1,
                   "'row.vrt' cannot be the context of 'a.tif': 'a.tif' and '/");
    assert_refused(FILTER "row.vrt out.tif", 1,
                   "/b.tif' differ in unit (m and ft); convert one to match the other");
    assert_refused(FILTER "--output-dir out a.tif b.tif", 2,
                   "(m and ft); convert one to match the other, or give --context none");
    run_silently(FILTER "--context none --output-dir out a.tif b.tif");
}
END_TEST

static const struct {
    quantity west, east;
    const char *command;
} fits[] = {
    {{"m", 1, 0}, {"Metre", 1, 0}, SLOPE},
    {{"m", 1, 0}, {"", 1, 0}, SLOPE},
    {{"ft", 1, 0}, {"ft", 1, 0}, SLOPE},
    {{"ft", 0.5, 10}, {"feet", 0.5, 10}, SLOPE},
    {{"", 0.5, 10}, {"", 0.5, 10}, CALC},
    {{"m", 1, 0}, {"ft", 1, 0}, CALC},
    {{"ft", 1, 0}, {"", 1, 0}, FILTER},
    {{"ft", 1, 0}, {"unknown", 1, 0}, FILTER},
    {{"ft", 1, 0}, {"US survey foot", 1, 0}, FILTER},
    {{"m", 0.01, 2}, {"cm", 1, 200}, FILTER},
    {{"m", 0.1, 0}, {"ft", 1, 0}, "filter maximum --size 1 --quiet --overwrite "},
};

/* The VRTs state nothing themselves, so a slope or a formula must take it from the tiles. */
START_TEST(tiles_that_match_give_the_result_of_one_file)
{
    make_row(1);
    state("row.tif", fits[_i].west);
    state("a.tif", fits[_i].west);
    state("b.tif", fits[_i].east);
    state("c.tif", fits[_i].east);
    const char *command = fits[_i].command;
    assert_same_results(command, "row.vrt", "row.tif");
    assert_same_results(command, "nested.vrt", "row.tif");
    translate(test_format("-srcwin 0 0 %d %d", SIDE, SIDE), "expected.tif", "west.tif");
    run_silently(test_format("%s--context nested.vrt a.tif out.tif", command));
    assert_same_raster("out.tif", "west.tif");
    run_silently(test_format("%s--output-dir out a.tif east.vrt", command));
    assert_same_raster("out/a.tif", "west.tif");
}
END_TEST

START_TEST(a_formula_needs_one_scale_only_within_one_input)
{
    make_row(1);
    state("b.tif", (quantity){"", 0.5, 0});
    assert_refused(CALC "row.vrt out.tif", 1, "differ in scale (1 and 0.5)");
    assert_same_results(CALC, "--context row.vrt b.tif", "b.tif");
    run_silently(CALC "--output-dir out a.tif b.tif");
    assert_same_raster("out/b.tif", "expected.tif");
}
END_TEST

START_TEST(only_the_tiles_of_a_context_within_the_halo_count)
{
    make_row(1);
    name_unit("a.tif", "m");
    name_unit("b.tif", "m");
    name_unit("c.tif", "ft");
    assert_same_results(FILTER, "--context nested.vrt a.tif", "--context row.tif a.tif");
    assert_refused(FILTER "--mode wrap --context nested.vrt a.tif out.tif", 1, "(m and ft)");
    assert_refused(FILTER "--size 43 --context nested.vrt a.tif out.tif", 1, "(m and ft)");
    translate("", "c.tif", "converted.tif");
    name_unit("converted.tif", "m");
    assert_same_results(FILTER, "--context row.vrt converted.tif", "--context row.tif c.tif");
}
END_TEST

START_TEST(tiles_that_no_window_joins_may_differ)
{
    make_row(1);
    build_vrt("-vrtnodata -1", "a.tif c.tif", "apart.vrt");
    run_silently(FILTER "--size 21 --nan fill apart.vrt expected.tif");
    name_unit("a.tif", "m");
    name_unit("c.tif", "ft");
    run_silently(FILTER "--size 21 --nan fill apart.vrt actual.tif");
    assert_same_raster("actual.tif", "expected.tif");
    assert_refused(FILTER "--size 23 --nan fill apart.vrt out.tif", 1, "(m and ft)");
    assert_refused(FILTER "--mode wrap apart.vrt out.tif", 1, "(m and ft)");
    assert_refused(SLOPE "apart.vrt out.tif", 1, "(m and ft)");
}
END_TEST

START_TEST(a_tile_without_a_unit_cannot_match_both_feet_and_metres)
{
    make_row(1);
    name_unit("a.tif", "m");
    name_unit("c.tif", "ft");
    assert_refused(FILTER "row.vrt out.tif", 1, "(m and ft)");
    assert_refused(FILTER "--context row.vrt b.tif out.tif", 1, "(m and ft)");
    assert_refused(FILTER "--output-dir out a.tif b.tif c.tif", 2,
                   "'a.tif' and 'c.tif' are tiles of one survey, but differ in unit (m and ft)");
    name_unit("b.tif", "m");
    assert_refused(FILTER "--output-dir out a.tif east.vrt", 2,
                   "'east.vrt' has neighbours, and its tiles do not match");
}
END_TEST

START_TEST(a_vrt_may_restate_only_what_its_tiles_agree_on)
{
    make_row(1);
    state("row.tif", (quantity){"ft", 0.5, 0});
    state("row.vrt", (quantity){"ft", 0.5, 0});
    name_unit("a.tif", "m");
    assert_refused(SLOPE "row.vrt out.tif", 1, "(m and ft)");
    name_unit("b.tif", "m");
    name_unit("c.tif", "m");
    assert_same_results(SLOPE, "row.vrt", "row.tif");
    state("a.tif", (quantity){"m", 0.5, 0});
    assert_refused(SLOPE "row.vrt out.tif", 1, "differ in scale (0.5 and 1)");
}
END_TEST

START_TEST(a_vrt_may_convert_its_tiles)
{
    make_row(1);
    translate("-scale 0 1 0 10", "a.tif", "decimetres.tif");
    name_unit("decimetres.tif", "dm");
    name_unit("b.tif", "m");
    translate("-ot Int16 -scale 0 10 0 1", "decimetres.tif", "metres.vrt");
    build_vrt("", "metres.vrt b.tif c.tif", "mixed.vrt");
    name_unit("metres.vrt", "");
    assert_same_results(SLOPE, "mixed.vrt", "row.tif");
    name_unit("metres.vrt", "dm");
    assert_refused(SLOPE "mixed.vrt out.tif", 1, "(dm and m)");
}
END_TEST

START_TEST(a_tile_keeps_its_unit_when_a_vrt_applies_its_scale)
{
    make_row(1);
    state("a.tif", (quantity){"ft", 2, 0});
    name_unit("b.tif", "m");
    translate("-unscale", "a.tif", "plain.vrt");
    build_vrt("", "plain.vrt b.tif", "mixed.vrt");
    assert_same_results(SLOPE, "plain.vrt", "a.tif");
    assert_refused(FILTER "mixed.vrt out.tif", 1, "(ft and m)");
}
END_TEST

START_TEST(a_warp_may_convert_heights)
{
    make_row(1);
    translate("-ot Float32 -a_srs EPSG:32633+8228", "a.tif", "feet.tif");
    warp("-t_srs EPSG:32633+5703", "feet.tif", "metres.vrt");
    name_unit("metres.vrt", "");
    translate("", "metres.vrt", "metres.tif");
    assert_same_results(SLOPE, "metres.vrt", "metres.tif");
}
END_TEST

START_TEST(a_vertical_system_states_a_unit_too)
{
    make_row(1);
    translate("-a_srs EPSG:32633+6360", "a.tif", "a.asc");
    translate("-a_srs EPSG:32633+5703", "b.tif", "b.asc");
    build_vrt("-allow_projection_difference", "a.asc b.asc", "mixed.vrt");
    assert_refused(FILTER "mixed.vrt out.tif", 1, "differ in unit (US survey foot and ");
    assert_refused(FILTER "--output-dir out a.asc b.asc", 2, "differ in unit (US survey foot and ");
}
END_TEST

START_TEST(a_tile_may_be_named_within_a_longer_name)
{
    make_row(1);
    make_folder("tiles");
    translate("", "a.tif", "tiles/a.tif");
    translate("-a_scale 0.5", "b.tif", "tiles/b.nc");
    ck_assert_int_eq(rename("row.vrt", "tiles/row.vrt"), 0);
    replace_in("tiles/row.vrt", "b.tif", "NETCDF:\"b.nc\":Band1");
    assert_refused(FILTER "tiles/row.vrt out.tif", 1, "differ in scale (1 and 0.5)");
}
END_TEST

START_TEST(a_merged_mosaic_may_have_lost_the_scale_and_the_unit)
{
    make_row(1);
    translate("", "row.tif", "merged.tif");
    state("row.tif", (quantity){"ft", 0.5, 0});
    state("a.tif", (quantity){"ft", 0.5, 0});
    assert_same_results(SLOPE, "--context merged.tif a.tif", "--context row.tif a.tif");
    state("merged.tif", (quantity){"", 0.5, 0});
    assert_same_results(SLOPE, "--context merged.tif a.tif", "--context row.tif a.tif");
    state("merged.tif", (quantity){"", 0.1, 0});
    assert_refused(FILTER "--context merged.tif a.tif out.tif", 1, "differ in scale (0.5 and 0.1)");
}
END_TEST

START_TEST(vrts_that_name_each_other_are_followed_once)
{
    make_row(1);
    replace_in("east.vrt", "c.tif", "nested.vrt");
    name_unit("a.tif", "m");
    name_unit("b.tif", "ft");
    assert_refused(FILTER "nested.vrt out.tif", 1, "(m and ft)");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    add_table_test(tests, tiles_that_differ_are_refused_wherever_they_meet, misfits);
    tcase_add_test(tests, a_refusal_names_both_files_and_a_way_out);
    add_table_test(tests, tiles_that_match_give_the_result_of_one_file, fits);
    tcase_add_test(tests, a_formula_needs_one_scale_only_within_one_input);
    tcase_add_test(tests, only_the_tiles_of_a_context_within_the_halo_count);
    tcase_add_test(tests, tiles_that_no_window_joins_may_differ);
    tcase_add_test(tests, a_tile_without_a_unit_cannot_match_both_feet_and_metres);
    tcase_add_test(tests, a_vrt_may_restate_only_what_its_tiles_agree_on);
    tcase_add_test(tests, a_vrt_may_convert_its_tiles);
    tcase_add_test(tests, a_tile_keeps_its_unit_when_a_vrt_applies_its_scale);
    tcase_add_test(tests, a_warp_may_convert_heights);
    tcase_add_test(tests, a_vertical_system_states_a_unit_too);
    tcase_add_test(tests, a_tile_may_be_named_within_a_longer_name);
    tcase_add_test(tests, a_merged_mosaic_may_have_lost_the_scale_and_the_unit);
    tcase_add_test(tests, vrts_that_name_each_other_are_followed_once);
}
