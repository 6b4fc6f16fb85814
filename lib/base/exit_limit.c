#include "base/exit_limit.h"

#include "base/clock.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SECONDS_TO_EXIT 5.0

static atomic_int exit_status;

static void *end_process(void *unused)
{
    (void)unused;
    for (clp_deadline deadline = clp_deadline_in(SECONDS_TO_EXIT);
         !clp_deadline_has_passed(&deadline);)
        clp_clock_sleep(0.1);
    (void)fflush(NULL); /* exit() would have done this last. */
    _exit(exit_status);
}

static void start_timer(int status, void *argument)
{
    const atomic_bool *is_needed = argument;
    if (is_needed && !*is_needed)
        return;
    exit_status = status;
    pthread_t timer;
    if (pthread_create(&timer, NULL, end_process, NULL) == 0)
        (void)pthread_detach(timer);
}

void clp_exit_limit(atomic_bool *is_needed)
{
    (void)on_exit(start_timer, (void *)is_needed); /* If this fails, a hung exit has no limit. */
}
