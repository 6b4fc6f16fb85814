#include "support/scope.h"
#include "support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* Outside the test's folder, which a test may expect to find empty. */
static const char *capture_path(const char *stream)
{
    return test_format("%s/%d.%s", test_run_folder(), (int)getpid(), stream);
}

static void redirect(posix_spawn_file_actions_t *actions, int stream, const char *path, int flags)
{
    ck_assert_int_eq(posix_spawn_file_actions_addopen(actions, stream, path, flags, 0600), 0);
}

static test_process ended_with(int status)
{
    return (test_process){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = test_read_file(capture_path("out"), NULL),
        .err = test_read_file(capture_path("err"), NULL),
    };
}

test_process test_run(const char *const *arguments)
{
    const char *out = capture_path("out");
    const char *err = capture_path("err");
    posix_spawn_file_actions_t actions;
    ck_assert_int_eq(posix_spawn_file_actions_init(&actions), 0);
    redirect(&actions, STDIN_FILENO, "/dev/null", O_RDONLY);
    redirect(&actions, STDOUT_FILENO, out, O_WRONLY | O_CREAT | O_TRUNC);
    redirect(&actions, STDERR_FILENO, err, O_WRONLY | O_CREAT | O_TRUNC);

    pid_t child;
    const int error =
        posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    ck_assert_msg(error == 0, "cannot run %s: %s", arguments[0], strerror(error));

    int status;
    ck_assert_int_eq(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)), child);
    return ended_with(status);
}

test_process test_run_clplace(const char *const *arguments)
{
    int status;
    return test_preloaded_run(arguments, capture_path("out"), capture_path("err"), &status)
               ? ended_with(status)
               : test_run(arguments);
}
