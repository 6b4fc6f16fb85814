/* Takes any task from device to device until one does it. */
#ifndef CLP_EXEC_FALLBACK_H
#define CLP_EXEC_FALLBACK_H

#include "plan/call.h"

typedef struct clp_task clp_task;

struct clp_task {
    /* A device failure leads to another call, with the next device's engine. */
    clplace_status (*attempt)(clp_task *task, clp_engine *engine);
    clp_device *home; /* where its device arrays are, and so the first to try; may be NULL */
    const clp_selection *selection; /* for one without a home; NULL: the call's */
    bool is_spent;    /* set by an attempt whose failure has changed what the next would need */
    bool is_stranded; /* set by one that could not fetch an array, and so is not to blame */
    bool on_disk;     /* set before the first attempt if the selector is "disk" */
    clp_build_costs costs;
};

/* Fills the report, except for tiles and seconds. */
clplace_status clp_place_task(clp_task *task, const clp_call *call);

void clp_report_device(clplace_report *report, const clp_device *device);
void clp_report_fallback(clplace_report *report, const char *reason);

/* The one warning of a call that has succeeded, if its report tells of a fallback. */
void clp_warn_of_fallback(const clp_call *call, const char *devices);

/* Reports progress. Finished work cannot be cancelled. */
bool clp_is_cancelled(const clp_call *call, int64_t finished, int64_t total);
#define clp_fail_cancelled(what) \
    clp_fail(CLPLACE_ERROR_CANCELLED, CLPLACE_LAYER_HOST, 0, "the %s was cancelled", what)

#endif
