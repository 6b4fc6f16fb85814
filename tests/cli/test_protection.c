/* A run changes only the outputs that it was asked for. */
#include "cli/folders.h"
#include "cli/mosaics.h"
#include "formats/gdal/driver.h"

#include <glob.h>
#include <ogr_api.h>
#include <unistd.h>

#define OVERWRITE MAXIMUM "--overwrite "

static void start_test(void)
{
    start_raster_test();
    make_whole(1, NULL);
    translate("-srcwin 0 0 40 40", "whole.tif", "in.tif");
}

/* Recent releases of GDAL have no format that is named .hdr, so no output can be a header. */
static bool writes_headers(void)
{
    return cli_gdal_driver_for("hdr") != NULL;
}

/* The run must fail, and leave every file in the folder as it was. */
static void assert_kept(const char *line, const char *message)
{
    glob_t files;
    ck_assert_int_eq(glob("*.*", 0, NULL, &files), 0);
    const char **before = (const char **)test_alloc(files.gl_pathc * sizeof *before);
    size_t *sizes = test_alloc(files.gl_pathc * sizeof *sizes);
    for (size_t i = 0; i < files.gl_pathc; i++)
        before[i] = test_read_file(files.gl_pathv[i], &sizes[i]);
    assert_refused(line, 1, message);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        size_t size = 0;
        const char *after = test_read_file(files.gl_pathv[i], &size);
        ck_assert_msg(size == sizes[i] && memcmp(after, before[i], size) == 0, "%s has changed",
                      files.gl_pathv[i]);
    }
    globfree(&files);
}

START_TEST(a_header_of_the_input_or_of_another_raster_stays)
{
    translate("-of ENVI", "whole.tif", "a.bsq");
    assert_kept(MAXIMUM "a.bsq a.bil",
                "'a.hdr' belongs to the input; give the output another name");
    assert_kept(OVERWRITE "a.bsq a.bil", "'a.hdr' belongs to the input");
    assert_kept(OVERWRITE "in.tif a.bil", "'a.hdr' belongs to 'a.bsq'");
    if (writes_headers())
        assert_kept(OVERWRITE "in.tif a.hdr", "it is a part of 'a.bsq'");
    ck_assert_int_eq(symlink("a.bsq", "a.bil"), 0);
    assert_kept(OVERWRITE "a.bsq a.bil", "'a.hdr' belongs to 'a.bsq'");
}
END_TEST

START_TEST(every_branch_keeps_the_input_and_the_other_outputs_safe)
{
    const char *two = OVERWRITE "+ minimum --size 3";
    translate("-of ENVI", "whole.tif", "a.bsq");
    build_vrt("", "whole.tif", "whole.vrt");
    assert_kept(test_format("%s a.bsq first.tif a.bil", two), "'a.hdr' belongs to the input");
    assert_kept(test_format("%s whole.vrt first.tif whole.tif", two), "a part of the input");
    if (writes_headers())
        assert_kept(test_format("%s --dtype float32 whole.tif b.bil b.hdr", two), "'b.");
    assert_kept(test_format("%s --dtype float32 whole.tif b.bil b.BIL", two),
                "would be that of the output 'b.BIL' too");
}
END_TEST

START_TEST(outputs_share_a_sidecar_that_says_the_same)
{
    run_silently(MAXIMUM "whole.tif expected.tif");
    for (int run = 0; run < 2; run++) {
        run_silently(OVERWRITE "+ maximum --size 3 whole.tif b.bil b.asc");
        assert_same_raster("b.bil", "expected.tif");
        ck_assert(test_file_exists("b.prj") && test_file_exists("b.asc"));
    }
}
END_TEST

START_TEST(a_header_in_other_letter_case_is_not_shadowed)
{
    const char *header = _i ? "a.HDR" : "a.Hdr";
    translate("-of ENVI", "whole.tif", "a.bsq");
    ck_assert_int_eq(rename("a.hdr", header), 0);
    assert_kept(OVERWRITE "a.bsq a.bil", test_format("'%s' belongs to the input", header));
}
END_TEST

START_TEST(a_raster_with_a_header_replaces_itself)
{
    static const char *const headers[] = {"a.hdr", "a.HDR", "a.bil.hdr"};
    translate(_i == 2 ? "-of ENVI" : "-of EHdr", "whole.tif", "a.bil");
    ck_assert_int_eq(rename("a.hdr", headers[_i]), 0);
    write_text("a.txt", "notes on a.bil");
    run_silently(MAXIMUM "--dtype float32 whole.tif expected.tif");
    run_silently(OVERWRITE "--dtype float32 a.bil a.bil");
    GDALDatasetH actual = raster_open("a.bil");
    GDALDatasetH expected = raster_open("expected.tif");
    assert_same_array(raster_band(actual, 1), raster_band(expected, 1));
    GDALClose(actual);
    GDALClose(expected);
}
END_TEST

START_TEST(a_projection_file_is_shared_only_if_it_stays_the_same)
{
    run_silently(MAXIMUM "in.tif site.asc");
    write_text("site.shp", "shapes");
    run_silently(OVERWRITE "whole.tif site.asc");
    translate("-a_srs EPSG:32632", "in.tif", "other.tif");
    assert_kept(OVERWRITE "other.tif site.asc", "'site.prj' belongs to 'site.shp'");
    run_silently(OVERWRITE "bare.tif site.asc");
    ck_assert(test_file_exists("site.prj"));
}
END_TEST

START_TEST(a_projection_file_in_other_words_is_shared)
{
    translate("-of AAIGrid", "in.tif", "dem.asc");
    const char *text = test_format("%s\r\n", (const char *)test_read_file("dem.prj", NULL));
    write_text("dem.prj", text);
    run_silently(MAXIMUM "dem.asc dem.bil");
    ck_assert_str_eq(test_read_file("dem.prj", NULL), text);

    translate("-of AAIGrid", "bare.tif", "local.asc");
    assert_kept(MAXIMUM "in.tif local.bil", "'local.prj' would be read as that of 'local.asc'");
}
END_TEST

START_TEST(a_world_file_goes_only_with_its_last_user)
{
    translate("-co TFW=YES", "in.tif", "c.tiff");
    translate("", "in.tif", "c.tif");
    run_silently(OVERWRITE "whole.tif c.tif");
    ck_assert(test_file_exists("c.tfw"));
    translate("-srcwin 40 0 40 40", "whole.tif", "next.tif");
    assert_kept(OVERWRITE "--co TFW=YES next.tif c.tif", "'c.tfw' belongs to 'c.tiff'");
    ck_assert_int_eq(unlink("c.tiff"), 0);
    run_silently(OVERWRITE "whole.tif c.tif");
    ck_assert(!test_file_exists("c.tfw"));
}
END_TEST

START_TEST(no_file_that_is_read_is_replaced)
{
    translate("-srcwin 40 0 40 40", "whole.tif", "next.tif");
    translate("-of GTiff", "in.tif", "dem.tif.ovr");
    build_vrt("", "in.tif next.tif", "inner.vrt");
    build_vrt("", "inner.vrt", "outer.vrt");
    translate("-of VRT", "next.tif", "inner.xml");
    build_vrt("", "inner.xml", "renamed.vrt");
    assert_kept(OVERWRITE "renamed.vrt next.tif", "it is a part of the input");
    assert_kept(OVERWRITE "DERIVED_SUBDATASET:AMPLITUDE:inner.vrt next.tif",
                "it is a part of the input");
    npy_write("w.npy", ARRAY_2D(CLPLACE_UINT8, 3, 3));
    assert_kept(MAXIMUM "dem.tif.ovr dem.tif", "'dem.tif.ovr' belongs to the input");
    assert_kept(MAXIMUM "outer.vrt next.tif", "it is a part of the input; write to another file");
    assert_kept(OVERWRITE "outer.vrt next.tif", "it is a part of the input");
    assert_kept(OVERWRITE "GTIFF_DIR:1:in.tif in.tif", "it is a part of the input");
    assert_kept(OVERWRITE "--context outer.vrt in.tif in.tif", "it is a part of the context");
    assert_kept(OVERWRITE "--context outer.vrt in.tif next.tif", "it is a part of the context");
    assert_kept(OVERWRITE "--context whole.tif in.tif whole.tif", "it is a part of the context");
    assert_kept("filter maximum --footprint w.npy --overwrite in.tif w.npy", "holds the footprint");
}
END_TEST

START_TEST(no_output_replaces_a_tile_of_another_input)
{
    make_folder("out");
    translate("", "whole.tif", "out/in.tif");
    build_vrt("", "out/in.tif", "mosaic.vrt");
    assert_refused(OVERWRITE "--output-dir out in.tif mosaic.vrt", 2,
                   "'out/in.tif' would replace a part of the input 'mosaic.vrt'");
}
END_TEST

START_TEST(a_geopackage_is_replaced_only_if_it_holds_one_raster)
{
    run_silently(MAXIMUM "in.tif site.gpkg");
    run_silently(OVERWRITE "site.gpkg site.gpkg");
    assert_kept(OVERWRITE "--co APPEND_SUBDATASET=YES --co RASTER_TABLE=new in.tif site.gpkg",
                "cannot add to a file");
    assert_kept(OVERWRITE "--co RASTER_TABLE=new in.tif site.gpkg", "cannot add to a file");
    run_silently(OVERWRITE "--co RASTER_TABLE=site in.tif site.gpkg");
    GDALDatasetH file = GDALOpenEx("site.gpkg", GDAL_OF_VECTOR | GDAL_OF_UPDATE, NULL, NULL, NULL);
    ck_assert_ptr_nonnull(GDALDatasetCreateLayer(file, "finds", NULL, wkbPoint, NULL));
    GDALClose(file);
    assert_kept(OVERWRITE "site.gpkg site.gpkg", "it holds layers that would be lost (finds)");

    translate("-co RASTER_TABLE=a", "in.tif", "two.gpkg");
    translate("-co RASTER_TABLE=b -co APPEND_SUBDATASET=YES", "in.tif", "two.gpkg");
    assert_kept(OVERWRITE "in.tif two.gpkg", "it holds several parts");
    assert_kept(OVERWRITE "GPKG:two.gpkg:a two.gpkg", "it is a part of the input");
}
END_TEST

/* GeoPackage lists pictures and grids of heights as different kinds of table. */
START_TEST(a_replaced_geopackage_keeps_the_name_of_its_table)
{
    translate(_i ? "-co RASTER_TABLE=survey -ot Byte -a_nodata none" : "-co RASTER_TABLE=survey",
              "in.tif", "site.gpkg");
    run_silently(OVERWRITE "site.gpkg site.gpkg");
    GDALClose(raster_open("GPKG:site.gpkg:survey"));
    run_silently(OVERWRITE "in.tif site.gpkg");
    GDALClose(raster_open("GPKG:site.gpkg:survey"));
}
END_TEST

/* A time series if `rank` is 1, and a single number if it is 0. */
static void add_variable(const char *path, size_t rank)
{
    GDALDatasetH file =
        GDALOpenEx(path, GDAL_OF_MULTIDIM_RASTER | GDAL_OF_UPDATE, NULL, NULL, NULL);
    GDALGroupH root = GDALDatasetGetRootGroup(file);
    GDALDimensionH time = GDALGroupCreateDimension(root, "time", NULL, NULL, 3, NULL);
    GDALExtendedDataTypeH type = GDALExtendedDataTypeCreate(GDT_Float32);
    GDALMDArrayH series = GDALGroupCreateMDArray(root, "rain", rank, &time, type, NULL);
    ck_assert_ptr_nonnull(series);
    GDALMDArrayRelease(series);
    GDALExtendedDataTypeRelease(type);
    GDALDimensionRelease(time);
    GDALGroupRelease(root);
    GDALClose(file);
}

START_TEST(a_netcdf_file_keeps_its_other_variables)
{
    translate("-b 1 -b 1", "in.tif", "bands.tif");
    translate("", "bands.tif", "a.nc");
    run_silently(OVERWRITE "in.tif a.nc");
    add_variable("a.nc", (size_t)_i);
    assert_kept(OVERWRITE "a.nc a.nc", "the others would be lost (Band1, rain)");
    assert_kept(OVERWRITE "NETCDF:a.nc:Band1 a.nc", "it is a part of the input");
    build_vrt("", "NETCDF:a.nc:Band1", "a.vrt");
    assert_kept(OVERWRITE "a.vrt a.nc", "it is a part of the input");
    warp("", "NETCDF:a.nc:Band1", "warped.vrt");
    assert_kept(OVERWRITE "warped.vrt a.nc", "it is a part of the input");
}
END_TEST

START_TEST(a_table_of_class_names_is_not_lost_in_place)
{
    write_text("in.tif.aux.xml",
               "<PAMDataset><PAMRasterBand band='1'><GDALRasterAttributeTable><FieldDefn index='0'>"
               "<Name>class</Name><Type>2</Type><Usage>2</Usage></FieldDefn><Row index='0'>"
               "<F>forest</F></Row></GDALRasterAttributeTable></PAMRasterBand></PAMDataset>");
    assert_kept(OVERWRITE "in.tif in.tif", "its table of class names would be lost");

    GDALDatasetH raster = raster_open("whole.tif");
    char **names = CSLTokenizeString("water forest");
    assert_gdal(GDALSetRasterCategoryNames(GDALGetRasterBand(raster, 1), names));
    CSLDestroy(names);
    GDALClose(raster);
    assert_kept(OVERWRITE "--dtype uint8 whole.tif whole.tif", "class names would be lost");
    run_silently(OVERWRITE "whole.tif whole.tif");
    assert_contains(test_read_file("whole.tif.aux.xml", NULL), "forest");

    translate("-of ENVI -ot Byte", "whole.tif", "map.bil");
    assert_kept(OVERWRITE "--format EHdr map.bil map.bil", "class names would be lost");
    run_silently(OVERWRITE "map.bil map.bil");
    assert_contains(test_read_file("map.hdr", NULL), "forest");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_test, NULL);
    tcase_add_test(tests, a_header_of_the_input_or_of_another_raster_stays);
    tcase_add_loop_test(tests, a_header_in_other_letter_case_is_not_shadowed, 0, 2);
    tcase_add_loop_test(tests, a_raster_with_a_header_replaces_itself, 0, 3);
    tcase_add_test(tests, a_projection_file_is_shared_only_if_it_stays_the_same);
    tcase_add_test(tests, a_world_file_goes_only_with_its_last_user);
    tcase_add_test(tests, no_file_that_is_read_is_replaced);
    tcase_add_test(tests, no_output_replaces_a_tile_of_another_input);
    tcase_add_test(tests, a_geopackage_is_replaced_only_if_it_holds_one_raster);
    tcase_add_loop_test(tests, a_replaced_geopackage_keeps_the_name_of_its_table, 0, 2);
    tcase_add_loop_test(tests, a_netcdf_file_keeps_its_other_variables, 0, 2);
    tcase_add_test(tests, a_table_of_class_names_is_not_lost_in_place);
    tcase_add_test(tests, a_projection_file_in_other_words_is_shared);
    tcase_add_test(tests, every_branch_keeps_the_input_and_the_other_outputs_safe);
    tcase_add_test(tests, outputs_share_a_sidecar_that_says_the_same);
}
