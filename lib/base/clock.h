#ifndef CLP_BASE_CLOCK_H
#define CLP_BASE_CLOCK_H

#include <stdbool.h>
#include <time.h>

/* Seconds on a clock that never steps back. Only differences mean anything. */
double clp_clock_seconds(void);

/* `seconds` must be less than 1. A signal cuts the sleep short. */
void clp_clock_sleep(double seconds);

/* A tenth of a second from now, as sem_timedwait() takes it. */
struct timespec clp_clock_next_tick(void);

/* A deadline that leaves out the time for which the process was stopped, as by Ctrl-Z. */
typedef struct clp_deadline {
    double seconds_left;
    double last_check;
} clp_deadline;

clp_deadline clp_deadline_in(double seconds);

/* Call this several times a second, because a longer pause is taken for a stop. */
bool clp_deadline_has_passed(clp_deadline *deadline);

/* Lets another thread run on this processor, if one is waiting to. */
void clp_clock_yield(void);

#endif
