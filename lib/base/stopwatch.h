/*
 * A stopwatch that threads share. It runs while at least one has started it and none has paused it.
 */
#ifndef CLP_BASE_STOPWATCH_H
#define CLP_BASE_STOPWATCH_H

#include <pthread.h>

typedef struct clp_stopwatch {
    pthread_mutex_t lock;
    int runners, pausers;
    double since;
    double seconds, paused_seconds; /* read these only while it is stopped */
} clp_stopwatch;

#define CLP_STOPWATCH_INITIALIZER         \
    {                                     \
        .lock = PTHREAD_MUTEX_INITIALIZER \
    }

void clp_stopwatch_start(clp_stopwatch *watch);
void clp_stopwatch_stop(clp_stopwatch *watch);

void clp_stopwatch_pause(clp_stopwatch *watch);
void clp_stopwatch_resume(clp_stopwatch *watch);

#endif
