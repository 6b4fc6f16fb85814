#include "tune/ab_test.h"

#include "base/child.h"
#include "base/text.h"
#include "device/selection.h"
#include "exec/runtime.h"
#include "json.h"
#include "message.h"
#include "program/tuning.h"
#include "tune/ab_child.h"

#include <math.h>
#include <stdlib.h>

/*
 * The child's reply is a letter each time that the blame for a failure passes to the other
 * schedule, and at last a JSON object: its times, or its error.
 */
#define HOLDER_TO_BLAME "h"
#define CANDIDATE_TO_BLAME "c"

enum {
    SECONDS_UNTIL_HUNG = 120
};

static char *spell_request(const cli_duel *duel, const clp_device *device,
                           const clp_settings *settings)
{
    const clp_schedule plain = clp_schedule_choose(&device->limits, settings->schedule);
    json_t *request = json_pack("{ss ss sI sb so so}", "device", device->selector, "section",
                                duel->section, "side", (json_int_t)duel->side, "rematch",
                                duel->is_rematch, "holder", clp_tuning_spell(&duel->holder, &plain),
                                "candidate", clp_tuning_spell(&duel->candidate, &plain));
    char *text = request ? json_dumps(request, JSON_COMPACT) : NULL;
    json_decref(request);
    return text;
}

static void read_report(const char *text, cli_outcome *outcome)
{
    json_t *report = json_loads(text, 0, NULL);
    int has_won = 0;
    const char *error = NULL;
    if (json_unpack(report, "{sb sF}", "won", &has_won, "speedup", &outcome->speedup) == 0)
        outcome->verdict = has_won ? CLI_KEPT : CLI_NO_FASTER;
    else if (json_unpack(report, "{ss}", "error", &error) == 0)
        clp_text_append(outcome->reason, sizeof outcome->reason, "%s", error);
    json_decref(report);
}

static void explain_silence(const clp_child_result *child, cli_outcome *outcome)
{
    if (child->end == CLP_CHILD_TIMED_OUT)
        clp_text_append(outcome->reason, sizeof outcome->reason, "it was not done after %d s",
                        SECONDS_UNTIL_HUNG);
    else
        clp_text_append(outcome->reason, sizeof outcome->reason, "it crashed with %s %d",
                        child->end == CLP_CHILD_CRASHED ? "signal" : "exit status", child->code);
}

static clplace_status judge(const clp_child_result *child, cli_outcome *outcome)
{
    if (child->end == CLP_CHILD_STOPPED)
        return cli_fail("a measurement was stopped by signal %d", child->code);
    const size_t letters = strspn(child->reply, HOLDER_TO_BLAME CANDIDATE_TO_BLAME);
    read_report(child->reply + letters, outcome);
    if (outcome->verdict != CLI_FAILED)
        return CLPLACE_OK;
    if (!outcome->reason[0])
        explain_silence(child, outcome);
    if (letters == 0)
        return cli_fail("cannot tune the device: %s", outcome->reason);
    if (child->reply[letters - 1] == *HOLDER_TO_BLAME)
        outcome->verdict = CLI_HOLDER_FAILED;
    return CLPLACE_OK;
}

clplace_status cli_duel_fight(const cli_duel *duel, const clp_device *device,
                              const clp_settings *settings, double seconds, cli_outcome *outcome)
{
    *outcome = (cli_outcome){.verdict = CLI_FAILED, .speedup = NAN};
    if (!settings->helper_program)
        return cli_fail("cannot find this program's own file; is /proc mounted?");
    char *request = spell_request(duel, device, settings);
    if (!request)
        return clp_fail_host_memory();
    const char *const arguments[] = {settings->helper_program, CLI_DUEL_COMMAND, "--", request,
                                     NULL};
    clp_child_result child;
    const clplace_status status =
        clp_child_run(arguments, fmin(seconds, SECONDS_UNTIL_HUNG), &child);
    free(request);
    CLP_TRY(status);
    if (child.end != CLP_CHILD_TIMED_OUT || seconds >= SECONDS_UNTIL_HUNG)
        return judge(&child, outcome);
    outcome->verdict = CLI_OUT_OF_TIME;
    return CLPLACE_OK;
}

/* A letter that is lost leaves the blame where it was, and then the report is lost too. */
static void announce(bool is_candidate)
{
    (void)clp_child_reply(is_candidate ? CANDIDATE_TO_BLAME : HOLDER_TO_BLAME);
}

static clplace_status open_without_records(const char *selector, clplace_runtime **runtime,
                                           clp_engine **engine)
{
    clplace_runtime_options options = clplace_runtime_options_default();
    options.device = selector;
    options.no_fallback = 1;
    CLP_TRY(clplace_runtime_open(&options, runtime));
    free((*runtime)->settings.cache_dir);
    (*runtime)->settings.cache_dir = NULL;
    clp_selection selection;
    clp_build_costs costs = {0};
    CLP_TRY(clp_select((*runtime)->machine, NULL, &selection));
    return clp_engines_get((*runtime)->engines, selection.devices[0], &costs, engine);
}

static clplace_status hold_duel(json_t *request, clplace_runtime **runtime, cli_scores *tally)
{
    cli_duel duel = {0};
    const char *selector = NULL;
    json_int_t side = 0;
    int is_rematch = 0;
    json_t *holder = NULL;
    json_t *candidate = NULL;
    if (json_unpack(request, "{ss ss sI sb so so}", "device", &selector, "section", &duel.section,
                    "side", &side, "rematch", &is_rematch, "holder", &holder, "candidate",
                    &candidate) != 0)
        return cli_fail("the request is damaged");
    clp_engine *engine = NULL;
    CLP_TRY(open_without_records(selector, runtime, &engine));
    if (engine->loop_limit)
        return cli_fail("its driver limits loops, so its schedule is fixed");
    duel.side = side;
    duel.is_rematch = is_rematch;
    duel.holder = duel.candidate = engine->schedule;
    CLP_TRY(clp_tuning_apply(holder, &engine->device->limits, &duel.holder));
    CLP_TRY(clp_tuning_apply(candidate, &engine->device->limits, &duel.candidate));
    return cli_referee(&duel, *runtime, engine, announce, tally);
}

clplace_status cli_duel_serve(const char *request)
{
    json_t *parsed = json_loads(request, 0, NULL);
    clplace_runtime *runtime = NULL;
    cli_scores tally;
    json_t *report = hold_duel(parsed, &runtime, &tally) == CLPLACE_OK
                         ? json_pack("{sb sf}", "won", cli_scores_is_won(&tally), "speedup",
                                     cli_scores_speedup(&tally))
                         : json_pack("{so}", "error", cli_json_text(clplace_error_message()));
    char *text = report ? json_dumps(report, 0) : NULL;
    const bool has_replied = text && clp_child_reply(text);
    free(text);
    json_decref(report);
    clplace_runtime_release(runtime);
    json_decref(parsed);
    return has_replied ? CLPLACE_OK : cli_fail("cannot reply to the parent");
}
