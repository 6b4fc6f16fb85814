/* The tests' side of preloaded.h. */
#include "support/preloaded.h"

#include "support/scope.h"
#include "support/support.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static struct sockaddr_un address = {AF_UNIX, ""};
static pid_t copy;

bool test_preloaded_start(void)
{
    const char *program = getenv("CLPLACE_TEST_PRELOADED_PROGRAM");
    const int length =
        snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", test_run_folder());
    if (!program || length >= (int)sizeof address.sun_path)
        return true;
    struct pollfd listener = {socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), POLLIN, 0};
    if (listener.fd < 0 || bind(listener.fd, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener.fd, 1) != 0)
        return false;
    copy = fork();
    if (copy == 0) {
        /* Many test programs never run clplace, so the copy starts on demand. */
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && dup2(listener.fd, STDIN_FILENO) >= 0 &&
            poll(&listener, 1, -1) == 1)
            (void)execl(program, program, PRELOADED_COMMAND, NULL);
        _exit(EXIT_FAILURE);
    }
    return close(listener.fd) == 0 && copy > 0;
}

void test_preloaded_stop(void)
{
    if (copy > 0 && kill(copy, SIGKILL) == 0)
        (void)waitpid(copy, NULL, 0);
}

static void send_word(int connection, const char *word)
{
    const size_t size = strlen(word) + 1;
    ck_assert(send(connection, word, size, MSG_NOSIGNAL) == (ssize_t)size);
}

bool test_preloaded_run(const char *const *arguments, const char *out, const char *err, int *status)
{
    if (copy <= 0)
        return false;
    const int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert(connection >= 0 &&
              connect(connection, (struct sockaddr *)&address, sizeof address) == 0);
    int count = 0;
    while (arguments[count])
        count++;
    send_word(connection, out);
    send_word(connection, err);
    send_word(connection, test_format("%d", count));
    for (int i = 0; i < count; i++)
        send_word(connection, arguments[i]);
    for (char **variable = environ; *variable; variable++)
        send_word(connection, *variable);
    ck_assert(shutdown(connection, SHUT_WR) == 0 &&
              recv(connection, status, sizeof *status, MSG_WAITALL) == sizeof *status &&
              close(connection) == 0);
    return true;
}
