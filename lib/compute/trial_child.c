#include "compute/trial_child.h"

#include "base/cancel.h"
#include "base/text.h"
#include "device/health.h"
#include "device/listing.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STARTED "started\n"
#define OUTCOME_SHAPE "{s:i, s:i, s:i, s:s, s:b, s:i, s:i}"

enum {
    REQUIRED_ARGUMENTS = 7,
    MOST_STARTS = 3
};

clplace_status clp_trial_request_read(char *const *arguments, clp_trial_request *request)
{
    for (int i = 0; i < REQUIRED_ARGUMENTS; i++) {
        if (!arguments[i])
            return clp_fail_argument("the request for a trial is incomplete");
    }
    *request = (clp_trial_request){arguments[0],
                                   arguments[1],
                                   arguments[2],
                                   arguments[3],
                                   (clplace_schedule)strtol(arguments[4], NULL, 10),
                                   (int)strtol(arguments[5], NULL, 10),
                                   arguments[6],
                                   arguments[REQUIRED_ARGUMENTS]};
    return CLPLACE_OK;
}

static clplace_status reply(const char *text)
{
    if (text && clp_child_reply(text))
        return CLPLACE_OK;
    return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, 0, "cannot reply to the parent");
}

clplace_status clp_trial_reply_started(void)
{
    return reply(STARTED);
}

clplace_status clp_trial_reply_finished(clplace_status status, const clp_finding *finding)
{
    char message[CLP_MESSAGE_SIZE];
    clp_text_copy_printable(message, sizeof message, clplace_error_message());
    json_t *outcome =
        json_pack(OUTCOME_SHAPE, "status", (int)status, "layer", (int)clplace_error_layer(), "code",
                  clplace_error_code(), "message", message, "wrong", finding->is_wrong,
                  "loop_limit", finding->loop_limit, "built", finding->programs_built);
    /* The parent takes all that is printed as the log, so this joins what the driver printed. */
    (void)fflush(stdout);
    (void)dprintf(STDERR_FILENO, "%s", finding->log);
    char *text = outcome ? json_dumps(outcome, 0) : NULL;
    const clplace_status replied = reply(text);
    free(text);
    json_decref(outcome);
    return replied;
}

/* Returns false if the child did not live to give its outcome. */
static bool read_outcome(const char *text, clplace_status *status, clp_finding *finding)
{
    json_t *outcome = json_loads(text, 0, NULL);
    int number = 0;
    int layer = 0;
    int code = 0;
    const char *message = NULL;
    int is_wrong = 0;
    const bool is_valid =
        outcome && json_unpack(outcome, OUTCOME_SHAPE, "status", &number, "layer", &layer, "code",
                               &code, "message", &message, "wrong", &is_wrong, "loop_limit",
                               &finding->loop_limit, "built", &finding->programs_built) == 0;
    *status = (clplace_status)number;
    finding->is_wrong = is_wrong;
    if (is_valid && *status != CLPLACE_OK)
        clp_error_set((clplace_layer)layer, code, "%s", message);
    json_decref(outcome);
    return is_valid;
}

static clplace_status fail_fatally(const char *kernel, const clp_child_result *child,
                                   double seconds)
{
    if (child->end == CLP_CHILD_TIMED_OUT)
        return clp_fail(CLPLACE_ERROR_BUILD, CLPLACE_LAYER_OPENCL, 0,
                        "program %s: the driver hung: its trial timed out after %.0f %s", kernel,
                        seconds < 1 ? seconds * 1e3 : seconds, seconds < 1 ? "ms" : "s");
    if (child->end == CLP_CHILD_ENDED_UNSEEN)
        return clp_fail(CLPLACE_ERROR_BUILD, CLPLACE_LAYER_OPENCL, 0,
                        "program %s: the driver crashed: its trial ended without an answer",
                        kernel);
    return clp_fail(CLPLACE_ERROR_BUILD, CLPLACE_LAYER_OPENCL, 0,
                    "program %s: the driver crashed: its trial ended with %s %d", kernel,
                    child->end == CLP_CHILD_CRASHED ? "signal" : "exit status", child->code);
}

static clplace_status judge(const clp_subject *subject, const clp_child_result *child,
                            double seconds, clp_finding *finding)
{
    const bool has_started = strncmp(child->reply, STARTED, strlen(STARTED)) == 0;
    clplace_status status;
    memcpy(finding->log, child->output, sizeof finding->log);
    if (has_started && read_outcome(child->reply + strlen(STARTED), &status, finding))
        return status;
    CLP_TRY(clp_cancel_check());
    if (child->end == CLP_CHILD_STOPPED)
        return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, 0,
                        "the helper program was stopped by signal %d", child->code);
    if (!has_started)
        return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, 0,
                        "the helper program did not reach the device%s%s%s",
                        child->end == CLP_CHILD_TIMED_OUT ? " in time" : "",
                        child->output[0] ? ": " : "", child->output);
    finding->is_fatal = true;
    clp_text_append(finding->log, sizeof finding->log, "%s %s\n", subject->spec.kernel,
                    subject->spec.options);
    return fail_fatally(subject->spec.kernel, child, seconds);
}

static bool may_have_been_stopped(const clp_child_result *child)
{
    const bool has_outcome = strlen(child->reply) > strlen(STARTED);
    return !has_outcome &&
           (child->end == CLP_CHILD_STOPPED || child->end == CLP_CHILD_ENDED_UNSEEN);
}

clplace_status clp_trial_run_in_child(const clp_engine *engine, const clp_subject *subject,
                                      double seconds, clp_finding *finding)
{
    const clp_settings *settings = engine->settings;
    char numbers[2][16];
    (void)snprintf(numbers[0], sizeof numbers[0], "%d", (int)settings->schedule);
    (void)snprintf(numbers[1], sizeof numbers[1], "%d", engine->loop_limit);
    const char *const arguments[] = {settings->helper_program,
                                     CLP_HELPER_COMMAND,
                                     "--",
                                     CLP_HELPER_TRY,
                                     clp_health_identity(engine->device->health)->hex,
                                     subject->spec.kernel,
                                     subject->spec.options,
                                     subject->key.hex,
                                     numbers[0],
                                     numbers[1],
                                     clp_skipped_driver_keys(),
                                     settings->cache_dir,
                                     NULL};
    *finding = (clp_finding){0};
    clp_child_result child;
    /* Ctrl-C reaches the child too, and the application may carry on, or cancel a moment later. */
    int starts = 0;
    do
        CLP_TRY(clp_child_run(arguments, seconds, &child));
    while (may_have_been_stopped(&child) && !clp_cancel_is_requested() && ++starts < MOST_STARTS);
    return judge(subject, &child, seconds, finding);
}
