/*
 * A trial in a child process, where a crash or a hang harms nothing else. Both ends of the exchange
 * are here: the child replies once when it has reached the device, and again with what it found.
 */
#ifndef CLP_COMPUTE_TRIAL_CHILD_H
#define CLP_COMPUTE_TRIAL_CHILD_H

#include "compute/trial.h"

/*
 * Gives the trial's status as clp_trial_run() does, or CLPLACE_ERROR_SYSTEM if the device is not at
 * fault: the helper program is missing, is of another release, cannot open the device, or was
 * stopped from outside.
 */
clplace_status clp_trial_run_in_child(const clp_engine *engine, const clp_subject *subject,
                                      double seconds, clp_finding *finding);

/* The child's arguments, which it borrows. */
typedef struct clp_trial_request {
    const char *device; /* This is the health's identity. */
    const char *kernel, *options, *key;
    clplace_schedule schedule;
    int loop_limit;
    const char *skipped_drivers;
    const char *cache_dir; /* This may be NULL. */
} clp_trial_request;

/* `arguments` are those after the word CLP_HELPER_TRY, and end with NULL. */
clplace_status clp_trial_request_read(char *const *arguments, clp_trial_request *request);

clplace_status clp_trial_reply_started(void);

/* The thread's error describes a status that is no success. */
clplace_status clp_trial_reply_finished(clplace_status status, const clp_finding *finding);

#endif
