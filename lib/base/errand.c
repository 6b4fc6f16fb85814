#include "base/errand.h"

#include "base/cancel.h"

#include <stdio.h>

static void *perform(void *argument)
{
    clp_errand *errand = argument;
    clplace_cancel_when(errand->cancel_flag);
    errand->status = errand->run(errand->argument);
    errand->layer = clplace_error_layer();
    errand->code = clplace_error_code();
    (void)snprintf(errand->message, sizeof errand->message, "%s", clplace_error_message());
    return NULL;
}

void clp_errand_send(clp_errand *errand, clplace_status (*run)(void *argument), void *argument)
{
    errand->run = run;
    errand->argument = argument;
    errand->cancel_flag = clp_cancel_flag();
    errand->has_thread = pthread_create(&errand->thread, NULL, perform, errand) == 0;
    if (!errand->has_thread)
        perform(errand);
}

clplace_status clp_errand_join(clp_errand *errand)
{
    if (errand->has_thread)
        pthread_join(errand->thread, NULL);
    errand->has_thread = false;
    return errand->status;
}

static clplace_status collect(clp_errand *errand)
{
    const clplace_status status = clp_errand_join(errand);
    errand->status = CLPLACE_OK;
    return status;
}

clplace_status clp_errand_await(clp_errand *errand)
{
    const clplace_status status = collect(errand);
    if (status == CLPLACE_OK)
        return status;
    return clp_fail(status, errand->layer, errand->code, "%s", errand->message);
}

void clp_errand_dismiss(clp_errand *errand)
{
    (void)collect(errand);
}
