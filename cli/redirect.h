/* CLBlast prints build logs on standard output, which is kept for results: they go to stderr. */
#ifndef CLI_REDIRECT_H
#define CLI_REDIRECT_H

#include <clplace/status.h>

#include <stdbool.h>

typedef struct cli_redirect {
    int kept; /* the true standard output, or -1 */
    bool is_diverted;
} cli_redirect;

cli_redirect cli_redirect_begin(void);

/* Returns `status`, that of the work in between, unless standard output cannot be restored. */
clplace_status cli_redirect_end(cli_redirect diversion, clplace_status status);

#endif
