/* A record of version 1 counts, except where today's run would give other cells. */
#include "cli/folders.h"
#include "cli/mosaics.h"
#include "formats/identity.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static json_t *identity_v1(const char *path)
{
    cli_identity identity;
    assert_ok(cli_identity_open(&identity, path, 1));
    assert_ok(cli_identity_read(&identity));
    json_t *object = json_pack("{s:s, s:s}", "contents", identity.contents.hex, "stamp", "");
    cli_identity_clear(&identity);
    return object;
}

/* Gives a GeoTIFF the record that the first release wrote. `context` may be NULL. */
static void downgrade(const char *output, const char *input, const char *context)
{
    GDALDatasetH tiff = GDALOpen(output, GA_Update);
    ck_assert_ptr_nonnull(tiff);
    json_t *today = json_loads(GDALGetMetadataItem(tiff, "RECORD", "CLPLACE"), 0, NULL);
    json_t *record =
        json_pack("{s:i, s:s, s:O, s:o, s:o?}", "version", 1, "clplace", "0.1.0", "parameters",
                  json_object_get(today, "parameters"), "input", identity_v1(input), "context",
                  context ? identity_v1(context) : NULL);
    char *text = test_alloc(4096);
    ck_assert_uint_gt(json_dumpb(record, text, 4095, JSON_COMPACT), 0);
    assert_gdal(GDALSetMetadataItem(tiff, "RECORD", text, "CLPLACE"));
    json_decref(record);
    json_decref(today);
    GDALClose(tiff);
}

static void start_test(void)
{
    start_raster_test();
    make_whole(1, NULL);
    translate("-srcwin 0 0 40 40", "whole.tif", "a.tif");
    translate("-srcwin 40 0 40 40", "whole.tif", "b.tif");
    translate("-srcwin 0 40 40 40", "whole.tif", "below.tif");
    translate("-srcwin 80 40 40 40", "whole.tif", "far.tif");
    build_vrt("", "a.tif b.tif", "full.vrt");
    build_vrt("", "a.tif b.tif below.tif", "near_gap.vrt");
    translate("-srcwin 40 40 40 40", "whole.tif", "corner.tif");
    build_vrt("", "a.tif b.tif below.tif corner.tif far.tif", "far_gap.vrt");
    npy_write("sum.npy", (array){CLPLACE_UINT8, 2, {1, 3}, (uint8_t[]){1, 1, 1}});
}

static const struct {
    const char *saved;
    const char *operation;
    const char *context;
    const char *reason; /* NULL: it is finished */
} runs[] = {
    {"", "median --size 3", NULL, NULL},
    {"-ot Float32 -a_nodata 50", "median --size 3", NULL, NULL},
    {"-ot Float32 -a_nodata 50.00001", "median --size 3", NULL, "other cells for missing"},
    {"-ot Float32", "median --size 3 --nodata 50.00001", NULL, "other cells for missing"},
    {"", "gaussian --sigma 2 --order 0,1", NULL, NULL},
    {"-a_nodata 50", "gaussian --sigma 2 --order 0,1", NULL, "grew holes"},
    {"-a_nodata 50", "gaussian --sigma 2 --order 0,1 --nan propagate", NULL, NULL},
    {"", "gaussian --sigma 2 --order 0,2", NULL, "even derivatives"},
    {"", "correlate --weights sum.npy", NULL, "clipped sums"},
    {"", "correlate --weights sum.npy --dtype int16", NULL, NULL},
    {"", "median --size 3", "full.vrt", NULL},
    {"", "median --size 3", "far_gap.vrt", NULL},
    {"", "median --size 3", "near_gap.vrt", "other cells for missing"},
    {"", "median --size 3 --nodata 0", "near_gap.vrt", NULL},
};

START_TEST(it_counts_unless_the_cells_would_differ)
{
    const char *context = runs[_i].context;
    translate(test_format("-srcwin 0 0 40 40 %s", runs[_i].saved), "whole.tif", "in.tif");
    const char *line = test_format("filter %s --context %s --output-dir out in.tif",
                                   runs[_i].operation, context ? context : "none");
    run_silently(line);
    downgrade("out/in.tif", "in.tif", context);
    if (runs[_i].reason) {
        assert_contains(run_folder(line, "||in.tif").err, runs[_i].reason);
        run_folder(test_format("%s --update", line), "out/in.tif||");
    }
    run_folder(line, "|out/in.tif|");
}
END_TEST

START_TEST(a_tile_that_was_filtered_alone_is_stale_beside_a_neighbour)
{
    run_silently(MAXIMUM "--context none --output-dir out a.tif b.tif");
    downgrade("out/a.tif", "a.tif", NULL);
    downgrade("out/b.tif", "b.tif", NULL);
    run_folder(MAXIMUM "--context none --output-dir out a.tif b.tif", "|out/a.tif out/b.tif|");
    assert_contains(run_folder(MAXIMUM "--output-dir out a.tif b.tif", "||a.tif b.tif").err,
                    "now has neighbours");
}
END_TEST

START_TEST(a_member_of_an_archive_counts_until_the_archive_is_newer)
{
    ck_assert_int_eq(CPLCopyFile("/vsizip/in.zip/a.tif", "a.tif"), 0);
    const char *line = MAXIMUM "--output-dir out /vsizip/in.zip/a.tif";
    run_silently(line);
    downgrade("out/a.tif", "/vsizip/in.zip/a.tif", NULL);
    run_folder(line, "|out/a.tif|");
    const struct timespec long_ago[] = {{1, 0}, {1, 0}};
    ck_assert_int_eq(utimensat(AT_FDCWD, "out/a.tif", long_ago, 0), 0);
    run_folder(line, "||/vsizip/in.zip/a.tif");
}
END_TEST

START_TEST(a_missing_sidecar_shows_in_the_georeferencing)
{
    translate("", "a.tif", "a.asc");
    run_silently(MAXIMUM "--output-dir out a.asc");
    json_t *record = json_load_file("out/.a.asc.clplace", 0, NULL);
    ck_assert_int_eq(json_object_set_new(record, "version", json_integer(1)), 0);
    ck_assert_int_eq(json_object_del(record, "sidecars"), 0);
    ck_assert_int_eq(json_dump_file(record, "out/.a.asc.clplace", 0), 0);
    json_decref(record);
    run_folder(MAXIMUM "--output-dir out a.asc", "|out/a.asc|");
    ck_assert_int_eq(unlink("out/a.prj"), 0);
    assert_contains(run_folder(MAXIMUM "--output-dir out a.asc", "||a.asc").err, "a sidecar");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_test, NULL);
    add_table_test(tests, it_counts_unless_the_cells_would_differ, runs);
    tcase_add_test(tests, a_tile_that_was_filtered_alone_is_stale_beside_a_neighbour);
    tcase_add_test(tests, a_member_of_an_archive_counts_until_the_archive_is_newer);
    tcase_add_test(tests, a_missing_sidecar_shows_in_the_georeferencing);
}
