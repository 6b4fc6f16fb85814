/* Real terrain and files as people save them, from the folder that CLPLACE_TEST_DATA names. */
#include "cli/operations.h"
#include "cli/rasters.h"

#include <math.h>

static const char *const terrains[] = {"hills_geographic", "mt_hood_30m_int16", "slovenia_1m",
                                       "slovenia_1m_holes", "utm15_1m"};

START_TEST(four_filters_match_the_reference_on_terrain)
{
    const char *path = test_data_path(test_format("dem/%s.tif", terrains[_i]));
    check_raster(path, "gaussian --sigma 5", clplace_step_gaussian(5));
    check_raster(path, "uniform --size 15", clplace_step_box(CLPLACE_OP_UNIFORM, 15));
    check_raster(path, "maximum --size 7", clplace_step_box(CLPLACE_OP_MAXIMUM, 7));
    clplace_step disk = clplace_step_default(CLPLACE_OP_MINIMUM);
    disk.disk = 3;
    check_raster(path, "minimum --disk 3", disk);
}
END_TEST

static const char *const rasters[] = {
    "other/cell_8bit.png",        "other/gray_16bit.png",      "text/nodata_9999.asc",
    "text/upper_case_header.asc", "tiff/all_nodata_9999.tif",  "tiff/bigtiff_bigendian.tif",
    "tiff/cog_internal_mask.tif", "tiff/cog_scale_offset.tif", "tiff/landsat_6band.tif",
    "tiff/lzw_pred3_f32.tif",     "tiff/nodata_3p4e38.tif",    "tiff/packbits_gray.tif",
    "tiff/rotated.tif",           "tiff/zstd_int16.tif",       "tiff/lzw_pred2_tiled_planar.tif",
};

START_TEST(every_raster_matches_the_reference)
{
    check_raster(test_data_path(rasters[_i]), "gaussian --sigma 1.5", clplace_step_gaussian(1.5));
}
END_TEST

/* Differences have NaN as their nodata, and their holes may grow. */
static void check_operation(const char *path, const operation *chosen)
{
    operation_prepare(chosen);
    run_silently(test_format("filter %s --overwrite '%s' out.tif", chosen->line, path));
    GDALDatasetH input = raster_open(path);
    GDALDatasetH output = raster_open("out.tif");
    for (int band = 1; band <= GDALGetRasterCount(input); band++) {
        ref_job job = operation_job(chosen, raster_band(input, band));
        job.input_nodata = raster_nodata(input, band);
        job.input_mask = raster_holes(input, band);
        job.output_nodata = chosen->is_difference ? NULL : job.input_nodata;
        assert_matches_reference(raster_band(output, band), &job);
        if (chosen->is_difference)
            ck_assert_double_nan(GDALGetRasterNoDataValue(GDALGetRasterBand(output, band), NULL));
    }
    GDALClose(output);
    GDALClose(input);
}

START_TEST(every_operation_matches_the_reference_on_terrain)
{
    const char *name = terrains[(size_t)_i % CLP_COUNT(terrains)];
    check_operation(test_data_path(test_format("dem/%s.tif", name)), &operations[_i]);
}
END_TEST

START_TEST(every_raster_takes_other_operations_too)
{
    for (int i = 0; i < 3; i++)
        check_operation(test_data_path(rasters[_i]), &operations[(3 * _i + i) % OPERATION_COUNT]);
}
END_TEST

START_TEST(land_cover_takes_only_filters_that_pick_a_cell)
{
    const char *path = test_data_path("tiff/palette_landcover.tif");
    assert_refused(test_format("filter uniform --size 3 '%s' out.tif", path), 1, "palette");
    assert_refused(test_format("filter std --size 3 '%s' out.tif", path), 1, "palette");
    check_raster(path, "maximum --size 3", clplace_step_box(CLPLACE_OP_MAXIMUM, 3));
    check_raster(path, "median --size 3", clplace_step_box(CLPLACE_OP_MEDIAN, 3));
}
END_TEST

START_TEST(an_imagej_stack_is_a_volume)
{
    const char *path = test_data_path("tiff/stack_imagej.tif");
    assert_contains(run_clplace(test_format("filter gaussian --sigma 1.5 '%s' out.tif", path)).err,
                    "ImageJ's labels");
    const ref_job job = job_for(raster_stack(path), clplace_step_gaussian(1.5));
    ck_assert_int_eq(job.shape[0], 30);
    assert_matches_reference(raster_stack("out.tif"), &job);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    add_table_test(tests, four_filters_match_the_reference_on_terrain, terrains);
    add_table_test(tests, every_raster_matches_the_reference, rasters);
    add_table_test(tests, every_operation_matches_the_reference_on_terrain, operations);
    add_table_test(tests, every_raster_takes_other_operations_too, rasters);
    tcase_add_test(tests, land_cover_takes_only_filters_that_pick_a_cell);
    tcase_add_test(tests, an_imagej_stack_is_a_volume);
}
