/* Warming up, by the program and through the API, and the program's first sight of a GPU. */
#include "rig.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static test_process filter_with_program(void)
{
    static const char header[] = "\x93NUMPY\1\0\x3a\0"
                                 "{'descr': '<f4', 'fortran_order': False, 'shape': (8, 8)}\n";
    char file[sizeof header - 1 + 8 * 8 * sizeof(float)] = {0};
    memcpy(file, header, sizeof header - 1);
    test_write_file(test_path("in.npy"), file, sizeof file);
    return RIG_CLI("filter", "gaussian", "--sigma", "1", "--json", "--overwrite",
                   test_path("in.npy"), test_path("out.npy"));
}

static clplace_runtime *open_with_helper(const char *program)
{
    clplace_runtime_options options = clplace_runtime_options_default();
    options.helper_program = program;
    return rig_open(&options);
}

START_TEST(a_crash_is_recorded_and_stops_no_other_device)
{
    rig_devices("type=gpu build=abort; type=gpu launch=wrong program=filters; type=gpu");
    const test_process warm = RIG_CLI("warm", "--json");
    ck_assert_msg(warm.status == 0, "%s", warm.err);
    assert_contains(warm.err, "warning: gpu:0");
    assert_contains(rig_field(warm.out, "gpu:0", "reason"), "crashed");
    assert_contains(test_read_file(rig_field(warm.out, "gpu:0", "log_path"), NULL), "giving up");
    assert_contains(rig_field(warm.out, "gpu:1", "reason"), "wrong numbers");
    ck_assert_str_eq(rig_field(warm.out, "gpu:2", "state"), "ok");
    ck_assert_str_eq(rig_field(warm.out, "cpu", "state"), "ok");

    const rig_result later = RIG_PROCESS(0);
    assert_ran(later, "gpu:2", true);
    ck_assert_int_eq(later.report.programs_built, 0);
}
END_TEST

START_TEST(a_hang_is_recorded_at_the_deadline)
{
    rig_devices("type=gpu build=hang");
    const test_process warm = RIG_CLI("warm", "--device", "gpu:0", "--timeout", "4", "--json");
    ck_assert_int_eq(warm.status, 1);
    assert_contains(rig_field(warm.out, "gpu:0", "reason"), "timed out after 4 s");
    ck_assert_ptr_null(strstr(warm.out, "\"cpu\""));
    assert_ran(RIG_PROCESS(0), "cpu", true);
}
END_TEST

static const char *const mended_faults[] = {"build=fail program=separable", "launch=wrong",
                                            "build=abort"};

START_TEST(only_a_warm_up_that_succeeds_ends_a_record)
{
    rig_devices(test_format("type=gpu %s", mended_faults[_i]));
    for (int i = 0; i < 2; i++)
        (void)RIG_PROCESS(0);
    ck_assert_int_eq(RIG_CLI("warm", "--device", "gpu").status, 1);
    rig_devices("type=gpu");
    assert_ran(RIG_PROCESS(0), "cpu", true);
    ck_assert_int_eq(RIG_CLI("warm", "--device", "gpu").status, 0);
    assert_ran(RIG_PROCESS(0), "gpu:0", false);
}
END_TEST

START_TEST(the_program_survives_its_first_sight_of_a_gpu_that_crashes)
{
    rig_devices("type=gpu launch=abort program=filters");
    for (int i = 0; i < 2; i++) {
        const test_process run = filter_with_program();
        ck_assert_msg(run.status == 0, "%s", run.err);
        ck_assert_str_eq(rig_field(run.out, NULL, "devices"), "[\"cpu\"]");
        ck_assert_str_eq(rig_field(run.out, NULL, "fell_back"), "true");
        assert_contains(run.err, "crashed");
        ck_assert_int_eq(rig_calls("launch 0"), 1); /* That is the known-answer run. */
        ck_assert_int_eq(rig_calls("trial 0"), 1);
    }
}
END_TEST

START_TEST(a_second_run_of_the_program_builds_nothing)
{
    rig_devices("type=gpu");
    ck_assert_str_ne(rig_field(filter_with_program().out, NULL, "programs_built"), "0");
    rig_devices("type=gpu");
    const test_process second = filter_with_program();
    ck_assert_str_eq(rig_field(second.out, NULL, "devices"), "[\"gpu:0\"]");
    ck_assert_str_eq(rig_field(second.out, NULL, "programs_built"), "0");
    ck_assert_int_eq(rig_calls("build 0"), 0);
}
END_TEST

START_TEST(children_report_without_a_cache_folder_and_with_sigchld_ignored)
{
    rig_devices("type=gpu build=abort; type=gpu launch=wrong; type=gpu");
    setenv("CLPLACE_CACHE_DIR", "/dev/null/cache", 1);
    clplace_runtime *runtime = open_with_helper(rig_program());
    clplace_warm_options options = clplace_warm_options_default();
    options.device = "all";
    ck_assert(signal(SIGCHLD, SIG_IGN) != SIG_ERR);
    assert_ok(clplace_warm(runtime, &options));
    assert_contains(rig_describe(runtime, "gpu:0").reason, "crashed");
    assert_contains(rig_describe(runtime, "gpu:1").reason, "wrong numbers");
    ck_assert_int_eq(rig_describe(runtime, "gpu:2").state, CLPLACE_STATE_OK);
    clplace_runtime_release(runtime);
}
END_TEST

static const char *const wrong_helpers[] = {"/no/such/program", "false"};

START_TEST(a_wrong_helper_program_is_not_the_gpus_fault)
{
    rig_devices("type=gpu");
    clplace_runtime *runtime = open_with_helper(wrong_helpers[_i]);
    ck_assert_int_eq(clplace_warm(runtime, NULL), CLPLACE_ERROR_SYSTEM);
    const rig_result result = rig_run(runtime, &(rig_job){0});
    ck_assert(result.is_right);
    ck_assert_str_eq(result.report.devices, "gpu:0");
    ck_assert_int_eq(result.warnings, 1);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_warm_up_in_process_leaves_the_programs_ready)
{
    rig_devices("type=gpu build=fail program=separable; type=gpu");
    clplace_runtime *runtime = rig_open(NULL);
    assert_ok(clplace_warm(runtime, NULL));
    ck_assert_int_eq(rig_describe(runtime, "gpu:0").state, CLPLACE_STATE_DEGRADED);
    const int made = rig_calls("build 1") + rig_calls("load 1");
    assert_ran(rig_run(runtime, &(rig_job){0}), "gpu:1", true);
    ck_assert_int_eq(rig_calls("build 1") + rig_calls("load 1"), made);
    clplace_runtime_release(runtime);
}
END_TEST

/* The wait status of an application that warms up and stops. */
static int start_application(void)
{
    const pid_t application = fork();
    if (application == 0)
        _exit((int)clplace_warm(rig_open(NULL), NULL));
    int status = 0;
    ck_assert_int_eq(waitpid(application, &status, 0), application);
    return status;
}

START_TEST(an_application_that_warms_up_at_each_start_stops_crashing)
{
    rig_devices("type=gpu build=abort");
    ck_assert_int_eq(WTERMSIG(start_application()), SIGABRT);
    ck_assert_int_eq(WTERMSIG(start_application()), SIGABRT);
    ck_assert_int_eq(start_application(), 0);
}
END_TEST

START_TEST(wrong_usage_is_refused)
{
    ck_assert_int_eq(RIG_CLI("warm", "--timeout", "0").status, 2);
    ck_assert_int_eq(RIG_CLI("warm", "--timeout", "nan").status, 2);
    ck_assert_int_eq(RIG_CLI("warm", "--device", "gpu:x").status, 2);
    ck_assert_int_eq(RIG_CLI("helper").status, 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_crash_is_recorded_and_stops_no_other_device);
    tcase_add_test(tests, a_hang_is_recorded_at_the_deadline);
    add_table_test(tests, only_a_warm_up_that_succeeds_ends_a_record, mended_faults);
    tcase_add_test(tests, the_program_survives_its_first_sight_of_a_gpu_that_crashes);
    tcase_add_test(tests, a_second_run_of_the_program_builds_nothing);
    tcase_add_test(tests, children_report_without_a_cache_folder_and_with_sigchld_ignored);
    add_table_test(tests, a_wrong_helper_program_is_not_the_gpus_fault, wrong_helpers);
    tcase_add_test(tests, a_warm_up_in_process_leaves_the_programs_ready);
    tcase_add_test(tests, an_application_that_warms_up_at_each_start_stops_crashing);
    tcase_add_test(tests, wrong_usage_is_refused);
}
