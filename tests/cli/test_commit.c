/* Several outputs are committed together, whichever of their moves is the last to happen. */
#include "cli/folders.h"
#include "cli/running.h"
#include "formats/commit.h"
#include "formats/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const outputs[] = {"top/a/1.bil", "top/b/c/2.bil", "top/a/3.bil"};
static const char *const headers[] = {"top/a/1.hdr", "top/b/c/2.hdr", "top/a/3.hdr"};

enum {
    COUNT = CLP_COUNT(outputs),
    /* Each output and header is parked and placed, except that the last output is not parked. */
    MOVES = 4 * COUNT - 1
};

static int moves_left = -1;
static int ending; /* This signal comes before that move. Without one, the move fails. */

/* This takes the place of the C library's function in the code under test. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int rename(const char *from, const char *to)
{
    if (moves_left-- == 0 && (!ending || raise(ending) != 0)) {
        errno = ENOSPC;
        return -1;
    }
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

static void start_test(void)
{
    enter_test_folder();
    ck_assert_int_eq(TEST_RUN("mkdir", "-p", "top/a", "top/b/c").status, 0);
    for (int i = 0; i < COUNT; i++) {
        write_text(outputs[i], "old");
        write_text(headers[i], "old");
    }
}

static void stage(cli_staging *staging, int index)
{
    assert_ok(cli_staging_open(staging, outputs[index], true));
    write_text(staging->path, "new cells");
    write_text(test_format("%s/%s", staging->folder, cli_path_name(headers[index])), "new cells");
}

static clplace_status commit(int disturbed_move)
{
    static cli_staging stagings[COUNT];
    cli_staging *list[COUNT];
    for (int i = 0; i < COUNT; i++) {
        list[i] = &stagings[i];
        stage(list[i], i);
    }
    moves_left = disturbed_move;
    int culprit;
    const clplace_status status = cli_commit(list, COUNT, &culprit);
    if (ending == SIGKILL)
        (void)raise(SIGKILL);
    for (int i = 0; i < COUNT; i++)
        cli_staging_close(list[i]);
    return status;
}

static void commit_in_a_child(int disturbed_move, int number)
{
    const pid_t child = fork();
    if (child == 0) {
        ending = number;
        (void)commit(disturbed_move);
        _exit(0);
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == number);
}

static void assert_all(const char *text)
{
    for (int i = 0; i < COUNT; i++) {
        ck_assert_str_eq(test_read_file(outputs[i], NULL), text);
        ck_assert_str_eq(test_read_file(headers[i], NULL), text);
    }
    ck_assert_uint_eq(count_matches("top/a/.clplace-*") + count_matches("top/b/c/.clplace-*"), 0);
}

START_TEST(a_move_that_fails_undoes_the_others)
{
    ck_assert_int_eq(commit(_i), _i < MOVES ? CLPLACE_ERROR_SYSTEM : CLPLACE_OK);
    assert_all(_i < MOVES ? "old" : "new cells");
}
END_TEST

START_TEST(a_signal_waits_for_the_last_move)
{
    commit_in_a_child(_i, SIGTERM);
    assert_all("new cells");
}
END_TEST

/* The later run looks into only one of the folders, and they have been moved meanwhile. */
START_TEST(a_kill_is_mended_from_any_folder)
{
    const int move = _i / 2;
    commit_in_a_child(move, SIGKILL);
    ck_assert_int_eq(rename("top", "moved"), 0);
    cli_scratch_reclaim(_i % 2 ? "moved/a/other" : "moved/b/c/other");
    ck_assert_int_eq(rename("moved", "top"), 0);
    assert_all(move < MOVES ? "old" : "new cells");
}
END_TEST

START_TEST(a_run_leaves_its_own_folders_alone)
{
    cli_staging staging;
    stage(&staging, 0);
    cli_scratch_reclaim("top/b/../a/other");
    ck_assert(test_file_exists(staging.path));
    cli_staging_close(&staging);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_test, NULL);
    tcase_add_loop_test(tests, a_move_that_fails_undoes_the_others, 0, MOVES + 1);
    tcase_add_loop_test(tests, a_signal_waits_for_the_last_move, 0, MOVES);
    tcase_add_loop_test(tests, a_kill_is_mended_from_any_folder, 0, 2 * (MOVES + 1));
    tcase_add_test(tests, a_run_leaves_its_own_folders_alone);
}
