/* The program is stopped with an output half made. A driver that hangs holds it at that point. */
#include "cli/folders.h"
#include "cli/running.h"
#include "faults/rig.h"

#include <signal.h>
#include <sys/resource.h>

#ifdef CLI_HAS_GDAL
#define RASTER "a.tif"
#define UNCOMPRESSED " --co COMPRESS=NONE"
#else
#define RASTER "a.npy"
#define UNCOMPRESSED ""
#endif

typedef struct contents {
    const char *bytes;
    size_t size;
} contents;

static contents contents_of(const char *path)
{
    contents file;
    file.bytes = test_read_file(path, &file.size);
    return file;
}

static void assert_intact(const char *path, contents old)
{
    const contents now = contents_of(path);
    ck_assert_uint_eq(now.size, old.size);
    assert_same_bytes(now.bytes, old.bytes, old.size);
}

static const struct {
    const char *path;
    const char *options;
} in_place[] = {{"a.npy", ""}, {RASTER, UNCOMPRESSED}};

static const char *in_place_line(int index)
{
    const char *path = in_place[index].path;
    return test_format(MAXIMUM "%s %s --overwrite%s", path, path, in_place[index].options);
}

/* The limit lies above the size of any file in the kernel caches. */
START_TEST(a_full_disk_keeps_an_input_that_is_the_output)
{
    npy_write("large.npy", ARRAY_2D(CLPLACE_FLOAT32, 1000, 1000));
    run_silently(test_format(MAXIMUM "large.npy %s%s", in_place[_i].path, in_place[_i].options));
    const contents old = contents_of(in_place[_i].path);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){3000000, 3000000}), 0);
    assert_refused(in_place_line(_i), 1, "cannot write 'a.");
    assert_intact(in_place[_i].path, old);
}
END_TEST

START_TEST(a_full_disk_fails_only_the_files_that_do_not_fit)
{
    npy_write("large.npy", ARRAY_2D(CLPLACE_FLOAT32, 1000, 1000));
    write_tiles(1);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){3000000, 3000000}), 0);
    run_folder(MAXIMUM "--output-dir out large.npy a.npy", "out/a.npy||large.npy");
    ck_assert_uint_eq(count_matches("out/large.npy") + count_matches("out/.clplace-*"), 0);
}
END_TEST

START_TEST(a_signal_keeps_an_input_that_is_the_output)
{
    const char *path = in_place[_i / 2].path;
    const int ending = _i % 2 ? SIGKILL : SIGINT;
    npy_write("first.npy", tile(0));
    run_silently(test_format(MAXIMUM "first.npy %s", path));
    const contents old = contents_of(path);

    rig_devices("type=cpu build=hang");
    const pid_t program = start_clplace(in_place_line(_i / 2), "messages");
    await_matches(test_format(".clplace-*/%s", path), 1);
    ck_assert_int_eq(kill(program, ending), 0);
    ck_assert_int_eq(await_clplace(program), 128 + ending);
    assert_intact(path, old);
    ck_assert_uint_eq(count_matches(".clplace-*"), ending == SIGKILL ? 1 : 0);
}
END_TEST

START_TEST(a_signal_removes_every_unfinished_output)
{
    rig_devices("type=cpu build=hang");
    write_tiles(1);
    make_folder("out");
    const pid_t program =
        start_clplace(MAXIMUM "+ minimum --size 3 a.npy high.npy out/low.npy", "messages");
    await_matches("out/.clplace-*/low.npy", 1);
    ck_assert_int_eq(kill(program, SIGTERM), 0);
    ck_assert_int_eq(await_clplace(program), 128 + SIGTERM);
    ck_assert_uint_eq(count_matches(".clplace-*") + count_matches("out/.clplace-*"), 0);
    ck_assert(!test_file_exists("high.npy") && !test_file_exists("out/low.npy"));
}
END_TEST

static const struct {
    int signal;
    bool to_group; /* as a terminal sends Ctrl-C */
} endings[] = {{SIGINT, true}, {SIGINT, false}, {SIGTERM, false}, {SIGKILL, false}};

START_TEST(a_signal_ends_every_worker_and_leaves_no_part_of_a_file)
{
    rig_devices("type=cpu build=hang");
    write_tiles(3);
    make_folder("out");
    write_text("out/a.npy", "old");
    const pid_t program = start_clplace(
        MAXIMUM "--output-dir out --jobs 2 --overwrite a.npy b.npy c.npy", "messages");
    await_matches("out/.clplace-*/*.npy", 2);
    const int ending = endings[_i].signal;
    ck_assert_int_eq(kill(endings[_i].to_group ? -program : program, ending), 0);
    ck_assert_int_eq(await_clplace(program), 128 + ending);

    ck_assert_int_eq(await_orphans(), ending == SIGKILL ? 2 : 0);
    ck_assert_uint_eq(count_matches("out/*") + count_matches("out/.[!.]*"), 1);
    ck_assert_str_eq(test_read_file("out/a.npy", NULL), "old");
    ck_assert_str_eq(test_read_file("messages", NULL),
                     ending == SIGKILL ? ""
                                       : "clplace: interrupted: 0 written, 0 skipped, 0 failed, 3 "
                                         "left undone; the same command with --update for "
                                         "--overwrite goes on from here\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_test_folder, NULL);
    add_table_test(tests, a_full_disk_keeps_an_input_that_is_the_output, in_place);
    tcase_add_test(tests, a_full_disk_fails_only_the_files_that_do_not_fit);
    tcase_add_loop_test(tests, a_signal_keeps_an_input_that_is_the_output, 0,
                        2 * CLP_COUNT(in_place));
    tcase_add_test(tests, a_signal_removes_every_unfinished_output);
    add_table_test(tests, a_signal_ends_every_worker_and_leaves_no_part_of_a_file, endings);
}
