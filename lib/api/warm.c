#include "measure/warm.h"

#include "base/cancel.h"
#include "base/sized.h"
#include "base/text.h"
#include "device/selection.h"
#include "exec/runtime.h"

#include <clplace/device.h>

static const clplace_warm_options default_options = {.struct_size = sizeof default_options};

void clplace_warm_options_init(clplace_warm_options *options, size_t size)
{
    clp_sized_write(options, size, &default_options);
}

static clplace_status warm_devices(clplace_runtime *runtime, const clp_device_list *selected,
                                   const clplace_warm_options *options)
{
    clplace_status failure = CLPLACE_OK;
    char faults[CLP_MESSAGE_SIZE] = "";
    bool any_passed = false;
    for (int i = 0; i < selected->count; i++) {
        clp_device *device = selected->devices[i];
        const clplace_status status = clp_warm_device(runtime, device, options->timeout_seconds);
        CLP_TRY(clp_cancel_check());
        any_passed |= status == CLPLACE_OK;
        if (status != CLPLACE_OK) {
            failure = status;
            clp_text_append(faults, sizeof faults, "%s%s (%s): %s", faults[0] ? "; " : "",
                            device->selector, device->name, clplace_error_message());
        }
        if (options->warmed)
            options->warmed(options->warmed_user, device->index);
    }
    if (failure != CLPLACE_OK && (!any_passed || runtime->settings.no_fallback))
        return clp_fail(failure,
                        failure == CLPLACE_ERROR_DEVICE ? CLPLACE_LAYER_OPENCL : CLPLACE_LAYER_HOST,
                        0, "%s", faults);
    if (failure != CLPLACE_OK)
        clp_log(&runtime->settings.logger, CLPLACE_LOG_WARNING, "%s", faults);
    return CLPLACE_OK;
}

clplace_status clplace_warm(clplace_runtime *runtime, const clplace_warm_options *options)
{
    if (!runtime)
        return clp_fail_argument("the runtime is NULL");
    clplace_warm_options merged = default_options;
    CLP_TRY(clp_sized_read(&merged, options, CLP_SIZE_THROUGH(clplace_warm_options, warmed_user),
                           "clplace_warm_options"));
    if (!(merged.timeout_seconds >= 0))
        return clp_fail_argument("the warm-up's timeout is negative or NaN");
    if (merged.timeout_seconds == 0)
        merged.timeout_seconds = runtime->settings.driver_seconds;
    CLP_TRY(clp_machine_discover_afresh(runtime->machine, merged.timeout_seconds));
    clp_device_list selected;
    CLP_TRY(clp_select_ignoring_health(runtime->machine, merged.device, &selected));
    return warm_devices(runtime, &selected, &merged);
}
