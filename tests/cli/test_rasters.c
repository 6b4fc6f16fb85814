/* What describes a raster survives, what is stale does not, and damaged files are refused. */
#include "cli/mosaics.h"

#include <ogr_srs_api.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLUR "gaussian --sigma 1.5"

static const char *sample_terrain(void)
{
    return test_format("%s/terrain.tif", test_variable("CLPLACE_TEST_BUILD"));
}

static void make_described_raster(void)
{
    GDALDatasetH raster = raster_create("in.tif", GDT_Int16, 1, "");
    GDALRasterBandH band = GDALGetRasterBand(raster, 1);
    assert_gdal(GDALSetMetadataItem(raster, "AREA_OR_POINT", "Point", NULL));
    assert_gdal(GDALSetGeoTransform(raster, (double[]){14, 0.25, 0.125, 46, 0.0625, -0.5}));
    assert_gdal(GDALSetProjection(raster, SRS_WKT_WGS84_LAT_LONG));
    assert_gdal(GDALSetMetadataItem(raster, "SURVEY", "K\xC3\xA4rnten <2021>", NULL));
    assert_gdal(GDALSetMetadataItem(raster, "HEIGHT", "900", "FLIGHT"));
    assert_gdal(GDALSetMetadataItem(band, "CLASS", "ground", NULL));
    assert_gdal(GDALSetRasterStatistics(band, 1, 100, 50, 29));
    assert_gdal(GDALSetRasterScale(band, 0.25));
    assert_gdal(GDALSetRasterOffset(band, 300));
    assert_gdal(GDALSetRasterUnitType(band, "ft"));
    assert_gdal(GDALSetRasterNoDataValue(band, -9999));
    GDALSetDescription(band, "height");
    GDALClose(raster);
}

START_TEST(the_description_survives)
{
    make_described_raster();
    check_raster("in.tif", BLUR, clplace_step_gaussian(1.5));
    ck_assert_str_eq(folder_listing(), "in.tif out.tif");
    GDALDatasetH raster = raster_open("out.tif");
    GDALRasterBandH band = GDALGetRasterBand(raster, 1);
    ck_assert_pstr_eq(GDALGetMetadataItem(raster, "AREA_OR_POINT", NULL), "Point");
    ck_assert_pstr_eq(GDALGetMetadataItem(raster, "SURVEY", NULL), "K\xC3\xA4rnten <2021>");
    ck_assert_pstr_eq(GDALGetMetadataItem(raster, "HEIGHT", "FLIGHT"), "900");
    ck_assert_pstr_eq(GDALGetMetadataItem(band, "CLASS", NULL), "ground");
    ck_assert_ptr_null(GDALGetMetadataItem(band, "STATISTICS_MAXIMUM", NULL));
    ck_assert_double_eq(GDALGetRasterScale(band, NULL), 0.25);
    ck_assert_double_eq(GDALGetRasterOffset(band, NULL), 300);
    ck_assert_str_eq(GDALGetRasterUnitType(band), "ft");
    ck_assert_str_eq(GDALGetDescription(band), "height");
    GDALClose(raster);
}
END_TEST

/* The weights are 3 and -1, so an offset of 300 counts twice. */
static const struct {
    const char *operation;
    double offset;
} differences[] = {
    {BLUR " --residual", 0},
    {BLUR " --order 0,1", 0},
    {"std --size 3", 0},
    {"correlate --weights weights.npy", 600},
    {"correlate --weights weights.npy --residual", -300},
    {"convolve --weights weights.npy ! median --size 3 ! correlate --weights weights.npy", 1200},
    {"std --size 3 ! correlate --weights weights.npy ! maximum --size 3", 0},
};

START_TEST(a_difference_keeps_the_scale_but_not_the_offset)
{
    make_described_raster();
    npy_write("weights.npy", (array){CLPLACE_FLOAT64, 2, {1, 2}, (double[]){3, -1}});
    run_silently(test_format("filter %s in.tif out.tif", differences[_i].operation));
    GDALDatasetH raster = raster_open("out.tif");
    GDALRasterBandH band = GDALGetRasterBand(raster, 1);
    ck_assert_int_eq(GDALGetRasterDataType(band), GDT_Float32);
    ck_assert_double_eq(GDALGetRasterScale(band, NULL), 0.25);
    ck_assert_double_eq(GDALGetRasterOffset(band, NULL), differences[_i].offset);
    ck_assert_double_nan(GDALGetRasterNoDataValue(band, NULL));
    GDALClose(raster);
}
END_TEST

START_TEST(a_colour_profile_survives_in_a_tiff_and_stops_no_other_output)
{
    GDALClose(raster_create("in.tif", GDT_Byte, 3, "PHOTOMETRIC=RGB SOURCE_ICC_PROFILE=Y29sb3Vy"));
    run_silently("filter " BLUR " in.tif out.tif");
    GDALDatasetH raster = raster_open("out.tif");
    ck_assert_pstr_eq(GDALGetMetadataItem(raster, "SOURCE_ICC_PROFILE", "COLOR_PROFILE"),
                      "Y29sb3Vy");
    GDALClose(raster);
    const test_process run = run_clplace("filter " BLUR " in.tif out.png");
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "PNG has not kept these metadata: SOURCE_ICC_PROFILE");
}
END_TEST

START_TEST(control_points_survive)
{
    GDALDatasetH raster = raster_create("in.tif", GDT_Float32, 1, "");
    char empty[] = "";
    const GDAL_GCP points[] = {{empty, empty, 0, 0, 14, 46, 0}, {empty, empty, 30, 20, 15, 45, 7}};
    assert_gdal(GDALSetGCPs(raster, 2, points, SRS_WKT_WGS84_LAT_LONG));
    GDALClose(raster);
    run_silently("filter " BLUR " in.tif out.tif");
    raster = raster_open("out.tif");
    ck_assert_int_eq(GDALGetGCPCount(raster), 2);
    const GDAL_GCP point = GDALGetGCPs(raster)[1];
    ck_assert(point.dfGCPPixel == 30 && point.dfGCPX == 15 && point.dfGCPY == 45 &&
              point.dfGCPZ == 7);
    assert_contains(GDALGetGCPProjection(raster), "WGS 84");
    GDALClose(raster);
}
END_TEST

static void assert_stored(const char *path, const char *compression, int block_width)
{
    GDALDatasetH raster = raster_open(path);
    ck_assert_pstr_eq(GDALGetMetadataItem(raster, "COMPRESSION", "IMAGE_STRUCTURE"), compression);
    int width = 0;
    int height = 0;
    GDALGetBlockSize(GDALGetRasterBand(raster, 1), &width, &height);
    ck_assert_int_eq(width, block_width);
    GDALClose(raster);
}

START_TEST(a_tiff_from_another_format_is_tiled_and_compressed_unless_co_says_otherwise)
{
    translate("", sample_terrain(), "in.bil");
    check_raster("in.bil", "gaussian --sigma 5", clplace_step_gaussian(5));
    assert_stored("out.tif", "DEFLATE", 256);
    run_silently("filter " BLUR
                 " out.tif plain.TIFF --co compress=LZW --co COMPRESS=NONE --co TILED=NO");
    assert_stored("plain.TIFF", NULL, 600);
    assert_refused("filter " BLUR " out.tif x.tif --co COMPRES=LZW", 2, "COMPRES");
}
END_TEST

START_TEST(a_format_that_cannot_hold_the_output_is_refused)
{
    GDALClose(raster_create("float.tif", GDT_Float32, 2, ""));
    assert_refused("filter " BLUR " --dtype float32 float.tif x.png", 2, "PNG cannot hold float32");
    assert_refused("filter " BLUR " float.tif x.asc", 1, "2 bands");
    assert_refused("filter " BLUR " float.tif x.vrt", 2, "no output format has the extension .vrt");
    npy_write("line.npy", array_filled((array){CLPLACE_FLOAT32, 1, {9}, NULL}, 0));
    assert_refused("filter " BLUR " line.npy x.tif", 2, "2 or 3 axes, and this has 1");
    GDALClose(raster_create("complex.tif", GDT_CFloat32, 1, ""));
    assert_refused("filter " BLUR " complex.tif x.tif", 1, "CFloat32, cannot be filtered");
}
END_TEST

static const char *const copied_formats[] = {"copy.asc", "copy.img", "copy.bil"};

START_TEST(other_formats_keep_cells_holes_and_place)
{
    run_silently(test_format("filter maximum --size 1 --nodata-out -9999 '%s' %s", sample_terrain(),
                             copied_formats[_i]));
    run_silently(
        test_format("filter maximum --size 1 --nodata-out nan %s back.tif", copied_formats[_i]));
    GDALDatasetH input = raster_open(sample_terrain());
    GDALDatasetH back = raster_open("back.tif");
    assert_same_georeferencing(back, input);
    const ref_job job = job_for(raster_band(input, 1), clplace_step_box(CLPLACE_OP_MAXIMUM, 1));
    assert_matches_reference(raster_band(back, 1), &job);
    GDALClose(back);
    GDALClose(input);
}
END_TEST

START_TEST(a_coordinate_system_goes_into_a_sidecar_or_is_refused)
{
    GDALDatasetH raster = raster_create("in.tif", GDT_Float32, 1, "");
    assert_gdal(GDALSetGeoTransform(raster, (double[]){14, 0.25, 0, 46, 0, -0.25}));
    assert_gdal(GDALSetProjection(raster, SRS_WKT_WGS84_LAT_LONG));
    assert_gdal(GDALSetRasterNoDataValue(GDALGetRasterBand(raster, 1), -9999));
    raster_set(GDALGetRasterBand(raster, 1), 40, -9999);
    GDALClose(raster);
    run_silently("filter " BLUR " in.tif out.xyz");
    raster = raster_open("in.tif");
    GDALDatasetH output = raster_open("out.xyz");
    assert_same_georeferencing(output, raster);
    ck_assert(raster_holes(output, 1)[40]);
    GDALClose(output);
    GDALClose(raster);
    if (GDALGetDriverByName("VICAR")) {
        translate("-a_srs EPSG:32633", "in.tif", "utm.tif");
        assert_refused("filter " BLUR " --format VICAR utm.tif out.vic", 2,
                       "VICAR cannot hold its coordinate system, WGS 84 / UTM zone 33N");
    }
}
END_TEST

START_TEST(stale_sidecars_go_and_other_files_stay)
{
    GDALClose(raster_create("in.tif", GDT_Float32, 1, ""));
    static const char *const names[] = {"out.tif", "out.tif.aux.xml", "out.tif.ovr", "out.tif.msk",
                                        "out.tfw", "out.prj",         "out.shp"};
    for (size_t i = 0; i < CLP_COUNT(names); i++)
        write_text(names[i], "old");
    assert_refused("filter " BLUR " in.tif out.tif", 1, "it exists");
    run_silently("filter " BLUR " in.tif out.tif --overwrite");
    ck_assert_str_eq(folder_listing(), "in.tif out.prj out.shp out.tif");
}
END_TEST

START_TEST(a_projection_file_is_replaced_only_with_its_raster)
{
    GDALClose(raster_create("in.tif", GDT_Float32, 1, ""));
    write_text("out.prj", "of a shapefile");
    const char *line = test_format("filter " BLUR " '%s' out.asc", sample_terrain());
    assert_refused(line, 1, "its sidecar 'out.prj' exists");
    run_silently(test_format("%s --overwrite", line));
    assert_contains(test_read_file("out.prj", NULL), "UTM");
    run_silently("filter " BLUR " in.tif out.asc --overwrite");
    ck_assert(!test_file_exists("out.prj"));
}
END_TEST

START_TEST(the_inputs_world_file_is_read_and_left_alone)
{
    GDALClose(raster_create("out.tiff", GDT_Float32, 1, ""));
    write_text("out.tfw", "2\n0\n0\n-2\n101\n199\n");
    write_text("out.tif", "old");
    check_raster("out.tiff", BLUR, clplace_step_gaussian(1.5));
    ck_assert_str_eq(folder_listing(), "out.tfw out.tif out.tiff");
}
END_TEST

static const struct {
    const char *driver;
    const char *path;
} cut_formats[] = {{"GTiff", "in.tif"}, {"PNG", "in.png"}, {"JPEG", "in.jpg"}, {"ENVI", "in.raw"}};

START_TEST(a_cut_off_file_is_refused)
{
    const char *path = cut_formats[_i].path;
    GDALDatasetH raster = raster_create("whole.tif", GDT_Byte, 1, "");
    GDALClose(GDALCreateCopy(GDALGetDriverByName(cut_formats[_i].driver), path, raster, TRUE, NULL,
                             NULL, NULL));
    GDALClose(raster);
    struct stat facts;
    ck_assert(stat(path, &facts) == 0 && truncate(path, facts.st_size - 100) == 0);
    assert_refused(test_format("filter " BLUR " %s out.tif", path), 1, "cut off");
}
END_TEST

START_TEST(a_stack_that_lost_its_last_page_is_refused)
{
    GDALClose(raster_create("in.tif", GDT_Byte, 1, ""));
    struct stat one_page;
    ck_assert_int_eq(stat("in.tif", &one_page), 0);
    GDALClose(raster_create("in.tif", GDT_Byte, 1, "APPEND_SUBDATASET=YES"));
    ck_assert_int_eq(truncate("in.tif", one_page.st_size), 0);
    assert_refused("filter " BLUR " in.tif out.tif", 1, "cut off");
}
END_TEST

START_TEST(a_band_beyond_any_disk_is_refused)
{
    write_text("in.vrt", "<VRTDataset rasterXSize='2000000000' rasterYSize='2000000000'>"
                         "<VRTRasterBand dataType='Float64'/></VRTDataset>");
    assert_refused("filter " BLUR " in.vrt out.tif", 1, "cannot write 'out.tif'");
    assert_refused("filter " BLUR " in.vrt out.npy", 1, "GiB, and its disk has");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    tcase_add_test(tests, the_description_survives);
    add_table_test(tests, a_difference_keeps_the_scale_but_not_the_offset, differences);
    tcase_add_test(tests, a_colour_profile_survives_in_a_tiff_and_stops_no_other_output);
    tcase_add_test(tests, control_points_survive);
    tcase_add_test(tests,
                   a_tiff_from_another_format_is_tiled_and_compressed_unless_co_says_otherwise);
    tcase_add_test(tests, a_format_that_cannot_hold_the_output_is_refused);
    add_table_test(tests, other_formats_keep_cells_holes_and_place, copied_formats);
    tcase_add_test(tests, a_coordinate_system_goes_into_a_sidecar_or_is_refused);
    tcase_add_test(tests, stale_sidecars_go_and_other_files_stay);
    tcase_add_test(tests, a_projection_file_is_replaced_only_with_its_raster);
    tcase_add_test(tests, the_inputs_world_file_is_read_and_left_alone);
    add_table_test(tests, a_cut_off_file_is_refused, cut_formats);
    tcase_add_test(tests, a_stack_that_lost_its_last_page_is_refused);
    tcase_add_test(tests, a_band_beyond_any_disk_is_refused);
}
