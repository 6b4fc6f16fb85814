/* Whatever is wrong with PoCL's own cache folder, a job runs or fails with the cause. */
#include "faults/rig.h"
#include "support/scope.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void use_own_folders(void)
{
    setenv("CLPLACE_CACHE_DIR", test_path("cache"), 1);
    setenv("POCL_CACHE_DIR", test_path("pocl"), 1);
    setenv("TMPDIR", test_folder(), 1);
}

static const char *first_match(const char *pattern)
{
    glob_t found = {0};
    const char *path = NULL;
    if (glob(pattern, 0, NULL, &found) == 0)
        path = test_format("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static void assert_runs_in_the_private_folder(void)
{
    assert_ran(RIG_PROCESS(0), "cpu", false);
    ck_assert_ptr_nonnull(first_match(test_path("clplace-pocl-*/*/*/*/*/*.so")));
}

/* Not even root can write to these. */
static const char *const unwritable[] = {"/proc/self", "/dev/null/cache"};

START_TEST(a_folder_that_cannot_be_written_is_replaced)
{
    setenv("POCL_CACHE_DIR", unwritable[_i], 1);
    assert_runs_in_the_private_folder();
}
END_TEST

static bool write_text(const char *path, const char *text)
{
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    const bool is_written = file >= 0 && write(file, text, strlen(text)) > 0;
    return file >= 0 && close(file) == 0 && is_written;
}

/* The mount is seen only by this test's processes, and ends with them. */
static void mount_pocl_folder(unsigned long flags, const char *options)
{
    const char *user = test_format("0 %u 1", (unsigned)geteuid());
    const char *group = test_format("0 %u 1", (unsigned)getegid());
    ck_assert_int_eq(mkdir(test_path("pocl"), S_IRWXU), 0);
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0 || !write_text("/proc/self/uid_map", user) ||
        !write_text("/proc/self/setgroups", "deny") || !write_text("/proc/self/gid_map", group) ||
        mount("none", test_path("pocl"), "tmpfs", flags, options) != 0)
        test_skip("this system allows no private mounts");
}

static const struct {
    unsigned long flags;
    const char *options;
} mounts[] = {{MS_RDONLY, ""}, {MS_NOEXEC, ""}, {0, "size=64k"}, {0, "nr_inodes=6"}};

START_TEST(a_mount_that_is_read_only_or_noexec_or_full_is_replaced)
{
    mount_pocl_folder(mounts[_i].flags, mounts[_i].options);
    assert_runs_in_the_private_folder();
}
END_TEST

START_TEST(a_disk_that_fills_later_is_an_error_until_there_is_room)
{
    mount_pocl_folder(0, "size=32m");
    clplace_runtime *runtime = rig_open(NULL);
    assert_ran(rig_run(runtime, &(rig_job){0}), "cpu", false);
    (void)TEST_RUN("cp", "/dev/zero", test_path("pocl/ballast"));
    const rig_result result = rig_run(runtime, &(rig_job){.uses_disk_minimum = true});
    ck_assert_int_eq(result.status, CLPLACE_ERROR_SYSTEM);
    assert_contains(result.message, "is full");
    ck_assert_int_eq(remove(test_path("pocl/ballast")), 0);
    assert_ran(rig_run(runtime, &(rig_job){.uses_disk_minimum = true}), "cpu", false);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(with_no_usable_folder_anywhere_the_error_names_the_remedy)
{
    struct rlimit usual;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    setenv("POCL_CACHE_DIR", unwritable[_i], 1);
    clplace_runtime *runtime = rig_open(NULL);
    char text[64];
    /* Check writes to a file at each assertion, so none may come while writing is forbidden. */
    const int limited = setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, usual.rlim_max});
    const clplace_status status =
        clplace_device_resolve(runtime, "cpu", CLPLACE_SPELLING_CANONICAL, text, sizeof text);
    const int restored = setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert(limited == 0 && restored == 0);
    ck_assert_int_eq(status, CLPLACE_ERROR_NO_DEVICE);
    assert_contains(clplace_error_message(), unwritable[_i]);
    assert_contains(clplace_error_message(), "POCL_CACHE_DIR");
    clplace_runtime_release(runtime);
}
END_TEST

/* A build takes a second, so the first test keeps its two caches for the others. */
static void start_with_a_program(void)
{
    const char *kept = test_format("%s/built", test_run_folder());
    if (mkdir(kept, S_IRWXU) == 0) {
        assert_ran(RIG_PROCESS(0), "cpu", false);
        ck_assert_int_eq(TEST_RUN("cp", "-a", test_path("pocl"), test_path("cache"), kept).status,
                         0);
    } else {
        ck_assert_int_eq(TEST_RUN("cp", "-a", test_format("%s/.", kept), test_folder()).status, 0);
    }
}

static void cut_files(const char *pattern, off_t size)
{
    glob_t found = {0};
    ck_assert_int_eq(glob(test_path(pattern), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        ck_assert_int_eq(truncate(found.gl_pathv[i], size), 0);
    globfree(&found);
}

static const struct {
    const char *files;
    off_t size;
} damages[] = {{"pocl/*/*/*/*/*.so", 0},
               {"pocl/*/*/*/*/*.so", 1000},
               {"pocl/*/*/program.bc", 0},
               {"pocl/*/*/program.bc", 2000}};

START_TEST(damaged_files_are_made_again)
{
    start_with_a_program();
    cut_files(damages[_i].files, damages[_i].size);
    const rig_result from_binaries = RIG_PROCESS(0);
    assert_ran(from_binaries, "cpu", false);
    ck_assert_int_eq(from_binaries.report.programs_built, 0);

    cut_files(damages[_i].files, damages[_i].size);
    setenv("CLPLACE_CACHE_DIR", test_path("empty"), 1);
    assert_ran(RIG_PROCESS(0), "cpu", false);
}
END_TEST

START_TEST(sound_files_stay)
{
    start_with_a_program();
    const char *path = first_match(test_path("pocl/*/*/program.bc"));
    ck_assert_int_eq(link(path, test_path("kept")), 0);
    assert_ran(RIG_PROCESS(0), "cpu", false);
    struct stat facts;
    ck_assert(stat(path, &facts) == 0 && facts.st_nlink == 2);
}
END_TEST

static void zero_code(const char *pattern)
{
    static const char zeros[4096];
    glob_t found = {0};
    ck_assert_int_eq(glob(test_path(pattern), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const int file = open(found.gl_pathv[i], O_WRONLY | O_CLOEXEC);
        ck_assert_int_eq(pwrite(file, zeros, sizeof zeros, sizeof zeros), sizeof zeros);
        ck_assert_int_eq(close(file), 0);
    }
    globfree(&found);
}

static const char *const not_programs[] = {"pocl/mine.so", "pocl/AB/mine.so", "pocl/my/a/b.so"};

START_TEST(clearing_mends_any_damage_and_removes_only_programs)
{
    start_with_a_program();
    zero_code("pocl/*/*/*/*/*.so");
    ck_assert_int_eq(TEST_RUN("mkdir", "-p", test_path("pocl/AB"), test_path("pocl/my/a")).status,
                     0);
    for (size_t i = 0; i < CLP_COUNT(not_programs); i++)
        test_write_file(test_path(not_programs[i]), "", 0);
    ck_assert_int_eq(RIG_CLI("cache", "clear").status, 0);
    ck_assert_ptr_null(first_match(test_path("pocl/*/[A-P][A-P]*")));
    for (size_t i = 0; i < CLP_COUNT(not_programs); i++)
        ck_assert(test_file_exists(test_path(not_programs[i])));
    assert_ran(RIG_PROCESS(0), "cpu", false);
}
END_TEST

START_TEST(clearing_a_folder_in_use_removes_only_the_damaged_files)
{
    clplace_runtime *runtime = rig_open(NULL);
    assert_ran(rig_run(runtime, &(rig_job){0}), "cpu", false);
    cut_files("pocl/*/*/program.bc", 0);
    assert_ok(clplace_cache_clear(runtime));
    ck_assert_int_eq(RIG_CLI("cache", "clear").status, 0);
    ck_assert_ptr_null(first_match(test_path("pocl/*/*/program.bc")));
    ck_assert_ptr_nonnull(first_match(test_path("pocl/*/*/*/*/*.so")));
    assert_ran(rig_run(runtime, &(rig_job){.uses_disk_minimum = true}), "cpu", false);
    clplace_runtime_release(runtime);
}
END_TEST

/* Without its capabilities, root is bound by a folder's mode as other users are. */
static void drop_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    ck_assert_int_eq(syscall(SYS_capset, &header, none), 0);
}

static const struct {
    const char *folder;
    bool moves;
} closed[] = {{"pocl/[A-P][A-P]", true}, {"pocl/*/*", true}, {"pocl/*/*/*/*", false}};

START_TEST(another_users_folders_are_avoided)
{
    start_with_a_program();
    drop_capabilities();
    ck_assert_int_eq(chmod(first_match(test_path(closed[_i].folder)), 0), 0);
    const rig_result result = RIG_PROCESS(0);
    ck_assert_int_eq(TEST_RUN("chmod", "-R", "u+rwx", test_path("pocl")).status, 0);
    assert_ran(result, "cpu", false);
    ck_assert_int_eq(first_match(test_path("clplace-pocl-*")) != NULL, closed[_i].moves);
}
END_TEST

/* PoCL leaves a file there at each start, so a listing would make each start slower. */
START_TEST(the_folder_itself_is_never_listed)
{
    start_with_a_program();
    cut_files("pocl/*/*/program.bc", 0);
    drop_capabilities();
    ck_assert_int_eq(chmod(test_path("pocl"), S_IWUSR | S_IXUSR), 0);
    const rig_result result = RIG_PROCESS(0);
    ck_assert_int_eq(chmod(test_path("pocl"), S_IRWXU), 0);
    assert_ran(result, "cpu", false);
    ck_assert_ptr_null(first_match(test_path("clplace-pocl-*")));
}
END_TEST

START_TEST(a_path_that_is_too_long_for_pocl_is_replaced)
{
    const char *path = test_path("pocl");
    while (strlen(path) < 970)
        path = test_format("%s/folder", path);
    setenv("POCL_CACHE_DIR", path, 1);
    assert_runs_in_the_private_folder();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, use_own_folders, NULL);
    add_table_test(tests, a_folder_that_cannot_be_written_is_replaced, unwritable);
    add_table_test(tests, a_mount_that_is_read_only_or_noexec_or_full_is_replaced, mounts);
    tcase_add_test(tests, a_disk_that_fills_later_is_an_error_until_there_is_room);
    add_table_test(tests, with_no_usable_folder_anywhere_the_error_names_the_remedy, unwritable);
    add_table_test(tests, damaged_files_are_made_again, damages);
    tcase_add_test(tests, sound_files_stay);
    tcase_add_test(tests, clearing_mends_any_damage_and_removes_only_programs);
    tcase_add_test(tests, clearing_a_folder_in_use_removes_only_the_damaged_files);
    add_table_test(tests, another_users_folders_are_avoided, closed);
    tcase_add_test(tests, the_folder_itself_is_never_listed);
    tcase_add_test(tests, a_path_that_is_too_long_for_pocl_is_replaced);
}
