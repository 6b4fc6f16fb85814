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

clplace_status cli_redirect_end(cli_redirect diversion, clplace_status status)
{
    (void)fflush(stdout);
    clearerr(stdout);
    if (diversion.is_diverted && dup2(diversion.kept, STDOUT_FILENO) < 0)
        status = cli_fail_errno();
    if (diversion.kept >= 0)
        (void)close(diversion.kept);
    return status;
}
