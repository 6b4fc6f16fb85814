/* Nodata, masks, alpha bands, palettes and pages, on rasters made here. */
#include "cli/rasters.h"

#include <math.h>

#define BLUR "gaussian --sigma 1.5"

enum {
    CELLS = RASTER_ROWS * RASTER_COLUMNS,
    HOLE = 10 * RASTER_COLUMNS + 17
};

static void make_nodata_raster(GDALDataType type, double nodata)
{
    GDALDatasetH raster = raster_create("in.tif", type, 2, "COMPRESS=LZW");
    for (int i = 1; i <= 2; i++) {
        assert_gdal(GDALSetRasterNoDataValue(GDALGetRasterBand(raster, i), nodata));
        raster_set(GDALGetRasterBand(raster, i), HOLE + i - 1, nodata);
    }
    GDALClose(raster);
}

/* The last is a value that many results would round to. */
static const struct {
    GDALDataType type;
    double nodata;
} nodata_cases[] = {{GDT_Float32, NAN},
                    {GDT_Float32, -3.4e38},
                    {GDT_Float32, -9999.9},
                    {GDT_Int16, 32767},
                    {GDT_Int16, 50}};

START_TEST(nodata_is_left_out_and_survives)
{
    make_nodata_raster(nodata_cases[_i].type, nodata_cases[_i].nodata);
    check_raster("in.tif", BLUR, clplace_step_gaussian(1.5));
    check_raster("in.tif", "maximum --size 3", clplace_step_box(CLPLACE_OP_MAXIMUM, 3));
}
END_TEST

START_TEST(npy_gets_bands_first_and_nan_for_an_undeclared_nodata)
{
    make_nodata_raster(GDT_Float32, -9999);
    run_silently("filter maximum --size 1 in.tif out.npy");
    const array bands =
        npy_read("out.npy", (array){CLPLACE_FLOAT32, 3, {2, RASTER_ROWS, RASTER_COLUMNS}, NULL});
    ck_assert(isnan(array_get(bands, HOLE)) && isnan(array_get(bands, CELLS + HOLE + 1)));
    GDALDatasetH input = raster_open("in.tif");
    ck_assert_ldouble_eq(array_get(bands, CELLS + HOLE), array_get(raster_band(input, 2), HOLE));
    GDALClose(input);

    make_nodata_raster(GDT_Int16, -9999);
    assert_contains(run_clplace("filter maximum --size 3 in.tif a.npy").err,
                    "warning: the output's format cannot declare a nodata");
    run_silently("filter maximum --size 3 in.tif b.npy --quiet");
}
END_TEST

#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 5, 0)
START_TEST(nodata_of_64_bits_survives)
{
    GDALDatasetH raster = raster_create("in.tif", GDT_Int64, 1, "");
    assert_gdal(GDALSetRasterNoDataValueAsInt64(GDALGetRasterBand(raster, 1), INT64_MIN + 1));
    GDALClose(raster);
    run_silently("filter maximum --size 3 in.tif out.tif");
    raster = raster_open("out.tif");
    ck_assert_int_eq(GDALGetRasterNoDataValueAsInt64(GDALGetRasterBand(raster, 1), NULL),
                     INT64_MIN + 1);
    GDALClose(raster);
}
END_TEST
#endif

static int count_holes(const char *path)
{
    GDALDatasetH raster = raster_open(path);
    const uint8_t *holes = raster_holes(raster, 1);
    GDALClose(raster);
    int count = 0;
    for (int i = 0; i < CELLS; i++)
        count += holes[i];
    return count;
}

static void check_holes_follow_the_rule(void)
{
    run_silently("filter maximum --size 3 --nan propagate --alpha mask in.tif grown.tif");
    ck_assert_int_eq(count_holes("grown.tif"), 9);
    run_silently("filter maximum --size 3 --nan fill --alpha mask in.tif filled.tif");
    ck_assert_int_eq(count_holes("filled.tif"), 0);
}

START_TEST(a_mask_is_left_out_and_carried_over)
{
    GDALDatasetH raster = raster_create("in.tif", GDT_Byte, 3, "");
    assert_gdal(GDALCreateDatasetMaskBand(raster, GMF_PER_DATASET));
    GDALRasterBandH mask = GDALGetMaskBand(GDALGetRasterBand(raster, 1));
    assert_gdal(GDALFillRaster(mask, UINT8_MAX, 0));
    raster_set(mask, HOLE, 0);
    GDALClose(raster);
    check_raster("in.tif", BLUR, clplace_step_gaussian(1.5));
    ck_assert_str_eq(folder_listing(), "in.tif out.tif");
    check_holes_follow_the_rule();
    assert_refused("filter " BLUR " in.tif out.npy", 2, "give --nodata-out or a float --dtype");
}
END_TEST

START_TEST(alpha_is_left_out_and_carried_over)
{
    GDALDatasetH input = raster_create("in.tif", _i ? GDT_Float32 : GDT_Byte, 2, "ALPHA=YES");
    raster_set(GDALGetRasterBand(input, 2), HOLE, 0);
    ref_job job = job_for(raster_band(input, 1), clplace_step_gaussian(1.5));
    const array alpha = raster_band(input, 2);
    const uint8_t holes[CELLS] = {[HOLE] = 1};
    job.input_mask = holes;
    GDALClose(input);

    run_silently("filter " BLUR " --alpha mask in.tif out.tif");
    GDALDatasetH output = raster_open("out.tif");
    assert_matches_reference(raster_band(output, 1), &job);
    assert_same_array(raster_band(output, 2), alpha);
    ck_assert_int_eq(GDALGetRasterColorInterpretation(GDALGetRasterBand(output, 2)), GCI_AlphaBand);
    GDALClose(output);
    if (alpha.type == CLPLACE_UINT8)
        check_holes_follow_the_rule();
}
END_TEST

START_TEST(a_fourth_band_does_not_become_alpha)
{
    GDALDatasetH raster = raster_create("in.tif", GDT_Byte, 4, "PHOTOMETRIC=MINISBLACK");
    raster_set(GDALGetRasterBand(raster, 4), HOLE, 0);
    GDALClose(raster);
    check_raster("in.tif", "minimum --size 3", clplace_step_box(CLPLACE_OP_MINIMUM, 3));
}
END_TEST

START_TEST(bands_of_a_vrt_keep_their_own_type_and_nodata)
{
    make_nodata_raster(GDT_Int16, -1);
    const char *band = "<SimpleSource><SourceFilename relativeToVRT='1'>in.tif</SourceFilename>"
                       "</SimpleSource></VRTRasterBand>";
    write_text("in.vrt",
               test_format("<VRTDataset rasterXSize='34' rasterYSize='21'>"
                           "<VRTRasterBand dataType='Int16'><NoDataValue>-1</NoDataValue>%s"
                           "<VRTRasterBand dataType='Float32'>%s</VRTDataset>",
                           band, band));
    run_silently("filter maximum --size 1 in.vrt out.tif");
    GDALDatasetH output = raster_open("out.tif");
    ck_assert_ldouble_nan(array_get(raster_band(output, 1), HOLE));
    ck_assert_ldouble_eq(array_get(raster_band(output, 2), HOLE), -1);
    GDALClose(output);
    assert_refused("filter maximum --size 1 --dtype int16 in.vrt x.tif", 2,
                   "bands differ in nodata");
    ck_assert_int_eq(remove("in.tif"), 0);
    assert_refused("filter maximum --size 1 in.vrt x.tif", 1, "in.tif: No such file");
}
END_TEST

START_TEST(a_palette_is_kept_and_never_averaged)
{
    GDALDatasetH raster = raster_create("in.tif", GDT_Byte, 1, "");
    GDALColorTableH table = GDALCreateColorTable(GPI_RGB);
    GDALSetColorEntry(table, 7, &(GDALColorEntry){10, 200, 30, 255});
    assert_gdal(GDALSetRasterColorTable(GDALGetRasterBand(raster, 1), table));
    GDALDestroyColorTable(table);
    GDALClose(raster);
    assert_refused("filter maximum --size 3 ! " BLUR " in.tif out.tif", 1,
                   "indices into a palette");
    check_raster("in.tif", "maximum --size 3", clplace_step_box(CLPLACE_OP_MAXIMUM, 3));
    raster = raster_open("out.tif");
    ck_assert_int_eq(
        GDALGetColorEntry(GDALGetRasterColorTable(GDALGetRasterBand(raster, 1)), 7)->c2, 200);
    GDALClose(raster);
}
END_TEST

START_TEST(a_grey_ramp_is_no_palette)
{
    GDALClose(raster_create("in.tif", GDT_Byte, 1, "PHOTOMETRIC=MINISWHITE"));
    check_raster("in.tif", BLUR, clplace_step_gaussian(1.5));
}
END_TEST

START_TEST(pages_make_a_volume_if_they_are_alike)
{
    for (int page = 0; page < 3; page++)
        GDALClose(raster_create("in.tif", GDT_Float32, 1, page ? "APPEND_SUBDATASET=YES" : ""));
    run_silently("filter " BLUR " in.tif out.tif");
    const ref_job job = job_for(raster_stack("in.tif"), clplace_step_gaussian(1.5));
    assert_matches_reference(raster_stack("out.tif"), &job);
    assert_refused("filter " BLUR " in.tif out.asc", 2, "write .tif or .npy");

    GDALClose(raster_create("in.tif", GDT_Byte, 1, "APPEND_SUBDATASET=YES"));
    assert_refused("filter " BLUR " in.tif x.tif", 1, "page 4 differs from the first");
    check_raster("GTIFF_DIR:2:in.tif", BLUR, clplace_step_gaussian(1.5));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    add_table_test(tests, nodata_is_left_out_and_survives, nodata_cases);
    tcase_add_test(tests, npy_gets_bands_first_and_nan_for_an_undeclared_nodata);
#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 5, 0)
    tcase_add_test(tests, nodata_of_64_bits_survives);
#endif
    tcase_add_test(tests, a_mask_is_left_out_and_carried_over);
    tcase_add_loop_test(tests, alpha_is_left_out_and_carried_over, 0, 2);
    tcase_add_test(tests, a_fourth_band_does_not_become_alpha);
    tcase_add_test(tests, bands_of_a_vrt_keep_their_own_type_and_nodata);
    tcase_add_test(tests, a_palette_is_kept_and_never_averaged);
    tcase_add_test(tests, a_grey_ramp_is_no_palette);
    tcase_add_test(tests, pages_make_a_volume_if_they_are_alike);
}
