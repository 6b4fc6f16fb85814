#include "base/child.h"

#include "base/cancel.h"
#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* A process stuck inside a kernel driver outlives SIGKILL, and must not hold us too. */
    SECONDS_TO_DIE = 2,
    NO_STATUS = -1
};

/*
 * A channel is a file in memory, so that the child never blocks on a full pipe. Its descriptor lies
 * above the child's own, in case the application has closed those.
 */
static int open_channel(void)
{
    const int first = memfd_create("clplace", MFD_CLOEXEC);
    if (first < 0)
        return -1;
    const int moved = fcntl(first, F_DUPFD_CLOEXEC, CLP_CHILD_CHANNEL + 1);
    (void)close(first);
    return moved;
}

static void close_channel(int channel, char *tail, size_t size)
{
    tail[0] = '\0';
    if (channel < 0)
        return;
    const off_t excess = lseek(channel, 0, SEEK_END) - (off_t)(size - 1);
    const ssize_t count = pread(channel, tail, size - 1, excess > 0 ? excess : 0);
    tail[count > 0 ? count : 0] = '\0';
    (void)close(channel);
}

static int connect_streams(posix_spawn_file_actions_t *actions, const clp_child_params *params)
{
    int error = posix_spawn_file_actions_adddup2(actions, params->channel, CLP_CHILD_CHANNEL);
    if (!error && params->capture >= 0)
        error = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!error && params->capture >= 0)
        error = posix_spawn_file_actions_adddup2(actions, params->capture, STDERR_FILENO);
    return error ? error : posix_spawn_file_actions_adddup2(actions, STDERR_FILENO, STDOUT_FILENO);
}

/* The child needs SIGCHLD for a driver to wait for its linker, and SIGTERM to be stopped by. */
static int reset_signals(posix_spawnattr_t *attributes)
{
    sigset_t none;
    sigset_t needed;
    sigemptyset(&none);
    sigemptyset(&needed);
    sigaddset(&needed, SIGCHLD);
    sigaddset(&needed, SIGTERM);
    int error = posix_spawnattr_setsigmask(attributes, &none);
    if (!error)
        error = posix_spawnattr_setsigdefault(attributes, &needed);
    return error ? error
                 : posix_spawnattr_setflags(attributes,
                                            POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

int clp_child_start(const clp_child_params *params, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = posix_spawnattr_init(&attributes);
    if (!error) {
        error = connect_streams(&actions, params);
        if (!error && params->capture >= 0)
            error = reset_signals(&attributes);
        if (!error)
            error = posix_spawnp(child, params->program, &actions, &attributes,
                                 (char *const *)params->arguments, environ);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Polls, because a library may neither handle SIGCHLD nor set an alarm. */
static bool ends_within(pid_t child, double seconds, bool heeds_cancel, int *status)
{
    clp_deadline deadline = clp_deadline_in(seconds);
    while (waitpid(child, status, WNOHANG) == 0) {
        if (clp_deadline_has_passed(&deadline) || (heeds_cancel && clp_cancel_is_requested()))
            return false;
        clp_clock_sleep(0.005);
    }
    return true;
}

static bool stop(pid_t child, int number)
{
    int status = 0;
    (void)kill(child, number);
    return ends_within(child, SECONDS_TO_DIE, false, &status);
}

clp_child_end clp_child_wait(pid_t child, double seconds, int *code)
{
    int status = NO_STATUS;
    if (!ends_within(child, seconds, true, &status)) {
        const bool is_cancelled = clp_cancel_is_requested();
        if (!is_cancelled || !stop(child, SIGTERM))
            (void)stop(child, SIGKILL);
        *code = is_cancelled ? SIGTERM : SIGKILL;
        return is_cancelled ? CLP_CHILD_STOPPED : CLP_CHILD_TIMED_OUT;
    }
    if (status == NO_STATUS) {
        *code = 0;
        return CLP_CHILD_ENDED_UNSEEN;
    }
    if (!WIFSIGNALED(status)) {
        *code = WEXITSTATUS(status);
        return CLP_CHILD_EXITED;
    }
    const int number = *code = WTERMSIG(status);
    /* SIGKILL counts as a crash, because that is how a compiler that eats all memory ends. */
    const bool is_from_outside = number == SIGINT || number == SIGTERM || number == SIGHUP ||
                                 number == SIGQUIT || number == SIGXFSZ;
    return is_from_outside ? CLP_CHILD_STOPPED : CLP_CHILD_CRASHED;
}

clplace_status clp_child_run(const char *const *arguments, double seconds, clp_child_result *result)
{
    *result = (clp_child_result){.end = CLP_CHILD_EXITED};
    const clp_child_params params = {arguments[0], arguments, open_channel(), open_channel()};
    pid_t child = 0;
    const int error =
        params.channel < 0 || params.capture < 0 ? EMFILE : clp_child_start(&params, &child);
    if (!error)
        result->end = clp_child_wait(child, seconds, &result->code);
    close_channel(params.capture, result->output, sizeof result->output);
    close_channel(params.channel, result->reply, sizeof result->reply);
    if (error)
        return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, error, "cannot start %s: %s",
                        arguments[0], strerror(error));
    return CLPLACE_OK;
}

bool clp_child_attach(void)
{
    struct stat reply;
    if (fstat(CLP_CHILD_CHANNEL, &reply) != 0 || !S_ISREG(reply.st_mode))
        return false;
    /* SIGKILL in a build would count as a crash. Without this, only a hung child is left behind. */
    (void)prctl(PR_SET_PDEATHSIG, SIGTERM);
    return true;
}

bool clp_child_reply(const char *text)
{
    return write(CLP_CHILD_CHANNEL, text, strlen(text)) == (ssize_t)strlen(text);
}
