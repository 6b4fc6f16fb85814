/* clplace check: every operation on one device, on seeded random input, against the plain
 * reference. */
#include "commands/commands.h"
#include "commands/one_device.h"
#include "json.h"
#include "message.h"

#include "base/text.h"
#include "check/trials/workload.h"

#include <stdio.h>

/* One fault tends to fail many trials, and the first few say enough. */
enum {
    FAILURES_KEPT_PER_FAMILY = 3
};

typedef struct check_round {
    const char *family;
    workload_fn *exercise; /* NULL: the name is that of a family of trials */
    int count, quick_count;
} check_round;

static const check_round rounds[] = {
    {"filters", workload_filter, 48, 12},
    {"gaussians", workload_long_gaussian, 6, 2},
    {"tiny", NULL, 40, 20},
    {"shapes", NULL, 300, 0},
    {"large", NULL, 4, 0},
    {"ranks", NULL, 40, 0},
    {"borders", NULL, 60, 0},
    {"long", NULL, 8, 0},
    {"wide", NULL, 3, 0},
    {"chains", NULL, 60, 0},
    {"matmul", workload_native_matmul, 40, 10},
    {"clblast", workload_clblast_matmul, 10, 0},
    {"arithmetic", workload_arithmetic, 600, 50},
    {"halves", workload_halves, 10, 6},
    {"views", workload_view, 30, 10},
    {"random", workload_random, 16, 4},
};

typedef struct tally {
    int passed;
    int failed;
    int unsupported; /* they need something that the device says it lacks, such as doubles */
} tally;

typedef struct checkup {
    bool is_quick;
    unsigned chosen; /* a bit for each round; 0: all */
    cli_one_device one;
    bool prints;
    bool is_verbose;
    tally total;
    json_t *families;
    json_t *failures;
    json_t *refusals; /* the unsupported trials, if verbose */
} checkup;

/* Adds a trial that did not pass to a list. */
static clplace_status note(const checkup *state, json_t *list, const char *family, int seed,
                           const char *problem)
{
    if (state->prints)
        printf("%s %s %d: %s\n", list == state->failures ? "FAILED" : "unsupported", family, seed,
               problem);
    json_t *entry =
        json_pack("{ss si so}", "family", family, "seed", seed, "problem", cli_json_text(problem));
    return json_array_append_new(list, entry) ? clp_fail_host_memory() : CLPLACE_OK;
}

static bool run_seed(const check_round *round, int seed, clplace_runtime *runtime,
                     trial_outcome *outcome)
{
    if (round->exercise)
        return round->exercise((uint64_t)seed, runtime, outcome);
    return trial_run_seed(trial_family_find(round->family), (uint64_t)seed, runtime, outcome);
}

static clplace_status run_round(checkup *state, const check_round *round, int count)
{
    tally here = {0};
    for (int seed = 0; seed < count; seed++) {
        trial_outcome outcome;
        if (run_seed(round, seed, state->one.runtime, &outcome)) {
            here.passed++;
        } else if (outcome.status == CLPLACE_ERROR_UNSUPPORTED) {
            here.unsupported++;
            if (state->is_verbose)
                CLP_TRY(note(state, state->refusals, round->family, seed, outcome.problem));
        } else if (++here.failed <= FAILURES_KEPT_PER_FAMILY) {
            CLP_TRY(note(state, state->failures, round->family, seed, outcome.problem));
        }
    }
    if (state->prints)
        printf("%-10s %3d passed, %d failed, %d unsupported\n", round->family, here.passed,
               here.failed, here.unsupported);
    (void)fflush(stdout);
    state->total.passed += here.passed;
    state->total.failed += here.failed;
    state->total.unsupported += here.unsupported;
    json_t *entry = json_pack("{ss si si si}", "family", round->family, "passed", here.passed,
                              "failed", here.failed, "unsupported", here.unsupported);
    return json_array_append_new(state->families, entry) ? clp_fail_host_memory() : CLPLACE_OK;
}

static clplace_status run_all(checkup *state)
{
    if (state->prints)
        cli_one_device_print(&state->one);
    for (size_t i = 0; i < CLP_COUNT(rounds); i++) {
        const int count = state->is_quick ? rounds[i].quick_count : rounds[i].count;
        if (count > 0 && (!state->chosen || state->chosen >> i & 1))
            CLP_TRY(run_round(state, &rounds[i], count));
    }

    const tally *total = &state->total;
    if (state->prints)
        printf("\n%d passed, %d failed, %d unsupported\n", total->passed, total->failed,
               total->unsupported);
    else
        CLP_TRY(cli_json_print(json_pack("{ss sO si si si sO sO sO}", "version", clplace_version(),
                                         "device", state->one.description, "passed", total->passed,
                                         "failed", total->failed, "unsupported", total->unsupported,
                                         "families", state->families, "failures", state->failures,
                                         "refusals", state->refusals)));
    if (total->failed)
        return cli_fail("%d of %d trials failed", total->failed, total->failed + total->passed);
    return total->passed ? CLPLACE_OK : cli_fail("no trial could run, so nothing was checked");
}

static clplace_status run(cli_call *call)
{
    checkup state = {0};
    CLP_TRY(cli_parse(call, &state, NULL, 0));
    state.prints = !call->common.json;
    state.is_verbose = call->common.verbose;
    state.families = json_array();
    state.failures = json_array();
    state.refusals = json_array();
    clplace_status status = state.families && state.failures && state.refusals
                                ? cli_one_device_open(&call->common, &state.one)
                                : clp_fail_host_memory();
    if (status == CLPLACE_OK)
        status = run_all(&state);
    cli_one_device_close(&state.one);
    json_decref(state.families);
    json_decref(state.failures);
    json_decref(state.refusals);
    return status;
}

static clplace_status read_family(const char *text, void *field)
{
    char names[CLP_MESSAGE_SIZE] = "";
    for (size_t i = 0; i < CLP_COUNT(rounds); i++) {
        if (clp_text_matches(text, rounds[i].family)) {
            *(unsigned *)field |= 1U << i;
            return CLPLACE_OK;
        }
        clp_text_append(names, sizeof names, "%s%s", i ? ", " : "", rounds[i].family);
    }
    return clp_fail_argument("'%s' is none of %s", text, names);
}

static const cli_option options[] = {
    {"quick", NULL, "run a few small trials of each operation, and none of CLBlast", cli_read_flag,
     offsetof(checkup, is_quick)},
    {"only", "FAMILY", "run only this family of trials; may be repeated", read_family,
     offsetof(checkup, chosen)},
};

const cli_command cli_check_command = {
    .name = "check",
    .summary = "compare one device's results with a plain reference",
    .usage = "[OPTIONS]",
    .common = CLI_TAKES_DEVICE | CLI_TAKES_MEMORY_LIMIT | CLI_TAKES_LOG | CLI_TAKES_JSON,
    .options = options,
    .option_count = CLP_COUNT(options),
    .run = run,
};
