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

START_TEST(tables_are_tiles_if_they_are_grids)
{
    make_folder("tiles");
    write_text("tiles/index.csv", "id,xmin,ymin\n1,0,0\n2,2,0\n");
    write_text("tiles/sources.csv", "name,x,y\na.csv,0,0\nb.csv,2,0\n");
    assert_refused(MAXIMUM "--output-dir out tiles", 1,
                   "holds no raster; 'tiles/index.csv' is skipped, since it is no grid (");
    write_text("tiles/a.csv", "x,y,z\n0,1,1\n1,1,2\n0,0,3\n1,0,4\n");
    write_text("tiles/b.csv", "2 1 5\n3 1 6\n2 0 7\n3 0 8\n");
    write_text("tiles/c.csv", "x,y,z\r\n90,1,1\r\n91,1,sea\r\n");
    write_text("tiles/d.csv", "-70.5 1 1\n-69.5 1");
    write_text("tiles/e.csv", "");
    const test_process run = run_folder(MAXIMUM "--output-dir out tiles",
                                        "out/a.csv out/b.csv||tiles/c.csv tiles/d.csv tiles/e.csv");
    assert_contains(run.err, "warning: 'tiles/index.csv' is skipped");
    assert_contains(run.err, "as are other tables, 2 in all");
    assert_contains(test_read_file("out/a.csv", NULL), "0,1,4\n1,1,7\n0,0,4\n1,0,7\n");
}
END_TEST

START_TEST(a_damaged_table_fails_only_itself_and_its_neighbours)
{
    write_text("a.csv", "x,y,z\n0,1,1\n1,1,2\n0,0,3\n1,0,4\n");
    write_text("b.csv", "x,y,z\n2,1,5\n3,1,6\n2,0,7\n3,0,8\n");
    write_text("c.csv", "x,y,z\n4,1,5\n5,1,sea\n4,0,7\n5,0,8\n");
    assert_contains(
        run_folder(MAXIMUM "--output-dir out a.csv b.csv c.csv", "out/a.csv||b.csv c.csv").err,
        "sea");
    assert_contains(test_read_file("out/a.csv", NULL), "0,1,4\n1,1,7\n0,0,4\n1,0,7\n");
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
    tcase_add_test(tests, tables_are_tiles_if_they_are_grids);
    tcase_add_test(tests, a_damaged_table_fails_only_itself_and_its_neighbours);
    tcase_add_test(tests, a_vrt_of_tiles_elsewhere_is_an_input);
    tcase_add_test(tests, a_folder_that_cannot_be_meant_is_refused);
}
