/* --format, for one file and for a folder run. */
#include "cli/folders.h"
#include "cli/mosaics.h"

#include <cpl_conv.h>

static void assert_format(const char *path, const char *driver, const char *layout)
{
    GDALDatasetH raster = raster_open(path);
    ck_assert_str_eq(GDALGetDriverShortName(GDALGetDatasetDriver(raster)), driver);
    ck_assert_pstr_eq(GDALGetMetadataItem(raster, "LAYOUT", "IMAGE_STRUCTURE"), layout);
    GDALClose(raster);
}

static const char *const holes[] = {"", "-a_nodata none -mask mask,1"};

START_TEST(a_cog_has_the_cells_of_a_geotiff_and_overviews)
{
    make_whole(1, "50");
    translate(test_format("-outsize 1100 600 %s", holes[_i]), "whole.tif", "in.tif");
    run_silently("filter slope in.tif plain.tif");
    run_silently("filter slope --format cog in.tif cloud.tif");
    assert_format("cloud.tif", "GTiff", "COG");
    assert_same_raster("cloud.tif", "plain.tif");
    GDALDatasetH files[] = {raster_open("cloud.tif"), raster_open("in.tif")};
    assert_same_georeferencing(files[0], files[1]);
    ck_assert_int_eq(GDALGetOverviewCount(GDALGetRasterBand(files[0], 1)), 2);
    ck_assert_str_eq(GDALGetMetadataItem(files[0], "COMPRESSION", "IMAGE_STRUCTURE"), "DEFLATE");
    GDALClose(files[0]);
    GDALClose(files[1]);
    ck_assert_str_eq(folder_listing(), "bare.tif cloud.tif in.tif plain.tif whole.tif");
}
END_TEST

/* Returns the share of a band's cells that are valid, and their lowest and highest value. */
static double survey_band(GDALRasterBandH band, double extremes[2])
{
    assert_gdal(GDALComputeRasterStatistics(band, false, &extremes[0], &extremes[1], NULL, NULL,
                                            NULL, NULL));
    return CPLAtof(GDALGetMetadataItem(band, "STATISTICS_VALID_PERCENT", NULL));
}

static const char *const overviewed[] = {"hillshade", "aspect"};

START_TEST(overviews_neither_grow_holes_nor_overshoot)
{
    make_whole(1, "50");
    translate("-outsize 1100 600", "whole.tif", "in.tif");
    run_silently(test_format("filter %s --format COG in.tif cloud.tif", overviewed[_i]));
    GDALDatasetH file = raster_open("cloud.tif");
    double cells[2];
    double overview[2];
    const double valid = survey_band(GDALGetRasterBand(file, 1), cells);
    ck_assert_double_lt(valid, 100);
    ck_assert_double_gt(survey_band(GDALGetOverview(GDALGetRasterBand(file, 1), 0), overview),
                        valid - 1);
    ck_assert(overview[0] >= cells[0] && overview[1] <= cells[1]);
    GDALClose(file);
}
END_TEST

START_TEST(a_format_needs_no_extension)
{
    make_whole(1, NULL);
    run_silently(MAXIMUM "--format ENVI whole.tif out.img");
    assert_format("out.img", "ENVI", NULL);
    run_silently(MAXIMUM "--format tif whole.tif bare");
    assert_format("bare", "GTiff", NULL);
    run_silently(MAXIMUM "--format npy whole.tif cells.data");
    GDALDatasetH bare = raster_open("bare");
    const array expected = raster_band(bare, 1);
    assert_same_array(npy_read("cells.data", expected), expected);
    GDALClose(bare);
}
END_TEST

static const struct {
    const char *words, *message;
} refusals[] = {
    {"--format GeoTiff2 whole.tif out.tif", "unknown format 'GeoTiff2'"},
    {"--format VRT whole.tif out.vrt", "VRT writes no files of cells"},
    {"--format GeoJSON whole.tif out.json", "GeoJSON writes no files of cells"},
    {"--format COG whole.tif out.png", "--format is COG, but .png stands for another format"},
    {"--format NPY whole.tif out.tif", "end its name in .npy"},
    {"--format COG --co TILED=YES whole.tif out.tif", "--co"},
};

START_TEST(a_format_that_cannot_be_meant_is_refused)
{
    make_whole(1, NULL);
    assert_refused(test_format(MAXIMUM "%s", refusals[_i].words), 2, refusals[_i].message);
}
END_TEST

START_TEST(a_format_names_the_outputs_of_a_folder)
{
    make_whole(1, NULL);
    translate("", "whole.tif", "b.tiff");
    write_tiles(1);
    run_folder(MAXIMUM "--format NPY --output-dir n a.npy b.tiff", "n/a.npy n/b.npy||");
    assert_filtered("n/a.npy", 0);
    run_folder(MAXIMUM "--format COG --output-dir c a.npy b.tiff", "c/a.tif c/b.tiff||");
    assert_format("c/a.tif", "GTiff", "COG");
    run_folder(MAXIMUM "--format ENVI --output-dir e b.tiff", "e/b.dat||");
    assert_format("e/b.dat", "ENVI", NULL);
    translate("", "whole.tif", "a.tif");
    assert_refused(MAXIMUM "--format NPY --output-dir n a.npy a.tif", 2, "have the same name");
}
END_TEST

START_TEST(a_record_knows_the_format)
{
    make_whole(1, NULL);
    run_folder(MAXIMUM "--output-dir out whole.tif", "out/whole.tif||");
    run_folder(MAXIMUM "--format COG --output-dir out whole.tif", "||whole.tif");
    run_folder(MAXIMUM "--format COG --update --output-dir out whole.tif", "out/whole.tif||");
    assert_format("out/whole.tif", "GTiff", "COG");
    run_folder(MAXIMUM "--format cog --output-dir out whole.tif", "|out/whole.tif|");
    run_folder(MAXIMUM "--update --output-dir out whole.tif", "out/whole.tif||");
    assert_format("out/whole.tif", "GTiff", NULL);
    ck_assert(!test_file_exists("out/.whole.tif.clplace"));
    run_folder(MAXIMUM "--output-dir out whole.tif", "|out/whole.tif|");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    add_table_test(tests, a_cog_has_the_cells_of_a_geotiff_and_overviews, holes);
    add_table_test(tests, overviews_neither_grow_holes_nor_overshoot, overviewed);
    tcase_add_test(tests, a_format_needs_no_extension);
    add_table_test(tests, a_format_that_cannot_be_meant_is_refused, refusals);
    tcase_add_test(tests, a_format_names_the_outputs_of_a_folder);
    tcase_add_test(tests, a_record_knows_the_format);
}
