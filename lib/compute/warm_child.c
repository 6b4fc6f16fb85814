#include "compute/warm_child.h"

#include "base/cancel.h"
#include "base/child.h"
#include "base/clock.h"
#include "base/text.h"
#include "device/health.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STARTED "started\n"
#define OUTCOME_SHAPE "{s:i, s:s, s:b, s:i, s:i}"

static clplace_status reply(const char *text)
{
    if (text && clp_child_reply(text))
        return CLPLACE_OK;
    return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, 0, "cannot reply to the parent");
}

clplace_status clp_warm_child_reply_started(void)
{
    return reply(STARTED);
}

clplace_status clp_warm_child_reply_finished(const clp_device *device, const clp_build_costs *costs)
{
    clp_diagnosis diagnosis;
    clp_health_diagnose(device->health, &diagnosis);
    json_t *outcome =
        json_pack(OUTCOME_SHAPE, "state", (int)diagnosis.state, "reason", diagnosis.reason,
                  "passed", clp_health_has_passed(device->health), "built", costs->programs_built,
                  "loop_limit", clp_health_loop_limit(device->health));
    char *text = outcome ? json_dumps(outcome, 0) : NULL;
    const clplace_status status = reply(text);
    free(text);
    json_decref(outcome);
    return status;
}

/*
 * The child has stored what it could in the health record. Its reply supplies the rest, or
 * everything if there is no cache folder.
 */
static bool adopt_outcome(clp_health *health, const char *text, clp_build_costs *costs)
{
    json_t *outcome = json_loads(text, 0, NULL);
    int state = 0;
    const char *reason = NULL;
    int passed = 0;
    int built = 0;
    int loop_limit = 0;
    const bool valid =
        outcome && json_unpack(outcome, OUTCOME_SHAPE, "state", &state, "reason", &reason, "passed",
                               &passed, "built", &built, "loop_limit", &loop_limit) == 0;
    if (valid) {
        costs->programs_built += built;
        clp_health_reload(health);
        if (state == CLPLACE_STATE_FAILED)
            clp_health_fail(health, CLP_FOR_THIS_RUNTIME, reason, NULL);
        else if (passed)
            clp_health_pass(health, loop_limit);
        if (state == CLPLACE_STATE_DEGRADED)
            clp_health_degrade(health, reason);
    }
    json_decref(outcome);
    return valid;
}

static void record_death(clp_health *health, const clp_child_result *child, double seconds)
{
    char reason[CLP_MESSAGE_SIZE];
    if (child->end == CLP_CHILD_TIMED_OUT)
        (void)snprintf(reason, sizeof reason,
                       "the driver hung: the warm-up timed out after %.0f %s",
                       seconds < 1 ? seconds * 1e3 : seconds, seconds < 1 ? "ms" : "s");
    else
        (void)snprintf(reason, sizeof reason, "the driver crashed: the warm-up ended with %s %d",
                       child->end == CLP_CHILD_CRASHED ? "signal" : "exit status", child->code);
    clp_health_fail(health, CLP_UNTIL_RETRIED_IN_CHILD, reason, child->output);
}

static clplace_status record_outcome(const clp_device *device, const clp_child_result *child,
                                     double seconds, clp_build_costs *costs)
{
    const bool started = strncmp(child->reply, STARTED, strlen(STARTED)) == 0;
    if (started && adopt_outcome(device->health, child->reply + strlen(STARTED), costs))
        return CLPLACE_OK;
    CLP_TRY(clp_cancel_check());
    if (child->end == CLP_CHILD_STOPPED)
        return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, 0,
                        "the helper program was stopped by signal %d", child->code);
    if (!started)
        return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, 0,
                        "the helper program did not reach the device%s%s%s",
                        child->end == CLP_CHILD_TIMED_OUT ? " in time" : "",
                        child->output[0] ? ": " : "", child->output);
    record_death(device->health, child, seconds);
    return CLPLACE_OK;
}

clplace_status clp_warm_up_in_child(clp_device *device, const clp_settings *settings,
                                    double seconds, clp_build_costs *costs)
{
    clp_log(&settings->logger, CLPLACE_LOG_INFO, "%s: warming up in a child process",
            device->selector);
    const char schedule[] = {(char)('0' + settings->schedule), '\0'};
    const char *const arguments[] = {settings->helper_program,
                                     CLP_WARM_CHILD_COMMAND,
                                     "--",
                                     clp_health_identity(device->health)->hex,
                                     schedule,
                                     settings->cache_dir,
                                     NULL};
    clp_child_result child;
    const double start = clp_clock_seconds();
    const clplace_status status = clp_child_run(arguments, seconds, &child);
    costs->seconds += clp_clock_seconds() - start;
    return status == CLPLACE_OK ? record_outcome(device, &child, seconds, costs) : status;
}
