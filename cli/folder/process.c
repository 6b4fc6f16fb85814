#include "folder/process.h"

#include "base/clock.h"
#include "message.h"

#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Unlike its path, this stays the same program when an upgrade replaces the file. */
#define OWN_PROGRAM "/proc/self/exe"

static const double seconds_to_die = 2;

/* These three return an errno value. What a driver prints must not get into the JSON. */
static int connect_streams(posix_spawn_file_actions_t *actions, int channel)
{
    const int error = posix_spawn_file_actions_adddup2(actions, channel, CLI_WORKER_CHANNEL);
    return error ? error : posix_spawn_file_actions_adddup2(actions, STDERR_FILENO, STDOUT_FILENO);
}

static int spawn_words(pid_t *id, char *const *words, int channel)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    const char *program = access(OWN_PROGRAM, X_OK) == 0 ? OWN_PROGRAM : program_invocation_name;
    error = connect_streams(&actions, channel);
    if (!error)
        error = posix_spawnp(id, program, &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int spawn(pid_t *id, char *const *arguments, int channel)
{
    size_t count = 0;
    while (arguments[count])
        count++;
    char **words = (char **)calloc(count + 3, sizeof *words);
    if (!words)
        return ENOMEM;
    char command[] = CLI_WORKER_COMMAND;
    words[0] = program_invocation_name;
    words[1] = command;
    for (size_t i = 0; i < count; i++)
        words[i + 2] = arguments[i];
    const int error = spawn_words(id, words, channel);
    free((void *)words);
    return error;
}

clplace_status cli_process_start(cli_process *process, char *const *arguments)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return cli_fail("cannot start a worker: %s", strerror(errno));
    pid_t id = 0;
    const int error = spawn(&id, arguments, ends[1]);
    (void)close(ends[1]);
    if (error) {
        (void)close(ends[0]);
        return cli_fail("cannot start a worker: %s", strerror(error));
    }
    *process = (cli_process){.id = id, .channel = ends[0]};
    return CLPLACE_OK;
}

bool cli_process_receive(cli_process *process)
{
    return cli_channel_receive(process->channel, &process->reply, sizeof process->reply);
}

void cli_process_stop(const cli_process *process, bool at_once)
{
    (void)shutdown(process->channel, SHUT_WR);
    if (at_once)
        (void)kill(process->id, SIGTERM);
}

static bool ends_by(pid_t id, double deadline, int *status)
{
    while (waitpid(id, status, WNOHANG) == 0) {
        if (clp_clock_seconds() > deadline)
            return false;
        clp_clock_sleep(0.002);
    }
    return true;
}

int cli_process_reap(cli_process *process, double deadline)
{
    int status =
        SIGKILL; /* stands for a process that is stuck in the kernel and outlives even that */
    if (!ends_by(process->id, deadline, &status)) {
        (void)kill(process->id, SIGKILL);
        (void)ends_by(process->id, clp_clock_seconds() + seconds_to_die, &status);
    }
    (void)close(process->channel);
    process->id = 0;
    return status;
}
