#include "base/thread.h"

#include "base/cancel.h"

#include <stdio.h>

static void *thread_main(void *argument)
{
    clp_thread *thread = argument;
    clplace_cancel_when(thread->cancel_flag);
    thread->status = thread->run(thread->argument);
    thread->layer = clplace_error_layer();
    thread->code = clplace_error_code();
    (void)snprintf(thread->message, sizeof thread->message, "%s", clplace_error_message());
    return NULL;
}

void clp_thread_start(clp_thread *thread, clplace_status (*run)(void *argument), void *argument)
{
    thread->run = run;
    thread->argument = argument;
    thread->cancel_flag = clp_cancel_flag();
    thread->has_thread = pthread_create(&thread->handle, NULL, thread_main, thread) == 0;
    if (!thread->has_thread)
        thread_main(thread);
}

clplace_status clp_thread_join(clp_thread *thread)
{
    if (thread->has_thread)
        pthread_join(thread->handle, NULL);
    thread->has_thread = false;
    return thread->status;
}

static clplace_status collect(clp_thread *thread)
{
    const clplace_status status = clp_thread_join(thread);
    thread->status = CLPLACE_OK;
    return status;
}

clplace_status clp_thread_await(clp_thread *thread)
{
    const clplace_status status = collect(thread);
    if (status == CLPLACE_OK)
        return status;
    return clp_fail(status, thread->layer, thread->code, "%s", thread->message);
}

void clp_thread_discard(clp_thread *thread)
{
    (void)collect(thread);
}
