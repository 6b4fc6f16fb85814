#include "support/filtering.h"

#include "device/selection.h"
#include "exec/runtime.h"

#include <stdlib.h>

clplace_runtime *test_logging_runtime(clplace_schedule schedule, const char *memory_limit,
                                      clplace_log_fn log)
{
    const char *method = getenv("CLPLACE_TEST_GPU_METHOD"); /* tests/meson.build says why. */
    if (method && schedule == CLPLACE_SCHEDULE_GPU)
        setenv("POCL_WORK_GROUP_METHOD", method, 1);
    clplace_runtime_options options = clplace_runtime_options_default();
    options.device = "cpu";
    options.no_fallback = 1;
    options.schedule = schedule;
    options.memory_limit = memory_limit;
    if (log) {
        options.log = log;
        options.log_level = CLPLACE_LOG_DEBUG;
    }
    clplace_runtime *runtime = NULL;
    assert_ok(clplace_runtime_open(&options, &runtime));
    return runtime;
}

clplace_runtime *test_runtime(clplace_schedule schedule, const char *memory_limit)
{
    return test_logging_runtime(schedule, memory_limit, NULL);
}

clp_engine *test_engine(clplace_runtime *runtime)
{
    clp_selection selection;
    assert_ok(clp_select(runtime->machine, NULL, &selection));
    clp_build_costs costs = {0};
    clp_engine *engine = NULL;
    assert_ok(clp_engines_get(runtime->engines, selection.order.devices[0], &costs, &engine));
    return engine;
}

clplace_schedule test_schedule(int index)
{
    return index == 0 ? CLPLACE_SCHEDULE_CPU : CLPLACE_SCHEDULE_GPU;
}

trial test_row_trial(clplace_step step, clplace_type type, const void *cells, int64_t count)
{
    return (trial){.job = {.rank = 1,
                           .shape = {count},
                           .input_type = type,
                           .output_type = type,
                           .input = cells,
                           .step_count = 1,
                           .steps = {step}}};
}

const void *test_trial(const trial *attempt, clplace_runtime *runtime)
{
    trial_outcome outcome;
    ck_assert_msg(trial_run(attempt, runtime, &outcome), "%s", outcome.problem);
    const ref_job *job = &attempt->job;
    const size_t size =
        (size_t)ref_cell_count(job->rank, job->shape) * clplace_type_size(job->output_type);
    void *output = memcpy(test_alloc(size), outcome.output, size);
    trial_outcome_clear(&outcome);
    return output;
}

int64_t test_least_memory(const trial *attempt, clplace_runtime *starved)
{
    trial_outcome outcome;
    trial_run(attempt, starved, &outcome);
    trial_outcome_clear(&outcome);
    ck_assert_msg(outcome.status == CLPLACE_ERROR_DEVICE_MEMORY, "%s", outcome.problem);
    ck_assert(outcome.is_memory_intact);
    const char *needs = strstr(outcome.problem, "needs ");
    ck_assert_msg(needs, "%s", outcome.problem);
    return strtoll(needs + strlen("needs "), NULL, 10);
}

trial test_heights_trial(clplace_step step, int64_t rows, int64_t columns)
{
    float *cells = test_alloc((size_t)(rows * columns) * sizeof *cells);
    for (int64_t i = 0; i < rows * columns; i++)
        cells[i] = (float)(i * i % 1009);
    trial attempt = test_row_trial(step, CLPLACE_FLOAT32, cells, rows);
    attempt.job.rank = 2;
    attempt.job.shape[1] = columns;
    return attempt;
}

const trial_family test_tiled_family = {.name = "tiled",
                                        .rank = {1, 4},
                                        .length = {12, 40},
                                        .other_length = {1, 12},
                                        .most_cells = 250,
                                        .window = {1, 5},
                                        .other_window = {1, 4},
                                        .most_footprint_cells = 30,
                                        .steps = {1, 3}};
