/* clplace tune: looks for faster schedules on each selected device, and stores them. */
#include "commands/commands.h"
#include "json.h"
#include "message.h"
#include "tune/ab_test.h"
#include "tune/search.h"
#include "tune/session.h"

#include "base/child.h"
#include "base/text.h"
#include "device/profile.h"
#include "device/selection.h"
#include "plan/cost_store.h"
#include "program/tuning.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    DEFAULT_SECONDS = 300,
    DEFAULT_SIZE = 4000,
    SMALLEST_SIZE = 16,
    LARGEST_SIZE = 1 << 15
};

typedef struct tuner {
    cli_tune_options options;
    const cli_common *common;
    clplace_runtime *runtime;
    json_t *results;
    char faults[CLP_MESSAGE_SIZE];
} tuner;

static clplace_status read_sections(const char *text, void *field)
{
    CLP_TRY(cli_search_check_sections(text));
    return cli_read_text(text, field);
}

static bool is_calibrated(const clp_device *device, const clp_settings *settings)
{
    char *path = clp_profile_path(device, settings, CLP_COSTS_PART);
    const bool exists = path && access(path, F_OK) == 0;
    free(path);
    return exists;
}

static clplace_status forget(const tuner *state, const clp_device *device, bool *has_changed)
{
    const clp_settings *settings = &state->runtime->settings;
    const clp_schedule plain = clp_schedule_choose(&device->limits, settings->schedule);
    const clp_schedule tuned = clp_tuning_load(device, settings);
    bool was_there = false;
    CLP_TRY(clp_tuning_forget(device, settings, &was_there));
    *has_changed = clp_tunables_differ(&tuned, &plain, NULL);
    if (!state->common->json)
        printf("%s (%s): %s\n", device->selector, device->name,
               was_there ? "the tuning is forgotten" : "there was no tuning");
    return CLPLACE_OK;
}

static clplace_status tune(const tuner *state, const clp_device *device, json_t *result,
                           bool *has_changed)
{
    if (clp_health_is_usable(device->health))
        return cli_tune_device(device, &state->runtime->settings, &state->options, state->common,
                               result, has_changed);
    clp_diagnosis diagnosis;
    clp_health_diagnose(device->health, &diagnosis);
    return cli_fail("%s", diagnosis.reason);
}

/* What goes wrong on one device stops no other. */
static clplace_status visit(tuner *state, const clp_device *device)
{
    json_t *result =
        json_pack("{ss so}", "selector", device->selector, "name", cli_json_text(device->name));
    if (json_array_append_new(state->results, result) != 0)
        return clp_fail_host_memory();
    bool has_changed = false;
    const clplace_status status = state->options.forgets
                                      ? forget(state, device, &has_changed)
                                      : tune(state, device, result, &has_changed);
    const char *error = status == CLPLACE_OK ? NULL : clplace_error_message();
    if (error)
        clp_text_append(state->faults, sizeof state->faults, "%s%s: %s", *state->faults ? "; " : "",
                        device->selector, error);

    const bool is_stale = has_changed && is_calibrated(device, &state->runtime->settings);
    if (is_stale && !state->common->quiet)
        cli_message("%s was calibrated with its old schedule; run 'clplace calibrate' again",
                    device->selector);
    if (json_object_set_new(result, "error", cli_json_text(error)) ||
        json_object_set_new(result, "changed", json_boolean(has_changed)) ||
        json_object_set_new(result, "needs_calibration", json_boolean(is_stale)))
        return clp_fail_host_memory();
    return CLPLACE_OK;
}

static clplace_status visit_all(tuner *state)
{
    CLP_TRY(cli_runtime_open(state->common, &state->runtime));
    clp_machine *machine = state->runtime->machine;
    clp_device_list selected;
    CLP_TRY(clp_select_for_trial(machine, NULL, &selected));
    for (int i = 0; i < selected.count; i++)
        CLP_TRY(visit(state, selected.devices[i]));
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
    tuner state = {.options = {.seconds = DEFAULT_SECONDS, .size = DEFAULT_SIZE},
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
