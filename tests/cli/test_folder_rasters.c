/* Folder runs on rasters: the record inside a GeoTIFF, sidecars, and the tiles of a VRT. */
#include "cli/folders.h"
#include "cli/mosaics.h"
#include "cli/running.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define ACCENTED  \
    "ann\xC3\xA9" \
    "e 1.tif"

/* Two tiles side by side, if `column` is 0 and 1. */
static void write_raster(const char *path, int column, double corner)
{
    GDALDatasetH raster = raster_create(path, GDT_Float32, 1, "");
    double transform[] = {column * RASTER_COLUMNS, 1, 0, RASTER_ROWS, 0, -1};
    assert_gdal(GDALSetGeoTransform(raster, transform));
    raster_set(GDALGetRasterBand(raster, 1), 0, corner);
    GDALClose(raster);
}

static const char *vrt_source(const char *name, int columns, int offset)
{
    const char *size = test_format("yOff='0' xSize='%d' ySize='%d'", columns, RASTER_ROWS);
    return test_format("<SimpleSource><SourceFilename relativeToVRT='1'>%s</SourceFilename>"
                       "<SrcRect xOff='0' %s/><DstRect xOff='%d' %s/></SimpleSource>",
                       name, size, offset, size);
}

static void write_vrt(const char *path, int columns, const char *sources)
{
    write_text(path, test_format("<VRTDataset rasterXSize='%d' rasterYSize='%d'>"
                                 "<GeoTransform>0,1,0,%d,0,-1</GeoTransform>"
                                 "<VRTRasterBand dataType='Float32' band='1'>%s</VRTRasterBand>"
                                 "</VRTDataset>",
                                 columns, RASTER_ROWS, RASTER_ROWS, sources));
}

static bool has_record(const char *path)
{
    GDALDatasetH raster = raster_open(path);
    const bool has = GDALGetMetadataItem(raster, "RECORD", "CLPLACE") != NULL;
    GDALClose(raster);
    return has;
}

START_TEST(a_geotiff_carries_its_record_and_hands_it_on_to_no_other)
{
    write_raster(ACCENTED, 0, 1);
    run_silently(MAXIMUM "--output-dir 'd\xC3\xA9j\xC3\xA0 vu' '" ACCENTED "'");
    ck_assert_int_eq(rename("d\xC3\xA9j\xC3\xA0 vu", "out"), 0);
    ck_assert_uint_eq(count_matches("out/*") + count_matches("out/.[!.]*"), 1);
    ck_assert(has_record("out/" ACCENTED));
    run_folder(MAXIMUM "--output-dir out '" ACCENTED "'", "|out/" ACCENTED "|");

    check_raster("out/" ACCENTED, "maximum --size 3", clplace_step_box(CLPLACE_OP_MAXIMUM, 3));
    ck_assert(!has_record("out.tif"));
}
END_TEST

START_TEST(a_cut_off_geotiff_is_not_finished)
{
    write_raster("a.tif", 0, 1);
    run_silently(MAXIMUM "--output-dir out a.tif");
    struct stat facts;
    ck_assert(stat("out/a.tif", &facts) == 0 && truncate("out/a.tif", facts.st_size - 100) == 0);
    assert_contains(run_folder(MAXIMUM "--output-dir out a.tif", "||a.tif").err, "it is cut off");
    run_folder(MAXIMUM "--update --output-dir out a.tif", "out/a.tif||");
}
END_TEST

START_TEST(a_tiff_without_its_last_page_or_its_mask_is_cut_off)
{
    make_whole(1, "50");
    npy_write("a.npy", array_filled((array){CLPLACE_FLOAT32, 3, {5, 20, 30}, NULL}, 0));
    if (_i)
        translate("-a_nodata none -mask mask,1", "whole.tif", "a.tif");
    else
        run_silently(MAXIMUM "a.npy a.tif");
    run_silently(MAXIMUM "--output-dir out a.tif");
    run_folder(MAXIMUM "--output-dir out a.tif", "|out/a.tif|");
    struct stat facts;
    ck_assert_int_eq(stat("out/a.tif", &facts), 0);
    ck_assert_int_eq(truncate("out/a.tif", _i ? facts.st_size - 100 : facts.st_size / 2), 0);
    assert_contains(run_folder(MAXIMUM "--output-dir out a.tif", "||a.tif").err, "it is cut off");
}
END_TEST

START_TEST(a_damaged_raster_leaves_no_trace_on_the_next)
{
    write_raster("a.tif", 0, 1);
    write_raster("b.tif", 2, 1);
    ck_assert_int_eq(truncate("a.tif", 1000), 0);
    const test_process run = run_folder(MAXIMUM "--output-dir out a.tif b.tif", "out/b.tif||a.tif");
    ck_assert_msg(!strstr(run.err, "warning"), "%s", run.err);
}
END_TEST

START_TEST(a_sidecar_is_a_part_of_the_input)
{
    write_text("a.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1.5 2\n3 4\n");
    run_silently(MAXIMUM "--output-dir out a.asc");
    run_folder(MAXIMUM "--output-dir out a.asc", "|out/a.asc|");
    write_text("a.prj", "LOCAL_CS[\"site\",UNIT[\"Meter\",1]]");
    assert_contains(run_folder(MAXIMUM "--output-dir out a.asc", "||a.asc").err, "has changed");
}
END_TEST

static const struct {
    const char *name;
    const char *options;
    const char *sidecar;
} with_sidecars[] = {{"a.asc", "", "out/a.prj"},
                     {"a.bil", "", "out/a.hdr"},
                     {"a.png", "", "out/a.png.aux.xml"},
                     {"a.tif", "--co TFW=YES", "out/a.tfw"}};

START_TEST(an_output_without_its_sidecars_is_unfinished)
{
    const char *name = with_sidecars[_i].name;
    make_whole(1, NULL);
    translate("-ot Byte", "whole.tif", name);
    const char *line =
        test_format(MAXIMUM "%s --output-dir out %s", with_sidecars[_i].options, name);
    run_folder(line, test_format("out/%s||", name));
    run_folder(line, test_format("|out/%s|", name));
    ck_assert_int_eq(unlink(with_sidecars[_i].sidecar), 0);
    assert_contains(run_folder(line, test_format("||%s", name)).err, "sidecars is missing");
    run_folder(test_format("%s --update", line), test_format("out/%s||", name));
    ck_assert(test_file_exists(with_sidecars[_i].sidecar));
}
END_TEST

/* The member keeps its name, its size and its time. */
static void write_archive(double corner)
{
    write_raster("plain.tif", 0, corner);
    const struct timespec long_ago[] = {{1, 0}, {1, 0}};
    ck_assert_int_eq(utimensat(AT_FDCWD, "plain.tif", long_ago, 0), 0);
    ck_assert_int_eq(TEST_RUN("tar", "cf", "in.tar", "plain.tif").status, 0);
}

START_TEST(a_changed_member_of_an_archive_is_a_changed_input)
{
    const char *line = MAXIMUM "--update --output-dir out /vsitar/in.tar/plain.tif";
    write_archive(1);
    run_folder(line, "out/plain.tif||");
    ck_assert_int_eq(utimensat(AT_FDCWD, "in.tar", NULL, 0), 0);
    run_folder(line, "|out/plain.tif|");
    write_archive(2);
    run_folder(line, "out/plain.tif||");
}
END_TEST

START_TEST(the_tiles_of_a_nested_vrt_are_parts_of_the_input)
{
    make_folder("tiles");
    write_raster("tiles/a.tif", 0, 1);
    write_vrt("inner.vrt", RASTER_COLUMNS, vrt_source("tiles/a.tif", RASTER_COLUMNS, 0));
    write_vrt("a.vrt", RASTER_COLUMNS, vrt_source("inner.vrt", RASTER_COLUMNS, 0));
    const test_process run = run_folder(MAXIMUM "--overwrite --output-dir tiles a.vrt", "||a.vrt");
    assert_contains(run.err, "'tiles/a.tif': it is a part of the input");

    run_folder(MAXIMUM "--output-dir out a.vrt", "out/a.tif||");
    run_folder(MAXIMUM "--output-dir out a.vrt", "|out/a.tif|");
    write_raster("tiles/a.tif", 0, 2);
    assert_contains(run_folder(MAXIMUM "--output-dir out a.vrt", "||a.vrt").err, "has changed");
}
END_TEST

START_TEST(an_output_depends_on_its_neighbours_in_the_context)
{
    write_raster("a.tif", 0, 1);
    write_raster("b.tif", 1, 1);
    write_vrt("all.vrt", 2 * RASTER_COLUMNS,
              test_format("%s%s", vrt_source("a.tif", RASTER_COLUMNS, 0),
                          vrt_source("b.tif", RASTER_COLUMNS, RASTER_COLUMNS)));
    const char *line = MAXIMUM "--context all.vrt --output-dir out a.tif";
    run_folder(line, "out/a.tif||");
    run_folder(line, "|out/a.tif|");
    assert_contains(run_folder(MAXIMUM "--output-dir out a.tif", "||a.tif").err, "--context");
    write_raster("b.tif", 1, 500);
    assert_contains(run_folder(line, "||a.tif").err, "the cells around it have changed");
    assert_refused(MAXIMUM "--context no.vrt --output-dir new a.tif b.tif", 1, "'no.vrt'");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    tcase_add_test(tests, a_geotiff_carries_its_record_and_hands_it_on_to_no_other);
    tcase_add_test(tests, a_cut_off_geotiff_is_not_finished);
    tcase_add_loop_test(tests, a_tiff_without_its_last_page_or_its_mask_is_cut_off, 0, 2);
    tcase_add_test(tests, a_damaged_raster_leaves_no_trace_on_the_next);
    tcase_add_test(tests, a_sidecar_is_a_part_of_the_input);
    add_table_test(tests, an_output_without_its_sidecars_is_unfinished, with_sidecars);
    tcase_add_test(tests, a_changed_member_of_an_archive_is_a_changed_input);
    tcase_add_test(tests, the_tiles_of_a_nested_vrt_are_parts_of_the_input);
    tcase_add_test(tests, an_output_depends_on_its_neighbours_in_the_context);
}
