/* clplace bench: the core filters on one device, from the caller's memory to the caller's memory.
 */
#include "commands/commands.h"
#include "commands/one_device.h"
#include "json.h"
#include "message.h"

#include "base/clock.h"
#include "check/reference/reference.h"
#include "check/trials/random.h"
#include "ops/filter/table.h"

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

typedef struct row {
    clplace_op op;
    bool is_disk;
    int value; /* the sigma, the size or the disk's radius */
} row;

static const row rows[] = {
    {CLPLACE_OP_GAUSSIAN, false, 1},  {CLPLACE_OP_GAUSSIAN, false, 5},
    {CLPLACE_OP_GAUSSIAN, false, 15}, {CLPLACE_OP_GAUSSIAN, false, 50},
    {CLPLACE_OP_UNIFORM, false, 3},   {CLPLACE_OP_UNIFORM, false, 15},
    {CLPLACE_OP_UNIFORM, false, 101}, {CLPLACE_OP_MINIMUM, false, 3},
    {CLPLACE_OP_MINIMUM, false, 15},  {CLPLACE_OP_MINIMUM, false, 101},
    {CLPLACE_OP_MINIMUM, true, 3},    {CLPLACE_OP_MINIMUM, true, 10},
    {CLPLACE_OP_MINIMUM, true, 25},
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

static clplace_step step_of(const row *timed)
{
    if (timed->op == CLPLACE_OP_GAUSSIAN)
        return clplace_step_gaussian(timed->value);
    if (!timed->is_disk)
        return clplace_step_box(timed->op, timed->value);
    clplace_step step = clplace_step_default(timed->op);
    step.disk = timed->value;
    return step;
}

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static clplace_status apply(const bench *state, const clplace_step *step)
{
    return clplace_filter(state->one.runtime, step, 1, state->input, state->output, NULL, NULL);
}

static clplace_status time_step(const bench *state, const clplace_step *step, double *median)
{
    memset(state->results, POISON, state->cell_count * sizeof(float));
    CLP_TRY(apply(state, step)); /* builds the programs */
    double seconds[MOST_TURNS];
    size_t turns = 0;
    for (double spent = 0; turns < MOST_TURNS && spent < SECONDS_PER_ROW; turns++) {
        const double start = clp_clock_seconds();
        CLP_TRY(apply(state, step));
        seconds[turns] = clp_clock_seconds() - start;
        spent += seconds[turns];
    }
    qsort(seconds, turns, sizeof *seconds, compare_reals);
    *median = (seconds[(turns - 1) / 2] + seconds[turns / 2]) / 2;
    return CLPLACE_OK;
}

static clplace_status check_results(const bench *state, const clplace_step *step, const char *name)
{
    const ref_job job = {.rank = 2,
                         .shape = {state->size, state->size},
                         .input_type = CLPLACE_FLOAT32,
                         .output_type = CLPLACE_FLOAT32,
                         .input = state->heights,
                         .step_count = 1,
                         .steps = {*step}};
    ref_verdict verdict;
    if (!ref_compare(&job, state->results, NULL, CHECKED_CELLS, &verdict))
        return cli_fail("%s gave a wrong result: %s", name, verdict.message);
    return CLPLACE_OK;
}

static clplace_status run_row(bench *state, const row *timed)
{
    const char *window = timed->is_disk ? "disk" : "size";
    char name[64];
    (void)snprintf(name, sizeof name, "%s --%s %d", clp_filter_find(timed->op)->name,
                   timed->op == CLPLACE_OP_GAUSSIAN ? "sigma" : window, timed->value);
    const clplace_step step = step_of(timed);
    double seconds;
    CLP_TRY(time_step(state, &step, &seconds));
    CLP_TRY(check_results(state, &step, name));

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
    for (size_t i = 0; i < CLP_COUNT(rows); i++)
        CLP_TRY(run_row(state, &rows[i]));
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
