/* A folder as an input: which of its files are tiles. */
#include "cli/folders.h"
#include "cli/mosaics.h"

static void make_tiles(const char *options, const char *extension)
{
    make_whole(1, "50");
    make_folder("tiles");
    translate(test_format("-srcwin 0 0 100 150 %s", options), "whole.tif",
              test_format("tiles/a.%s", extension));
    translate(test_format("-srcwin 100 0 110 150 %s", options), "whole.tif",
              test_format("tiles/b.%s", extension));
}

START_TEST(only_the_tiles_of_a_folder_are_filtered)
{
    make_tiles("-co TFW=YES", "tif");
    build_vrt("", "tiles/a.tif tiles/b.tif", "tiles/all.vrt");
    GDALDatasetH raster = raster_open("tiles/a.tif");
    assert_gdal(GDALBuildOverviews(raster, "NEAREST", 1, (int[]){2}, 0, NULL, NULL, NULL));
    assert_gdal(GDALSetMetadataItem(raster, "SURVEYED", "2020", NULL));
    GDALClose(raster);
    ck_assert(test_file_exists("tiles/a.tif.ovr") && test_file_exists("tiles/a.tif.aux.xml"));
    write_text("tiles/README.txt", "Two tiles.\n");
    write_text("tiles/._a.tif", "a resource fork");
    translate("-of GTiff", "whole.tif", "tiles/a.tif~");
    make_folder("tiles/older");
    translate("", "whole.tif", "tiles/older/c.tif");

    run_folder(MAXIMUM "--output-dir tiles/out tiles", "tiles/out/a.tif tiles/out/b.tif||");
    run_folder(MAXIMUM "--output-dir tiles/out tiles/", "|tiles/out/a.tif tiles/out/b.tif|");
    run_silently(MAXIMUM "--context whole.tif tiles/b.tif b.tif");
    assert_same_raster("tiles/out/b.tif", "b.tif");
    ck_assert_int_eq(run_clplace("plan " MAXIMUM "--output-dir tiles/out tiles").status, 0);
}
END_TEST

static const struct {
    const char *options, *extension;
} kinds[] = {{"-of EHdr", "bil"}, {"-of AAIGrid", "asc"}, {"-of HFA", "img"}};

START_TEST(a_damaged_tile_fails_and_a_sidecar_does_not)
{
    const char *extension = kinds[_i].extension;
    make_tiles(kinds[_i].options, extension);
    write_text(test_format("tiles/c.%s", extension), "");
    run_folder(MAXIMUM "--format GTiff --output-dir out tiles",
               test_format("out/a.tif out/b.tif||tiles/c.%s", extension));
}
END_TEST

START_TEST(a_vrt_of_tiles_elsewhere_is_an_input)
{
    make_tiles("", "tif");
    make_folder("views");
    build_vrt("", "tiles/a.tif", "views/c.vrt");
    run_folder(MAXIMUM "--output-dir out views tiles/b.tif", "out/c.tif out/b.tif||");
}
END_TEST

START_TEST(a_folder_that_cannot_be_meant_is_refused)
{
    make_tiles("", "tif");
    make_folder("notes");
    write_text("notes/a.txt", "no cells");
    assert_refused(MAXIMUM "--output-dir out tiles notes", 1, "the folder 'notes' holds no raster");
    assert_refused(MAXIMUM "tiles out.tif", 2, "'tiles' is a folder; give --output-dir");
    assert_refused(MAXIMUM "--format NPY --output-dir tiles/. tiles", 2, "would get outputs too");
    ck_assert(!test_file_exists("tiles/a.npy"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    tcase_add_test(tests, only_the_tiles_of_a_folder_are_filtered);
    add_table_test(tests, a_damaged_tile_fails_and_a_sidecar_does_not, kinds);
    tcase_add_test(tests, a_vrt_of_tiles_elsewhere_is_an_input);
    tcase_add_test(tests, a_folder_that_cannot_be_meant_is_refused);
}
