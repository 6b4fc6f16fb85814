#include "base/sized.h"
#include "base/text.h"
#include "exec/entry.h"
#include "measure/calibration.h"

#include <math.h>

static const clplace_calibrate_options default_options = {.struct_size = sizeof default_options,
                                                          .seconds = 40};

void clplace_calibrate_options_init(clplace_calibrate_options *options, size_t size)
{
    clp_sized_write(options, size, &default_options);
}

static clplace_status calibrate_all(const clp_call *call, const clp_device_list *selected,
                                    const clplace_calibrate_options *options)
{
    clplace_status failure = CLPLACE_OK;
    char faults[CLP_MESSAGE_SIZE] = "";
    bool any_is_done = false;
    for (int i = 0; i < selected->count; i++) {
        clp_device *device = selected->devices[i];
        const clplace_status status = clp_calibrate_device(call, device, selected, options);
        any_is_done |= status == CLPLACE_OK;
        if (status == CLPLACE_OK)
            continue;
        if (!clp_is_device_failure(status))
            return status;
        failure = status;
        clp_text_append(faults, sizeof faults, "%s%s", faults[0] ? "; " : "",
                        clplace_error_message());
    }
    if (failure != CLPLACE_OK && (!any_is_done || call->settings->no_fallback))
        return clp_fail(failure, clplace_error_layer(), clplace_error_code(), "%s", faults);
    if (failure != CLPLACE_OK)
        clp_log(&call->settings->logger, CLPLACE_LOG_WARNING, "not calibrated: %s", faults);
    return CLPLACE_OK;
}

clplace_status clplace_calibrate(clplace_runtime *runtime, const clplace_calibrate_options *options)
{
    clp_call call;
    clplace_report unseen;
    CLP_TRY(clp_call_begin(&call, runtime, &unseen, NULL));
    clplace_calibrate_options merged = default_options;
    CLP_TRY(clp_sized_read(&merged, options,
                           CLP_SIZE_THROUGH(clplace_calibrate_options, fitted_user),
                           "clplace_calibrate_options"));
    if (!(merged.seconds > 0) || isinf(merged.seconds))
        return clp_fail_argument("the calibration's time must be more than 0 seconds, and finite");
    if (runtime->machine->adopted)
        return clp_fail_argument("a runtime with an adopted queue cannot calibrate, since that "
                                 "waits for work; use an ordinary one");
    clp_device_list selected;
    CLP_TRY(clp_select_ignoring_health(runtime->machine, merged.device, &selected));
    return calibrate_all(&call, &selected, &merged);
}
