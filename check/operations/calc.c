#include "check/operations/operation.h"
#include "check/trials/random.h"

#include <math.h>

enum {
    MOST_CELLS = 3000
};

static const char *const formulas[] = {
    "where(abs(y - x) > 0.5, x, y)",
    "isnan(x) | (y <= 0)",
    "clip(2 * x - y / 4, -1, 3) + sqrt(abs(y))",
    "hypot(x, y) + sin(x) * exp(y / 8) + abs(x) ** 1.5",
};

static long double result_of(size_t formula, long double x, long double y)
{
    if (formula == 1)
        return isnan(x) || y <= 0 ? 1 : isnan(y) ? NAN : 0;
    if (isnan(x) || isnan(y))
        return NAN;
    if (formula == 0)
        return fabsl(y - x) > 0.5 ? x : y;
    if (formula == 2)
        return fminl(fmaxl(2 * x - y / 4, -1), 3) + sqrtl(fabsl(y));
    return hypotl(x, y) + sinl(x) * expl(y / 8) + powl(fabsl(x), 1.5L);
}

static bool run_trial(const check_operation *operation, uint64_t seed, clplace_runtime *runtime,
                      trial_outcome *outcome)
{
    random_source random = {seed};
    const size_t formula = seed % CLP_COUNT(formulas);
    const int64_t count = random_scale(&random, 50, MOST_CELLS);
    float cells[3][MOST_CELLS];
    /* Sixteenths keep every comparison exact. */
    for (int64_t i = 0; i < 2 * count; i++)
        cells[i % 2][i / 2] =
            random_chance(&random, 0.1) ? NAN : (float)random_between(&random, -64, 64) / 16;
    const char *const settings[] = {"expr", formulas[formula], NULL};
    const check_call call = {operation,
                             .input_count = 2,
                             {"x", "y"},
                             {check_wrap(cells[0], CLPLACE_FLOAT32, 1, &count),
                              check_wrap(cells[1], CLPLACE_FLOAT32, 1, &count)},
                             settings,
                             check_wrap(cells[2], CLPLACE_FLOAT32, 1, &count)};
    if (!check_run(&call, runtime, outcome))
        return false;
    for (int64_t i = 0; i < count; i++) {
        const long double wanted = result_of(formula, cells[0][i], cells[1][i]);
        const long double bound = formula < 2 ? 0 : 2e-5L;
        if (isnan(wanted) ? !isnan(cells[2][i]) : !(fabsl(cells[2][i] - wanted) <= bound))
            return workload_mismatch(outcome, i, cells[2][i], wanted);
    }
    return true;
}

const check_operation check_operation_calc = {.trial = run_trial};
