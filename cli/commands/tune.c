/* clplace tune: looks for faster schedules on each selected device, and stores them. */
#include "commands/commands.h"
#include "json.h"
#include "message.h"
#include "tune/ab_test.h"
#include "tune/session.h"

#include "base/child.h"
#include "base/text.h"
#include "measure/tuner.h"

#include <math.h>
#include <stdio.h>

enum {
    DEFAULT_SECONDS = 300,
    DEFAULT_SIZE = 4000,
    SMALLEST_SIZE = 16,
    LARGEST_SIZE = 1 << 15
};

typedef struct tune_run {
    cli_tune_options options;
    const cli_common *common;
    clplace_runtime *runtime;
    json_t *results;
    char faults[CLP_MESSAGE_SIZE];
} tune_run;

static clplace_status read_sections(const char *text, void *field)
{
    CLP_TRY(clp_tuner_check_sections(text));
    return cli_read_text(text, field);
}

static clplace_status forget(const tune_run *state, const clp_tuner *tuner, bool *has_changed)
{
    bool was_there = false;
    CLP_TRY(clp_tuner_forget(tuner, &was_there, has_changed));
    if (!state->common->json)
        printf("%s (%s): %s\n", clp_tuner_selector(tuner), clp_tuner_device_name(tuner),
               was_there ? "the tuning is forgotten" : "there was no tuning");
    return CLPLACE_OK;
}

/* What goes wrong on one device stops no other. */
static clplace_status visit(tune_run *state, clp_tuner *tuner)
{
    const char *selector = clp_tuner_selector(tuner);
    json_t *result = json_pack("{ss so}", "selector", selector, "name",
                               cli_json_text(clp_tuner_device_name(tuner)));
    if (json_array_append_new(state->results, result) != 0)
        return clp_fail_host_memory();
    bool has_changed = false;
    const clplace_status status =
        state->options.forgets
            ? forget(state, tuner, &has_changed)
            : cli_tune_device(tuner, &state->options, state->common, result, &has_changed);
    const char *error = status == CLPLACE_OK ? NULL : clplace_error_message();
    if (error)
        clp_text_append(state->faults, sizeof state->faults, "%s%s: %s", *state->faults ? "; " : "",
                        selector, error);

    const bool is_stale = has_changed && clp_tuner_is_calibrated(tuner);
    if (is_stale && !state->common->quiet)
        cli_message("%s was calibrated with its old schedule; run 'clplace calibrate' again",
                    selector);
    if (json_object_set_new(result, "error", cli_json_text(error)) ||
        json_object_set_new(result, "changed", json_boolean(has_changed)) ||
        json_object_set_new(result, "needs_calibration", json_boolean(is_stale)))
        return clp_fail_host_memory();
    return CLPLACE_OK;
}

static clplace_status visit_all(tune_run *state)
{
    CLP_TRY(cli_runtime_open(state->common, &state->runtime));
    clp_device_names devices;
    CLP_TRY(clp_tuner_list_devices(state->runtime, &devices));
    for (int i = 0; i < devices.count; i++) {
        clp_tuner *tuner = NULL;
        CLP_TRY(clp_tuner_create(state->runtime, devices.selectors[i], &tuner));
        const clplace_status status = visit(state, tuner);
        clp_tuner_destroy(tuner);
        CLP_TRY(status);
    }
    if (state->common->json)
        CLP_TRY(cli_json_print(json_pack("{sO}", "devices", state->results)));
    return *state->faults ? cli_fail("%s", state->faults) : CLPLACE_OK;
}

static clplace_status check_options(const cli_tune_options *options)
{
    if (!(options->seconds > 0) || isinf(options->seconds))
        return clp_fail_argument("--seconds must be a finite number above 0");
    if (options->size < SMALLEST_SIZE || options->size > LARGEST_SIZE)
        return clp_fail_argument("--size must be from %d to %d", SMALLEST_SIZE, LARGEST_SIZE);
    if (options->forgets && options->only)
        return clp_fail_argument("--forget removes a device's whole tuning, and takes no --only");
    return CLPLACE_OK;
}

static clplace_status run(cli_call *call)
{
    tune_run state = {.options = {.seconds = DEFAULT_SECONDS, .size = DEFAULT_SIZE},
                      .common = &call->common};
    CLP_TRY(cli_parse(call, &state.options, NULL, 0));
    CLP_TRY(check_options(&state.options));
    state.results = json_array();
    const clplace_status status = state.results ? visit_all(&state) : clp_fail_host_memory();
    clplace_runtime_release(state.runtime);
    json_decref(state.results);
    return status;
}

static const cli_option options[] = {
    {"seconds", "S", "the most time to spend on each device (default 300)", cli_read_real,
     offsetof(cli_tune_options, seconds)},
    {"size", "N", "measure on N x N cells, and on smaller matrices (default 4000)",
     cli_read_integer, offsetof(cli_tune_options, size)},
    {"only", "SECTION[,...]", "tune only these parts of the schedule, such as matmul,backend",
     read_sections, offsetof(cli_tune_options, only)},
    {"forget", NULL, "remove the stored tuning instead", cli_read_flag,
     offsetof(cli_tune_options, forgets)},
};

const cli_command cli_tune_command = {
    .name = "tune",
    .summary = "find faster schedules for each device, and keep them",
    .usage = "[--seconds S] [--forget] [OPTIONS]",
    .common = CLI_TAKES_DEVICE | CLI_TAKES_LOG | CLI_TAKES_JSON,
    .options = options,
    .option_count = CLP_COUNT(options),
    .run = run,
};

static clplace_status run_child(cli_call *call)
{
    const char *request = NULL;
    CLP_TRY(cli_parse(call, NULL, &request, 1));
    if (!request || !clp_child_attach())
        return clp_fail_argument("'" CLI_AB_CHILD_COMMAND "' is internal; use 'clplace tune'");
    return cli_ab_test_serve(request);
}

const cli_command cli_tune_child_command = {
    .name = CLI_AB_CHILD_COMMAND,
    .usage = "REQUEST",
    .run = run_child,
};
