/* Integers and broadcasting. The trials of calc cover the instructions on reals. */
#include "check/operations/operation.h"
#include "check/reference/element.h"
#include "check/trials/random.h"

#include <math.h>

enum {
    MOST_SIDE = 50
};

static const struct {
    const char *text;
    const char *overflow;
    clplace_type type;
} formulas[] = {
    {"a * b + 1", "wrap", CLPLACE_INT64},
    {"a * b - b", "saturate", CLPLACE_INT64},
    {"a + b", "saturate", CLPLACE_UINT8},
    {"where(a < b, a // b, a % b)", "wrap", CLPLACE_INT16},
};

static long double result_of(size_t formula, long double a, long double b)
{
    if (formula == 0)
        return (int64_t)((uint64_t)(int64_t)a * (uint64_t)(int64_t)b + 1);
    if (formula == 1)
        return ref_round(CLPLACE_INT64, ref_round(CLPLACE_INT64, a * b) - b);
    if (formula == 2)
        return fminl(a + b, UINT8_MAX);
    if (b == 0)
        return 0;
    return a < b ? (int16_t)(int32_t)floorl(a / b) : a - floorl(a / b) * b;
}

static bool run_trial(const check_operation *operation, uint64_t seed, clplace_runtime *runtime,
                      trial_outcome *outcome)
{
    random_source random = {seed};
    const size_t formula = seed % CLP_COUNT(formulas);
    const clplace_type type = formulas[formula].type;
    int64_t shape[2];
    int64_t other[2];
    for (int axis = 0; axis < 2; axis++) {
        shape[axis] = random_between(&random, 2, MOST_SIDE);
        other[axis] = random_chance(&random, 0.4) ? 1 : shape[axis];
    }
    int64_t cells[3][MOST_SIDE * MOST_SIDE];
    for (size_t i = 0; i < 2 * CLP_COUNT(cells[0]); i++) {
        const int64_t bits = (int64_t)random_bits(&random);
        cells[i % 2][i / 2] = bits / ((int64_t)1 << random_between(&random, 0, 62));
    }
    const char *const settings[] = {"expr", formulas[formula].text, "overflow",
                                    formulas[formula].overflow, NULL};
    const check_call call = {
        operation,  .input_count = 2,
        {"a", "b"}, {check_wrap(cells[0], type, 2, shape), check_wrap(cells[1], type, 2, other)},
        settings,   check_wrap(cells[2], type, 2, shape)};
    if (!check_run(&call, runtime, outcome))
        return false;
    for (int64_t i = 0; i < shape[0] * shape[1]; i++) {
        const int64_t repeated = i / shape[1] % other[0] * other[1] + i % shape[1] % other[1];
        const long double wanted =
            result_of(formula, ref_load(type, cells[0], i), ref_load(type, cells[1], repeated));
        if (ref_load(type, cells[2], i) != wanted)
            return workload_mismatch(outcome, i, ref_load(type, cells[2], i), wanted);
    }
    return true;
}

const check_operation check_operation_expression = {.trial = run_trial};
