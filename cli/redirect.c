#include "redirect.h"

#include "message.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

cli_redirect cli_redirect_begin(void)
{
    const int kept = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return (cli_redirect){kept, kept >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0};
}

clplace_status cli_redirect_end(cli_redirect redirect, clplace_status status)
{
    (void)fflush(stdout);
    clearerr(stdout);
    if (redirect.is_active && dup2(redirect.kept, STDOUT_FILENO) < 0)
        status = cli_fail_errno();
    if (redirect.kept >= 0)
        (void)close(redirect.kept);
    return status;
}
