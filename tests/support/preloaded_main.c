/* Linked with clplace's own objects, this is the copy that preloaded.h describes. */
#include "support/preloaded.h"

#include <argz.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BROKEN = 125, /* clplace itself never ends with this status. */
    MOST_BYTES = 1 << 22
};

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): --wrap needs them. */
int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void require(int is_ok, const char *action)
{
    if (!is_ok)
        err(BROKEN, "the preloaded copy cannot %s", action);
}

static char **receive_words(int connection)
{
    static char text[MOST_BYTES];
    const ssize_t size = recv(connection, text, sizeof text, MSG_WAITALL);
    require(size > 0 && size < MOST_BYTES, "read a command");
    char **words = (char **)calloc(argz_count(text, (size_t)size) + 1, sizeof *words);
    require(words != NULL, "list a command");
    argz_extract(text, (size_t)size, words);
    return words;
}

static void redirect(int stream, const char *path, int flags)
{
    const int file = open(path, flags, 0600);
    require(file >= 0 && dup2(file, stream) >= 0 && close(file) == 0, "redirect a stream");
}

static void take_after_sender(int connection)
{
    struct ucred sender;
    socklen_t size = sizeof sender;
    require(getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &sender, &size) == 0, "find the test");
    char folder[64];
    (void)snprintf(folder, sizeof folder, "/proc/%d/cwd", sender.pid);
    require(chdir(folder) == 0, "enter the test's folder");
    for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
        struct rlimit limit;
        require(prlimit(sender.pid, resource, NULL, &limit) == 0 &&
                    setrlimit(resource, &limit) == 0,
                "take the test's limits");
    }
    cpu_set_t processors;
    require(sched_getaffinity(sender.pid, sizeof processors, &processors) == 0 &&
                sched_setaffinity(0, sizeof processors, &processors) == 0,
            "take the test's processors");
}

static int run_program(int connection, char **words)
{
    redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    redirect(STDOUT_FILENO, words[PRELOADED_OUT], O_WRONLY | O_CREAT | O_TRUNC);
    redirect(STDERR_FILENO, words[PRELOADED_ERR], O_WRONLY | O_CREAT | O_TRUNC);
    take_after_sender(connection);
    require(close(connection) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0, "leave the server");
    const int count = (int)strtol(words[PRELOADED_ARGUMENT_COUNT], NULL, 10);
    /* The arguments move over their count, to make room for the NULL that ends them. */
    char **arguments = words + PRELOADED_ARGUMENT_COUNT;
    memmove((void *)arguments, (void *)(arguments + 1), (size_t)count * sizeof *arguments);
    arguments[count] = NULL;
    environ = arguments + count + 1;
    return __real_main(count, arguments);
}

/* Tests take turns, so one run is served at a time. */
static int serve(void)
{
    preload_driver();
    for (;;) {
        const int connection = accept(STDIN_FILENO, NULL, NULL);
        require(connection >= 0, "accept a command");
        const pid_t program = fork();
        if (program == 0)
            return run_program(connection, receive_words(connection));
        int status;
        require(program > 0 && waitpid(program, &status, 0) == program, "run a command");
        (void)send(connection, &status, sizeof status, MSG_NOSIGNAL); /* The test may have died. */
        (void)close(connection);
    }
}

/* A run starts its workers and helpers from this file too, and they are plain clplace. */
int __wrap_main(int argc, char **argv)
{
    return argc == 2 && strcmp(argv[1], PRELOADED_COMMAND) == 0 ? serve() : __real_main(argc, argv);
}
