/* A function that runs on a thread of its own while its sender goes on. */
#ifndef CLP_BASE_THREAD_H
#define CLP_BASE_THREAD_H

#include "base/error.h"

#include <pthread.h>
#include <stdbool.h>

/* Starts as zeros, and may be sent again once it has been awaited. */
typedef struct clp_thread {
    clplace_status (*run)(void *argument);
    void *argument;
    const volatile int *cancel_flag; /* its sender's */
    pthread_t handle;
    bool has_thread;

    clplace_status status;
    clplace_layer layer;
    int code;
    char message[CLP_MESSAGE_SIZE];
} clp_thread;

/* Where no thread can be had, the function runs before this returns. */
void clp_thread_start(clp_thread *thread, clplace_status (*run)(void *argument), void *argument);

/* Waits for the thread, if one was sent. Its failure becomes the calling thread's, once. */
clplace_status clp_thread_await(clp_thread *thread);

/* Waits for it and gives its status, which is still there for clp_thread_await(). */
clplace_status clp_thread_join(clp_thread *thread);

/* Waits for it, and ignores how it went. */
void clp_thread_discard(clp_thread *thread);

#endif
