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
    REPLY_DESCRIPTOR = 3,
    /* A process stuck inside a kernel driver outlives SIGKILL, and must not hold us too. */
    SECONDS_TO_DIE = 2
};

/* Files in memory, so that the child never blocks on a full pipe. */
typedef struct channels {
    int output;
    int reply;
} channels;

/* Numbered above the child's own descriptors, in case the application has closed those. */
static int open_channel(void)
{
    const int first = memfd_create("clplace", MFD_CLOEXEC);
    if (first < 0)
        return -1;
    const int moved = fcntl(first, F_DUPFD_CLOEXEC, REPLY_DESCRIPTOR + 1);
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

static int connect_channels(posix_spawn_file_actions_t *actions, const channels *to)
{
    int error = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (int target = STDOUT_FILENO; target <= REPLY_DESCRIPTOR && !error; target++)
        error = posix_spawn_file_actions_adddup2(
            actions, target == REPLY_DESCRIPTOR ? to->reply : to->output, target);
    return error;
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

/* Returns an errno value. */
static int start(const char *const *arguments, const channels *to, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = posix_spawnattr_init(&attributes);
    if (!error) {
        error = connect_channels(&actions, to);
        if (!error)
            error = reset_signals(&attributes);
        if (!error)
            error = posix_spawnp(child, arguments[0], &actions, &attributes,
                                 (char *const *)arguments, environ);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Polls, because a library may neither handle SIGCHLD nor set an alarm. */
static bool ends_within(pid_t child, double seconds, bool heeds_cancel, int *status)
{
    const double deadline = clp_clock_seconds() + seconds;
    while (waitpid(child, status, WNOHANG) == 0) {
        if (clp_clock_seconds() > deadline || (heeds_cancel && clp_cancel_is_requested()))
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

static void await(pid_t child, double seconds, clp_child_result *result)
{
    int status = 0;
    if (!ends_within(child, seconds, true, &status)) {
        const bool is_cancelled = clp_cancel_is_requested();
        if (!is_cancelled || !stop(child, SIGTERM))
            (void)stop(child, SIGKILL);
        result->end = is_cancelled ? CLP_CHILD_STOPPED : CLP_CHILD_TIMED_OUT;
        result->code = is_cancelled ? SIGTERM : 0;
    } else if (WIFSIGNALED(status)) {
        const int number = result->code = WTERMSIG(status);
        /* Not SIGKILL, which is how a compiler that eats all memory ends. */
        const bool from_outside = number == SIGINT || number == SIGTERM || number == SIGHUP ||
                                  number == SIGQUIT || number == SIGXFSZ;
        result->end = from_outside ? CLP_CHILD_STOPPED : CLP_CHILD_CRASHED;
    } else {
        result->code = WEXITSTATUS(status);
    }
}

clplace_status clp_child_run(const char *const *arguments, double seconds, clp_child_result *result)
{
    *result = (clp_child_result){.end = CLP_CHILD_EXITED};
    const channels to = {open_channel(), open_channel()};
    pid_t child = 0;
    const int error = to.output < 0 || to.reply < 0 ? EMFILE : start(arguments, &to, &child);
    if (!error)
        await(child, seconds, result);
    close_channel(to.output, result->output, sizeof result->output);
    close_channel(to.reply, result->reply, sizeof result->reply);
    if (error)
        return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, error, "cannot start %s: %s",
                        arguments[0], strerror(error));
    return CLPLACE_OK;
}

bool clp_child_attach(void)
{
    struct stat reply;
    if (fstat(REPLY_DESCRIPTOR, &reply) != 0 || !S_ISREG(reply.st_mode))
        return false;
    /* SIGKILL in a build would count as a crash. Without this, only a hung child is left behind. */
    (void)prctl(PR_SET_PDEATHSIG, SIGTERM);
    return true;
}

bool clp_child_reply(const char *text)
{
    return write(REPLY_DESCRIPTOR, text, strlen(text)) == (ssize_t)strlen(text);
}
