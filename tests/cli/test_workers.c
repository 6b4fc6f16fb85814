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

static const struct {
    const char *machine, *options;
    int64_t side;
    int processes;
} sharings[] = {
    {"type=cpu units=2", "", 600, 2},
    {"type=cpu units=2", "", 60, 1},
    {"type=cpu units=1", "", 600, 1},
    {"type=cpu units=2", "--memory-limit 1G", 600, 1},
    {"type=cpu units=2", "--worker 0", 600, 1},
    {"type=cpu units=2", "! maximum --size 1,601", 600, 1},
};

/* Each process loads each program once. */
START_TEST(two_processes_share_the_cpu_where_that_pays)
{
    rig_devices(sharings[_i].machine);
    const array input = ARRAY_2D(CLPLACE_FLOAT32, sharings[_i].side, sharings[_i].side);
    npy_write("a.npy", input);
    npy_write("b.npy", input);
    const char *line = test_format(MAXIMUM "%s --overwrite --output-dir", sharings[_i].options);
    run_folder(test_format("%s one a.npy", line), "one/a.npy||");
    const int earlier = rig_calls("load 0");
    run_folder(test_format("%s one a.npy", line), "one/a.npy||");
    const int each = rig_calls("load 0") - earlier;
    ck_assert_int_gt(each, 0);
    run_folder(test_format("%s out a.npy b.npy", line), "out/a.npy out/b.npy||");
    ck_assert_int_eq(rig_calls("load 0") - earlier - each, each * sharings[_i].processes);
    assert_same_array(npy_read("out/b.npy", input), npy_read("one/a.npy", input));
}
END_TEST

#ifdef CLI_HAS_GDAL
/* Percentiles take a pass through the inputs before the one that writes the pictures. */
START_TEST(one_process_serves_both_passes_of_pictures)
{
    rig_devices("type=cpu");
    write_tiles(1);
    int loads[3];
    const char *endings[] = {"a.npy first.png", "a.npy alone.png",
                             "--format PNG --output-dir out a.npy"};
    for (size_t i = 0; i < CLP_COUNT(endings); i++) {
        ck_assert_int_eq(run_clplace(test_format(MAXIMUM "%s", endings[i])).status, 0);
        loads[i] = rig_calls("load 0");
    }
    ck_assert_int_gt(loads[1], loads[0]);
    ck_assert_int_eq(loads[2] - loads[1], loads[1] - loads[0]);
}
END_TEST
#endif

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_test_folder, NULL);
    tcase_add_test(tests, jobs_are_spread_over_the_gpus);
    add_table_test(tests, two_processes_share_the_cpu_where_that_pays, sharings);
#ifdef CLI_HAS_GDAL
    tcase_add_test(tests, one_process_serves_both_passes_of_pictures);
#endif
    tcase_add_test(tests, a_driver_that_aborts_costs_one_retry);
    tcase_add_test(tests, without_fallback_a_second_death_fails_that_file_alone);
    tcase_add_test(tests, a_killed_worker_is_replaced_and_its_files_removed);
    tcase_add_test(tests, a_missing_device_does_not_fail_every_file_in_turn);
}
