#include "tune/ab_test.h"

#include "base/child.h"
#include "base/text.h"
#include "json.h"
#include "message.h"
#include "tune/ab_child.h"

#include <math.h>
#include <stdlib.h>

/*
 * The child's reply is a letter each time that the blame for a failure passes to the other
 * schedule, and at last a JSON object: its times, or its error.
 */
#define BASELINE_TO_BLAME "h"
#define CANDIDATE_TO_BLAME "c"

enum {
    SECONDS_UNTIL_HUNG = 120
};

static char *spell_request(const cli_ab_test *test, const clp_tuner *tuner, clp_tuner_role baseline)
{
    json_t *request =
        json_pack("{ss ss sI sb so so}", "device", clp_tuner_selector(tuner), "section",
                  test->section, "side", (json_int_t)test->side, "confirmation",
                  test->is_confirmation, "baseline", clp_tuner_spell(tuner, CLP_UNTUNED, baseline),
                  "candidate", clp_tuner_spell(tuner, CLP_UNTUNED, CLP_CANDIDATE));
    char *text = request ? json_dumps(request, JSON_COMPACT) : NULL;
    json_decref(request);
    return text;
}

static void read_report(const char *text, cli_ab_result *result)
{
    json_t *report = json_loads(text, 0, NULL);
    int has_won = 0;
    const char *error = NULL;
    if (json_unpack(report, "{sb sF}", "won", &has_won, "speedup", &result->speedup) == 0)
        result->verdict = has_won ? CLI_KEPT : CLI_NO_FASTER;
    else if (json_unpack(report, "{ss}", "error", &error) == 0)
        clp_text_append(result->reason, sizeof result->reason, "%s", error);
    json_decref(report);
}

static void explain_silence(const clp_child_result *child, cli_ab_result *result)
{
    if (child->end == CLP_CHILD_TIMED_OUT)
        clp_text_append(result->reason, sizeof result->reason, "it was not done after %d s",
                        SECONDS_UNTIL_HUNG);
    else
        clp_text_append(result->reason, sizeof result->reason, "it crashed with %s %d",
                        child->end == CLP_CHILD_CRASHED ? "signal" : "exit status", child->code);
}

static clplace_status judge(const clp_child_result *child, cli_ab_result *result)
{
    if (child->end == CLP_CHILD_STOPPED)
        return cli_fail("a measurement was stopped by signal %d", child->code);
    const size_t letters = strspn(child->reply, BASELINE_TO_BLAME CANDIDATE_TO_BLAME);
    read_report(child->reply + letters, result);
    if (result->verdict != CLI_FAILED)
        return CLPLACE_OK;
    if (!result->reason[0])
        explain_silence(child, result);
    if (letters == 0)
        return cli_fail("cannot tune the device: %s", result->reason);
    if (child->reply[letters - 1] == *BASELINE_TO_BLAME)
        result->verdict = CLI_BASELINE_FAILED;
    return CLPLACE_OK;
}

clplace_status cli_ab_test_run(const cli_ab_test *test, const clp_tuner *tuner,
                               clp_tuner_role baseline, const char *program, double seconds,
                               cli_ab_result *result)
{
    *result = (cli_ab_result){.verdict = CLI_FAILED, .speedup = NAN};
    if (!program)
        return cli_fail("cannot find this program's own file; is /proc mounted?");
    char *request = spell_request(test, tuner, baseline);
    if (!request)
        return clp_fail_host_memory();
    const char *const arguments[] = {program, CLI_AB_CHILD_COMMAND, "--", request, NULL};
    clp_child_result child;
    const clplace_status status =
        clp_child_run(arguments, fmin(seconds, SECONDS_UNTIL_HUNG), &child);
    free(request);
    CLP_TRY(status);
    if (child.end != CLP_CHILD_TIMED_OUT || seconds >= SECONDS_UNTIL_HUNG)
        return judge(&child, result);
    result->verdict = CLI_OUT_OF_TIME;
    return CLPLACE_OK;
}

/* A failed write can be ignored: the final report then fails too, and the parent notices that. */
static void announce(bool is_candidate)
{
    (void)clp_child_reply(is_candidate ? CANDIDATE_TO_BLAME : BASELINE_TO_BLAME);
}

static clplace_status run_request(json_t *request, clp_ab_runtime *ab, cli_scores *scores)
{
    cli_ab_test test = {0};
    const char *selector = NULL;
    json_int_t side = 0;
    int is_confirmation = 0;
    json_t *baseline = NULL;
    json_t *candidate = NULL;
    if (json_unpack(request, "{ss ss sI sb so so}", "device", &selector, "section", &test.section,
                    "side", &side, "confirmation", &is_confirmation, "baseline", &baseline,
                    "candidate", &candidate) != 0)
        return cli_fail("the request is damaged");
    test.side = side;
    test.is_confirmation = is_confirmation;
    CLP_TRY(clp_ab_runtime_open(ab, selector, baseline, candidate));
    return cli_ab_child_run(&test, ab, announce, scores);
}

clplace_status cli_ab_test_serve(const char *request)
{
    json_t *parsed = json_loads(request, 0, NULL);
    clp_ab_runtime ab = {0};
    cli_scores scores;
    json_t *report = run_request(parsed, &ab, &scores) == CLPLACE_OK
                         ? json_pack("{sb sf}", "won", cli_scores_is_won(&scores), "speedup",
                                     cli_scores_speedup(&scores))
                         : json_pack("{so}", "error", cli_json_text(clplace_error_message()));
    char *text = report ? json_dumps(report, 0) : NULL;
    const bool has_replied = text && clp_child_reply(text);
    free(text);
    json_decref(report);
    clp_ab_runtime_close(&ab);
    json_decref(parsed);
    return has_replied ? CLPLACE_OK : cli_fail("cannot reply to the parent");
}
