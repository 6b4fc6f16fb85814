/* A driver that is too old for the kernels, or for the processor, is named as such. */
#include "faults/rig.h"

static const char *const old_versions[] = {"opencl=1.0", "opencl=1.1", "opencl-c=1.1"};

START_TEST(a_device_before_opencl_1_2_is_excluded)
{
    rig_devices(test_format("type=gpu %s; type=gpu opencl=1.2 opencl-c=1.2", old_versions[_i]));
    clplace_runtime *runtime = rig_open(NULL);
    const clplace_device_info old = rig_describe(runtime, "gpu:0");
    ck_assert_int_eq(old.state, CLPLACE_STATE_EXCLUDED);
    assert_contains(old.reason, "needs 1.2");
    assert_ran(rig_run(runtime, &(rig_job){0}), "gpu:1", false);
    const rig_result named = rig_run(runtime, &(rig_job){.device = "gpu:0"});
    assert_ran(named, "cpu", true);
    assert_contains(named.report.fallback_reason, "needs 1.2");
    ck_assert_str_eq(rig_resolve(runtime, "all"), "gpu:1");
    ck_assert_int_eq(rig_calls("build 0"), 0);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(an_old_gpu_has_no_turn_among_workers_and_no_warm_up)
{
    rig_devices("type=gpu opencl=1.1; type=gpu");
    ck_assert_str_eq(RIG_CLI("devices", "--resolve", "auto", "--worker", "0").out, "gpu:1\n");
    ck_assert_int_eq(RIG_CLI("warm", "--device", "gpu:0").status, 0);
    ck_assert_int_eq(rig_calls("build 0"), 0);
}
END_TEST

START_TEST(of_two_listings_of_a_card_the_newer_one_counts)
{
    rig_devices("type=gpu vendor=amd pci=0:17:00.0 opencl=1.1; "
                "type=gpu vendor=amd pci=0:17:00.0 platform=rusticl");
    ck_assert_str_eq(rig_listed("gpu:0", "platform"), "rusticl");
}
END_TEST

START_TEST(an_old_cpu_driver_gives_way_or_is_the_error)
{
    rig_devices("type=cpu opencl=1.1; type=cpu platform=other");
    assert_ran(RIG_PROCESS(0), "cpu", false);
    ck_assert_int_eq(rig_calls("build 0"), 0);
    rig_devices("type=cpu opencl=1.1");
    const rig_result result = RIG_PROCESS(0);
    ck_assert_int_eq(result.status, CLPLACE_ERROR_NO_DEVICE);
    assert_contains(result.message, "needs 1.2");
}
END_TEST

START_TEST(a_pocl_that_does_not_know_the_processor_says_what_to_do)
{
    rig_devices("type=cpu build=unknown-cpu");
    const rig_result result = RIG_PROCESS(0);
    ck_assert_int_eq(result.status, CLPLACE_ERROR_BUILD);
    assert_contains(result.message, "too old for this processor");
    assert_contains(result.message, "install a newer PoCL");
    ck_assert_ptr_null(strstr(result.message, "POCL_CACHE_DIR"));
}
END_TEST

START_TEST(any_other_failed_build_on_pocl_names_its_cache)
{
    rig_devices("type=cpu build=fail");
    assert_contains(RIG_PROCESS(0).message, "POCL_CACHE_DIR");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, any_other_failed_build_on_pocl_names_its_cache);
    add_table_test(tests, a_device_before_opencl_1_2_is_excluded, old_versions);
    tcase_add_test(tests, an_old_gpu_has_no_turn_among_workers_and_no_warm_up);
    tcase_add_test(tests, of_two_listings_of_a_card_the_newer_one_counts);
    tcase_add_test(tests, an_old_cpu_driver_gives_way_or_is_the_error);
    tcase_add_test(tests, a_pocl_that_does_not_know_the_processor_says_what_to_do);
}
