#include "base/clock.h"

#include <sched.h>

#define LONGEST_PAUSE_SECONDS 0.5

double clp_clock_seconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void clp_clock_sleep(double seconds)
{
    (void)nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
}

struct timespec clp_clock_next_tick(void)
{
    const long second = 1000000000;
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    const long nanoseconds = now.tv_nsec + second / 10;
    return (struct timespec){.tv_sec = now.tv_sec + nanoseconds / second,
                             .tv_nsec = nanoseconds % second};
}

clp_deadline clp_deadline_in(double seconds)
{
    return (clp_deadline){seconds, clp_clock_seconds()};
}

bool clp_deadline_has_passed(clp_deadline *deadline)
{
    const double now = clp_clock_seconds();
    const double pause = now - deadline->last_check;
    deadline->last_check = now;
    deadline->seconds_left -= pause < LONGEST_PAUSE_SECONDS ? pause : LONGEST_PAUSE_SECONDS;
    return deadline->seconds_left < 0;
}

void clp_clock_yield(void)
{
    (void)sched_yield();
}
