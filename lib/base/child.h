/* Starts child processes and waits for them, with a deadline. */
#ifndef CLP_BASE_CHILD_H
#define CLP_BASE_CHILD_H

#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>

enum {
    CLP_CHILD_OUTPUT_SIZE = 16 << 10,
    CLP_CHILD_CHANNEL = 3 /* the descriptor on which a child talks to its parent */
};

/* The library runs its helper program as: PROGRAM helper -- TASK ARGUMENTS... */
#define CLP_HELPER_COMMAND "helper"
#define CLP_HELPER_TRY "try"
#define CLP_HELPER_START "start"

typedef struct clp_child_params {
    const char *program;          /* is looked up on the PATH, unless it has a slash */
    const char *const *arguments; /* from argv[0] on, ending with NULL */
    int channel;                  /* becomes the child's CLP_CHILD_CHANNEL */
    /*
     * The child's standard output and error go here, and it inherits neither our standard input nor
     * our signal mask. With -1 it inherits all that, but prints only to our standard error.
     */
    int capture;
} clp_child_params;

typedef enum clp_child_end {
    CLP_CHILD_EXITED,
    CLP_CHILD_ENDED_UNSEEN, /* The application's handling of SIGCHLD has hidden how. */
    CLP_CHILD_CRASHED,      /* by a signal that it brought on itself */
    CLP_CHILD_STOPPED,      /* by a signal from outside, such as Ctrl-C, or by cancellation */
    CLP_CHILD_TIMED_OUT
} clp_child_end;

/* Returns 0 or an errno value. A child that has started must be passed to clp_child_wait(). */
int clp_child_start(const clp_child_params *params, pid_t *child);

/*
 * Waits for the child to end, and kills it after `seconds` or when the call is cancelled. *code is
 * the exit status if it exited, and else the signal.
 */
clp_child_end clp_child_wait(pid_t child, double seconds, int *code);

typedef struct clp_child_result {
    clp_child_end end;
    int code;                           /* the exit status or the signal */
    char reply[4096];                   /* the last of what it passed to clp_child_reply() */
    char output[CLP_CHILD_OUTPUT_SIZE]; /* the last of its standard output and error */
} clp_child_result;

/*
 * Starts a program, waits for it and collects what it wrote. `arguments` starts with the program
 * and ends with NULL. Fails only if the program cannot be started.
 */
clplace_status clp_child_run(const char *const *arguments, double seconds,
                             clp_child_result *result);

/* For the child: ties its life to its parent's. False if clp_child_run() did not start it. */
bool clp_child_attach(void);

/* For the child: adds to its reply, on a channel where no driver prints. */
bool clp_child_reply(const char *text);

#endif
