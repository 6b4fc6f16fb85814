#include "tune/session.h"

#include "base/clock.h"
#include "base/text.h"
#include "json.h"
#include "message.h"
#include "progress.h"
#include "tune/ab_test.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOVE_TEXT_SIZE = 128
};

typedef struct session {
    clp_tuner *tuner;
    const char *program; /* this one, which runs each test as a child */
    const cli_tune_options *options;
    const cli_common *common;
    double deadline;
    cli_progress bar;
    json_t *candidates;
    int kept;
    bool is_out_of_time;
} session;

/* Writes the changed fields, as in "matmul unroll 2 -> 4, rows 6 -> 3". */
static void describe_move(const clp_tuner *tuner, const char *section, char text[MOVE_TEXT_SIZE])
{
    *text = '\0';
    clp_tuner_change change;
    for (size_t cursor = 0;
         clp_tuner_next_change(tuner, CLP_BASELINE, CLP_CANDIDATE, &cursor, &change);)
        clp_text_append(text, MOVE_TEXT_SIZE, "%s %s %" PRId64 " -> %" PRId64,
                        *text ? "," : section, change.name, change.from, change.to);
}

static void tell(const session *state, const cli_ab_test *test, const cli_ab_result *result)
{
    const char *selector = clp_tuner_selector(state->tuner);
    char move[MOVE_TEXT_SIZE];
    describe_move(state->tuner, test->section, move);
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
                              clp_tuner_spell(state->tuner, CLP_BASELINE, CLP_CANDIDATE), "verdict",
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
    (void)snprintf(label, sizeof label, "%s %-14s", clp_tuner_selector(state->tuner), section);
    cli_progress_show(&state->bar,
                      fmax(1 - seconds_left(state) / state->options->seconds,
                           tried / (tried + 1 + clp_tuner_remaining(state->tuner))),
                      label);
}

static clplace_status run_test(const session *state, const cli_ab_test *test,
                               clp_tuner_role baseline, cli_ab_result *result)
{
    return cli_ab_test_run(test, state->tuner, baseline, state->program, seconds_left(state),
                           result);
}

/* If the baseline's matmul back end fails, the other back end wins just by giving right results. */
static clplace_status test_alone(const session *state, const cli_ab_test *test,
                                 cli_ab_result *result)
{
    cli_ab_result own;
    CLP_TRY(run_test(state, test, CLP_CANDIDATE, &own));
    if (own.verdict == CLI_KEPT || own.verdict == CLI_NO_FASTER)
        result->verdict = CLI_KEPT;
    return CLPLACE_OK;
}

/* A winner must win again in a new process, where code and data lie elsewhere. */
static clplace_status try_candidate(session *state, cli_ab_test *test)
{
    cli_ab_result result;
    CLP_TRY(run_test(state, test, CLP_BASELINE, &result));
    test->is_confirmation = true;
    if (result.verdict == CLI_KEPT)
        CLP_TRY(run_test(state, test, CLP_BASELINE, &result));
    if (result.verdict == CLI_BASELINE_FAILED && clp_tuner_switches_backend(state->tuner))
        CLP_TRY(test_alone(state, test, &result));
    if (result.verdict == CLI_BASELINE_FAILED)
        return cli_fail("cannot tune %s, since the present schedule fails: %s", test->section,
                        result.reason);
    state->is_out_of_time = result.verdict == CLI_OUT_OF_TIME;
    if (result.verdict != CLI_KEPT)
        return record(state, test, &result);
    CLP_TRY(clp_tuner_store(state->tuner, CLP_CANDIDATE));
    const clplace_status status = record(state, test, &result);
    clp_tuner_accept(state->tuner);
    state->kept++;
    return status;
}

static clplace_status try_all(session *state)
{
    /* A folder that cannot be written is better found now than after the first win. */
    CLP_TRY(clp_tuner_store(state->tuner, CLP_BASELINE));
    if (!state->common->quiet)
        cli_message("%s: trying about %d schedules, for at most %g s",
                    clp_tuner_selector(state->tuner), clp_tuner_remaining(state->tuner),
                    state->options->seconds);
    while (!state->is_out_of_time) {
        cli_ab_test test = {clp_tuner_next(state->tuner), .side = state->options->size};
        if (!test.section)
            break;
        show_progress(state, test.section);
        CLP_TRY(try_candidate(state, &test));
    }
    return CLPLACE_OK;
}

static void print_summary(const session *state)
{
    printf("%s (%s): kept %d of %zu candidates%s\n", clp_tuner_selector(state->tuner),
           clp_tuner_device_name(state->tuner), state->kept, json_array_size(state->candidates),
           state->is_out_of_time ? "; the time ran out, and more --seconds would try more" : "");
    clp_tuner_change change;
    for (size_t cursor = 0;
         clp_tuner_next_change(state->tuner, CLP_UNTUNED, CLP_BASELINE, &cursor, &change);)
        printf("  %s.%s is %" PRId64 " in place of %" PRId64 "\n", change.section, change.name,
               change.to, change.from);
    (void)fflush(stdout);
}

static clplace_status summarise(const session *state, bool is_finished, json_t *result)
{
    if (json_object_set(result, "candidates", state->candidates) ||
        json_object_set_new(result, "finished", json_boolean(is_finished)) ||
        json_object_set_new(result, "tuning",
                            clp_tuner_spell(state->tuner, CLP_UNTUNED, CLP_BASELINE)))
        return clp_fail_host_memory();
    return CLPLACE_OK;
}

static clplace_status run_session(session *state, json_t *result)
{
    CLP_TRY(clp_tuner_begin(state->tuner, state->options->only));
    state->deadline = clp_clock_seconds() + state->options->seconds;
    state->bar = cli_progress_start(state->common->quiet);
    const clplace_status status = try_all(state);
    cli_progress_end(&state->bar);
    if (!state->common->json && (status == CLPLACE_OK || state->kept > 0))
        print_summary(state);
    CLP_TRY(summarise(state, status == CLPLACE_OK && !state->is_out_of_time, result));
    return status;
}

clplace_status cli_tune_device(clp_tuner *tuner, const cli_tune_options *options,
                               const cli_common *common, json_t *result, bool *has_changed)
{
    session state = {tuner, cli_runtime_options(common).helper_program, options, common,
                     .candidates = json_array()};
    const clplace_status status =
        state.candidates ? run_session(&state, result) : clp_fail_host_memory();
    *has_changed = state.kept > 0;
    json_decref(state.candidates);
    return status;
}
