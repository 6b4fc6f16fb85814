/* clplace bench: the core filters on one device, from the caller's memory to the caller's memory.
 */
#include "commands/commands.h"
#include "commands/one_device.h"
#include "json.h"
#include "message.h"

#include "base/clock.h"
#include "base/text.h"
#include "check/operations/operation.h"
#include "check/trials/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_SIZE = 4096,
    LARGEST_SIZE = 1 << 16,
    MOST_TURNS = 9,
    SECONDS_PER_ROW = 2, /* after which it takes no further turn */
    CHECKED_CELLS = 64,
    POISON = 0xff
};

typedef struct bench {
    int64_t size;
    bool prints;
    cli_one_device one;
    size_t cell_count;
    float *heights;
    float *results;
    clplace_array *input;
    clplace_array *output;
    json_t *timings;
} bench;

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static clplace_status apply(const bench *state, const clp_sample_call *call)
{
    const clp_sample_arrays arrays = {state->input, .output = state->output};
    return clp_sample_run(state->one.runtime, NULL, call, &arrays, NULL);
}

static clplace_status time_call(const bench *state, const clp_sample_call *call, double *median)
{
    memset(state->results, POISON, state->cell_count * sizeof(float));
    CLP_TRY(apply(state, call)); /* builds the programs */
    double seconds[MOST_TURNS];
    size_t turns = 0;
    for (double spent = 0; turns < MOST_TURNS && spent < SECONDS_PER_ROW; turns++) {
        const double start = clp_clock_seconds();
        CLP_TRY(apply(state, call));
        seconds[turns] = clp_clock_seconds() - start;
        spent += seconds[turns];
    }
    qsort(seconds, turns, sizeof *seconds, compare_reals);
    *median = (seconds[(turns - 1) / 2] + seconds[turns / 2]) / 2;
    return CLPLACE_OK;
}

static clplace_status check_results(const bench *state, const clp_sample_call *call,
                                    const char *name)
{
    const check_sample sample = {call,
                                 CLPLACE_FLOAT32,
                                 state->size,
                                 state->size,
                                 state->heights,
                                 state->results,
                                 .cells_to_check = CHECKED_CELLS};
    const check_operation *operation = check_operation_named(call->operation);
    ref_verdict verdict;
    if (!operation->agrees(operation, &sample, &verdict))
        return cli_fail("%s gave a wrong result: %s", name, verdict.message);
    return CLPLACE_OK;
}

static clplace_status run_row(bench *state, const clp_sample_call *call)
{
    char name[64] = "";
    clp_text_append(name, sizeof name, "%s", call->operation);
    if (call->parameter)
        clp_text_append(name, sizeof name, " --%s %s", call->parameter, call->value);
    double seconds;
    CLP_TRY(time_call(state, call, &seconds));
    CLP_TRY(check_results(state, call, name));

    if (state->prints)
        printf("%-22s %10.2f %10.1f\n", name, 1e3 * seconds,
               1e-6 * (double)state->cell_count / seconds);
    (void)fflush(stdout);
    json_t *timing = json_pack("{ss sf}", "filter", name, "seconds", seconds);
    return json_array_append_new(state->timings, timing) ? clp_fail_host_memory() : CLPLACE_OK;
}

static clplace_status make_arrays(bench *state)
{
    state->cell_count = (size_t)(state->size * state->size);
    state->heights = calloc(state->cell_count, sizeof(float));
    state->results = calloc(state->cell_count, sizeof(float));
    state->timings = json_array();
    if (!state->heights || !state->results || !state->timings)
        return clp_fail_host_memory();
    random_source random = {1};
    for (size_t i = 0; i < state->cell_count; i++)
        state->heights[i] = (float)(3000 * random_fraction(&random));
    const int64_t shape[] = {state->size, state->size};
    CLP_TRY(clplace_array_wrap(state->heights, CLPLACE_FLOAT32, 2, shape, NULL, &state->input));
    return clplace_array_wrap(state->results, CLPLACE_FLOAT32, 2, shape, NULL, &state->output);
}

static clplace_status run_rows(bench *state, const cli_common *common)
{
    CLP_TRY(cli_one_device_open(common, &state->one));
    CLP_TRY(make_arrays(state));
    if (state->prints) {
        cli_one_device_print(&state->one);
        printf("%" PRId64 " x %" PRId64 " float32, mode reflect, medians\n%-22s %10s %10s\n",
               state->size, state->size, "filter", "ms", "Mcells/s");
    }
    clp_sample_cursor cursor = {.use = CLP_SAMPLES_TO_BENCH};
    for (clp_sample_call call; clp_sample_next(&cursor, &call);)
        CLP_TRY(run_row(state, &call));
    if (state->prints)
        return CLPLACE_OK;
    return cli_json_print(json_pack("{ss sO sI sO}", "version", clplace_version(), "device",
                                    state->one.description, "size", (json_int_t)state->size, "rows",
                                    state->timings));
}

static clplace_status run(cli_call *call)
{
    bench state = {.size = DEFAULT_SIZE};
    CLP_TRY(cli_parse(call, &state, NULL, 0));
    if (state.size < 1 || state.size > LARGEST_SIZE)
        return clp_fail_argument("--size must be from 1 to %d", LARGEST_SIZE);
    state.prints = !call->common.json;
    const clplace_status status = run_rows(&state, &call->common);
    json_decref(state.timings);
    clplace_array_release(state.output);
    clplace_array_release(state.input);
    free(state.results);
    free(state.heights);
    cli_one_device_close(&state.one);
    return status;
}

static const cli_option options[] = {
    {"size", "N", "filter N x N cells (default 4096)", cli_read_integer, offsetof(bench, size)},
};

const cli_command cli_bench_command = {
    .name = "bench",
    .summary = "time the core filters on one device",
    .usage = "[OPTIONS]",
    .common = CLI_TAKES_DEVICE | CLI_TAKES_MEMORY_LIMIT | CLI_TAKES_LOG | CLI_TAKES_JSON,
    .options = options,
    .option_count = CLP_COUNT(options),
    .run = run,
};
