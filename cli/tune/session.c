#include "tune/session.h"

#include "base/clock.h"
#include "base/text.h"
#include "json.h"
#include "message.h"
#include "program/tuning.h"
#include "progress.h"
#include "tune/ab_test.h"
#include "tune/search.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOVE_TEXT_SIZE = 128
};

typedef struct session {
    const clp_device *device;
    const clp_settings *settings;
    const cli_tune_options *options;
    const cli_common *common;
    double deadline;
    cli_progress bar;
    json_t *candidates;
    int kept;
    bool is_out_of_time;
    cli_search search;
} session;

/* Writes the changed fields, as in "matmul unroll 2 -> 4, rows 6 -> 3". */
static void describe_move(const cli_ab_test *test, char text[MOVE_TEXT_SIZE])
{
    const char *separator = test->section;
    *text = '\0';
    for (size_t i = 0; i < clp_tunable_count; i++) {
        const int64_t from = clp_tunable_get(&clp_tunables[i], &test->baseline);
        const int64_t to = clp_tunable_get(&clp_tunables[i], &test->candidate);
        if (from == to)
            continue;
        clp_text_append(text, MOVE_TEXT_SIZE, "%s %s %" PRId64 " -> %" PRId64, separator,
                        clp_tunables[i].name, from, to);
        separator = ",";
    }
}

static void tell(const session *state, const cli_ab_test *test, const cli_ab_result *result)
{
    const char *selector = state->device->selector;
    char move[MOVE_TEXT_SIZE];
    describe_move(test, move);
    if (result->verdict == CLI_FAILED)
        cli_message("%s: rejected %s: %s", selector, move, result->reason);
    else if (result->verdict == CLI_KEPT && *result->reason)
        cli_message("%s: kept %s, since the other fails: %s", selector, move, result->reason);
    else if (result->verdict == CLI_KEPT)
        cli_message("%s: kept %s: %.2f times as fast", selector, move, result->speedup);
    else if (result->verdict == CLI_NO_FASTER && state->common->verbose)
        cli_message("%s: no clear gain from %s: %.2f times as fast", selector, move,
                    result->speedup);
}

static clplace_status record(session *state, const cli_ab_test *test, const cli_ab_result *result)
{
    static const char *const words[] = {[CLI_KEPT] = "kept",
                                        [CLI_NO_FASTER] = "no_faster",
                                        [CLI_FAILED] = "failed",
                                        [CLI_OUT_OF_TIME] = "out_of_time"};
    if (!state->common->quiet)
        tell(state, test, result);
    json_t *entry = json_pack("{ss so ss so so}", "section", test->section, "changes",
                              clp_tuning_spell(&test->candidate, &test->baseline), "verdict",
                              words[result->verdict], "speedup", cli_json_real(result->speedup),
                              "reason", cli_json_text(*result->reason ? result->reason : NULL));
    return json_array_append_new(state->candidates, entry) ? clp_fail_host_memory() : CLPLACE_OK;
}

static double seconds_left(const session *state)
{
    return state->deadline - clp_clock_seconds();
}

static void show_progress(session *state, const char *section)
{
    const double tried = (double)json_array_size(state->candidates);
    char label[MOVE_TEXT_SIZE];
    (void)snprintf(label, sizeof label, "%s %-14s", state->device->selector, section);
    cli_progress_show(&state->bar,
                      fmax(1 - seconds_left(state) / state->options->seconds,
                           tried / (tried + 1 + cli_search_remaining(&state->search))),
                      label);
}

static clplace_status run_test(const session *state, const cli_ab_test *test, cli_ab_result *result)
{
    return cli_ab_test_run(test, state->device, state->settings, seconds_left(state), result);
}

/* If the baseline's matmul back end fails, the other back end wins just by giving right results. */
static clplace_status test_alone(const session *state, const cli_ab_test *test,
                                 cli_ab_result *result)
{
    cli_ab_test alone = *test;
    alone.baseline = test->candidate;
    cli_ab_result own;
    CLP_TRY(run_test(state, &alone, &own));
    if (own.verdict == CLI_KEPT || own.verdict == CLI_NO_FASTER)
        result->verdict = CLI_KEPT;
    return CLPLACE_OK;
}

/* A winner must win again in a new process, where code and data lie elsewhere. */
static clplace_status try_candidate(session *state, cli_ab_test *test)
{
    cli_ab_result result;
    CLP_TRY(run_test(state, test, &result));
    test->is_confirmation = true;
    if (result.verdict == CLI_KEPT)
        CLP_TRY(run_test(state, test, &result));
    if (result.verdict == CLI_BASELINE_FAILED &&
        test->baseline.matmul.prefers_clblast != test->candidate.matmul.prefers_clblast)
        CLP_TRY(test_alone(state, test, &result));
    if (result.verdict == CLI_BASELINE_FAILED)
        return cli_fail("cannot tune %s, since the present schedule fails: %s", test->section,
                        result.reason);
    if (result.verdict == CLI_KEPT) {
        CLP_TRY(clp_tuning_store(state->device, state->settings, &test->candidate));
        state->search.best = test->candidate;
        state->kept++;
    }
    state->is_out_of_time = result.verdict == CLI_OUT_OF_TIME;
    return record(state, test, &result);
}

static clplace_status try_all(session *state)
{
    /* A folder that cannot be written is better found now than after the first win. */
    CLP_TRY(clp_tuning_store(state->device, state->settings, &state->search.best));
    if (!state->common->quiet)
        cli_message("%s: trying about %d schedules, for at most %g s", state->device->selector,
                    cli_search_remaining(&state->search), state->options->seconds);
    while (!state->is_out_of_time) {
        cli_ab_test test = {.side = state->options->size, .baseline = state->search.best};
        test.section = cli_search_next(&state->search, &test.candidate);
        if (!test.section)
            break;
        show_progress(state, test.section);
        CLP_TRY(try_candidate(state, &test));
    }
    return CLPLACE_OK;
}

static void print_summary(const session *state)
{
    printf("%s (%s): kept %d of %zu candidates%s\n", state->device->selector, state->device->name,
           state->kept, json_array_size(state->candidates),
           state->is_out_of_time ? "; the time ran out, and more --seconds would try more" : "");
    const clp_schedule *best = &state->search.best;
    const clp_schedule plain =
        clp_schedule_choose(&state->device->limits, state->settings->schedule);
    for (const clp_tunable *field = clp_tunables; field < clp_tunables + clp_tunable_count;
         field++) {
        if (clp_tunable_get(field, best) != clp_tunable_get(field, &plain))
            printf("  %s.%s is %" PRId64 " in place of %" PRId64 "\n", field->section, field->name,
                   clp_tunable_get(field, best), clp_tunable_get(field, &plain));
    }
    (void)fflush(stdout);
}

static clplace_status summarise(const session *state, bool is_finished, json_t *result)
{
    const clp_schedule plain =
        clp_schedule_choose(&state->device->limits, state->settings->schedule);
    if (json_object_set(result, "candidates", state->candidates) ||
        json_object_set_new(result, "finished", json_boolean(is_finished)) ||
        json_object_set_new(result, "tuning", clp_tuning_spell(&state->search.best, &plain)))
        return clp_fail_host_memory();
    return CLPLACE_OK;
}

static clplace_status run_session(session *state, json_t *result)
{
    state->search.limits = &state->device->limits;
    state->search.sections = state->options->only;
    state->search.best = clp_tuning_load(state->device, state->settings);
    state->deadline = clp_clock_seconds() + state->options->seconds;
    state->bar = cli_progress_start(state->common->quiet);
    const clplace_status status = try_all(state);
    cli_progress_end(&state->bar);
    if (!state->common->json && (status == CLPLACE_OK || state->kept > 0))
        print_summary(state);
    CLP_TRY(summarise(state, status == CLPLACE_OK && !state->is_out_of_time, result));
    return status;
}

clplace_status cli_tune_device(const clp_device *device, const clp_settings *settings,
                               const cli_tune_options *options, const cli_common *common,
                               json_t *result, bool *has_changed)
{
    session state = {device, settings, options, common, .candidates = json_array()};
    const clplace_status status =
        state.candidates ? run_session(&state, result) : clp_fail_host_memory();
    *has_changed = state.kept > 0;
    json_decref(state.candidates);
    return status;
}
