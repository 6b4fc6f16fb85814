/* A later run mends what a killed one has left in its scratch folder. */
#include "cli/folders.h"
#include "cli/running.h"
#include "formats/scratch.h"

#include <unistd.h>

#define OTHER_RUN MAXIMUM "--overwrite a.npy other.npy"

static char folder[PATH_MAX];
static int lock;

static const char *staged(const char *name)
{
    return test_format("%s/%s", folder, name);
}

/* As a run that is about to replace dem.bil and dem.hdr, add dem.prj and retire dem.stx. */
static void start_test(void)
{
    enter_test_folder();
    write_tiles(1);
    write_text("dem.bil", "old cells");
    write_text("dem.hdr", "old header");
    write_text("dem.stx", "old statistics");
    assert_ok(cli_scratch_create("dem.bil", folder, &lock));
    write_text(staged("dem.bil"), "new cells");
    write_text(staged("dem.hdr"), "new header");
    write_text(staged("dem.prj"), "new projection");
}

enum {
    ALL_MOVES = 5
};

static void make_moves(int count)
{
    static const char *const names[] = {"dem.stx", "dem.hdr", "dem.hdr", "dem.prj"};
    for (int i = 0; i < count && i < ALL_MOVES - 1; i++)
        assert_ok(i < 2 ? cli_scratch_park(folder, names[i]) : cli_scratch_place(folder, names[i]));
    if (count == ALL_MOVES)
        ck_assert_int_eq(rename(staged("dem.bil"), "dem.bil"), 0);
}

START_TEST(a_run_killed_after_any_move_leaves_the_old_files_or_the_new)
{
    const bool is_complete = _i == ALL_MOVES;
    make_moves(_i);
    ck_assert_int_eq(close(lock), 0);
    run_silently(OTHER_RUN);
    ck_assert_str_eq(folder_listing(), is_complete ? "a.npy dem.bil dem.hdr dem.prj other.npy"
                                                   : "a.npy dem.bil dem.hdr dem.stx other.npy");
    ck_assert_str_eq(test_read_file("dem.bil", NULL), is_complete ? "new cells" : "old cells");
    ck_assert_str_eq(test_read_file("dem.hdr", NULL), is_complete ? "new header" : "old header");
}
END_TEST

START_TEST(a_parked_file_is_back_before_the_input_is_read)
{
    assert_ok(cli_scratch_park(folder, "a.npy"));
    ck_assert_int_eq(close(lock), 0);
    make_folder("out");
    run_silently(_i ? MAXIMUM "--output-dir out a.npy" : MAXIMUM "a.npy out/a.npy");
    assert_filtered("out/a.npy", 0);
}
END_TEST

static const char *const readers[] = {
    "filter maximum --footprint side/w.npy a.npy out.npy",
    "filter correlate --weights side/w.npy --output-dir out a.npy",
    "matmul side/w.npy side/w.npy out.npy",
};

START_TEST(every_file_that_is_read_is_put_back_first)
{
    make_folder("side");
    npy_write("side/w.npy", ARRAY_2D(CLPLACE_FLOAT32, 3, 3));
    leave_parked("side/w.npy");
    run_silently(readers[_i]);
    ck_assert_uint_eq(count_matches("side/.clplace-*"), 0);
}
END_TEST

START_TEST(a_folder_run_reclaims_too)
{
    ck_assert_int_eq(close(lock), 0);
    make_folder("out");
    run_silently(MAXIMUM "--output-dir out a.npy");
    assert_ok(cli_scratch_create("out/a.npy", folder, &lock));
    write_text(staged("a.npy"), "new cells");
    assert_ok(cli_scratch_park(folder, ".a.npy.clplace"));
    ck_assert_int_eq(close(lock), 0);
    run_folder(MAXIMUM "--output-dir out a.npy", "|out/a.npy|");
    ck_assert_uint_eq(count_matches("out/.clplace-*"), 0);
}
END_TEST

START_TEST(a_live_run_and_a_folder_of_the_user_are_left_alone)
{
    make_moves(2);
    make_folder(".clplace-backup");
    write_text(".clplace-backup/notes", "mine");
    run_silently(OTHER_RUN);
    ck_assert(test_file_exists(staged("dem.bil")) && !test_file_exists("dem.hdr"));
    ck_assert(test_file_exists(".clplace-backup/notes"));
}
END_TEST

START_TEST(a_file_that_was_written_since_is_not_replaced)
{
    make_moves(3);
    ck_assert_int_eq(close(lock), 0);
    write_text("dem.hdr", "a header that was edited by hand");
    const test_process run = run_clplace(OTHER_RUN);
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "a killed run left old files in");
    ck_assert_str_eq(test_read_file("dem.hdr", NULL), "a header that was edited by hand");
    ck_assert_uint_eq(count_matches(".clplace-*/.clplace-scratch-old/dem.hdr"), 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_test, NULL);
    tcase_add_loop_test(tests, a_run_killed_after_any_move_leaves_the_old_files_or_the_new, 0,
                        ALL_MOVES + 1);
    tcase_add_loop_test(tests, a_parked_file_is_back_before_the_input_is_read, 0, 2);
    add_table_test(tests, every_file_that_is_read_is_put_back_first, readers);
    tcase_add_test(tests, a_folder_run_reclaims_too);
    tcase_add_test(tests, a_live_run_and_a_folder_of_the_user_are_left_alone);
    tcase_add_test(tests, a_file_that_was_written_since_is_not_replaced);
}
