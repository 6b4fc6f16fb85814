/* One call of the public API: the runtime's parts, the devices that it asks for, and its report. */
#ifndef CLP_PLAN_CALL_H
#define CLP_PLAN_CALL_H

#include "device/selection.h"
#include "plan/engines.h"

#include <clplace/report.h>

typedef struct clp_call {
    const clp_settings *settings;
    clp_machine *machine;
    clp_engines *engines;
    const char *selector;         /* NULL means the settings' selector. */
    clplace_progress_fn progress; /* This may be NULL. */
    void *progress_user;
    clplace_report *report; /* This starts with defaults, and is filled after a failure too. */
    clplace_split split;
    bool has_warned_of_fallback; /* An earlier sweep of the call has given the one warning. */
} clp_call;

/* Refuses a call that names other devices than the one that its arrays are on. */
clplace_status clp_check_selector(const clp_call *call, const clp_device *home);

/* Whether the device is to blame, so that another may succeed. */
bool clp_is_device_failure(clplace_status status);

#endif
