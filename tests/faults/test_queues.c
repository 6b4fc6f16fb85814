/* A device whose queue has died gets no more work, however its driver reports that. */
#include "rig.h"

static const char *const deaths[] = {"", "dead-event=-5", "dead-event=-777"};

static const char *status_line(clplace_runtime *runtime)
{
    char line[4096];
    assert_ok(clplace_status_line(runtime, line, sizeof line));
    return test_format("%s", line);
}

START_TEST(a_dead_queue_is_tried_twice_and_then_left_alone)
{
    rig_devices(test_format("type=gpu dead-after=1 %s", deaths[_i]));
    clplace_runtime *runtime = rig_open(NULL);
    assert_ran(rig_run(runtime, &(rig_job){0}), "gpu:0", false);
    assert_ran(rig_run(runtime, &(rig_job){0}), "cpu", true);
    assert_contains(status_line(runtime), "using cpu");
    assert_contains(status_line(runtime), "gpu:0 failed: the device is lost");
    assert_ran(rig_run(runtime, &(rig_job){0}), "cpu", true);
    ck_assert_int_eq(rig_calls("refusal 0"), 2); /* the job's launch, and the known-answer run */
    clplace_runtime_release(runtime);
    ck_assert_str_eq(rig_listed("gpu:0", "state"), "ok");
}
END_TEST

START_TEST(a_death_in_queued_work_shows_in_the_status)
{
    rig_devices("type=gpu dead-after=1 dead-event=-5");
    clplace_runtime *runtime = rig_open(NULL);
    float cells[8][8] = {{0}};
    clplace_array *host = NULL;
    clplace_array *arrays[2] = {NULL, NULL};
    assert_ok(clplace_array_wrap(cells, CLPLACE_FLOAT32, 2, (int64_t[]){8, 8}, NULL, &host));
    for (int i = 0; i < 2; i++)
        assert_ok(clplace_array_upload(runtime, NULL, CLPLACE_FLOAT32, host, &arrays[i]));
    const clplace_step step = clplace_step_gaussian(1.5);
    for (int i = 0; i < 2; i++)
        assert_ok(clplace_filter(runtime, &step, 1, arrays[0], arrays[1], NULL, NULL));
    ck_assert_int_ne(clplace_array_synchronize(arrays[1]), CLPLACE_OK);
    assert_contains(status_line(runtime), "gpu:0 failed: the device is lost");
    for (int i = 0; i < 2; i++)
        clplace_array_release(arrays[i]);
    clplace_array_release(host);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(the_same_code_for_lack_of_memory_still_means_smaller_tiles)
{
    rig_devices("type=gpu free=40000 free-code=-5");
    clplace_runtime *runtime = rig_open(NULL);
    const rig_result result = rig_run(runtime, &(rig_job){0});
    assert_ran(result, "gpu:0", false);
    ck_assert_int_gt(result.report.tiles, 1);
    ck_assert_int_eq(rig_describe(runtime, "gpu:0").state, CLPLACE_STATE_OK);
    clplace_runtime_release(runtime);
}
END_TEST

enum {
    SIDE = 1500,
    SMALL_SIDE = 100
};

static clplace_array *put_on_gpu(clplace_runtime *runtime)
{
    static float cells[SMALL_SIDE][SMALL_SIDE];
    clplace_array *host = NULL;
    clplace_array *array = NULL;
    assert_ok(clplace_array_wrap(cells, CLPLACE_FLOAT32, 2, (int64_t[]){SMALL_SIDE, SMALL_SIDE},
                                 NULL, &host));
    assert_ok(clplace_array_upload(runtime, "gpu", CLPLACE_FLOAT32, host, &array));
    clplace_array_release(host);
    ck_assert_str_eq(clplace_array_device(array), "gpu:0");
    return array;
}

START_TEST(a_gpu_that_another_tile_fills_is_not_lost)
{
    rig_devices("type=gpu buffer=2000000 free=1000000 free-code=-5 latency=2000");
    clplace_runtime_options options = clplace_runtime_options_default();
    options.memory_limit = "16M";
    clplace_runtime *runtime = rig_open(&options);
    static float cells[2][SIDE][SIDE];
    clplace_array *arrays[2] = {NULL, NULL};
    for (int i = 0; i < 2; i++)
        assert_ok(clplace_array_wrap(cells[i], CLPLACE_FLOAT32, 2, (int64_t[]){SIDE, SIDE}, NULL,
                                     &arrays[i]));
    const clplace_step step = clplace_step_gaussian(1.5);
    clplace_report report = clplace_report_default();
    assert_ok(clplace_filter(runtime, &step, 1, arrays[0], arrays[1], NULL, &report));
    ck_assert_msg(!report.fell_back, "%s", report.fallback_reason);
    ck_assert_int_gt(rig_calls("refusal 0"), 0);
    ck_assert_int_eq(rig_describe(runtime, "gpu:0").state, CLPLACE_STATE_OK);
    for (int i = 0; i < 2; i++)
        clplace_array_release(arrays[i]);
    clplace_runtime_release(runtime);
}
END_TEST

static void assert_gpu_is_left_alone(clplace_runtime *runtime, const char *status)
{
    for (int i = 0; i < 3; i++)
        assert_ran(rig_run(runtime, &(rig_job){0}), "cpu", true);
    assert_contains(status_line(runtime), status);
    ck_assert_int_eq(rig_calls("refusal 0"), 2);
}

START_TEST(a_gpu_that_arrays_fill_works_again_once_they_are_freed)
{
    rig_devices("type=gpu free=39000 free-code=-5");
    clplace_runtime *runtime = rig_open(NULL);
    clplace_array *array = put_on_gpu(runtime);
    assert_gpu_is_left_alone(runtime, "gpu:0 degraded: it refuses every launch");
    static float cells[SMALL_SIDE][SMALL_SIDE];
    clplace_array *host = NULL;
    assert_ok(clplace_array_wrap(cells, CLPLACE_FLOAT32, 2, (int64_t[]){SMALL_SIDE, SMALL_SIDE},
                                 NULL, &host));
    assert_ok(clplace_array_download(array, host));
    clplace_array_release(host);
    clplace_array_release(array);
    assert_ran(rig_run(runtime, &(rig_job){0}), "gpu:0", false);
    ck_assert_int_eq(rig_describe(runtime, "gpu:0").state, CLPLACE_STATE_OK);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_dead_queue_is_found_under_arrays)
{
    rig_devices("type=gpu dead-after=1");
    clplace_runtime *runtime = rig_open(NULL);
    clplace_array *array = put_on_gpu(runtime);
    assert_ran(rig_run(runtime, &(rig_job){0}), "gpu:0", false);
    assert_gpu_is_left_alone(runtime, "gpu:0 failed: the device is lost");
    clplace_array_release(array);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_dead_queue_under_new_arrays_is_told_from_a_full_device_once_they_are_freed)
{
    rig_devices("type=gpu dead-after=1");
    clplace_runtime *runtime = rig_open(NULL);
    assert_ran(rig_run(runtime, &(rig_job){0}), "gpu:0", false);
    clplace_array *array = put_on_gpu(runtime);
    assert_gpu_is_left_alone(runtime, "its queue has died");
    clplace_array_release(array);
    assert_contains(status_line(runtime), "gpu:0 failed: the device is lost");
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(one_kernel_that_fails_does_not_cost_the_device)
{
    rig_devices("type=gpu launch=silent program=filters spare=footprint");
    clplace_runtime *runtime = rig_open(NULL);
    assert_ran(rig_run(runtime, &(rig_job){0}), "cpu", true);
    assert_ran(rig_run(runtime, &(rig_job){.uses_disk_minimum = true}), "gpu:0", false);
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_dead_queue_is_tried_twice_and_then_left_alone, deaths);
    tcase_add_test(tests, a_death_in_queued_work_shows_in_the_status);
    tcase_add_test(tests, the_same_code_for_lack_of_memory_still_means_smaller_tiles);
    tcase_add_test(tests, a_gpu_that_another_tile_fills_is_not_lost);
    tcase_add_test(tests, a_gpu_that_arrays_fill_works_again_once_they_are_freed);
    tcase_add_test(tests, a_dead_queue_is_found_under_arrays);
    tcase_add_test(tests,
                   a_dead_queue_under_new_arrays_is_told_from_a_full_device_once_they_are_freed);
    tcase_add_test(tests, one_kernel_that_fails_does_not_cost_the_device);
}
