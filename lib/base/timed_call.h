/* Runs a function that may never return on a thread, which is abandoned at a deadline. */
#ifndef CLP_BASE_TIMED_CALL_H
#define CLP_BASE_TIMED_CALL_H

#include "base/clock.h"
#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum clp_call_state {
    CLP_CALL_NOT_STARTED,
    CLP_CALL_RUNNING,
    CLP_CALL_RETURNED,
    CLP_CALL_HUNG
} clp_call_state;

/* Initialise the struct with zeros. */
typedef struct clp_timed_call {
    clp_call_state state;
    pthread_t thread;
    clp_deadline deadline;
    void *(*function)(void *);
    void *argument;
    atomic_bool is_in_function;
} clp_timed_call;

/*
 * Starts the function, unless an earlier call has, and waits until it has returned or hung. A wait
 * that is cancelled leaves it running, and may be resumed. `call` and `argument` must last as long
 * as the process, and `argument` may be read only once the function has returned.
 */
clplace_status clp_timed_call_run(clp_timed_call *call, void *(*function)(void *), void *argument,
                                  double seconds);

#endif
