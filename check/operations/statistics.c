#include "check/operations/operation.h"
#include "check/trials/random.h"

#include <math.h>

enum {
    MOST_CELLS = 40000,
    VALUES = 6
};

static void compute(const float *cells, int64_t count, long double *values)
{
    long double valid = 0;
    long double sum = 0;
    long double squares = 0;
    values[4] = values[5] = NAN;
    for (int64_t i = 0; i < count; i++) {
        valid += !isnan(cells[i]);
        sum += isnan(cells[i]) ? 0 : cells[i];
        values[4] = fminl(values[4], cells[i]);
        values[5] = fmaxl(values[5], cells[i]);
    }
    for (int64_t i = 0; i < count; i++)
        squares += isnan(cells[i]) ? 0 : (cells[i] - sum / valid) * (cells[i] - sum / valid);
    values[0] = valid;
    values[1] = sum;
    values[2] = sum / valid;
    values[3] = sqrtl(squares / valid);
}

static bool run_trial(const check_operation *operation, uint64_t seed, clplace_runtime *runtime,
                      trial_outcome *outcome)
{
    static const double levels[] = {0, 4000, -3e38, 1e-30};
    random_source random = {seed};
    const int64_t count = random_scale(&random, 1, MOST_CELLS);
    const double level = levels[seed % CLP_COUNT(levels)];
    const double range = level != 0 ? fabs(level) / 1000 : 1;
    float cells[MOST_CELLS];
    for (int64_t i = 0; i < count; i++)
        cells[i] = random_chance(&random, 0.1)
                       ? NAN
                       : (float)(level + range * (random_fraction(&random) - 0.5));
    double got[VALUES];
    const check_call call = {operation,
                             .input_count = 1,
                             {"x"},
                             {check_wrap(cells, CLPLACE_FLOAT32, 1, &count)},
                             .output =
                                 check_wrap(got, CLPLACE_FLOAT64, 1, (const int64_t[]){VALUES})};
    if (!check_run(&call, runtime, outcome))
        return false;
    long double wanted[VALUES];
    compute(cells, count, wanted);
    /* The errors follow the range of the cells, and not their level. */
    const long double bounds[VALUES] = {0, 1e-5L * range * count, 1e-5L * range, 1e-5L * range, 0,
                                        0};
    for (int i = 0; i < VALUES; i++) {
        if (isnan(wanted[i]) ? !isnan(got[i]) : !(fabsl(got[i] - wanted[i]) <= bounds[i]))
            return workload_mismatch(outcome, i, got[i], wanted[i]);
    }
    return true;
}

const check_operation check_operation_statistics = {.trial = run_trial};
