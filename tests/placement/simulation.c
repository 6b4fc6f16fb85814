#include "placement/simulation.h"

#include <stdlib.h>

void simulate(const char *description)
{
    rig_devices(description);
    setenv("CLPLACE_SCHEDULE", "cpu", 1);
}

void simulate_cards(const char *first, const char *second, const char *third)
{
    simulate(test_format("type=gpu name=Card %s;type=gpu name=Card %s;type=cpu name=Card %s", first,
                         second, third));
    setenv("CLPLACE_CACHE_DIR", test_variable("CLPLACE_TEST_CACHE_DIR"), 1);
}

/* Zeros, whose pages a plan never touches. */
static clplace_array *matrix(int64_t batch, int64_t rows, int64_t columns, void **cells)
{
    const int64_t shape[] = {batch, rows, columns};
    clplace_array *array = NULL;
    *cells = calloc((size_t)((batch ? batch : 1) * rows * columns) + 1, sizeof(float));
    assert_ok(
        clplace_array_wrap(*cells, CLPLACE_FLOAT32, batch ? 3 : 2, shape + !batch, NULL, &array));
    return array;
}

static void call_matmul(clplace_runtime *runtime, const sim_job *job, clplace_array *const *arrays,
                        clplace_report *report, clplace_plan **plan)
{
    clplace_matmul_options options = clplace_matmul_options_default();
    options.device = job->device;
    options.split = job->split;
    options.backend = CLPLACE_BACKEND_NATIVE;
    assert_ok(
        plan ? clplace_plan_matmul(runtime, 1, arrays[0], arrays[1], 0, arrays[2], &options, plan)
             : clplace_matmul(runtime, 1, arrays[0], arrays[1], 0, arrays[2], &options, report));
}

static void call_filter(clplace_runtime *runtime, const sim_job *job, clplace_array *const *arrays,
                        clplace_report *report, clplace_plan **plan)
{
    const size_t count = job->steps ? (size_t)job->steps : 1;
    clplace_step *steps = test_alloc(count * sizeof *steps);
    for (size_t i = 0; i < count; i++)
        steps[i] = (clplace_step)STEP(MINIMUM, .size = EACH(3), .axes = PAIR(-2, -1));
    clplace_filter_options options = clplace_filter_options_default();
    options.device = job->device;
    options.split = job->split;
    assert_ok(plan
                  ? clplace_plan_filter(runtime, steps, count, arrays[0], arrays[2], &options, plan)
                  : clplace_filter(runtime, steps, count, arrays[0], arrays[2], &options, report));
}

static void call(clplace_runtime *runtime, const sim_job *job, clplace_report *report,
                 clplace_plan **plan)
{
    void *cells[3];
    clplace_array *const arrays[] = {
        matrix(job->batch, job->rows, job->depth ? job->depth : job->columns, &cells[0]),
        matrix(0, job->depth, job->columns, &cells[1]),
        matrix(job->batch, job->rows, job->columns, &cells[2])};
    (job->depth ? call_matmul : call_filter)(runtime, job, arrays, report, plan);
    for (int i = 0; i < 3; i++) {
        clplace_array_release(arrays[i]);
        free(cells[i]);
    }
}

clplace_report sim_run(clplace_runtime *runtime, sim_job job)
{
    clplace_report report = clplace_report_default();
    call(runtime, &job, &report, NULL);
    return report;
}

static void check_candidate(const clplace_candidate *candidate)
{
    if (*candidate->reason) {
        ck_assert(!candidate->is_chosen && isnan(candidate->seconds));
        return;
    }
    double total = 0;
    for (int i = 0; i < candidate->device_count; i++)
        total += candidate->shares[i];
    ck_assert_double_eq_tol(total, 1, 1e-9);
    if (!isnan(candidate->seconds))
        ck_assert_double_eq_tol(candidate->seconds,
                                candidate->transfer_seconds + candidate->compute_seconds -
                                    candidate->overlap_seconds,
                                1e-9);
}

sim_plan sim_read(clplace_plan *plan)
{
    sim_plan read = {.count = clplace_plan_count(plan)};
    read.candidates = test_alloc((size_t)read.count * sizeof *read.candidates);
    int chosen = 0;
    for (int i = 0; i < read.count; i++) {
        read.candidates[i] = clplace_candidate_default();
        assert_ok(clplace_plan_describe(plan, i, &read.candidates[i]));
        check_candidate(&read.candidates[i]);
        chosen += read.candidates[i].is_chosen;
        if (read.candidates[i].is_chosen)
            read.chosen = read.candidates[i];
    }
    ck_assert_int_eq(chosen, 1);
    clplace_plan_release(plan);
    return read;
}

sim_plan sim_plan_job(clplace_runtime *runtime, sim_job job)
{
    clplace_plan *plan = NULL;
    call(runtime, &job, NULL, &plan);
    return sim_read(plan);
}

clplace_candidate sim_find(sim_plan plan, clplace_split split, const char *device)
{
    for (int i = 0; i < plan.count; i++) {
        if (plan.candidates[i].split == split &&
            (split != CLPLACE_SPLIT_NONE || strcmp(plan.candidates[i].devices, device) == 0))
            return plan.candidates[i];
    }
    ck_abort_msg("the plan has no such candidate");
}
