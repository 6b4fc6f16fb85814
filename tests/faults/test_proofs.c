/* On a GPU, each program passes a trial before a job launches it. */
#include "rig.h"

#include "base/clock.h"
#include "compute/trial.h"
#include "exec/runtime.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const struct {
    const char *fault;
    const char *reason;
    const char *log;
} faults[] = {
    {"build=abort", "crashed", "giving up"},
    {"launch=abort", "crashed", "giving up"},
    {"build=hang", "timed out", "separable -D"},
    {"launch=hang", "timed out", "separable -D"},
    {"launch=nothing", "wrong numbers", "of the trial is"},
    {"launch=wrong", "wrong numbers", "of the trial is"},
    {"launch=silent", "-9999", NULL},
    {"build=fail", "simulated", "the log's last line"},
};

/* Leaves the known-answer run on record and PoCL's cache warm, so that a deadline can be short. */
static void know_the_gpu(const char *fault)
{
    rig_devices("type=gpu");
    assert_ran(RIG_PROCESS(0), "gpu:0", false);
    for (const char **path = rig_cached("programs/*"); *path; path++)
        ck_assert_int_eq(unlink(*path), 0);
    rig_devices(test_format("type=gpu %s program=separable", fault));
    if (strstr(fault, "hang"))
        setenv("CLPLACE_DRIVER_TIMEOUT", "3", 1);
}

START_TEST(a_later_program_that_fails_is_barred_alone)
{
    know_the_gpu(faults[_i].fault);
    const rig_result first = RIG_PROCESS(.uses_helper = true);
    assert_ran(first, "cpu", true);
    assert_contains(first.report.fallback_reason, faults[_i].reason);
    ck_assert_int_eq(rig_calls("launch 0"), 0);
    ck_assert_str_eq(rig_listed("gpu:0", "state"), "degraded");
    if (faults[_i].log)
        assert_contains(test_read_file(rig_listed("gpu:0", "log_path"), NULL), faults[_i].log);

    /* Not even a process without a helper goes near the program again. */
    unsetenv("CLPLACE_DRIVER_TIMEOUT");
    rig_devices(test_format("type=gpu %s program=separable", faults[_i].fault));
    assert_ran(RIG_PROCESS(0), "cpu", true);
    ck_assert_int_eq(rig_calls("build 0") + rig_calls("load 0"), 0);
    assert_ran(RIG_PROCESS(.uses_helper = true, .uses_disk_minimum = true), "gpu:0", false);
}
END_TEST

START_TEST(a_gpu_is_asked_for_exact_quotients_or_has_them_corrected)
{
    const bool is_loose = _i;
    rig_devices(is_loose ? "type=gpu division=loose" : "type=gpu");
    assert_ran(RIG_PROCESS(0), "gpu:0", false);
    ck_assert_int_gt(rig_calls("build 0"), 1);
    ck_assert_int_ge(rig_calls(is_loose ? "correction 0" : "rounding 0"), rig_calls("build 0"));
    ck_assert_int_eq(rig_calls(is_loose ? "rounding 0" : "correction 0"), 0);
}
END_TEST

START_TEST(without_a_helper_the_trial_runs_in_the_process)
{
    know_the_gpu("launch=nothing");
    const rig_result result = RIG_PROCESS(.in_place = true);
    assert_ran(result, "cpu", true);
    assert_contains(result.report.fallback_reason, "wrong numbers");
    ck_assert_int_eq(rig_calls("launch 0"), 0);
    ck_assert_ptr_nonnull(rig_cached("health/*/build-*.json")[0]);
    ck_assert_int_ne(RIG_PROCESS(.no_fallback = true).status, CLPLACE_OK);
}
END_TEST

START_TEST(the_job_loads_what_the_child_built_and_later_runs_try_nothing)
{
    rig_devices("type=gpu");
    const rig_result first = RIG_PROCESS(.uses_helper = true);
    assert_ran(first, "gpu:0", false);
    ck_assert_int_eq(first.report.programs_built, 1);
    ck_assert_int_eq(rig_calls("build 0"), 2); /* The other is the known-answer run's. */
    ck_assert_int_eq(rig_calls("load 0"), 1);
    ck_assert_int_eq(rig_calls("trial 0"), 1);

    rig_devices("type=gpu");
    setenv("CLPLACE_TEST_HELPER", "/no/such/program", 1); /* Starting it would give a warning. */
    assert_ran(RIG_PROCESS(.uses_helper = true), "gpu:0", false);
    ck_assert_int_eq(rig_calls("build 0") + rig_calls("trial 0"), 0);
}
END_TEST

/* AMD's query leaves out the domain, so the second pair seems to have one address. */
static const char *const equal_cards[][2] = {
    {"pci=0:17:00.0", "pci=0:65:00.0"},
    {"vendor=amd pci-query=amd pci=1:00:00.0", "vendor=amd pci-query=amd pci=2:00:00.0"}};

START_TEST(a_binary_is_shared_by_equal_cards_but_a_proof_is_not)
{
    rig_devices(test_format("type=gpu name=A %s; type=gpu name=A %s launch=nothing program=filters",
                            equal_cards[_i][0], equal_cards[_i][1]));
    assert_ran(RIG_PROCESS(.device = "gpu:0", .uses_helper = true), "gpu:0", false);
    assert_ran(RIG_PROCESS(.device = "gpu:1", .uses_helper = true), "cpu", true);
    ck_assert_int_eq(rig_calls("build 1"), 0);
    assert_ran(RIG_PROCESS(.device = "gpu:0", .uses_helper = true), "gpu:0", false);
}
END_TEST

static const struct {
    const char *fault;
    const char *device;
} crowds[] = {{"", "gpu:0"}, {"build=abort", "cpu"}, {"build=hang", "cpu"}};

START_TEST(many_workers_wait_for_one_build)
{
    know_the_gpu(crowds[_i].fault);
    rig_process workers[4];
    for (size_t i = 0; i < CLP_COUNT(workers); i++)
        workers[i] = rig_start(&(rig_job){.uses_helper = true});
    for (size_t i = 0; i < CLP_COUNT(workers); i++)
        assert_ran(rig_finish(workers[i]), crowds[_i].device, *crowds[_i].fault != '\0');
    ck_assert_int_eq(rig_calls("build 0"), 1);
}
END_TEST

START_TEST(a_cache_that_cannot_be_written_loses_no_job)
{
    rig_devices("type=gpu build=abort program=separable");
    setenv("CLPLACE_CACHE_DIR", "/dev/null/cache", 1);
    assert_ran(RIG_PROCESS(.uses_helper = true), "cpu", true);
    assert_ran(RIG_PROCESS(.uses_helper = true, .uses_disk_minimum = true), "gpu:0", false);
}
END_TEST

START_TEST(a_gpu_that_admits_one_process_is_tried_in_that_one)
{
    rig_devices("type=gpu context=exclusive");
    const rig_result result = RIG_PROCESS(.uses_helper = true);
    ck_assert(result.status == CLPLACE_OK && result.is_right);
    ck_assert_str_eq(result.report.devices, "gpu:0");
    ck_assert_int_eq(rig_calls("trial 0"), 1);
    ck_assert_str_eq(rig_listed("gpu:0", "state"), "ok");
}
END_TEST

START_TEST(a_warm_up_without_a_helper_avoids_a_program_that_crashes)
{
    know_the_gpu("build=abort");
    assert_ran(RIG_PROCESS(.uses_helper = true), "cpu", true);
    clplace_runtime *runtime = rig_open(NULL);
    clplace_warm_options options = clplace_warm_options_default();
    options.device = "gpu:0";
    ck_assert_int_eq(clplace_warm(runtime, &options), CLPLACE_ERROR_DEVICE);
    assert_contains(clplace_error_message(), "crashed");
    clplace_runtime_release(runtime);
}
END_TEST

/* The child of an application that survives Ctrl-C is not the GPU's fault, nor the helper's. */
START_TEST(a_child_that_is_interrupted_is_started_again)
{
    rig_devices("type=gpu");
    assert_ran(RIG_PROCESS(.device = "cpu"), "cpu", false); /* PoCL needs SIGCHLD to compile. */
    know_the_gpu("build=hang");
    const rig_process process = rig_start(&(rig_job){.uses_helper = true, .ignores_children = _i});
    while (rig_calls("build 0") == 0)
        clp_clock_sleep(0.01);
    const test_process children =
        TEST_RUN("cat", test_format("/proc/%d/task/%d/children", process.id, process.id));
    const pid_t child = (pid_t)strtol(children.out, NULL, 10);
    if (child <= 0)
        test_skip("this kernel does not list a process's children");
    ck_assert_int_eq(kill(child, SIGTERM), 0);
    assert_ran(rig_finish(process), "cpu", true);
    ck_assert_int_eq(rig_calls("build 0"), 2);
}
END_TEST

#define CELLS "-DCELL_BITS=32 -DVECTOR=1 -DCPU_SCHEDULE=0"
#define PASS(lines, fold, own)                                                               \
    CELLS " -DLINES=" #lines " -DCONSTANT_TABLE=1 -DUNROLL=1 -DROWS=" #lines " -DFOLD=" fold \
          " -DLONG_SUMS=0 -DSPILLS=0 " own " -DCONVERTS=0"

/* A program that is not listed takes only the options of its cells. */
static const char *options_of(const char *kernel)
{
    static const char *const listed[][2] = {
        {"probe", ""},
        {"arithmetic", "-DCPU_SCHEDULE=0 -DNUMBER_BITS=32"},
        {"halves", "-DCPU_SCHEDULE=0 "},
        {"random", "-DCPU_SCHEDULE=0 -DREAL_BITS=32"},
        {"strided", "-DCPU_SCHEDULE=0 "},
        {"transpose", "-DCPU_SCHEDULE=0"},
        {"evaluate", CELLS " -DFUNCTIONS=0"},
        {"extrapolate", CELLS " -DAXES=2"},
        {"matmul", "-DCELL_BITS=32 -DVECTOR=4 -DCPU_SCHEDULE=0 -DROWS=8 -DUNROLL=2 -DDEPTH=8 "
                   "-DACROSS=16 -DDOWN=8 -DPACKED_ROWS=0"},
        {"box", PASS(4, "SUMS", "-DWEIGHTED=0")},
        {"footprint", PASS(4, "KEYS", "-DWEIGHTED=0")},
        {"rank", PASS(1, "KEYS", "-DNETWORK=9")},
        {"separable", PASS(4, "SUMS", "-DHAS_ZEROS=0")},
        {"sorted_rank", CELLS " -DMETHOD=0 -DPLACE_BITS=32 -DIS_DEEP=0"},
        {"smooth", PASS(1, "SUMS", "-DNODES=8 -DALONG_X=0 -DBLOCK=16")},
    };
    for (size_t i = 0; i < CLP_COUNT(listed); i++) {
        if (strcmp(listed[i][0], kernel) == 0)
            return listed[i][1];
    }
    return CELLS;
}

/* Only the first of these GPUs is sound. */
static clplace_runtime *open_three_gpus(void)
{
    rig_devices("type=gpu name=A; type=gpu name=A launch=nothing; type=gpu name=A launch=wrong");
    clplace_runtime *runtime = rig_open(NULL);
    assert_ok(clp_runtime_discover(runtime));
    return runtime;
}

static void expect_only_the_first_to_pass(clplace_runtime *runtime, const char *kernel,
                                          const char *options)
{
    for (int gpu = 0; gpu < 3; gpu++) {
        clp_device *device = &runtime->machine->list.devices[gpu];
        clp_engine_snapshot snapshot;
        assert_ok(clp_engines_peek(runtime->engines, device, &snapshot));
        clp_subject subject;
        clp_finding finding;
        ck_assert(clp_subject_of_kernel(device, kernel, options, &subject));
        const clplace_status status = clp_trial_run(snapshot.engine, &subject, &finding);
        ck_assert_msg(gpu ? finding.is_wrong : status == CLPLACE_OK, "%s on gpu:%d: %s %s", kernel,
                      gpu, status ? clplace_error_message() : "", finding.log);
    }
}

START_TEST(every_trial_passes_on_a_sound_gpu_and_on_no_other)
{
#define KERNEL(kernel, source) #kernel,
    static const char *const kernels[] = {CLP_EACH_PROGRAM(KERNEL)};
    clplace_runtime *runtime = open_three_gpus();
    for (size_t i = 0; i < CLP_COUNT(kernels); i++)
        expect_only_the_first_to_pass(runtime, kernels[i], options_of(kernels[i]));
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(so_do_the_trials_of_passes_that_hand_on_pairs)
{
    static const char *const options[] = {
        PASS(1, "SUMS", "-DNODES=8 -DALONG_X=0 -DBLOCK=16") " -DPAIRED=1",
        PASS(1, "SUMS", "-DNODES=8 -DALONG_X=0 -DBLOCK=32") " -DPAIRED=1",
        PASS(1, "SUMS", "-DNODES=8 -DALONG_X=0 -DBLOCK=16 -DREADS_PAIRS=1"),
        PASS(1, "SUMS", "-DNODES=8 -DALONG_X=1 -DBLOCK=32 -DREADS_PAIRS=1"),
    };
    clplace_runtime *runtime = open_three_gpus();
    for (size_t i = 0; i < CLP_COUNT(options); i++)
        expect_only_the_first_to_pass(runtime, "smooth", options[i]);
    clplace_runtime_release(runtime);
}
END_TEST

static const char *const bad_timeouts[] = {"0", "-5", "soon", "1,5"};

START_TEST(a_timeout_that_is_no_number_of_seconds_is_refused)
{
    setenv("CLPLACE_DRIVER_TIMEOUT", bad_timeouts[_i], 1);
    clplace_runtime *runtime = NULL;
    ck_assert_int_eq(clplace_runtime_open(NULL, &runtime), CLPLACE_ERROR_ARGUMENT);
    assert_contains(clplace_error_message(), "CLPLACE_DRIVER_TIMEOUT");
}
END_TEST

START_TEST(the_helper_needs_no_gdal_and_runs_only_for_the_library)
{
    const char *helper = test_variable("CLPLACE_TEST_HELPER");
    const char *needs = TEST_RUN("readelf", "-d", helper).out;
    assert_contains(needs, "libOpenCL");
    ck_assert_ptr_null(strstr(needs, "gdal"));
    assert_contains(TEST_RUN(helper).err, "only the clplace library");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_trial_passes_on_a_sound_gpu_and_on_no_other);
    tcase_add_test(tests, so_do_the_trials_of_passes_that_hand_on_pairs);
    add_table_test(tests, a_later_program_that_fails_is_barred_alone, faults);
    tcase_add_loop_test(tests, a_gpu_is_asked_for_exact_quotients_or_has_them_corrected, 0, 2);
    tcase_add_test(tests, without_a_helper_the_trial_runs_in_the_process);
    tcase_add_test(tests, the_job_loads_what_the_child_built_and_later_runs_try_nothing);
    add_table_test(tests, a_binary_is_shared_by_equal_cards_but_a_proof_is_not, equal_cards);
    add_table_test(tests, many_workers_wait_for_one_build, crowds);
    tcase_add_test(tests, a_cache_that_cannot_be_written_loses_no_job);
    tcase_add_test(tests, a_gpu_that_admits_one_process_is_tried_in_that_one);
    tcase_add_test(tests, a_warm_up_without_a_helper_avoids_a_program_that_crashes);
    tcase_add_loop_test(tests, a_child_that_is_interrupted_is_started_again, 0, 2);
    add_table_test(tests, a_timeout_that_is_no_number_of_seconds_is_refused, bad_timeouts);
    tcase_add_test(tests, the_helper_needs_no_gdal_and_runs_only_for_the_library);
}
