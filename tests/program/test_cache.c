/* The binary cache saves time, and whatever happens to it costs only time. */
#include "cl/sources.h"
#include "faults/rig.h"
#include "program/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static enum {
    DISK_WORKS,
    DISK_IS_FULL,
    KILLED_IN_A_LARGE_WRITE
} disk;

/* The linker's --wrap sends the library's writes here, and not the driver's. */
ssize_t real_write(int descriptor, const void *data, size_t size) __asm__("__real_write");
ssize_t wrapped_write(int descriptor, const void *data, size_t size) __asm__("__wrap_write");

ssize_t wrapped_write(int descriptor, const void *data, size_t size)
{
    if (disk == DISK_IS_FULL) {
        errno = ENOSPC;
        return -1;
    }
    if (disk == KILLED_IN_A_LARGE_WRITE && size > 4096 &&
        real_write(descriptor, data, size / 2) > 0)
        (void)raise(SIGKILL);
    return real_write(descriptor, data, size);
}

/* Runs the job in a new process, on `device`, and returns how many programs that built. */
static int programs_built(const char *device)
{
    const rig_result result = RIG_PROCESS(0);
    assert_ran(result, device, false);
    return result.report.programs_built;
}

static void set_age(const char *path, int days)
{
    const struct timespec then = {.tv_sec = time(NULL) - days * 24 * 60 * 60};
    ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}

START_TEST(a_binary_is_reused_only_for_its_device_and_driver)
{
    rig_devices("type=gpu");
    ck_assert_int_gt(programs_built("gpu:0"), 0);
    rig_devices("type=gpu");
    ck_assert_int_eq(programs_built("gpu:0"), 0);
    ck_assert_int_eq(rig_calls("build 0"), 0);
    rig_devices("type=gpu driver=1.1");
    ck_assert_int_gt(programs_built("gpu:0"), 0);
    rig_devices("type=gpu name=Another");
    ck_assert_int_gt(programs_built("gpu:0"), 0);
}
END_TEST

enum {
    EMPTIED,
    HALVED,
    LENGTHENED,
    FLIPPED_IN_THE_HEADER,
    FLIPPED_IN_THE_BINARY,
    SWAPPED,
    DAMAGES
};

static void damage(const char **paths, int kind)
{
    size_t size = 0;
    char *previous = test_read_file(paths[1], &size);
    for (; *paths; paths++) {
        const size_t previous_size = size;
        char *bytes = test_read_file(*paths, &size);
        if (kind == FLIPPED_IN_THE_HEADER || kind == FLIPPED_IN_THE_BINARY)
            bytes[kind == FLIPPED_IN_THE_HEADER ? 8 : size / 2] ^= 4;
        if (kind == SWAPPED)
            test_write_file(*paths, previous, previous_size);
        else if (kind == EMPTIED || kind == HALVED)
            test_write_file(*paths, bytes, kind == HALVED ? size / 2 : 0);
        else
            test_write_file(*paths, bytes, size + (kind == LENGTHENED));
        previous = bytes;
    }
}

START_TEST(a_damaged_entry_never_reaches_the_driver_and_is_replaced)
{
    rig_devices("");
    const int built = programs_built("cpu");
    damage(rig_cached("programs/*.bin"), _i);
    ck_assert_int_eq(programs_built("cpu"), built);
    ck_assert_int_eq(rig_calls("load 0"), 0);
    ck_assert_int_eq(programs_built("cpu"), 0);
}
END_TEST

START_TEST(a_rejected_binary_is_rebuilt_and_is_no_failure)
{
    rig_devices("type=gpu binary=reject");
    for (int i = 0; i < 3; i++)
        ck_assert_int_gt(programs_built("gpu:0"), 0);
    ck_assert_int_ge(rig_calls("load 0"), 2);
    ck_assert_str_eq(rig_listed("gpu:0", "state"), "ok");
}
END_TEST

START_TEST(eight_processes_share_one_cold_cache)
{
    rig_devices("type=gpu");
    rig_process processes[8];
    for (size_t i = 0; i < CLP_COUNT(processes); i++)
        processes[i] = rig_start(&(rig_job){0});
    for (size_t i = 0; i < CLP_COUNT(processes); i++)
        assert_ran(rig_finish(processes[i]), "gpu:0", false);
    ck_assert_int_eq(programs_built("gpu:0"), 0);
    ck_assert_ptr_null(rig_cached("programs/.clplace-*")[0]);
    ck_assert_ptr_null(rig_cached("health/*/running-*")[0]);
}
END_TEST

START_TEST(a_process_killed_in_mid_write_leaves_no_entry)
{
    rig_devices("");
    disk = KILLED_IN_A_LARGE_WRITE;
    ck_assert_int_eq(RIG_PROCESS(0).signal, SIGKILL);
    disk = DISK_WORKS;
    ck_assert_ptr_null(rig_cached("programs/*.bin")[0]);
    const char *leftover = rig_cached("programs/.clplace-*")[0];
    ck_assert_ptr_nonnull(leftover);

    set_age(leftover, 1);
    ck_assert_int_gt(programs_built("cpu"), 0);
    ck_assert(!test_file_exists(leftover));
}
END_TEST

START_TEST(a_full_disk_costs_only_time)
{
    rig_devices("type=gpu build=fail; type=gpu");
    disk = DISK_IS_FULL;
    const rig_process process = rig_start(&(rig_job){0});
    disk = DISK_WORKS;
    assert_ran(rig_finish(process), "gpu:1", true);
    ck_assert_ptr_null(rig_cached("programs/*")[0]);
    ck_assert_ptr_null(rig_cached("programs/.clplace-*")[0]);
}
END_TEST

/* Clearing empties PoCL's cache too, which the tests that run beside this one share. */
static void leave_the_shared_pocl_cache(void)
{
    setenv("POCL_CACHE_DIR", test_path("pocl"), 1);
}

/* Not even root can write to these. NULL: there is no home at all. */
static const char *const unusable_folders[] = {"/proc/self", "/dev/null/cache", NULL};

START_TEST(without_a_usable_folder_a_runtime_still_remembers)
{
    rig_devices("type=gpu build=fail program=filters");
    unsetenv("HOME");
    unsetenv("XDG_CACHE_HOME");
    unsetenv("CLPLACE_CACHE_DIR");
    clplace_runtime_options options = clplace_runtime_options_default();
    options.cache_dir = unusable_folders[_i];
    clplace_runtime *runtime = rig_open(&options);
    assert_ran(rig_run(runtime, &(rig_job){0}), "cpu", true);
    const int builds = rig_calls("build 0") + rig_calls("build 1");
    assert_ran(rig_run(runtime, &(rig_job){0}), "cpu", true);
    ck_assert_int_eq(rig_calls("build 0") + rig_calls("build 1"), builds);
    leave_the_shared_pocl_cache();
    assert_ok(clplace_cache_clear(runtime));
    clplace_runtime_release(runtime);
}
END_TEST

/* Without contents on disk. */
static const char *add_large_entry(int number)
{
    const char *path = test_format("%s/programs/%032d.bin", test_path("cache"), number);
    test_write_file(path, "", 0);
    ck_assert_int_eq(truncate(path, 200 << 20), 0);
    return path;
}

START_TEST(the_entries_unused_for_longest_make_room)
{
    rig_devices("");
    ck_assert_int_gt(programs_built("cpu"), 0);
    for (const char **path = rig_cached("programs/*.bin"); *path; path++)
        set_age(*path, 2);
    const char *older = add_large_entry(1);
    const char *newer = add_large_entry(2);
    set_age(older, 1);

    ck_assert_int_eq(programs_built("cpu"), 0);
    assert_ran(RIG_PROCESS(.uses_disk_minimum = true), "cpu", false);
    ck_assert(!test_file_exists(older));
    ck_assert(test_file_exists(newer));
    ck_assert_int_eq(programs_built("cpu"), 0);
}
END_TEST

START_TEST(clearing_removes_the_programs_and_nothing_else)
{
    rig_devices("type=gpu launch=wrong");
    ck_assert_str_eq(rig_field(RIG_CLI("cache", "info", "--json").out, NULL, "programs"), "0");
    assert_ran(RIG_PROCESS(0), "cpu", true);
    const char *users_file = test_path("cache/programs/firmware.bin");
    test_write_file(users_file, "mine", 4);
    const char *info = RIG_CLI("cache", "info", "--json").out;
    ck_assert_str_eq(rig_field(info, NULL, "folder"), test_path("cache"));
    ck_assert_str_ne(rig_field(info, NULL, "bytes"), "0");

    leave_the_shared_pocl_cache();
    assert_contains(RIG_CLI("cache", "clear").out, "programs  0\n");
    ck_assert(test_file_exists(users_file));
    ck_assert_str_eq(rig_listed("gpu:0", "state"), "failed");
    ck_assert_int_gt(RIG_PROCESS(0).report.programs_built, 0);
    ck_assert_int_eq(RIG_CLI("cache").status, 2);
}
END_TEST

static const char *key_of(const char *source)
{
    static const clp_device device = {.name = "any"};
    const clp_program_spec spec = {.kernel = "kernel", .source = source, .options = ""};
    const clp_digest key = clp_compiler_key(&device, &spec);
    return test_format("%s", key.hex);
}

/* test_kernel_sources.py shows that the digest follows the code and ignores comments. */
START_TEST(an_embedded_program_is_keyed_by_its_digest_and_any_other_by_its_text)
{
    ck_assert_str_eq(key_of(clp_source_probe),
                     key_of(test_format("%s/* A comment. */\n", clp_source_probe)));
    ck_assert_str_ne(key_of(clp_source_decode), key_of(clp_source_encode));
    ck_assert_str_ne(key_of("// mine\nint a;"), key_of("// mine\nint b;"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_embedded_program_is_keyed_by_its_digest_and_any_other_by_its_text);
    tcase_add_test(tests, a_binary_is_reused_only_for_its_device_and_driver);
    tcase_add_loop_test(tests, a_damaged_entry_never_reaches_the_driver_and_is_replaced, 0,
                        DAMAGES);
    tcase_add_test(tests, a_rejected_binary_is_rebuilt_and_is_no_failure);
    tcase_add_test(tests, eight_processes_share_one_cold_cache);
    tcase_add_test(tests, a_process_killed_in_mid_write_leaves_no_entry);
    tcase_add_test(tests, a_full_disk_costs_only_time);
    add_table_test(tests, without_a_usable_folder_a_runtime_still_remembers, unusable_folders);
    tcase_add_test(tests, the_entries_unused_for_longest_make_room);
    tcase_add_test(tests, clearing_removes_the_programs_and_nothing_else);
}
