/* Drivers that hang or crash while the devices are listed. */
#include "faults/rig.h"

#include "base/clock.h"
#include "measure/ab_runtime.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define NVIDIA "type=gpu vendor=nvidia pci=0:17:00.0 name=N"
#define AMD "type=gpu vendor=amd pci=0:65:00.0 name=A"

static void set_short_deadline(void)
{
    setenv("CLPLACE_DRIVER_TIMEOUT", "4", 1);
}

static void write_text(const char *path, const char *text)
{
    test_write_file(path, text, strlen(text));
}

/* Installs the mock beside PoCL, or alone. */
static void install_mock(bool has_pocl)
{
    const char *usual = getenv("OCL_ICD_VENDORS");
    ck_assert_int_eq(mkdir(test_path("vendors"), S_IRWXU), 0);
    write_text(test_path("vendors/mock.icd"), test_variable("CLPLACE_TEST_MOCK_ICD"));
    if (has_pocl && !usual)
        test_skip("PoCL is not installed in the usual place");
    if (has_pocl)
        write_text(test_path("vendors/pocl.icd"),
                   test_read_file(test_format("%s/pocl.icd", usual), NULL));
    write_text(test_path("calls"), "");
    setenv("OCL_ICD_VENDORS", test_path("vendors"), 1);
    setenv("MOCK_ICD_LOG", test_path("calls"), 1);
    setenv("CLPLACE_CACHE_DIR", test_path("cache"), 1);
    setenv("TMPDIR", test_path("cache"), 1);
    set_short_deadline();
}

static const char *const platform_hangs[] = {"devices", "info"};

START_TEST(a_platform_that_hangs_costs_one_deadline_and_keeps_its_numbers)
{
    rig_devices(NVIDIA ";" AMD);
    ck_assert_str_eq(rig_listed("gpu:1", "name"), "A");
    rig_devices(test_format(NVIDIA " hang=%s;" AMD, platform_hangs[_i]));
    set_short_deadline();
    const char *listing = RIG_CLI("devices", "--json").out;
    ck_assert_str_eq(rig_field(listing, "gpu:0", "state"), "failed");
    assert_contains(rig_field(listing, "gpu:0", "reason"), "'NVIDIA Corporation' hung for 4 s");
    ck_assert_str_eq(rig_field(listing, "gpu:1", "name"), "A");

    unsetenv("CLPLACE_DRIVER_TIMEOUT");
    const rig_result result = RIG_PROCESS(.uses_helper = true);
    assert_ran(result, "gpu:1", true);
    assert_contains(result.report.fallback_reason, "'NVIDIA Corporation' hung");
    assert_ran(RIG_PROCESS(.device = "gpu:0"), "cpu", true);
    ck_assert_int_eq(RIG_PROCESS(.no_fallback = true).status, CLPLACE_ERROR_NO_DEVICE);
    ck_assert_str_eq(RIG_CLI("devices", "--resolve", "auto", "--worker", "1").out, "gpu:1\n");
    ck_assert_str_eq(RIG_CLI("devices", "--resolve", "auto", "--worker", "2").out, "cpu\n");
    setenv("CLPLACE_VISIBLE_DEVICES", "0", 1);
    assert_ran(RIG_PROCESS(0), "cpu", true);
    unsetenv("CLPLACE_VISIBLE_DEVICES");

    /* The children of `clplace tune` have no cache, but must mean the same card by a number. */
    clp_ab_runtime ab;
    json_t *no_tuning = json_object();
    assert_ok(clp_ab_runtime_open(&ab, "gpu:1", no_tuning, no_tuning));
    const clplace_device_info tuned = rig_describe(ab.runtime, "gpu:1");
    ck_assert_str_eq(tuned.name, "A");
    clp_ab_runtime_close(&ab);
    json_decref(no_tuning);
    ck_assert_int_eq(rig_calls("hang 0"), 1);
}
END_TEST

START_TEST(gpus_that_were_never_listed_are_a_fallback_and_no_error)
{
    rig_devices(NVIDIA " hang=devices");
    set_short_deadline();
    static const char *const selectors[] = {NULL, "gpu", "gpu:0", "cuda:0", "pci:17:00.0"};
    for (size_t i = 0; i < CLP_COUNT(selectors); i++) {
        const rig_result result = RIG_PROCESS(.device = selectors[i]);
        assert_ran(result, "cpu", true);
        assert_contains(result.report.fallback_reason, "'NVIDIA Corporation' hung");
    }
    const rig_result named = RIG_PROCESS(.device = "cpu", .no_fallback = true);
    ck_assert(named.is_right && !named.report.fell_back && named.warnings == 1);
    ck_assert_int_eq(rig_calls("hang 0"), 1);
}
END_TEST

START_TEST(numbers_that_may_have_moved_get_a_warning)
{
    rig_devices(NVIDIA " hang=devices;" AMD);
    set_short_deadline();
    const test_process run = RIG_CLI("devices", "--resolve", "gpu:0");
    ck_assert_int_eq(rig_count(run.err, "warning"), 1);
    assert_contains(run.err, "the other GPUs are numbered without its devices");
}
END_TEST

START_TEST(a_second_runtime_does_not_wait_again_even_without_a_cache)
{
    rig_devices(NVIDIA " hang=devices");
    set_short_deadline();
    setenv("CLPLACE_CACHE_DIR", test_path("calls/below-a-file"), 1);
    for (int i = 0; i < 2; i++) {
        clplace_runtime *runtime = rig_open(NULL);
        assert_ran(rig_run(runtime, &(rig_job){0}), "cpu", true);
        clplace_runtime_release(runtime);
    }
    ck_assert_int_eq(rig_calls("hang 0"), 1);
}
END_TEST

static const char *const start_hangs[] = {"platforms", "platform-info", "devices"};

START_TEST(a_driver_that_hangs_as_it_starts_is_hidden_from_the_loader)
{
    install_mock(true);
    setenv("MOCK_ICD_HANG", start_hangs[_i], 1);
    const pid_t child = fork();
    if (child == 0) {
        clplace_runtime *runtime = rig_open(NULL);
        const rig_result result = rig_run(runtime, &(rig_job){0});
        clplace_runtime_release(runtime);
        assert_ran(result, "cpu", true);
        assert_contains(result.report.fallback_reason,
                        "libmock_icd.so' hung for 4 s as it started");
        ck_assert_str_eq(test_variable("OCL_ICD_VENDORS"), test_path("vendors"));
        exit(42); /* The mock's destructor waits for the hung call. */
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == 42);
    ck_assert_ptr_null(rig_cached("clplace-icd-*")[0]);
    assert_contains(RIG_CLI("devices").out, "not listed: the OpenCL driver '");
    ck_assert_int_eq(rig_calls("load"), 1);
}
END_TEST

static const char *const fatal_starts[][3] = {{"MOCK_ICD_HANG", "constructor", "hung for 4 s"},
                                              {"MOCK_ICD_ABORT", "constructor", "crashed"},
                                              {"MOCK_ICD_ABORT", "platforms", "crashed"}};

START_TEST(a_new_driver_starts_in_one_child_for_all_processes)
{
    install_mock(true);
    setenv(fatal_starts[_i][0], fatal_starts[_i][1], 1);
    const rig_process others[] = {rig_start(&(rig_job){.uses_helper = true}),
                                  rig_start(&(rig_job){.uses_helper = true})};
    for (size_t i = 0; i < CLP_COUNT(others); i++) {
        const rig_result result = rig_finish(others[i]);
        assert_ran(result, "cpu", true);
        assert_contains(result.report.fallback_reason, fatal_starts[_i][2]);
    }
    ck_assert_int_eq(rig_calls("load"), 1);
}
END_TEST

START_TEST(a_known_driver_costs_no_child_until_it_is_upgraded)
{
    install_mock(true);
    unsetenv("CLPLACE_DRIVER_TIMEOUT");
    ck_assert_str_eq(RIG_CLI("devices").err, "");
    ck_assert_int_eq(rig_calls("load"), 2);
    ck_assert_str_eq(RIG_CLI("devices").err, "");
    ck_assert_int_eq(rig_calls("load"), 3);
    write_text(test_path("vendors/mock.icd"),
               test_format("%s\n", test_variable("CLPLACE_TEST_MOCK_ICD")));
    ck_assert_str_eq(RIG_CLI("devices").err, "");
    ck_assert_int_eq(rig_calls("load"), 5);
    setenv("CLPLACE_CACHE_DIR", test_path("calls/below-a-file"), 1);
    ck_assert_str_eq(RIG_CLI("devices").err, "");
    ck_assert_int_eq(rig_calls("load"), 7);
}
END_TEST

START_TEST(without_a_cache_a_driver_that_crashes_disarms_no_trial)
{
    rig_devices("type=gpu build=abort program=filters");
    install_mock(true);
    unsetenv("CLPLACE_DRIVER_TIMEOUT");
    setenv("MOCK_ICD_ABORT", "platforms", 1);
    setenv("TMPDIR", test_folder(), 1);
    setenv("CLPLACE_CACHE_DIR", test_path("calls/below-a-file"), 1);
    const rig_result result = RIG_PROCESS(.uses_helper = true);
    ck_assert(result.signal == 0 && result.status == CLPLACE_OK && result.is_right);
    ck_assert_int_eq(result.warnings, 2); /* One names the driver, and one the fallback. */
    assert_contains(result.report.fallback_reason, "its trial ended with signal");
}
END_TEST

START_TEST(a_helper_that_does_not_work_vouches_for_no_driver)
{
    install_mock(true);
    unsetenv("CLPLACE_DRIVER_TIMEOUT");
    setenv("CLPLACE_TEST_HELPER", "/bin/false", 1);
    assert_ran(RIG_PROCESS(.uses_helper = true), "cpu", false);
    setenv("MOCK_ICD_ABORT", "platforms", 1);
    assert_contains(RIG_CLI("devices").out, "crashed as it started");
}
END_TEST

static const char *const later_hangs[] = {"platforms", "constructor"};

START_TEST(the_program_survives_a_known_driver_that_begins_to_hang)
{
    install_mock(true);
    ck_assert_int_eq(RIG_CLI("devices").status, 0);
    setenv("MOCK_ICD_HANG", later_hangs[_i], 1);
    const test_process run = RIG_CLI("devices", "--json");
    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(rig_field(run.out, "cpu", "type"), "cpu");
    assert_contains(rig_field(run.out, NULL, "missing"), "libmock_icd.so' hung for 4 s");
    ck_assert_int_eq(rig_count(run.err, "warning"), 1);
    ck_assert_int_eq(rig_calls("hang"), 1);
}
END_TEST

START_TEST(a_constructor_that_hangs_in_an_application_fails_only_that_process)
{
    install_mock(true);
    setenv("MOCK_ICD_HANG", "constructor", 1);
    const pid_t child = fork();
    if (child == 0) {
        int count = 0;
        for (int i = 0; i < 2; i++) {
            clplace_runtime *runtime = rig_open(NULL);
            ck_assert_int_eq(clplace_device_count(runtime, &count), CLPLACE_ERROR_NO_DEVICE);
            clplace_runtime_release(runtime);
            ck_assert_int_eq(clplace_error_code(), ERESTART);
            assert_contains(clplace_error_message(), "libmock_icd.so' hung");
        }
        exit(42);
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == 42);
    assert_ran(RIG_PROCESS(0), "cpu", true);
}
END_TEST

static void expire_records(void)
{
    for (const char **path = rig_cached("drivers/*/*.json"); *path; path++) {
        json_t *record = json_load_file(*path, 0, NULL);
        if (json_is_object(record))
            ck_assert(json_object_set_new(record, "time", json_integer(1)) == 0 &&
                      json_dump_file(record, *path, 0) == 0);
        json_decref(record);
    }
}

START_TEST(a_record_ends_with_time_or_a_warm_up)
{
    install_mock(true);
    setenv("MOCK_ICD_ABORT", "platforms", 1);
    assert_contains(RIG_CLI("devices").out, "crashed as it started");
    unsetenv("MOCK_ICD_ABORT");
    unsetenv("CLPLACE_DRIVER_TIMEOUT");
    assert_contains(RIG_CLI("devices").out, "crashed as it started");
    if (_i)
        expire_records();
    else
        ck_assert_str_eq(RIG_CLI("warm").err, "");
    assert_ran(RIG_PROCESS(0), "cpu", false);
}
END_TEST

START_TEST(the_only_driver_is_tried_by_every_job)
{
    install_mock(false);
    setenv("MOCK_ICD_HANG", "constructor", 1);
    const test_process run = _i ? RIG_CLI("warm") : RIG_CLI("devices");
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, "libmock_icd.so' hung for 4 s as it started");
    ck_assert_int_eq(rig_calls("hang"), 1);
    ck_assert(_i || !rig_cached("drivers/*/*.json")[0]);
}
END_TEST

static volatile int is_cancelled;

static void *cancel_at_hang(void *log)
{
    struct stat facts;
    while (stat(log, &facts) == 0 && facts.st_size == 0)
        clp_clock_sleep(0.01);
    __atomic_store_n(&is_cancelled, 1, __ATOMIC_RELAXED);
    return NULL;
}

START_TEST(a_cancelled_wait_records_nothing_and_is_resumed)
{
    rig_devices(NVIDIA " hang=devices");
    set_short_deadline();
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, cancel_at_hang, (void *)test_path("calls")), 0);
    clplace_runtime *runtime = rig_open(NULL);
    clplace_cancel_when(&is_cancelled);
    int count = 0;
    ck_assert_int_eq(clplace_device_count(runtime, &count), CLPLACE_ERROR_CANCELLED);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    ck_assert_ptr_null(rig_cached("drivers/*/*.json")[0]);
    clplace_cancel_when(NULL);
    assert_ran(rig_run(runtime, &(rig_job){0}), "cpu", true);
    ck_assert_int_eq(rig_calls("hang 0"), 1);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_signal_ends_a_process_that_waits_for_a_driver)
{
    rig_devices(NVIDIA " hang=devices");
    ck_assert(signal(SIGTERM, SIG_DFL) != SIG_ERR);
    const rig_process process = rig_start(&(rig_job){0});
    while (rig_calls("hang 0") == 0)
        clp_clock_sleep(0.01);
    ck_assert_int_eq(kill(process.id, SIGTERM), 0);
    ck_assert_int_eq(rig_finish(process).signal, SIGTERM);
    ck_assert_ptr_null(rig_cached("drivers/*/*.json")[0]);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_platform_that_hangs_costs_one_deadline_and_keeps_its_numbers,
                   platform_hangs);
    tcase_add_test(tests, gpus_that_were_never_listed_are_a_fallback_and_no_error);
    tcase_add_test(tests, numbers_that_may_have_moved_get_a_warning);
    tcase_add_test(tests, a_second_runtime_does_not_wait_again_even_without_a_cache);
    add_table_test(tests, a_driver_that_hangs_as_it_starts_is_hidden_from_the_loader, start_hangs);
    add_table_test(tests, a_new_driver_starts_in_one_child_for_all_processes, fatal_starts);
    tcase_add_test(tests, a_known_driver_costs_no_child_until_it_is_upgraded);
    tcase_add_test(tests, without_a_cache_a_driver_that_crashes_disarms_no_trial);
    tcase_add_test(tests, a_helper_that_does_not_work_vouches_for_no_driver);
    add_table_test(tests, the_program_survives_a_known_driver_that_begins_to_hang, later_hangs);
    tcase_add_test(tests, a_constructor_that_hangs_in_an_application_fails_only_that_process);
    tcase_add_loop_test(tests, a_record_ends_with_time_or_a_warm_up, 0, 2);
    tcase_add_loop_test(tests, the_only_driver_is_tried_by_every_job, 0, 2);
    tcase_add_test(tests, a_cancelled_wait_records_nothing_and_is_resumed);
    tcase_add_test(tests, a_signal_ends_a_process_that_waits_for_a_driver);
}
