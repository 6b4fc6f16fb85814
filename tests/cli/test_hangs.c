/* Folder runs on drivers that hang, and on drivers that are only slow. */
#include "cli/folders.h"
#include "cli/running.h"
#include "faults/rig.h"

#include "base/clock.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define ONE_FILE MAXIMUM "--output-dir out a.npy "
#define FOUR_FILES ONE_FILE "b.npy c.npy d.npy "
#define ALL_WRITTEN "out/a.npy out/b.npy out/c.npy out/d.npy||"

enum {
    DEADLINE = 4
};

static void set_short_deadline(void)
{
    setenv("CLPLACE_DRIVER_TIMEOUT", test_format("%d", DEADLINE), 1);
}

/* Proves the program on sound GPUs, and then adds the fault to the last of them. */
static void set_up_proven(const char *gpus, const char *fault)
{
    rig_devices(gpus);
    write_tiles(4);
    run_folder(MAXIMUM "--output-dir proof --jobs 2 a.npy b.npy", "proof/a.npy proof/b.npy||");
    rig_devices(test_format("%s %s", gpus, fault));
    set_short_deadline();
}

static void assert_all_finished(void)
{
    for (int i = 0; i < 4; i++)
        assert_filtered(test_format("out/%c.npy", 'a' + i), i);
    ck_assert_uint_eq(count_matches("out/.clplace-*"), 0);
}

static const char *const hangs[] = {"launch=hang", "hang=queue", "hang=load",
                                    "hang=write",  "hang=read",  "hang=wait"};

START_TEST(a_hung_driver_costs_one_deadline)
{
    set_up_proven("type=gpu", hangs[_i]);
    const test_process run = run_folder(FOUR_FILES, ALL_WRITTEN);
    assert_contains(run.err, "on 'a.npy' was ended because the driver of gpu:0 hung");
    ck_assert_int_eq(rig_count(run.err, "trying again"), 1);
    ck_assert_int_eq(rig_count(run.err, "fell back"), 1);
    ck_assert_str_eq(rig_field(run.out, NULL, "devices"), "[\"cpu\"]");
    ck_assert_str_eq(rig_field(run.out, NULL, "fell_back"), "true");
    assert_all_finished();
    assert_contains(rig_listed("gpu:0", "reason"), "its driver hung for 4 s");
    ck_assert_ptr_null(rig_cached("health/*/running-*")[0]);
}
END_TEST

START_TEST(later_files_go_to_the_sound_gpu)
{
    set_up_proven("type=gpu; type=gpu", "hang=wait");
    const test_process run =
        run_folder(FOUR_FILES "--device gpu:1,gpu:0 --split none", ALL_WRITTEN);
    ck_assert_str_eq(rig_field(run.out, NULL, "devices"), "[\"cpu\",\"gpu:0\"]");
    ck_assert_int_eq(rig_calls("hang 1"), 1);
    assert_all_finished();
}
END_TEST

START_TEST(a_run_without_a_cache_folder_remembers_the_hang_too)
{
    rig_devices("type=gpu hang=write");
    write_tiles(4);
    set_short_deadline();
    setenv("CLPLACE_CACHE_DIR", test_path("calls/below-a-file"), 1);
    const test_process run = run_folder(FOUR_FILES, ALL_WRITTEN);
    ck_assert_int_eq(rig_count(run.err, "trying again"), 1);
    assert_all_finished();
}
END_TEST

START_TEST(without_fallback_the_files_fail_after_one_deadline)
{
    set_up_proven("type=gpu", "hang=wait");
    const test_process run = run_folder(FOUR_FILES "--no-fallback", "||a.npy b.npy c.npy d.npy");
    assert_contains(run.err, "its driver hung for 4 s in a folder run; fallback is turned off");
    ck_assert_int_eq(rig_calls("hang 0"), 1);
}
END_TEST

static const char *const hangs_at_the_end[] = {"hang=release", "hang=exit"};

START_TEST(a_hang_at_the_end_does_not_hold_the_run)
{
    set_up_proven("type=gpu", hangs_at_the_end[_i]);
    const test_process run = run_folder(FOUR_FILES, ALL_WRITTEN);
    ck_assert_str_eq(rig_field(run.out, NULL, "fell_back"), "false");
    ck_assert_int_eq(rig_calls("hang 0"), 1 + _i); /* The parent has listed the devices too. */
    assert_all_finished();
}
END_TEST

static const char *const worker_counts[] = {"", "--jobs 3"};

START_TEST(a_hang_in_the_listing_gives_one_warning)
{
    rig_devices("type=gpu vendor=nvidia hang=devices");
    write_tiles(4);
    set_short_deadline();
    const test_process run =
        run_folder(test_format(FOUR_FILES "%s", worker_counts[_i]), ALL_WRITTEN);
    ck_assert_int_eq(rig_count(run.err, "warning"), 1);
    assert_contains(run.err, "'NVIDIA Corporation' hung");
    ck_assert_int_le(rig_calls("hang 0"), _i ? 3 : 1); /* Workers wait side by side. */
    assert_all_finished();
}
END_TEST

static void assert_is_spared(const char *line, const char *device)
{
    const test_process run = run_folder(line, "out/a.npy||");
    ck_assert_str_eq(run.err, "");
    ck_assert_str_eq(rig_field(run.out, NULL, "devices"), test_format("[\"%s\"]", device));
}

START_TEST(a_long_launch_on_the_cpu_is_no_hang)
{
    rig_devices("type=cpu");
    write_tiles(1);
    run_folder(MAXIMUM "--output-dir proof a.npy", "proof/a.npy||");
    rig_devices(test_format("type=cpu kernel-time=%d000000", DEADLINE + 2));
    set_short_deadline();
    assert_is_spared(ONE_FILE, "cpu");
    assert_filtered("out/a.npy", 0);
}
END_TEST

START_TEST(many_short_launches_on_a_gpu_are_no_hang)
{
    const char *chain = "filter maximum --size 3";
    for (int i = 0; i < 7; i++)
        chain = test_format("%s ! maximum --size 3", chain);
    rig_devices("type=gpu");
    write_tiles(1);
    run_folder(test_format("%s --output-dir proof a.npy", chain), "proof/a.npy||");
    rig_devices("type=gpu kernel-time=1000000");
    set_short_deadline();
    assert_is_spared(test_format("%s --output-dir out a.npy", chain), "gpu:0");
    ck_assert_int_ge(rig_calls("launch 0"), DEADLINE + 3);
}
END_TEST

/* A binary that the driver rejects is compiled again in the worker itself. */
START_TEST(a_long_compile_on_a_gpu_is_no_hang)
{
    set_up_proven("type=gpu", test_format("binary=reject build-time=%d000000", DEADLINE + 2));
    assert_is_spared(ONE_FILE, "gpu:0");
    ck_assert_int_gt(rig_calls("build 0"), 0);
}
END_TEST

static const char *const stops[][2] = {{"kernel-time=1500000", "launch 0"},
                                       {"build-time=1000000", "build 0"}};

/* The run is stopped in a wait for the GPU, or while a child tries the program. */
START_TEST(a_stopped_run_is_no_hang)
{
    set_up_proven("type=gpu", stops[_i][0]);
    for (const char **proof = rig_cached("programs/*.bin"); _i && *proof; proof++)
        ck_assert_int_eq(unlink(*proof), 0);
    setenv("CLPLACE_DRIVER_TIMEOUT", "10", 1);
    const pid_t program = start_clplace(ONE_FILE, "messages");
    while (rig_calls(stops[_i][1]) == 0)
        clp_clock_sleep(0.005);
    clp_clock_sleep(_i ? 0 : 0.4);
    ck_assert_int_eq(killpg(program, SIGSTOP), 0);
    ck_assert_uint_eq(sleep(11), 0);
    ck_assert_int_eq(killpg(program, SIGCONT), 0);
    ck_assert_int_eq(await_clplace(program), 0);
    ck_assert_str_eq(test_read_file("messages", NULL), "");
    assert_filtered("out/a.npy", 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_test_folder, NULL);
    add_table_test(tests, a_hung_driver_costs_one_deadline, hangs);
    tcase_add_test(tests, later_files_go_to_the_sound_gpu);
    tcase_add_test(tests, a_run_without_a_cache_folder_remembers_the_hang_too);
    tcase_add_test(tests, without_fallback_the_files_fail_after_one_deadline);
    add_table_test(tests, a_hang_at_the_end_does_not_hold_the_run, hangs_at_the_end);
    add_table_test(tests, a_hang_in_the_listing_gives_one_warning, worker_counts);
    tcase_add_test(tests, a_long_launch_on_the_cpu_is_no_hang);
    tcase_add_test(tests, many_short_launches_on_a_gpu_are_no_hang);
    tcase_add_test(tests, a_long_compile_on_a_gpu_is_no_hang);
    add_table_test(tests, a_stopped_run_is_no_hang, stops);
}
