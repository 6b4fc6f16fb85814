#include "check/trials/random.h"
#include "check/trials/workload.h"

#include "check/reference/arithmetic.h"

#include <math.h>
#include <stdlib.h>

enum {
    SIGMA = 33,
    /* A window much longer than its axis would be shortened, and so miss that kernel. */
    LENGTH = 160,
    LINES = 17 /* Shorter rows would be transposed, and both axes would then run along x. */
};

static bool run_once(const trial *attempt, clplace_runtime *runtime, trial_outcome *outcome)
{
    const bool passed = trial_run(attempt, runtime, outcome);
    trial_outcome_clear(outcome);
    return passed;
}

static bool suits(const ref_job *job, clplace_op op)
{
    return job->steps[0].op == op && ref_fits_float(job->input_type) &&
           ref_fits_float(job->output_type);
}

bool workload_filter(uint64_t seed, clplace_runtime *runtime, trial_outcome *outcome)
{
    const clplace_op op = (clplace_op)(CLPLACE_OP_GAUSSIAN + seed % CLPLACE_OP_CONVOLVE);
    random_source random = {seed};
    trial drawn = {0};
    bool is_drawn;
    do {
        trial_clear(&drawn);
        is_drawn = trial_draw(&drawn, trial_family_find("tiny-strips"), random_bits(&random));
    } while (is_drawn && !suits(&drawn.job, op));
    const bool passed = is_drawn ? run_once(&drawn, runtime, outcome)
                                 : workload_begin_outcome(outcome, clp_fail_host_memory());
    trial_clear(&drawn);
    return passed;
}

bool workload_long_gaussian(uint64_t seed, clplace_runtime *runtime, trial_outcome *outcome)
{
    random_source random = {seed};
    float cells[LENGTH * LINES];
    for (size_t i = 0; i < CLP_COUNT(cells); i++)
        cells[i] = (float)(1000 * random_fraction(&random));
    const int axis = (int)(seed % 2);
    trial attempt = {.job = {.rank = 2,
                             .shape = {axis ? LINES : LENGTH, axis ? LENGTH : LINES},
                             .input_type = CLPLACE_FLOAT32,
                             .output_type = CLPLACE_FLOAT32,
                             .input = cells,
                             .step_count = 1,
                             .steps = {clplace_step_gaussian(SIGMA + (double)(seed % 7))}}};
    attempt.job.steps[0].axes = (clplace_integers){1, {axis}};
    return run_once(&attempt, runtime, outcome);
}

/* A GPU's blocks are longer from sigma 41 on. */
bool workload_holed_gaussian(uint64_t seed, clplace_runtime *runtime, trial_outcome *outcome)
{
    const int sigma = seed % 2 ? 45 : 7;
    const int side = 4 * sigma + 5;
    float *cells = malloc((size_t)side * (size_t)side * sizeof *cells);
    if (!cells)
        return workload_begin_outcome(outcome, clp_fail_host_memory());
    random_source random = {seed};
    for (int i = 0; i < side * side; i++) {
        const bool is_hole = i % side == 3 || random_chance(&random, 0.1);
        cells[i] = is_hole ? NAN : (float)(1000 * random_fraction(&random));
    }
    trial attempt = {.job = {.rank = 2,
                             .shape = {side, side},
                             .input_type = CLPLACE_FLOAT32,
                             .output_type = CLPLACE_FLOAT32,
                             .input = cells,
                             .step_count = 1,
                             .steps = {clplace_step_gaussian(sigma)},
                             .nan_policy = CLPLACE_NAN_OMIT}};
    if (seed / 2 % 2) {
        attempt.job.steps[0].mode = (clplace_integers){1, {CLPLACE_MODE_CONSTANT}};
        attempt.job.steps[0].cval = 300;
    }
    const bool passed = run_once(&attempt, runtime, outcome);
    free(cells);
    return passed;
}
