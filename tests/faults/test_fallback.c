/* A job finishes, with right numbers, whatever a GPU does during it. */
#include "rig.h"

#include "support/filtering.h"

#include <pthread.h>

START_TEST(a_sound_gpu_does_the_work)
{
    rig_devices("type=gpu");
    assert_ran(RIG_PROCESS(0), "gpu:0", false);
    ck_assert_int_gt(rig_calls("launch 0"), 1);
    ck_assert_int_eq(rig_calls("launch 1"), 0);
}
END_TEST

START_TEST(the_next_gpu_takes_over_a_failed_build)
{
    rig_devices("type=gpu build=fail; type=gpu");
    const rig_result result = RIG_PROCESS(0);
    assert_ran(result, "gpu:1", true);
    assert_contains(result.report.fallback_reason, "gpu:0 (Simulated 0)");
    assert_contains(result.report.fallback_reason, "kernel:7: error: \"simulated\"");
}
END_TEST

START_TEST(a_named_gpu_falls_back_to_the_cpu_not_to_another_gpu)
{
    rig_devices("type=gpu build=fail; type=gpu");
    assert_ran(RIG_PROCESS(.device = "gpu:0"), "cpu", true);
}
END_TEST

START_TEST(one_failed_build_is_tried_again)
{
    rig_devices("type=gpu build=fail-once program=filters");
    assert_ran(RIG_PROCESS(0), "gpu:0", false);
    ck_assert_str_eq(rig_listed("gpu:0", "state"), "ok");
}
END_TEST

START_TEST(no_fallback_reports_the_failure_and_then_its_record)
{
    rig_devices("type=gpu build=fail; type=gpu");
    const rig_result first = RIG_PROCESS(.no_fallback = true);
    ck_assert_int_eq(first.status, CLPLACE_ERROR_BUILD);
    const rig_result second = RIG_PROCESS(.device = "gpu:0", .no_fallback = true);
    ck_assert_int_eq(second.status, CLPLACE_ERROR_NO_DEVICE);
    assert_contains(second.message, "kernel:7: error");
    ck_assert_int_eq(rig_calls("launch 1") + rig_calls("launch 2"), 0);
}
END_TEST

START_TEST(a_failure_that_only_the_event_tells_is_noticed)
{
    rig_devices("type=gpu launch=silent program=filters");
    const rig_result result = RIG_PROCESS(0);
    assert_ran(result, "cpu", true);
    assert_contains(result.report.fallback_reason, "running a kernel");
}
END_TEST

START_TEST(memory_that_lacks_only_at_launch_means_smaller_tiles)
{
    rig_devices("type=gpu free=40000");
    const rig_result result = RIG_PROCESS(0);
    assert_ran(result, "gpu:0", false);
    ck_assert_int_gt(result.report.tiles, 1);
}
END_TEST

START_TEST(a_gpu_with_no_room_for_any_tile_is_left_but_not_barred)
{
    rig_devices("type=gpu free=700");
    const rig_result result = RIG_PROCESS(0);
    assert_ran(result, "cpu", true);
    assert_contains(result.report.fallback_reason, "CL_MEM_OBJECT_ALLOCATION_FAILURE");
    rig_devices("type=gpu");
    assert_ran(RIG_PROCESS(0), "gpu:0", false);
}
END_TEST

START_TEST(tiles_fit_the_largest_allocation)
{
    rig_devices("type=gpu buffer=20000");
    const rig_result result = RIG_PROCESS(0);
    assert_ran(result, "gpu:0", false);
    ck_assert_int_gt(result.report.tiles, 1);
}
END_TEST

static const char lost_mid_job[] = "type=gpu buffer=10000 lost-after=2";

START_TEST(a_device_lost_mid_job_does_not_spoil_a_filter_in_place)
{
    rig_devices(lost_mid_job);
    clplace_runtime *runtime = rig_open(NULL);
    assert_ran(rig_run(runtime, &(rig_job){.in_place = true}), "gpu:0,cpu", true);
    ck_assert_int_eq(rig_describe(runtime, "gpu:0").state, CLPLACE_STATE_FAILED);

    const int launches = rig_calls("launch 0");
    assert_ran(rig_run(runtime, &(rig_job){0}), "cpu", true);
    ck_assert_int_eq(rig_calls("launch 0"), launches);
    clplace_runtime_release(runtime);
    ck_assert_str_eq(rig_listed("gpu:0", "state"), "ok");
}
END_TEST

START_TEST(a_loss_without_fallback_leaves_the_input_intact)
{
    rig_devices(lost_mid_job);
    const rig_result result = RIG_PROCESS(.in_place = true, .no_fallback = true);
    ck_assert_int_eq(result.status, CLPLACE_ERROR_DEVICE_LOST);
    ck_assert_int_gt(result.report.tiles, 0);
    ck_assert(result.input_is_intact);
}
END_TEST

START_TEST(only_work_in_doubles_leaves_a_gpu_without_them)
{
    rig_devices("type=gpu doubles=0");
    clplace_runtime *runtime = rig_open(NULL);
    const rig_result result = rig_run(runtime, &(rig_job){.uses_doubles = true});
    assert_ran(result, "cpu", true);
    assert_contains(result.report.fallback_reason, "double");
    assert_ran(rig_run(runtime, &(rig_job){0}), "gpu:0", false);
    clplace_runtime_release(runtime);
}
END_TEST

static const char *const group_limits[] = {"group=1", "group=16", "group=128", "kernel-group=24"};

START_TEST(work_group_limits_are_kept)
{
    rig_devices(test_format("type=gpu %s", group_limits[_i]));
    clplace_runtime *runtime = rig_open(NULL);
    assert_ran(rig_run(runtime, &(rig_job){0}), "gpu:0", false);
    assert_ran(rig_run(runtime, &(rig_job){.uses_disk_minimum = true}), "gpu:0", false);
    clplace_runtime_release(runtime);
}
END_TEST

/* A tile has more blocks than such a group has items. */
START_TEST(a_long_gaussian_keeps_to_a_kernels_limit)
{
    rig_devices("type=gpu kernel-group=24");
    clplace_runtime *runtime = rig_open(NULL);
    const trial attempt = test_heights_trial(clplace_step_gaussian(20), 1, 1500);
    trial_outcome outcome;
    ck_assert_msg(trial_run(&attempt, runtime, &outcome), "%s", outcome.problem);
    ck_assert_str_eq(outcome.report.devices, "gpu:0");
    trial_outcome_clear(&outcome);
    clplace_runtime_release(runtime);
}
END_TEST

typedef struct thread_job {
    clplace_runtime *runtime;
    pthread_t thread;
    rig_result result;
} thread_job;

static void *run_thread(void *user)
{
    thread_job *job = user;
    job->result = rig_run(job->runtime, &(rig_job){0});
    return NULL;
}

START_TEST(threads_that_meet_a_bad_gpu_together_try_it_once)
{
    rig_devices("type=gpu build=fail program=filters; type=gpu");
    clplace_runtime *runtime = rig_open(NULL);
    thread_job jobs[6];
    for (size_t i = 0; i < CLP_COUNT(jobs); i++) {
        jobs[i].runtime = runtime;
        ck_assert_int_eq(pthread_create(&jobs[i].thread, NULL, run_thread, &jobs[i]), 0);
    }
    for (size_t i = 0; i < CLP_COUNT(jobs); i++) {
        ck_assert_int_eq(pthread_join(jobs[i].thread, NULL), 0);
        assert_ran(jobs[i].result, "gpu:1", true);
    }
    ck_assert_int_eq(rig_calls("build 0"), 3); /* the known-answer run, and two failures */
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_sound_gpu_does_the_work);
    tcase_add_test(tests, the_next_gpu_takes_over_a_failed_build);
    tcase_add_test(tests, a_named_gpu_falls_back_to_the_cpu_not_to_another_gpu);
    tcase_add_test(tests, one_failed_build_is_tried_again);
    tcase_add_test(tests, no_fallback_reports_the_failure_and_then_its_record);
    tcase_add_test(tests, a_failure_that_only_the_event_tells_is_noticed);
    tcase_add_test(tests, memory_that_lacks_only_at_launch_means_smaller_tiles);
    tcase_add_test(tests, a_gpu_with_no_room_for_any_tile_is_left_but_not_barred);
    tcase_add_test(tests, tiles_fit_the_largest_allocation);
    tcase_add_test(tests, a_device_lost_mid_job_does_not_spoil_a_filter_in_place);
    tcase_add_test(tests, a_loss_without_fallback_leaves_the_input_intact);
    tcase_add_test(tests, only_work_in_doubles_leaves_a_gpu_without_them);
    add_table_test(tests, work_group_limits_are_kept, group_limits);
    tcase_add_test(tests, a_long_gaussian_keeps_to_a_kernels_limit);
    tcase_add_test(tests, threads_that_meet_a_bad_gpu_together_try_it_once);
}
