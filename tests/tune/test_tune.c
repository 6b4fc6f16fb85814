/* The command, with candidates that are made to win, to be wrong, to crash and to hang. */
#include "faults/rig.h"
#include "matmul/product.h"

#include <stdio.h>
#include <stdlib.h>

#define TUNE(...) RIG_CLI("tune", "--size", "48", __VA_ARGS__)

static void rig_sabotage(const char *devices, const char *rules)
{
    rig_devices(devices);
    setenv("OPENCL_LAYERS", test_variable("CLPLACE_TEST_SABOTAGE_LAYER"), 1);
    setenv("SABOTAGE", rules, 1);
}

/* Rules for the GPU's separable kernel, which has 4 rows by default. */
#define ROWS(count) "-DROWS=" #count " "
#define OTHERS "-DROWS="

START_TEST(a_winner_is_stored_used_and_forgotten)
{
    rig_sabotage("type=gpu doubles=0", "slow:" ROWS(4) ";spare:" ROWS(8) ";fail:" OTHERS ";");
    ck_assert_int_eq(TUNE("--device", "gpu", "--only", "network").status, 0);
    const char *stored = rig_cached("profiles/*/tuning.json")[0];
    const char *costs =
        test_format("%.*s/costs.json", (int)(strrchr(stored, '/') - stored), stored);
    test_write_file(costs, "", 0); /* tune only asks whether there is one */

    const test_process tuned = TUNE("--device", "gpu", "--only", "separable", "--json");
    ck_assert_msg(tuned.status == 0, "%s", tuned.err);
    assert_contains(tuned.err, "kept separable rows 4 -> 8");
    assert_contains(tuned.err, "rejected separable rows 8 -> 2");
    assert_contains(tuned.err, "run 'clplace calibrate' again");
    ck_assert_str_eq(rig_field(tuned.out, "gpu:0", "tuning"), "{\"separable\":{\"rows\":8}}");
    ck_assert_str_eq(rig_field(tuned.out, "gpu:0", "finished"), "true");

    setenv("SABOTAGE", "fail:" ROWS(4) ";", 1);
    ck_assert_int_eq(remove(costs), 0);
    assert_ran(RIG_PROCESS(0), "gpu:0", false);
    const test_process forgotten = RIG_CLI("tune", "--forget", "--json");
    ck_assert_str_eq(rig_field(forgotten.out, "gpu:0", "changed"), "true");
    ck_assert_str_eq(rig_field(forgotten.out, "gpu:0", "needs_calibration"), "false");
    ck_assert_str_eq(rig_field(forgotten.out, "cpu", "changed"), "false");
    setenv("SABOTAGE", "fail:" ROWS(8) ";", 1);
    assert_ran(RIG_PROCESS(0), "gpu:0", false);
    ck_assert_ptr_null(rig_cached("profiles/*/tuning.json")[0]);
}
END_TEST

START_TEST(bad_candidates_are_rejected_and_leave_no_record)
{
    rig_sabotage("type=gpu", "slow:" ROWS(4) ";skimp:" ROWS(8) ";abort:" OTHERS ";");
    const test_process tuned = TUNE("--device", "gpu", "--only", "separable");
    ck_assert_msg(tuned.status == 0, "%s", tuned.err);
    assert_contains(tuned.err, "rejected separable rows 4 -> 8: a wrong result");
    assert_contains(tuned.err, "rejected separable rows 4 -> 2: it crashed");
    assert_contains(tuned.out, "kept 0 of 2");
    ck_assert_str_eq(rig_listed("gpu:0", "state"), "untested");
    ck_assert_ptr_null(rig_cached("health/*/*")[0]);
}
END_TEST

START_TEST(the_samples_of_long_weights_reach_their_kernel_on_a_gpu)
{
    rig_sabotage("type=gpu doubles=0", "spare:" ROWS(4) ";fail:" OTHERS ";");
    const test_process tuned = TUNE("--device", "gpu", "--only", "long_separable", "--json");
    ck_assert_msg(tuned.status == 0, "%s", tuned.err);
    assert_contains(tuned.err, "rejected long_separable rows 4 -> 8");
}
END_TEST

START_TEST(a_winner_must_also_work_in_float64)
{
    rig_sabotage("type=gpu",
                 "slow:" ROWS(4) ";fail:-DCELL_BITS=64 ;spare:" ROWS(8) ";fail:" OTHERS ";");
    const test_process tuned = TUNE("--device", "gpu", "--only", "separable", "--json");
    assert_contains(rig_field(tuned.out, "gpu:0", "candidates"),
                    "\"rows\":8}},\"verdict\":\"failed\"");
    ck_assert_str_eq(rig_field(tuned.out, "gpu:0", "tuning"), "{}");
}
END_TEST

START_TEST(a_back_end_that_fails_gives_way_to_the_other)
{
    product_require_clblast();
    rig_devices("type=gpu doubles=0 build=fail program=clblast");
    const test_process tuned = TUNE("--device", "gpu", "--only", "backend", "--json");
    ck_assert_msg(tuned.status == 0, "%s", tuned.err);
    ck_assert_str_eq(rig_field(tuned.out, "gpu:0", "tuning"),
                     "{\"backend\":{\"prefers_clblast\":0}}");

    rig_devices("type=gpu doubles=0 build=abort program=clblast");
    clplace_runtime *runtime = rig_open(NULL);
    const clplace_report report = product_check(runtime, (product){.m = 9, .n = 8, .k = 7});
    ck_assert_str_eq(report.devices, "gpu:0");
    ck_assert_str_eq(report.backend, "native");
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_hang_ends_with_the_budget)
{
    rig_sabotage("type=gpu", "hang:" OTHERS ";");
    const test_process tuned =
        TUNE("--device", "gpu", "--only", "separable", "--seconds", "0.5", "--json");
    ck_assert_msg(tuned.status == 0, "%s", tuned.err);
    ck_assert_str_eq(rig_field(tuned.out, "gpu:0", "finished"), "false");
    assert_contains(rig_field(tuned.out, "gpu:0", "candidates"), "out_of_time");
}
END_TEST

START_TEST(a_broken_device_is_named_and_stops_no_other)
{
    rig_sabotage("type=gpu launch=wrong program=filters trials=pass; type=gpu",
                 "spare:" ROWS(4) ";fail:" OTHERS ";");
    const test_process tuned = TUNE("--device", "all", "--only", "separable", "--json");
    ck_assert_int_eq(tuned.status, 1);
    assert_contains(rig_field(tuned.out, "gpu:0", "error"),
                    "present schedule fails: a wrong result");
    ck_assert_str_eq(rig_field(tuned.out, "gpu:1", "finished"), "true");
}
END_TEST

START_TEST(a_cache_folder_that_cannot_be_written_fails_before_any_work)
{
    rig_devices("type=cpu");
    setenv("CLPLACE_CACHE_DIR", "/dev/null/cache", 1);
    const test_process tuned = RIG_CLI("tune");
    ck_assert_int_eq(tuned.status, 1);
    assert_contains(tuned.err, "cannot write /dev/null/cache");
    ck_assert_int_eq(rig_calls("build 0"), 0);
}
END_TEST

static const char *const wrong_usage[][3] = {
    {"--seconds=0", "--json", "--seconds"}, {"--seconds=nan", "--json", "--seconds"},
    {"--size=1", "--json", "--size"},       {"--only=box,mat", "--json", "'mat' is none of"},
    {"--only=", "--json", "'' is none of"}, {"--only=box", "--forget", "--only"},
};

START_TEST(wrong_usage_is_refused)
{
    const test_process tuned = RIG_CLI("tune", wrong_usage[_i][0], wrong_usage[_i][1]);
    ck_assert_int_eq(tuned.status, 2);
    assert_contains(tuned.err, wrong_usage[_i][2]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_winner_is_stored_used_and_forgotten);
    tcase_add_test(tests, bad_candidates_are_rejected_and_leave_no_record);
    tcase_add_test(tests, the_samples_of_long_weights_reach_their_kernel_on_a_gpu);
    tcase_add_test(tests, a_winner_must_also_work_in_float64);
    tcase_add_test(tests, a_back_end_that_fails_gives_way_to_the_other);
    tcase_add_test(tests, a_hang_ends_with_the_budget);
    tcase_add_test(tests, a_broken_device_is_named_and_stops_no_other);
    tcase_add_test(tests, a_cache_folder_that_cannot_be_written_fails_before_any_work);
    add_table_test(tests, wrong_usage_is_refused, wrong_usage);
}
