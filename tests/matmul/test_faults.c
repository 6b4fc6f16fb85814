/* What happens when a back end fails. */
#include "cli/arrays.h"
#include "device/opencl.h"
#include "faults/rig.h"
#include "matmul/product.h"

#include <stdio.h>
#include <stdlib.h>

static const product small = {.m = 9, .n = 8, .k = 7, .is_scaled = true, .alpha = 2, .beta = 3};

static int warnings;
static char last_warning[CLP_MESSAGE_SIZE];

static void keep_warning(void *user, clplace_log_level level, const char *message)
{
    (void)user;
    (void)level;
    warnings++;
    (void)snprintf(last_warning, sizeof last_warning, "%s", message);
}

static clplace_runtime *open_runtime(void)
{
    clplace_runtime_options options = clplace_runtime_options_default();
    options.log = keep_warning;
    clplace_runtime *runtime = NULL;
    assert_ok(clplace_runtime_open(&options, &runtime));
    return runtime;
}

static void assert_ran_on(clplace_report report, const char *device, const char *backend)
{
    ck_assert_str_eq(report.devices, device);
    ck_assert_str_eq(report.backend, backend);
    ck_assert_int_eq(report.fell_back, strcmp(device, "cpu") == 0);
}

START_TEST(a_gpu_turns_to_the_native_kernel_and_remembers)
{
    product_require_clblast();
    rig_devices("type=gpu build=fail program=clblast");
    clplace_runtime *runtime = open_runtime();
    assert_ran_on(product_check(runtime, small), "gpu:0", "native");
    ck_assert_int_eq(warnings, 1);
    assert_contains(last_warning, "CLBlast failed: CL_BUILD_PROGRAM_FAILURE");
    clplace_runtime_release(runtime);

    const int builds = rig_calls("build 0");
    runtime = open_runtime();
    assert_ran_on(product_check(runtime, small), "gpu:0", "native");
    ck_assert_int_eq(rig_calls("build 0"), builds);
    const clplace_device_info info = rig_describe(runtime, "gpu:0");
    ck_assert_int_eq(info.state, CLPLACE_STATE_DEGRADED);
    assert_contains(info.reason, "CLBlast");
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_back_end_that_is_asked_for_is_not_replaced)
{
    product_require_clblast();
    rig_devices("type=cpu build=fail program=clblast");
    clplace_runtime *runtime = open_runtime();
    float cell = 2;
    clplace_array *vector = NULL;
    assert_ok(clplace_array_wrap(&cell, CLPLACE_FLOAT32, 1, (int64_t[]){1}, NULL, &vector));
    clplace_matmul_options options = clplace_matmul_options_default();
    options.backend = CLPLACE_BACKEND_CLBLAST;
    ck_assert_int_eq(clplace_matmul(runtime, 1, vector, vector, 0, vector, &options, NULL),
                     CLPLACE_ERROR_BUILD);
    ck_assert_int_eq(clplace_error_layer(), CLPLACE_LAYER_CLBLAST);
    ck_assert_int_eq(clplace_error_code(), CL_BUILD_PROGRAM_FAILURE);
    ck_assert(cell == 2);
    clplace_array_release(vector);
    clplace_runtime_release(runtime);
}
END_TEST

static const struct {
    const char *gpu;
    const char *reason;
    clplace_backend backend;
} useless_gpus[] = {
    {"type=gpu build=fail program=filters", "matmul", CLPLACE_BACKEND_AUTO},
    {"type=gpu doubles=0", "needs doubles", CLPLACE_BACKEND_AUTO},
    {"type=gpu launch=silent program=matmul", "-9999", CLPLACE_BACKEND_NATIVE},
};

START_TEST(the_cpu_takes_over_when_no_back_end_is_left)
{
    rig_devices(useless_gpus[_i].gpu);
    clplace_runtime *runtime = open_runtime();
    product job = small;
    job.is_double = true;
    job.backend = useless_gpus[_i].backend;
    const clplace_report report = product_check(runtime, job);
    assert_ran_on(report, "cpu", "native");
    assert_contains(report.fallback_reason, useless_gpus[_i].reason);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_gpu_gets_bounded_launches_in_groups_that_it_takes)
{
    setenv("POCL_MAX_PTHREAD_COUNT", "2", 1);
    rig_devices("type=gpu group=32");
    clplace_runtime *runtime = open_runtime();
    product job = {.m = 2, .n = 2, .k = 2, .backend = CLPLACE_BACKEND_NATIVE};
    assert_ran_on(product_check(runtime, job), "gpu:0", "native");
    const int launches = rig_calls("launch 0");
    job.m = job.n = job.k = 830;
    assert_ran_on(product_check(runtime, job), "gpu:0", "native");
    ck_assert_int_gt(rig_calls("launch 0") - launches, 1);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(queued_work_turns_to_the_native_kernel_too)
{
    product_require_clblast();
    rig_devices("type=gpu build=fail program=clblast");
    clplace_runtime *runtime = open_runtime();
    product job = small;
    job.is_on_device = true;
    assert_ran_on(product_check(runtime, job), "gpu:0", "native");
    ck_assert_int_eq(warnings, 1);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(arrays_on_different_devices_are_refused)
{
    rig_devices("type=gpu");
    clplace_runtime *runtime = open_runtime();
    const int64_t shape[] = {2, 2};
    clplace_array *here = NULL;
    clplace_array *there = NULL;
    assert_ok(clplace_array_empty(runtime, "cpu", CLPLACE_FLOAT32, 2, shape, &here));
    assert_ok(clplace_array_empty(runtime, "gpu:0", CLPLACE_FLOAT32, 2, shape, &there));
    ck_assert_int_eq(clplace_matmul(runtime, 1, here, there, 0, here, NULL, NULL),
                     CLPLACE_ERROR_ARGUMENT);
    assert_contains(clplace_error_message(), "B is on gpu:0");
    assert_contains(clplace_error_message(), "A is on cpu");
    clplace_array_release(here);
    clplace_array_release(there);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(clblast_s_printing_stays_out_of_the_json)
{
    product_require_clblast();
    rig_devices("type=gpu build=fail program=clblast");
    npy_write(test_path("a.npy"), ARRAY_2D(CLPLACE_FLOAT32, 2, 2));
    const test_process run =
        RIG_CLI("matmul", "--json", test_path("a.npy"), test_path("a.npy"), test_path("c.npy"));
    ck_assert_int_eq(run.status, 0);
    assert_contains(test_read_file(rig_listed("gpu:0", "log_path"), NULL), "the log's last line");
    ck_assert_str_eq(rig_field(run.out, NULL, "backend"), "native");

    /* A CPU has no child process to catch what is printed. */
    rig_devices("type=cpu build=fail program=clblast");
    const test_process failed = RIG_CLI("matmul", "--json", "--backend", "clblast",
                                        test_path("a.npy"), test_path("a.npy"), test_path("d.npy"));
    assert_contains(failed.err, "the log's last line");
    assert_contains(rig_field(failed.out, NULL, "error"), "CLBlast");
}
END_TEST

static const char *const clblast_faults[][2] = {{"build=abort", "crashed"},
                                                {"launch=nothing", "wrong numbers"}};

START_TEST(clblast_is_barred_by_its_trial_and_the_gpu_goes_on)
{
    product_require_clblast();
    rig_devices(test_format("type=gpu %s program=clblast", clblast_faults[_i][0]));
    npy_write(test_path("a.npy"), ARRAY_2D(CLPLACE_FLOAT32, 2, 2));
    for (int i = 0; i < 2; i++) {
        const test_process run = RIG_CLI("matmul", "--json", "--overwrite", test_path("a.npy"),
                                         test_path("a.npy"), test_path("c.npy"));
        ck_assert_str_eq(rig_field(run.out, NULL, "backend"), "native");
        ck_assert_str_eq(rig_field(run.out, NULL, "devices"), "[\"gpu:0\"]");
        ck_assert_int_eq(strstr(run.err, clblast_faults[_i][1]) != NULL, i == 0);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_gpu_turns_to_the_native_kernel_and_remembers);
    tcase_add_test(tests, a_back_end_that_is_asked_for_is_not_replaced);
    add_table_test(tests, the_cpu_takes_over_when_no_back_end_is_left, useless_gpus);
    tcase_add_test(tests, a_gpu_gets_bounded_launches_in_groups_that_it_takes);
    tcase_add_test(tests, queued_work_turns_to_the_native_kernel_too);
    tcase_add_test(tests, arrays_on_different_devices_are_refused);
    add_table_test(tests, clblast_is_barred_by_its_trial_and_the_gpu_goes_on, clblast_faults);
    tcase_add_test(tests, clblast_s_printing_stays_out_of_the_json);
}
