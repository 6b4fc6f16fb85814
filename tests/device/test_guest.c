/* The library lives with its application's forks, signal handlers and locale. */
#include "faults/rig.h"

#include "base/clock.h"

#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Ends the child if it hangs, with a status that the parent does not expect. */
static void assert_holds_in_a_child(bool (*holds)(clplace_runtime *), clplace_runtime *runtime)
{
    const pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGALRM, SIG_DFL);
        alarm(120);
        const bool held = holds(runtime);
        clplace_runtime_release(runtime);
        _exit(held ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}

static bool works(clplace_runtime *runtime)
{
    return rig_run(runtime, &(rig_job){.device = "cpu"}).is_right;
}

static bool is_refused(clplace_runtime *runtime)
{
    int count = 0;
    const rig_result result = rig_run(runtime, &(rig_job){0});
    return result.status == CLPLACE_ERROR_FORKED && strstr(result.message, "fork before") &&
           clplace_warm(runtime, NULL) == CLPLACE_ERROR_FORKED &&
           clplace_device_count(rig_open(NULL), &count) == CLPLACE_ERROR_FORKED;
}

START_TEST(forking_is_safe_until_first_use_and_an_error_after_it)
{
    clplace_runtime *runtime = rig_open(NULL);
    clplace_cache_info cache = clplace_cache_info_default();
    assert_ok(clplace_cache_describe(runtime, &cache));
    assert_ok(clplace_gpu_disable(runtime, NULL));
    assert_holds_in_a_child(works, runtime);
    ck_assert(works(runtime));
    assert_holds_in_a_child(is_refused, runtime);
    ck_assert(works(runtime));
    clplace_runtime_release(runtime);
}
END_TEST

static volatile sig_atomic_t signals_caught;

static void catch_signal(int number)
{
    (void)number;
    signals_caught++;
}

static const char *const replacing_drivers[] = {NULL,
                                                "type=cpu signals=queue",
                                                "type=cpu signals=build",
                                                "type=cpu signals=launch",
                                                "type=gpu signals=build",
                                                "type=gpu signals=launch"};

START_TEST(the_applications_signal_handlers_survive_first_use)
{
    if (replacing_drivers[_i])
        rig_devices(replacing_drivers[_i]);
    setenv("CLPLACE_CACHE_DIR", test_folder(), 1); /* so that the compiler runs too */
    ck_assert(signal(SIGUSR1, catch_signal) != SIG_ERR);
    struct sigaction before[32] = {0};
    for (int number = 1; number < 32; number++)
        ck_assert_int_eq(sigaction(number, NULL, &before[number]), 0);

    clplace_runtime *runtime = rig_open(NULL);
    ck_assert(rig_run(runtime, &(rig_job){0}).is_right);
    ck_assert_int_eq(raise(SIGUSR1), 0);
    ck_assert_int_eq(signals_caught, 1);
    for (int number = 1; number < 32; number++) {
        struct sigaction after;
        ck_assert_int_eq(sigaction(number, NULL, &after), 0);
        ck_assert_msg(after.sa_handler == before[number].sa_handler, "signal %d", number);
    }
    clplace_runtime_release(runtime);
}
END_TEST

static void *run_job(void *runtime)
{
    return rig_run(runtime, &(rig_job){0}).is_right ? runtime : NULL;
}

START_TEST(a_handler_that_is_set_while_a_driver_works_stays)
{
    rig_devices("type=gpu delay=500000");
    clplace_runtime *runtime = rig_open(NULL);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, run_job, runtime), 0);
    while (rig_calls("build 0") == 0)
        clp_clock_sleep(0.001);
    ck_assert(signal(SIGUSR1, catch_signal) != SIG_ERR && signal(SIGINT, catch_signal) != SIG_ERR);
    ck_assert(signal(SIGTERM, _exit) != SIG_ERR); /* one in a library, as an interpreter's is */
    void *outcome = NULL;
    ck_assert_int_eq(pthread_join(thread, &outcome), 0);
    ck_assert_ptr_nonnull(outcome);
    ck_assert(raise(SIGUSR1) == 0 && raise(SIGINT) == 0);
    ck_assert_int_eq(signals_caught, 2);
    ck_assert(signal(SIGTERM, SIG_DFL) == _exit);
    clplace_runtime_release(runtime);
}
END_TEST

static bool has_ended(pid_t child)
{
    siginfo_t facts = {0};
    ck_assert_int_eq(waitid(P_PID, (id_t)child, &facts, WEXITED | WNOHANG | WNOWAIT), 0);
    return facts.si_pid == child;
}

/* PoCL links on its own threads for a launch, and on the caller's for a binary. */
START_TEST(a_terminals_interrupt_spares_the_drivers_linker)
{
    rig_devices("type=cpu");
    setenv("POCL_CACHE_DIR", test_path("pocl"), 1);
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "1", 1); /* so that those are two links */
    const struct sigaction action = {.sa_handler = catch_signal, .sa_flags = SA_RESTART};
    ck_assert_int_eq(sigaction(SIGINT, &action, NULL), 0);
    const rig_process process = rig_start(&(rig_job){.device = "cpu"});
    ck_assert_int_eq(setpgid(process.id, process.id), 0);
    while (rig_calls("build 0") == 0 && !has_ended(process.id))
        clp_clock_sleep(0.002);
    while (!has_ended(process.id)) {
        ck_assert_int_eq(killpg(process.id, SIGINT), 0);
        clp_clock_sleep(0.002);
    }
    assert_ran(rig_finish(process), "cpu", false);
}
END_TEST

START_TEST(the_callers_signal_mask_stays)
{
    sigset_t before;
    sigset_t after;
    ck_assert(sigemptyset(&before) == 0 && sigaddset(&before, SIGHUP) == 0);
    ck_assert_int_eq(pthread_sigmask(SIG_SETMASK, &before, NULL), 0);
    clplace_runtime *runtime = rig_open(NULL);
    ck_assert(works(runtime));
    ck_assert_int_eq(pthread_sigmask(SIG_SETMASK, NULL, &after), 0);
    for (int number = 1; number < 32; number++)
        ck_assert_int_eq(sigismember(&after, number), number == SIGHUP);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_decimal_comma_changes_neither_results_nor_cache_keys)
{
    rig_devices("type=gpu build=fail");
    const rig_result usual = RIG_PROCESS(.memory_limit = "0.05M");
    assert_ran(usual, "cpu", true);

    const test_process made =
        TEST_RUN("localedef", "-i", "de_DE", "-f", "ISO-8859-1", test_path("comma"));
    ck_assert_msg(made.status == 0, "%s", made.err);
    setenv("LOCPATH", test_folder(), 1);
    ck_assert_ptr_nonnull(setlocale(LC_ALL, "comma"));
    ck_assert_str_eq(test_format("%.1f", 0.5), "0,5");

    rig_devices("type=gpu build=fail");
    const rig_result german = RIG_PROCESS(.memory_limit = "0.05M");
    assert_ran(german, "cpu", true);
    ck_assert_int_eq(german.report.tiles, usual.report.tiles);
    ck_assert_int_eq(rig_calls("build 0") + rig_calls("build 1"), 0);
    assert_ran(RIG_PROCESS(.device = "cpu", .uses_disk_minimum = true), "cpu", false);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, forking_is_safe_until_first_use_and_an_error_after_it);
    add_table_test(tests, the_applications_signal_handlers_survive_first_use, replacing_drivers);
    tcase_add_test(tests, a_handler_that_is_set_while_a_driver_works_stays);
    tcase_add_test(tests, a_terminals_interrupt_spares_the_drivers_linker);
    tcase_add_test(tests, the_callers_signal_mask_stays);
    tcase_add_test(tests, a_decimal_comma_changes_neither_results_nor_cache_keys);
}
