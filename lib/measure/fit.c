#include "measure/fit.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    TERMS = 3, /* The terms are starts, bytes and operations. */
    SUBSETS = 400
};

/* An outlier is off by this factor, and by several times what is usual among its samples. */
#define OUTLIER_FACTOR 1.5
#define OUTLIER_SPREADS 4

/* A further coefficient must take this much off the squared error. */
#define WORTHWHILE 0.98

/* Each sample's terms are divided by its time, so that a perfect line makes every row 1. */
typedef struct problem {
    double rows[CLP_MOST_SAMPLES][TERMS];
    bool is_used[CLP_MOST_SAMPLES];
    int count;
} problem;

typedef struct solution {
    double coefficients[TERMS];
} solution;

static double ratio_of(const problem *data, const solution *line, int row)
{
    double ratio = 0;
    for (int term = 0; term < TERMS; term++)
        ratio += data->rows[row][term] * line->coefficients[term];
    return ratio;
}

/*
 * Solves by Gauss-Jordan elimination, which needs no pivoting on normal equations. Returns false if
 * the terms are dependent.
 */
static bool eliminate(double equations[TERMS][TERMS + 1])
{
    double diagonal[TERMS];
    for (int i = 0; i < TERMS; i++)
        diagonal[i] = equations[i][i];
    for (int i = 0; i < TERMS; i++) {
        if (!(equations[i][i] > 1e-9 * diagonal[i]))
            return false;
        for (int row = 0; row < TERMS; row++) {
            const double factor = row == i ? 0 : equations[row][i] / equations[i][i];
            for (int column = 0; column <= TERMS; column++)
                equations[row][column] -= factor * equations[i][column];
        }
    }
    return true;
}

/* Uses the terms whose bits are in `terms`. Returns the squared error; infinite if it fails. */
static double solve_with(const problem *data, unsigned terms, solution *line)
{
    double equations[TERMS][TERMS + 1] = {{0}};
    for (int i = 0; i < TERMS; i++) {
        const bool has_term = terms >> i & 1;
        equations[i][i] = has_term ? 0 : 1;
        for (int row = 0; row < data->count && has_term; row++) {
            const double own = data->is_used[row] ? data->rows[row][i] : 0;
            for (int j = 0; j < TERMS; j++)
                equations[i][j] += terms >> j & 1 ? own * data->rows[row][j] : 0;
            equations[i][TERMS] += own;
        }
    }
    if (!eliminate(equations))
        return INFINITY;
    for (int i = 0; i < TERMS; i++) {
        line->coefficients[i] = equations[i][TERMS] / equations[i][i];
        if (line->coefficients[i] < 0)
            return INFINITY;
    }
    double error = 0;
    for (int row = 0; row < data->count; row++)
        error += data->is_used[row] ? pow(ratio_of(data, line, row) - 1, 2) : 0;
    return error;
}

/*
 * Tries every choice of terms, simplest first. A fit of several terms needs more samples than
 * terms.
 */
static solution solve(const problem *data)
{
    static const unsigned choices[] = {4, 2, 1, 5, 3, 6, 7};
    int used = 0;
    for (int row = 0; row < data->count; row++)
        used += data->is_used[row];
    solution best = {{0}};
    double least = INFINITY;
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        const int terms = __builtin_popcount(choices[i]);
        solution line;
        const double error =
            terms == 1 || terms < used ? solve_with(data, choices[i], &line) : INFINITY;
        if (error < WORTHWHILE * least - 1e-12) {
            least = error;
            best = line;
        }
    }
    return best;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure_errors(const problem *data, const solution *line, clplace_fit *fit)
{
    double errors[CLP_MOST_SAMPLES] = {0};
    size_t count = 0;
    for (int row = 0; row < data->count; row++) {
        if (data->is_used[row])
            errors[count++] = fabs(ratio_of(data, line, row) - 1);
    }
    qsort(errors, count, sizeof *errors, compare);
    fit->median_error = count ? (errors[(count - 1) / 2] + errors[count / 2]) / 2 : 0;
    fit->worst_error = count ? errors[count - 1] : 0;
}

static double log_error(const problem *data, const solution *line, int row)
{
    return fabs(log(fmax(ratio_of(data, line, row), 1e-9)));
}

/* Sums the errors, with a cap on each so that a wild sample counts for no more than any outlier. */
static double capped_error(const problem *data, const solution *line)
{
    double error = 0;
    for (int row = 0; row < data->count; row++) {
        if (data->is_used[row])
            error += fmin(log_error(data, line, row), log(2 * OUTLIER_FACTOR));
    }
    return error;
}

/*
 * This is RANSAC: some random subset of the samples has no outlier, and its line is the one that
 * most samples agree with.
 */
static solution find_consensus(const problem *data)
{
    solution best = solve(data);
    double least = capped_error(data, &best);
    problem subset = *data;
    uint32_t random_state = 1;
    for (int round = 0; round < SUBSETS; round++) {
        memset(subset.is_used, 0, sizeof subset.is_used);
        for (int pick = 0; pick <= TERMS; pick++) {
            random_state = random_state * 1664525 + 1013904223;
            const uint32_t row = (random_state >> 16) % (uint32_t)data->count;
            subset.is_used[row] = data->is_used[row];
        }
        const solution line = solve(&subset);
        const double error = capped_error(data, &line);
        if (error < least) {
            least = error;
            best = line;
        }
    }
    return best;
}

static void drop_outliers(problem *data)
{
    const solution line = find_consensus(data);
    clplace_fit usual;
    measure_errors(data, &line, &usual);
    const double limit = fmax(log(OUTLIER_FACTOR), OUTLIER_SPREADS * usual.median_error);
    for (int row = 0; row < data->count; row++)
        data->is_used[row] &= log_error(data, &line, row) <= limit;
}

static bool is_usable(const clplace_sample *sample)
{
    const double work = sample->starts + sample->bytes + sample->operations;
    return sample->seconds > 0 && work > 0 && isfinite(sample->seconds + work);
}

bool clp_fit_line(clplace_sample *samples, int count, clplace_fit *fit)
{
    problem data = {.count = count};
    int usable = 0;
    for (int row = 0; row < count; row++) {
        const clplace_sample *sample = &samples[row];
        if (!is_usable(sample))
            continue;
        usable++;
        data.is_used[row] = true;
        data.rows[row][0] = sample->starts / sample->seconds;
        data.rows[row][1] = sample->bytes / sample->seconds;
        data.rows[row][2] = sample->operations / sample->seconds;
    }
    if (usable == 0)
        return false;
    /* With fewer samples than this, an outlier cannot be told from the rest. */
    if (usable > TERMS)
        drop_outliers(&data);
    const solution line = solve(&data);
    fit->start_seconds = line.coefficients[0];
    fit->seconds_per_byte = line.coefficients[1];
    fit->seconds_per_operation = line.coefficients[2];
    measure_errors(&data, &line, fit);
    fit->samples = samples;
    fit->sample_count = count;
    fit->outlier_count = 0;
    for (int row = 0; row < count; row++) {
        samples[row].is_outlier = !data.is_used[row];
        fit->outlier_count += samples[row].is_outlier;
    }
    return true;
}
