/* `clplace calibrate`, `clplace plan` and --split. */
#include "cli/folders.h"
#include "placement/simulation.h"

#ifdef CLI_HAS_GDAL
#include "cli/rasters.h"
#endif

#include <stdlib.h>

/* The JSON that the command prints. */
static const char *printed(const char *line)
{
    const test_process run = run_clplace(test_format("%s --json", line));
    ck_assert_msg(run.status == 0, "%s", run.err);
    return run.out;
}

static const char *chosen(const char *line, const char *field)
{
    return rig_field(rig_field(printed(test_format("plan %s", line)), NULL, "chosen"), NULL, field);
}

START_TEST(calibration_gives_forecasts_until_the_driver_changes)
{
    static const char *const subjects[] = {
        "upload",    "download", "separable", "long-gaussian", "box-sum",       "box-extreme",
        "footprint", "weights",  "std",       "small-rank",    "large-rank",    "convert",
        "matmul",    "matvec",   "open",      "build",         "matmul-float64"};
    simulate("type=cpu");
    write_tiles(1);
    ck_assert_str_eq(chosen(MAXIMUM "a.npy out.npy", "predicted_seconds"), "null");
    const char *fits = rig_field(printed("calibrate --seconds 0.5"), NULL, "fits");
    for (size_t i = 0; i < CLP_COUNT(subjects); i++)
        assert_contains(fits, test_format("\"subject\":\"%s\"", subjects[i]));
    assert_contains(fits, "\"link\":\"shared\"");

    const char *forecast = chosen(MAXIMUM "a.npy out.npy", "predicted_seconds");
    ck_assert(strtod(forecast, NULL) > 0 && !test_file_exists("out.npy"));
    ck_assert_str_eq(rig_field(printed(MAXIMUM "a.npy out.npy"), NULL, "predicted_seconds"),
                     forecast);

    simulate("type=cpu driver=2.0");
    ck_assert_str_eq(chosen(MAXIMUM "a.npy out.npy", "predicted_seconds"), "null");
}
END_TEST

START_TEST(a_device_that_fails_is_reported_and_the_others_are_calibrated)
{
    simulate("type=gpu launch=wrong;type=cpu build=fail program=filters");
    const test_process run = run_clplace("calibrate --seconds 0.1");
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.out, "cpu     upload          shared");
    assert_contains(run.err, "not calibrated: gpu:0 (Simulated 0): it returns wrong numbers");
    assert_contains(run.err, "cpu: matmul is not calibrated");
    ck_assert_ptr_nonnull(rig_cached("profiles/*/costs.json")[0]);
    ck_assert_ptr_null(rig_cached("profiles/*/costs.json")[1]);
    ck_assert_int_eq(run_clplace("calibrate --device gpu:0").status, 1);
}
END_TEST

START_TEST(a_plan_runs_nothing_and_gives_reasons)
{
    simulate("type=gpu;type=gpu");
    write_tiles(1);
    npy_write("m.npy", ARRAY_2D(CLPLACE_FLOAT32, 30, 30));
    const char *table = run_clplace("plan " MAXIMUM "--split halo --device all a.npy out.npy").out;
    assert_contains(table, "* halo  ");
    assert_contains(table, "gpu:0 50%, gpu:1 50%\n");
    assert_contains(table, "  tensor    left out: it has no matrix");
    ck_assert_str_eq(chosen("matmul --split tensor m.npy m.npy c.npy", "devices"),
                     "[\"gpu:0\",\"gpu:1\",\"cpu\"]");
    ck_assert_str_eq(chosen(MAXIMUM "--device all --output-dir out a.npy m.npy", "split"), "data");
    ck_assert_str_eq(chosen(MAXIMUM "--output-dir out a.npy m.npy", "split"), "none");
    ck_assert_str_eq(folder_listing(), "a.npy cache calls m.npy");
    ck_assert_str_eq(test_read_file("calls", NULL), "");
}
END_TEST

START_TEST(wrong_usage_is_refused)
{
    simulate("type=cpu");
    write_tiles(1);
    assert_refused("plan", 2, "expected 'filter' or 'matmul'");
    assert_refused("plan devices", 2, "expected 'filter' or 'matmul'");
    assert_refused("plan filter gaussian --sigma -1 a.npy b.npy", 2, "sigma");
    assert_refused("plan " MAXIMUM "gone.npy b.npy", 1, "cannot read 'gone.npy'");
    assert_refused(MAXIMUM "--split thirds a.npy b.npy", 2, "unknown strategy 'thirds'");
    assert_refused(MAXIMUM "--split halo --no-fallback a.npy b.npy", 2, "only one device");
    setenv("CLPLACE_CACHE_DIR", "a.npy/cache", 1);
    assert_refused("calibrate", 1, "cannot write a.npy/cache");
    assert_refused("calibrate --seconds 0", 2, "more than 0 seconds");
    assert_refused("calibrate --seconds nan", 2, "more than 0 seconds");
}
END_TEST

static void assert_split(const char *report, const char *split)
{
    ck_assert_str_eq(rig_field(report, NULL, "split"), split);
    assert_contains(rig_field(report, NULL, "devices"), "gpu:0");
    assert_contains(rig_field(report, NULL, "devices"), "gpu:1");
}

START_TEST(files_are_split)
{
    simulate_cards("", "", "");
    write_tiles(2);
    assert_split(printed(MAXIMUM "--device all --split halo a.npy halo.npy"), "halo");
    assert_filtered("halo.npy", 0);
    assert_split(
        printed(MAXIMUM "! minimum --size 1 --device all --split pipeline b.npy piped.npy"),
        "pipeline");
    assert_filtered("piped.npy", 1);
    const test_process run =
        run_folder(MAXIMUM "--split data --output-dir out a.npy b.npy", "out/a.npy out/b.npy||");
    assert_split(run.out, "data");
    ck_assert_str_eq(run.err, "");
    assert_filtered("out/b.npy", 1);
}
END_TEST

START_TEST(the_files_go_to_the_gpus_that_the_plan_names)
{
    simulate_cards("", "", "");
    setenv("FAULTS_DEVICES", "type=gpu name=Card;type=integrated name=Card;type=cpu name=Card", 1);
    write_tiles(2);
    const char *line = MAXIMUM "--device all --output-dir out a.npy b.npy";
    assert_split(rig_field(printed(test_format("plan %s", line)), NULL, "chosen"), "data");
    ck_assert_str_eq(chosen(test_format("%s --jobs 2", line), "devices"), "[\"gpu:0\"]");
    assert_split(run_folder(line, "out/a.npy out/b.npy||").out, "data");
}
END_TEST

#ifdef CLI_HAS_GDAL
START_TEST(bands_are_split)
{
    simulate_cards("", "", "");
    start_raster_test();
    GDALClose(raster_create("in.tif", GDT_Float32, 5, ""));
    clplace_step step = STEP(MAXIMUM, .size = PAIR(3, 5), .axes = PAIR(-1, 0));
    check_raster("in.tif", "maximum --size 3,5 --axes -1,0 --device all --split data", step);
    assert_split(printed(MAXIMUM "--device all --split data in.tif again.tif"), "data");
    assert_refused(MAXIMUM "--axes 2 in.tif bad.tif", 2, "axis 2 of an array of rank 2");
}
END_TEST
#endif

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_test_folder, NULL);
    tcase_add_test(tests, calibration_gives_forecasts_until_the_driver_changes);
    tcase_add_test(tests, a_device_that_fails_is_reported_and_the_others_are_calibrated);
    tcase_add_test(tests, a_plan_runs_nothing_and_gives_reasons);
    tcase_add_test(tests, wrong_usage_is_refused);
    tcase_add_test(tests, files_are_split);
    tcase_add_test(tests, the_files_go_to_the_gpus_that_the_plan_names);
#ifdef CLI_HAS_GDAL
    tcase_add_test(tests, bands_are_split);
#endif
}
