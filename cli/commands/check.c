/* clplace check: every operation on one device, on seeded random input, against the plain
 * reference. */
#include "commands/commands.h"
#include "commands/one_device.h"
#include "json.h"
#include "message.h"

#include "base/text.h"
#include "check/operations/operation.h"

#include <stdio.h>

/* One fault tends to fail many trials, and the first few say enough. */
enum {
    FAILURES_KEPT_PER_FAMILY = 3
};

enum {
    OPERATION_TRIALS = 40,
    QUICK_OPERATION_TRIALS = 4
};

typedef struct check_round {
    const char *family;
    workload_fn *workload;
    int count, quick_count;
    const check_operation *operation; /* With neither this nor a workload, `family` names trials. */
} check_round;

static const check_round shared_rounds[] = {
    {"filters", workload_filter, 48, 12, NULL},
    {"gaussians", workload_long_gaussian, 6, 2, NULL},
    {"holes", workload_holed_gaussian, 4, 1, NULL},
    {"tiny", NULL, 40, 20, NULL},
    {"shapes", NULL, 300, 0, NULL},
    {"large", NULL, 4, 0, NULL},
    {"ranks", NULL, 40, 0, NULL},
    {"borders", NULL, 60, 0, NULL},
    {"long", NULL, 8, 0, NULL},
    {"wide", NULL, 3, 0, NULL},
    {"chains", NULL, 60, 0, NULL},
    {"medians", NULL, 20, 0, NULL},
    {"matmul", workload_native_matmul, 40, 10, NULL},
    {"clblast", workload_clblast_matmul, 10, 0, NULL},
    {"arithmetic", workload_arithmetic, 600, 50, NULL},
    {"halves", workload_halves, 10, 6, NULL},
    {"views", workload_view, 30, 10, NULL},
    {"random", workload_random, 16, 4, NULL},
    {"reduce", workload_reduce, 132, 11, NULL},
};

/* The operations that have trials of their own follow those rounds. Returns false past the last. */
static bool round_at(size_t index, check_round *round)
{
    if (index < CLP_COUNT(shared_rounds)) {
        *round = shared_rounds[index];
        return true;
    }
    index -= CLP_COUNT(shared_rounds);
    for (int i = 0; i < clplace_operation_count(); i++) {
        const check_operation *operation = check_operations[i];
        if (operation->trial && index-- == 0) {
            *round = (check_round){check_operation_name(operation), NULL, OPERATION_TRIALS,
                                   QUICK_OPERATION_TRIALS, operation};
            return true;
        }
    }
    return false;
}

typedef struct trial_counts {
    int passed;
    int failed;
    int unsupported; /* they need something that the device says it lacks, such as doubles */
} trial_counts;

_Static_assert(CLP_COUNT(shared_rounds) + CHECK_OPERATION_COUNT <= 64, "each round has a bit");

typedef struct checkup {
    bool is_quick;
    uint64_t chosen; /* a bit for each round; 0: all */
    cli_one_device one;
    bool prints;
    bool is_verbose;
    trial_counts total;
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
    (void)fflush(stdout); /* A later trial may hang, or end the process. */
    json_t *entry =
        json_pack("{ss si so}", "family", family, "seed", seed, "problem", cli_json_text(problem));
    return json_array_append_new(list, entry) ? clp_fail_host_memory() : CLPLACE_OK;
}

static bool run_seed(const check_round *round, int seed, clplace_runtime *runtime,
                     trial_outcome *outcome)
{
    if (round->operation)
        return round->operation->trial(round->operation, (uint64_t)seed, runtime, outcome);
    if (round->workload)
        return round->workload((uint64_t)seed, runtime, outcome);
    return trial_run_seed(trial_family_find(round->family), (uint64_t)seed, runtime, outcome);
}

static clplace_status run_round(checkup *state, const check_round *round, int count)
{
    trial_counts here = {0};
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
    check_round round;
    for (size_t i = 0; round_at(i, &round); i++) {
        const int count = state->is_quick ? round.quick_count : round.count;
        if (count > 0 && (!state->chosen || state->chosen >> i & 1))
            CLP_TRY(run_round(state, &round, count));
    }

    const trial_counts *total = &state->total;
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
    check_round round;
    for (size_t i = 0; round_at(i, &round); i++) {
        if (clp_text_matches(text, round.family)) {
            *(uint64_t *)field |= (uint64_t)1 << i;
            return CLPLACE_OK;
        }
        clp_text_append(names, sizeof names, "%s%s", i ? ", " : "", round.family);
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
