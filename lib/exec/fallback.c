#include "exec/fallback.h"

#include "base/cancel.h"
#include "base/fork.h"
#include "base/text.h"

#include <string.h>

const char *clplace_split_name(clplace_split split)
{
    static const char *const names[] = {
        [CLPLACE_SPLIT_AUTO] = "auto",     [CLPLACE_SPLIT_NONE] = "none",
        [CLPLACE_SPLIT_DATA] = "data",     [CLPLACE_SPLIT_HALO] = "halo",
        [CLPLACE_SPLIT_TENSOR] = "tensor", [CLPLACE_SPLIT_PIPELINE] = "pipeline",
        [CLPLACE_SPLIT_ROUTED] = "routed"};
    return (unsigned)split < CLP_COUNT(names) ? names[split] : NULL;
}

void clp_report_fallback(clplace_report *report, const char *reason)
{
    clp_text_append(report->fallback_reason, sizeof report->fallback_reason, "%s%s",
                    report->fell_back ? "; " : "", reason);
    report->fell_back = 1;
}

bool clp_is_cancelled(const clp_call *call, int64_t finished, int64_t total)
{
    const bool is_unwanted =
        call->progress && call->progress(call->progress_user, (double)finished / (double)total);
    return (is_unwanted || clp_cancel_is_requested()) && finished < total;
}

static clplace_status try_device(clp_task *task, const clp_call *call, clp_device *device)
{
    clplace_report *report = call->report;
    const int64_t earlier_tiles = report->tiles;
    clp_engine *engine = NULL;
    clplace_status status = clp_engines_get(call->engines, device, &task->costs, &engine);
    if (status == CLPLACE_OK)
        status = task->attempt(task, engine);
    if (status == CLPLACE_OK || report->tiles > earlier_tiles)
        clp_device_list_add(&task->worked, device);
    if (status != CLPLACE_OK)
        clp_device_list_add(&task->failed, device);
    task->cannot_retry |= task->source_failed;
    return clp_is_device_failure(status) && !task->source_failed ? clp_device_blame(device, status)
                                                                 : status;
}

/* Tries the devices from `next` on that have not failed, for as long as a device is to blame. */
static clplace_status fall_back(clp_task *task, const clp_call *call,
                                const clp_selection *selection, int next, clplace_status status)
{
    for (; next < selection->order.count && clp_is_device_failure(status) && !task->cannot_retry;
         next++) {
        if (clp_device_list_has(&task->failed, selection->order.devices[next]))
            continue;
        clp_report_fallback(call->report, clplace_error_message());
        status = try_device(task, call, selection->order.devices[next]);
    }
    return status;
}

/* A task with a home starts there, and needs a selection only after a failure. */
static clplace_status choose_devices(clp_task *task, const clp_call *call, clp_selection *selected)
{
    if (task->home) {
        CLP_TRY(clp_refuse_if_forked());
        return clp_check_selector(call, task->home);
    }
    if (task->selection)
        *selected = *task->selection;
    else
        CLP_TRY(clp_select(call->machine, call->selector, selected));
    task->on_disk = selected->on_disk;
    if (selected->shortfall[0])
        clp_report_fallback(call->report, selected->shortfall);
    return CLPLACE_OK;
}

static clplace_status leave_home(clp_task *task, const clp_call *call, clplace_status status)
{
    if (!clp_is_device_failure(status) || call->settings->no_fallback ||
        task->home == call->machine->cpu || task->home->is_adopted)
        return status;
    clp_selection selection;
    CLP_TRY(clp_select(call->machine, call->selector, &selection));
    return fall_back(task, call, &selection, clp_device_list_find(&selection.order, task->home) + 1,
                     status);
}

/* A call that has succeeded after a fallback gives one warning. */
static void report_task(const clp_task *task, const clp_call *call, clplace_status status)
{
    clplace_report *report = call->report;
    report->programs_built += task->costs.programs_built;
    report->build_seconds += task->costs.seconds;
    char finishers[sizeof report->devices];
    finishers[0] = '\0';
    for (int i = 0; i < task->worked.count; i++) {
        const clp_device *device = task->worked.devices[i];
        clp_device_names_append(report->devices, sizeof report->devices, device->selector);
        if (report->fell_back && !clp_device_list_has(&task->failed, device))
            clp_device_names_append(finishers, sizeof finishers, device->selector);
    }
    if (status == CLPLACE_OK && report->fell_back && !call->has_warned_of_fallback)
        clp_log(&call->settings->logger, CLPLACE_LOG_WARNING, "fell back to %s: %s", finishers,
                report->fallback_reason);
}

clplace_status clp_place_task(clp_task *task, const clp_call *call)
{
    clp_selection selection;
    CLP_TRY(choose_devices(task, call, &selection));
    clplace_status status;
    if (task->home) {
        status = leave_home(task, call, try_device(task, call, task->home));
    } else {
        status = task->attempt_together ? task->attempt_together(task)
                                        : try_device(task, call, selection.order.devices[0]);
        status = fall_back(task, call, &selection, 0, status);
    }
    report_task(task, call, status);
    return status;
}
