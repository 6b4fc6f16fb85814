/*
 * Sends standard output to stderr for a while, because CLBlast prints build logs where results
 * belong.
 */
#ifndef CLI_REDIRECT_H
#define CLI_REDIRECT_H

#include <clplace/status.h>

#include <stdbool.h>

typedef struct cli_redirect {
    int kept; /* the true standard output, or -1 */
    bool is_active;
} cli_redirect;

cli_redirect cli_redirect_begin(void);

/* Returns `status`, that of the work in between, unless standard output cannot be restored. */
clplace_status cli_redirect_end(cli_redirect redirect, clplace_status status);

#endif
