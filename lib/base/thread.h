/* Runs a function on a new thread, and hands its status and error back to the caller. */
#ifndef CLP_BASE_THREAD_H
#define CLP_BASE_THREAD_H

#include "base/error.h"

#include <pthread.h>
#include <stdbool.h>

/* Initialise the struct with zeros. It may be started again once it has been awaited. */
typedef struct clp_thread {
    clplace_status (*run)(void *argument);
    void *argument;
    const volatile int *cancel_flag; /* inherited from the thread that started it */
    pthread_t handle;
    bool has_thread;

    clplace_status status;
    clplace_layer layer;
    int code;
    char message[CLP_MESSAGE_SIZE];
} clp_thread;

/* If no thread can be created, the function runs on the calling thread before this returns. */
void clp_thread_start(clp_thread *thread, clplace_status (*run)(void *argument), void *argument);

/*
 * Waits for the thread, if one was started. A failure becomes the calling thread's error, and is
 * reported only once.
 */
clplace_status clp_thread_await(clp_thread *thread);

/* Waits for the thread and returns its status, which clp_thread_await() will still report. */
clplace_status clp_thread_join(clp_thread *thread);

/* Waits for the thread, and drops any failure. */
void clp_thread_discard(clp_thread *thread);

#endif
