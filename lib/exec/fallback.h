/* Takes any task from device to device until one does it. */
#ifndef CLP_EXEC_FALLBACK_H
#define CLP_EXEC_FALLBACK_H

#include "plan/call.h"

typedef struct clp_task clp_task;

struct clp_task {
    /* A device failure leads to another call, with the next device's engine. */
    clplace_status (*attempt)(clp_task *task, clp_engine *engine);
    /*
     * If this is set, it is tried first. It uses several devices at once and notes them in `worked`
     * and `failed`. It returns a device's failure only if it has left work for `attempt`.
     */
    clplace_status (*attempt_together)(clp_task *task);
    /* The task's device arrays are there, so it is tried first. It may be NULL. */
    clp_device *home;
    /* A task without a home may set this to replace the call's selection. */
    const clp_selection *selection;
    /*
     * This forbids a fallback. An attempt sets it if its failure has changed what the next would
     * need.
     */
    bool cannot_retry;
    /*
     * An attempt sets this if it could not fetch an array from another device, so its own device is
     * not blamed.
     */
    bool source_failed;
    bool on_disk; /* This is set before the first attempt if the selector is "disk". */
    clp_build_costs costs;
    clp_device_list worked, failed;
};

/* Runs the task with fallback, and fills the report except for its tiles and seconds. */
clplace_status clp_place_task(clp_task *task, const clp_call *call);

void clp_report_fallback(clplace_report *report, const char *reason);

/* Reports progress, and returns whether to stop. Finished work cannot be cancelled. */
bool clp_is_cancelled(const clp_call *call, int64_t finished, int64_t total);
#define clp_fail_cancelled(what) \
    clp_fail(CLPLACE_ERROR_CANCELLED, CLPLACE_LAYER_HOST, 0, "the %s was cancelled", what)

#endif
