/* A function that runs on a thread of its own while its sender goes on. */
#ifndef CLP_BASE_ERRAND_H
#define CLP_BASE_ERRAND_H

#include "base/error.h"

#include <pthread.h>
#include <stdbool.h>

/* Starts as zeros, and may be sent again once it has been awaited. */
typedef struct clp_errand {
    clplace_status (*run)(void *argument);
    void *argument;
    const volatile int *cancel_flag; /* its sender's */
    pthread_t thread;
    bool has_thread;

    clplace_status status;
    clplace_layer layer;
    int code;
    char message[CLP_MESSAGE_SIZE];
} clp_errand;

/* Where no thread can be had, the function runs before this returns. */
void clp_errand_send(clp_errand *errand, clplace_status (*run)(void *argument), void *argument);

/* Waits for the errand, if one was sent. Its failure becomes the calling thread's, once. */
clplace_status clp_errand_await(clp_errand *errand);

/* Waits for it and gives its status, which is still there for clp_errand_await(). */
clplace_status clp_errand_join(clp_errand *errand);

/* Waits for it, and ignores how it went. */
void clp_errand_dismiss(clp_errand *errand);

#endif
