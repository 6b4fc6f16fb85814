/* A program run to its end or to a deadline, and what it wrote. */
#ifndef CLP_BASE_CHILD_H
#define CLP_BASE_CHILD_H

#include "base/error.h"

#include <stdbool.h>

typedef enum clp_child_end {
    CLP_CHILD_EXITED,  /* or the application's SIGCHLD handling hid how it ended */
    CLP_CHILD_CRASHED, /* by a signal that it brought on itself */
    CLP_CHILD_STOPPED, /* by a signal from outside, such as Ctrl-C, or by cancellation */
    CLP_CHILD_TIMED_OUT
} clp_child_end;

typedef struct clp_child_result {
    clp_child_end end;
    int code;          /* the exit status or the signal */
    char reply[4096];  /* the last of what it passed to clp_child_reply() */
    char output[4096]; /* the last of its standard output and error */
} clp_child_result;

/* `arguments` starts with the program and ends with NULL. Fails only if that cannot be started. */
clplace_status clp_child_run(const char *const *arguments, double seconds,
                             clp_child_result *result);

/* For the child: ties its life to its parent's. False if clp_child_run() did not start it. */
bool clp_child_attach(void);

/* For the child: adds to its reply, on a channel where no driver prints. */
bool clp_child_reply(const char *text);

#endif
