/* Selectors, their spellings, and the ways to keep a process off a GPU. */
#include "faults/rig.h"

#include <stdlib.h>

/* NVIDIA's driver lists its cards against the order of their addresses: gpu:2, then gpu:0. */
static const char mixed[] = "type=gpu vendor=nvidia pci=0:b3:00.0; type=gpu vendor=nvidia "
                            "pci=0:17:00.0; type=gpu vendor=amd pci=0:65:00.0;"
                            "type=integrated vendor=intel; type=integrated vendor=apple";

START_TEST(selectors_resolve_and_are_spelled_for_other_tools)
{
    /* The selector, and then its spellings in the order of clplace_spelling. */
    static const char *const cases[][5] = {
        {"", "gpu:0", "cuda:1", "1", "0:1"},
        {" Auto ", "gpu:0", "cuda:1", "1", "0:1"},
        {"GPU", "gpu:0", "cuda:1", "1", "0:1"},
        {"nvidia", "gpu:0", "cuda:1", "1", "0:1"},
        {"cuda:0", "gpu:2", "cuda:0", "0", "0:0"},
        {"2", "gpu:2", "cuda:0", "0", "0:0"},
        {"pci:0000:B3:00.0", "gpu:2", "cuda:0", "0", "0:0"},
        {"pci:65:00.0", "gpu:1", "cuda:0", "0", "1:0"},
        {"amd", "gpu:1", "cuda:0", "0", "1:0"},
        {"opencl:1:0", "gpu:1", "cuda:0", "0", "1:0"},
        {"intel:0", "gpu:3", "xpu:0", "0", "2:0"},
        {"mps", "gpu:4", "mps", "mps", "3:0"},
        {"cpu", "cpu", "cpu", "cpu", "4:0"},
        {"disk", "disk", "cpu", "disk", "4:0"},
        {"gpu:2 , cpu,gpu:0,2", "gpu:2,cpu,gpu:0", "cuda:0,cpu,cuda:1", "0,cpu,1", "0:0,4:0,0:1"},
        {"all,-nvidia,-gpu:4", "gpu:1,gpu:3", "cuda:0,xpu:0", "0,0", "1:0,2:0"},
        {"all,-gpu", "cpu", "cpu", "cpu", "4:0"},
    };
    rig_devices(mixed);
    clplace_runtime *runtime = rig_open(NULL);
    for (size_t i = 0; i < CLP_COUNT(cases); i++) {
        for (int spelling = 0; spelling < 4; spelling++) {
            char text[64];
            assert_ok(clplace_device_resolve(runtime, cases[i][0], (clplace_spelling)spelling, text,
                                             sizeof text));
            ck_assert_msg(strcmp(text, cases[i][1 + spelling]) == 0, "'%s' in spelling %d is %s",
                          cases[i][0], spelling, text);
        }
    }
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_device_that_does_not_exist_is_an_error_that_lists_the_others)
{
    static const char *const absent[] = {"5",          "gpu:5",     "cuda:2",    "pci:0:66:00.0",
                                         "opencl:0:2", "cpu,amd:1", "all,-gpu:9"};
    rig_devices(mixed);
    clplace_runtime *runtime = rig_open(NULL);
    for (size_t i = 0; i < CLP_COUNT(absent); i++)
        assert_contains(rig_resolve(runtime, absent[i]), "this machine has gpu:0 (Simulated 1), ");
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(malformed_selectors_are_refused_when_the_runtime_opens)
{
    const char *const malformed[] = {
        "gpu:",   "gpu:-1",     "gpu:1x",      "gpu 1",    "gpu:99999999999999999999",
        "-1",     "tpu",        "cpu:0",       "opencl:1", "opencl",
        "pci:65", "pci:1:20.0", "pci:100:0.0", "gpu:0,",   ",",
        "all,-",  "auto,cpu",   "disk,gpu",    "gpu:1.0",  test_format("%0500d", 1),
    };
    for (size_t i = 0; i < 2 * CLP_COUNT(malformed); i++) {
        clplace_runtime_options options = clplace_runtime_options_default();
        *(i % 2 ? &options.device : &options.visible_devices) = malformed[i / 2];
        clplace_runtime *runtime = NULL;
        ck_assert_msg(clplace_runtime_open(&options, &runtime) == CLPLACE_ERROR_ARGUMENT,
                      "'%s' was accepted", malformed[i / 2]);
        assert_contains(clplace_error_message(), "selector");
    }
}
END_TEST

START_TEST(without_a_gpu_only_asking_for_one_is_a_fallback)
{
    rig_devices("");
    assert_ran(RIG_PROCESS(.device = "auto", .no_fallback = true), "cpu", false);
    assert_ran(RIG_PROCESS(.device = "all"), "cpu", false);
    assert_ran(RIG_PROCESS(.device = "gpu"), "cpu", true);
    assert_ran(RIG_PROCESS(.device = "cuda"), "cpu", true);
    ck_assert_int_eq(RIG_PROCESS(.device = "gpu", .no_fallback = true).status,
                     CLPLACE_ERROR_NO_DEVICE);
}
END_TEST

START_TEST(visible_devices_keep_their_numbers)
{
    rig_devices(mixed);
    setenv("CLPLACE_VISIBLE_DEVICES", "2,intel", 1);
    clplace_runtime *runtime = rig_open(NULL);
    ck_assert_str_eq(rig_resolve(runtime, "auto"), "gpu:2");
    ck_assert_str_eq(rig_resolve(runtime, "all,cpu"), "gpu:2,gpu:3,cpu");
    ck_assert_str_eq(rig_resolve(runtime, "amd"), "cpu");
    assert_contains(rig_resolve(runtime, "gpu:0"), "not among the visible devices");
    ck_assert_int_eq(rig_describe(runtime, "gpu:0").state, CLPLACE_STATE_EXCLUDED);
    clplace_runtime_release(runtime);

    clplace_runtime_options options = clplace_runtime_options_default();
    options.visible_devices = "cpu";
    runtime = rig_open(&options);
    assert_ran(rig_run(runtime, &(rig_job){0}), "cpu", false);
    clplace_runtime_release(runtime);
}
END_TEST

static const char *const absent_gpus[] = {"0", "1,cuda:0", "pci:65:00.0", "all,-gpu:1"};

START_TEST(a_machine_without_a_gpu_has_none_to_hide_or_disable)
{
    rig_devices("");
    setenv("CLPLACE_VISIBLE_DEVICES", absent_gpus[_i], 1);
    clplace_runtime *runtime = rig_open(NULL);
    assert_ok(clplace_gpu_disable(runtime, absent_gpus[_i]));
    assert_ran(rig_run(runtime, &(rig_job){0}), "cpu", false);
    ck_assert_str_eq(rig_resolve(runtime, "all,-gpu:1"), "cpu");
    assert_contains(rig_resolve(runtime, "gpu:0"), "there is no device gpu:0");
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(among_gpus_a_visible_one_that_does_not_exist_is_a_mistake)
{
    rig_devices("type=gpu");
    setenv("CLPLACE_VISIBLE_DEVICES", "1", 1);
    assert_contains(RIG_PROCESS(0).message, "visible devices: there is no device 1");
}
END_TEST

static int gpu_is_active(clplace_runtime *runtime)
{
    int active = -1;
    assert_ok(clplace_gpu_is_active(runtime, &active));
    return active;
}

START_TEST(a_disabled_gpu_is_gone_from_every_runtime)
{
    rig_devices("type=gpu; type=gpu");
    clplace_runtime *first = rig_open(NULL);
    clplace_runtime *second = rig_open(NULL);
    ck_assert_int_eq(clplace_gpu_disable(first, "cpu"), CLPLACE_ERROR_ARGUMENT);
    assert_ok(clplace_gpu_disable(first, "gpu:0"));
    ck_assert_str_eq(rig_resolve(second, "auto"), "gpu:1");
    ck_assert_int_eq(gpu_is_active(second), 1);

    assert_ok(clplace_gpu_disable(first, NULL));
    ck_assert_int_eq(gpu_is_active(second), 0);
    ck_assert_int_eq(rig_describe(second, "gpu:1").state, CLPLACE_STATE_EXCLUDED);
    assert_ran(rig_run(second, &(rig_job){0}), "cpu", false);
    assert_ran(rig_run(second, &(rig_job){.device = "gpu:1"}), "cpu", true);
    clplace_runtime_release(first);
    clplace_runtime_release(second);
}
END_TEST

START_TEST(the_program_resolves_selectors)
{
    rig_devices("type=gpu; type=gpu vendor=nvidia");
    ck_assert_str_eq(RIG_CLI("devices", "--resolve", "cuda").out, "gpu:1\n");
    ck_assert_str_eq(RIG_CLI("devices", "--resolve", "1", "--as", "torch").out, "cuda:0\n");
    ck_assert_str_eq(RIG_CLI("devices", "--resolve", "auto", "--worker", "3").out, "gpu:1\n");
    const test_process lacking = RIG_CLI("devices", "--resolve", "amd", "--json");
    ck_assert_str_eq(rig_field(lacking.out, NULL, "resolved"), "cpu");
    assert_contains(lacking.err, "warning: there is no GPU for 'amd'");
    ck_assert_int_eq(RIG_CLI("devices", "--resolve", "0", "--as", "torch").status, 1);
    ck_assert_int_eq(RIG_CLI("devices", "--resolve", "gpu:2").status, 1);
    ck_assert_int_eq(RIG_CLI("devices", "--resolve", "gnu").status, 2);
    ck_assert_int_eq(RIG_CLI("devices", "--as", "torch").status, 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, selectors_resolve_and_are_spelled_for_other_tools);
    tcase_add_test(tests, a_device_that_does_not_exist_is_an_error_that_lists_the_others);
    tcase_add_test(tests, malformed_selectors_are_refused_when_the_runtime_opens);
    tcase_add_test(tests, without_a_gpu_only_asking_for_one_is_a_fallback);
    tcase_add_test(tests, visible_devices_keep_their_numbers);
    add_table_test(tests, a_machine_without_a_gpu_has_none_to_hide_or_disable, absent_gpus);
    tcase_add_test(tests, among_gpus_a_visible_one_that_does_not_exist_is_a_mistake);
    tcase_add_test(tests, a_disabled_gpu_is_gone_from_every_runtime);
    tcase_add_test(tests, the_program_resolves_selectors);
}
