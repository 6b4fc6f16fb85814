/* The workers of a folder run, on simulated GPUs. */
#include "cli/folders.h"
#include "cli/running.h"
#include "faults/rig.h"

#include <signal.h>

#define TWO_FILES MAXIMUM "--output-dir out a.npy b.npy "

/* A new program is tried in a child, which would take the fault in place of the worker. */
static void set_up_tested_gpus(int count, const char *fault_of_last)
{
    const char *description = "type=gpu";
    for (int i = 1; i < count; i++)
        description = test_format("%s; type=gpu", description);
    rig_devices(description);
    write_tiles(1);
    for (int i = 0; i < count; i++)
        run_folder(test_format(MAXIMUM "--output-dir proof --overwrite --device %d a.npy", i),
                   "proof/a.npy||");
    rig_devices(test_format("%s %s", description, fault_of_last));
}

static void assert_both_finished(void)
{
    assert_filtered("out/a.npy", 0);
    assert_filtered("out/b.npy", 1);
    ck_assert_uint_eq(count_matches("out/.clplace-*"), 0);
}

START_TEST(jobs_are_spread_over_the_gpus)
{
    set_up_tested_gpus(3, "");
    write_tiles(2);
    const test_process run = run_folder(TWO_FILES "--jobs 2 --worker 2", "out/a.npy out/b.npy||");
    const char *devices = rig_field(run.out, NULL, "devices");
    ck_assert_msg(strcmp(devices, "[\"gpu:2\",\"gpu:0\"]") == 0 ||
                      strcmp(devices, "[\"gpu:0\",\"gpu:2\"]") == 0,
                  "%s", devices);
    ck_assert_str_eq(rig_field(run.out, NULL, "fell_back"), "false");
    ck_assert_int_eq(rig_calls("launch 1") + rig_calls("launch 3"), 0);
    assert_both_finished();
}
END_TEST

START_TEST(a_driver_that_aborts_costs_one_retry)
{
    set_up_tested_gpus(2, "launch=abort program=filters");
    write_tiles(2);
    const test_process run = run_folder(TWO_FILES "--jobs 2", "out/a.npy out/b.npy||");
    assert_contains(run.err, "the worker on 'b.npy' was ended by signal 6");
    assert_contains(rig_field(run.out, NULL, "devices"), "gpu:0");
    assert_contains(rig_field(run.out, NULL, "devices"), "cpu");
    ck_assert_str_eq(rig_field(run.out, NULL, "fell_back"), "true");
    assert_both_finished();
}
END_TEST

START_TEST(without_fallback_a_second_death_fails_that_file_alone)
{
    set_up_tested_gpus(2, "launch=abort program=filters");
    write_tiles(2);
    const test_process run = run_folder(TWO_FILES "--jobs 2 --no-fallback", "out/a.npy||b.npy");
    assert_contains(run.err, "cannot filter 'b.npy': a second worker was ended by signal 6");
    ck_assert_int_eq(rig_calls("launch 2"), 0);
}
END_TEST

START_TEST(a_killed_worker_is_replaced_and_its_files_removed)
{
    set_up_tested_gpus(1, "launch=hang");
    write_tiles(1);
    const pid_t program = start_clplace(MAXIMUM "--output-dir out a.npy", "messages");
    await_matches("out/.clplace-*/a.npy", 1);
    ck_assert_int_eq(kill(only_child_of(program), SIGKILL), 0);
    ck_assert_int_eq(await_clplace(program), 0);
    assert_filtered("out/a.npy", 0);
    ck_assert_uint_eq(count_matches("out/.clplace-*"), 0);
}
END_TEST

START_TEST(a_missing_device_does_not_fail_every_file_in_turn)
{
    rig_devices("");
    write_tiles(5);
    const test_process run = run_folder(TWO_FILES "c.npy d.npy e.npy --device gpu --no-fallback",
                                        "||a.npy b.npy c.npy d.npy e.npy");
    assert_contains(run.err, "3 failed, 2 left undone");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_test_folder, NULL);
    tcase_add_test(tests, jobs_are_spread_over_the_gpus);
    tcase_add_test(tests, a_driver_that_aborts_costs_one_retry);
    tcase_add_test(tests, without_fallback_a_second_death_fails_that_file_alone);
    tcase_add_test(tests, a_killed_worker_is_replaced_and_its_files_removed);
    tcase_add_test(tests, a_missing_device_does_not_fail_every_file_in_turn);
}
