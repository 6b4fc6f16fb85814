/* An application that dies inside a driver leaves a marker, and two in a row bar the GPU. */
#include "rig.h"

#include "base/clock.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const crashes[] = {"build=abort", "build=abort program=filters",
                                      "launch=abort program=filters"};

START_TEST(two_crashes_in_a_row_bar_a_gpu)
{
    rig_devices(test_format("type=gpu %s", crashes[_i]));
    ck_assert_int_eq(RIG_PROCESS(0).signal, SIGABRT);
    ck_assert_int_eq(RIG_PROCESS(0).signal, SIGABRT);
    const rig_result third = RIG_PROCESS(0);
    assert_ran(third, "cpu", true);
    assert_contains(third.report.fallback_reason, "crashed");
    assert_ran(RIG_PROCESS(0), "cpu", true);
}
END_TEST

START_TEST(a_good_run_between_two_crashes_bars_nothing)
{
    rig_devices("type=gpu build=abort program=separable");
    ck_assert_int_eq(RIG_PROCESS(0).signal, SIGABRT);
    assert_ran(RIG_PROCESS(.uses_disk_minimum = true), "gpu:0", false);
    ck_assert_int_eq(RIG_PROCESS(0).signal, SIGABRT);
    rig_devices("type=gpu");
    assert_ran(RIG_PROCESS(0), "gpu:0", false);
    ck_assert_ptr_null(rig_cached("health/*/running-*")[0]);
}
END_TEST

static void await_build(int earlier)
{
    while (rig_calls("build 0") == earlier)
        clp_clock_sleep(0.01);
}

static rig_process start_stuck(const rig_job *job)
{
    const int earlier = rig_calls("build 0");
    const rig_process process = rig_start(job);
    await_build(earlier);
    return process;
}

static rig_process start_stuck_build(void)
{
    return start_stuck(&(rig_job){0});
}

static void end(rig_process process)
{
    ck_assert_int_eq(kill(process.id, SIGKILL), 0);
    ck_assert_int_eq(rig_finish(process).signal, SIGKILL);
}

START_TEST(a_process_that_is_still_building_is_no_crash)
{
    rig_devices("type=gpu build=hang");
    end(start_stuck_build());
    const rig_process second = start_stuck_build();
    ck_assert_str_eq(rig_listed("gpu:0", "state"), "untested");
    end(second);
    ck_assert_str_eq(rig_listed("gpu:0", "state"), "failed");
}
END_TEST

START_TEST(workers_that_are_killed_together_are_one_crash)
{
    /* Workers that need the same program would wait for one build. */
    static const rig_job jobs[] = {{0}, {.uses_disk_minimum = true}, {.uses_doubles = true}};
    rig_devices("type=gpu");
    assert_ran(RIG_PROCESS(.uses_disk_minimum = true, .uses_doubles = true), "gpu:0", false);
    rig_devices("type=gpu build=hang");
    rig_process workers[CLP_COUNT(jobs)];
    for (size_t i = 0; i < CLP_COUNT(workers); i++)
        workers[i] = start_stuck(&jobs[i]);
    for (size_t i = 0; i < CLP_COUNT(workers); i++)
        end(workers[i]);
    rig_devices("type=gpu");
    assert_ran(RIG_PROCESS(0), "gpu:0", false);
}
END_TEST

static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP};

static void assert_gpu_is_trusted(void)
{
    ck_assert_ptr_null(rig_cached("health/*/running-*")[0]);
    rig_devices("type=gpu");
    assert_ran(RIG_PROCESS(0), "gpu:0", false);
}

START_TEST(an_interrupted_build_is_no_crash)
{
    rig_devices("type=gpu build=hang");
    ck_assert(signal(interruptions[_i], SIG_DFL) != SIG_ERR);
    for (int i = 0; i < 2; i++) {
        const rig_process process = start_stuck_build();
        ck_assert_int_eq(kill(process.id, interruptions[_i]), 0);
        ck_assert_int_eq(rig_finish(process).signal, interruptions[_i]);
    }
    assert_gpu_is_trusted();
}
END_TEST

static void leave_at_once(int number)
{
    (void)number;
    _exit(EXIT_SUCCESS);
}

START_TEST(the_applications_own_handler_still_runs)
{
    rig_devices("type=gpu build=hang");
    ck_assert(signal(SIGTERM, leave_at_once) != SIG_ERR);
    const rig_process process = start_stuck_build();
    ck_assert_int_eq(kill(process.id, SIGTERM), 0);
    ck_assert_int_eq(rig_finish(process).signal, 0);
    assert_gpu_is_trusted();
}
END_TEST

static void *run_job(void *runtime)
{
    (void)rig_run(runtime, &(rig_job){0});
    return NULL;
}

START_TEST(an_exit_while_another_thread_builds_is_no_crash)
{
    rig_devices("type=gpu build=hang");
    const pid_t child = fork();
    if (child == 0) {
        pthread_t thread;
        ck_assert_int_eq(pthread_create(&thread, NULL, run_job, rig_open(NULL)), 0);
        await_build(0);
        exit(EXIT_SUCCESS);
    }
    ck_assert_int_eq(waitpid(child, NULL, 0), child);
    assert_gpu_is_trusted();
}
END_TEST

/* The signal goes to the program alone, while its child process builds. */
START_TEST(an_interrupted_warm_up_is_no_crash)
{
    rig_devices("type=gpu build=hang");
    ck_assert(signal(interruptions[_i], SIG_DFL) != SIG_ERR);
    const char *program = rig_program();
    int pipe_ends[2];
    ck_assert_int_eq(pipe(pipe_ends), 0);
    const pid_t child = fork();
    if (child == 0) {
        (void)dup2(pipe_ends[1], 99); /* above the descriptors that a child is given */
        execl(program, program, "warm", (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    ck_assert_int_eq(close(pipe_ends[1]), 0);
    await_build(0);
    ck_assert_int_eq(kill(child, interruptions[_i]), 0);
    ck_assert_int_eq(waitpid(child, NULL, 0), child);
    char byte = 0;
    ck_assert_int_eq(read(pipe_ends[0], &byte, 1), 0); /* once the program's child has ended too */
    assert_gpu_is_trusted();
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, two_crashes_in_a_row_bar_a_gpu, crashes);
    tcase_add_test(tests, a_good_run_between_two_crashes_bars_nothing);
    tcase_add_test(tests, a_process_that_is_still_building_is_no_crash);
    tcase_add_test(tests, workers_that_are_killed_together_are_one_crash);
    add_table_test(tests, an_interrupted_build_is_no_crash, interruptions);
    tcase_add_test(tests, the_applications_own_handler_still_runs);
    tcase_add_test(tests, an_exit_while_another_thread_builds_is_no_crash);
    add_table_test(tests, an_interrupted_warm_up_is_no_crash, interruptions);
}
