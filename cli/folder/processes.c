#include "folder/processes.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/text.h"
#include "folder/channel.h"
#include "message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Unlike the program's path, this stays the same program when an upgrade replaces the file. */
#define OWN_PROGRAM "/proc/self/exe"

/*
 * A worker is this program started afresh with the same command line. A mere fork would inherit the
 * locks of GDAL's and the drivers' threads, but not the threads. Returns 0 or an errno value.
 */
static int spawn_worker(char *const *arguments, int channel, pid_t *process)
{
    size_t count = 0;
    while (arguments[count])
        count++;
    const char **words = (const char **)calloc(count + 3, sizeof *words);
    if (!words)
        return ENOMEM;
    words[0] = program_invocation_name;
    words[1] = CLI_WORKER_COMMAND;
    for (size_t i = 0; i < count; i++)
        words[i + 2] = arguments[i];
    const char *program = access(OWN_PROGRAM, X_OK) == 0 ? OWN_PROGRAM : program_invocation_name;
    const int error =
        clp_child_start(&(clp_child_params){program, words, channel, .capture = -1}, process);
    free((void *)words);
    return error;
}

clplace_status cli_processes_start(cli_processes *processes, int index)
{
    if (processes->all[index].id)
        return CLPLACE_OK;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return cli_fail("cannot start a worker: %s", strerror(errno));
    pid_t id = 0;
    const int error = spawn_worker(processes->arguments, ends[1], &id);
    (void)close(ends[1]);
    if (error) {
        (void)close(ends[0]);
        return cli_fail("cannot start a worker: %s", strerror(error));
    }
    processes->all[index] = (cli_process){id, ends[0]};
    return CLPLACE_OK;
}

void cli_process_reap(cli_process *process, double seconds, char death[CLI_DEATH_TEXT_SIZE])
{
    int code = 0;
    *death = '\0';
    if (clp_child_wait(process->id, seconds, &code) == CLP_CHILD_EXITED)
        clp_text_append(death, CLI_DEATH_TEXT_SIZE, "exited with status %d", code);
    else
        clp_text_append(death, CLI_DEATH_TEXT_SIZE, "was ended by signal %d (%s)", code,
                        strsignal(code));
    (void)close(process->channel);
    process->id = 0;
}

void cli_processes_end(cli_processes *processes)
{
    /* An idle worker ends when its channel closes. */
    for (int i = 0; i < CLI_MAX_JOBS; i++) {
        if (processes->all[i].id)
            (void)shutdown(processes->all[i].channel, SHUT_WR);
    }
    const double deadline = clp_clock_seconds() + CLI_SECONDS_TO_END;
    char death[CLI_DEATH_TEXT_SIZE];
    for (int i = 0; i < CLI_MAX_JOBS; i++) {
        if (processes->all[i].id)
            cli_process_reap(&processes->all[i], deadline - clp_clock_seconds(), death);
    }
}
