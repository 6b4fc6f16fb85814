/*
 * A submission holds the queued commands of one piece of work, and later their result. A driver may
 * report a failure only in the event of the command that failed, so every event is kept until it
 * has been checked. Not thread-safe: a submission belongs to its batch, and then to its timeline.
 */
#ifndef CLP_MEMORY_SUBMISSION_H
#define CLP_MEMORY_SUBMISSION_H

#include "device/opencl.h"

#include <stdbool.h>

enum {
    CLP_MAX_SOURCES = 32
};

/* A result that is all zeros means success. */
typedef struct clp_submission_result {
    clplace_status status; /* the error, if there is no code */
    cl_int code;
    const char *what; /* static: the command that gave the code, else the whole message */
} clp_submission_result;

typedef struct clp_command {
    cl_event event;
    const char *what;
} clp_command;

typedef struct clp_submission {
    int references;
    struct clp_submission *next; /* in the timeline */
    struct clp_submission
        *sources[CLP_MAX_SOURCES]; /* the work whose results this one depends on */

    clp_command *commands; /* each starts after the one before */
    size_t command_count, command_capacity;
    bool reads_flags;          /* the last command writes `raised` */
    cl_int raised;             /* by kernels: see cl/common/flags.h */
    const char *error_message; /* the message if they raise CLP_FLAG_ERROR */

    bool is_settled; /* the result is final, and commands and sources are released */
    clp_submission_result result;
} clp_submission;

/* Creates the submission if it is NULL, and makes room for another command. */
clplace_status clp_submission_prepare(clp_submission **submission);

/* Adds a command and takes ownership of its event. Call clp_submission_prepare() first. */
void clp_submission_add(clp_submission *submission, cl_event event, const char *what);

/* Returns NULL if there is no submission or no command. */
cl_event clp_submission_last_event(const clp_submission *submission);

/*
 * Returns the result of the submission's own commands, ignoring its sources. The last command must
 * have finished, and `waited` is the code that waiting for it returned.
 */
clp_submission_result clp_submission_result_of(const clp_submission *submission, cl_int waited);

void clp_submission_settle(clp_submission *submission, clp_submission_result result);

/* Both accept NULL. */
clp_submission *clp_submission_retain(clp_submission *submission);
void clp_submission_release(clp_submission *submission);

/*
 * Frees a submission whose work may never run. If a queued command has yet to write `raised`, the
 * memory is freed when that command ends.
 */
void clp_submission_abandon(clp_submission *submission);

static inline bool clp_submission_result_is_failure(clp_submission_result result)
{
    return result.what != NULL;
}

/* Returns the result's status, and makes a failure the calling thread's error. */
clplace_status clp_submission_result_report(clp_submission_result result);

#endif
