#include "base/timed_call.h"

#include "base/cancel.h"
#include "base/exit_limit.h"

#include <stdint.h>

enum {
    /* A sound function returns before this, and is then not left running by a cancellation. */
    TICKS_BEFORE_CANCELLING = 5
};

static bool returns_within_tick(pthread_t thread)
{
    const struct timespec end = clp_clock_next_tick();
    return pthread_timedjoin_np(thread, NULL, &end) == 0;
}

static void *run_function(void *argument)
{
    clp_timed_call *call = argument;
    (void)call->function(call->argument);
    call->is_in_function = false;
    return NULL;
}

static void start(clp_timed_call *call, void *(*function)(void *), void *argument, double seconds)
{
    call->deadline = clp_deadline_in(seconds);
    call->state = CLP_CALL_RUNNING;
    call->function = function;
    call->argument = argument;
    call->is_in_function = true;
    if (pthread_create(&call->thread, NULL, run_function, call) == 0)
        return;
    (void)run_function(call);
    call->state = CLP_CALL_RETURNED;
}

clplace_status clp_timed_call_run(clp_timed_call *call, void *(*function)(void *), void *argument,
                                  double seconds)
{
    if (call->state == CLP_CALL_NOT_STARTED)
        start(call, function, argument, seconds);
    for (int64_t ticks = 1; call->state == CLP_CALL_RUNNING; ticks++) {
        if (returns_within_tick(call->thread)) {
            call->state = CLP_CALL_RETURNED;
        } else if (clp_deadline_has_passed(&call->deadline)) {
            call->state = CLP_CALL_HUNG;
            (void)pthread_detach(call->thread);
            clp_exit_limit(&call->is_in_function);
        } else if (ticks >= TICKS_BEFORE_CANCELLING && clp_cancel_is_requested()) {
            clp_exit_limit(&call->is_in_function);
            return clp_cancel_check();
        }
    }
    return CLPLACE_OK;
}
