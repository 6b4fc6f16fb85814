#include "ops/window/window.h"

#include "base/error.h"
#include "base/region.h"

#include <math.h>
#include <stdlib.h>

/*
 * A plain sum costs little per cell, so a shorter window with weights pays only if the window is
 * this many times as long as its axis.
 */
enum {
    PLAIN_SUM_EXTENTS = 16
};

int64_t clp_window_reach(const clp_window *window)
{
    return clp_max(llabs(window->before), llabs(window->size - 1 - window->before));
}

bool clp_window_has_zeros(const clp_window *window)
{
    for (int64_t i = 0; window->weights && i < window->size; i++) {
        if (window->weights[i] == 0)
            return true;
    }
    return false;
}

double clp_gaussian(double offset, double sigma)
{
    const double deviations = offset / sigma;
    return exp(-0.5 * deviations * deviations);
}

/*
 * Returns the Hermite polynomial by which a derivative multiplies the Gaussian, mirrored for
 * correlation.
 */
static double derivative_factor(int64_t offset, double sigma, int order)
{
    const double deviations = (double)offset / sigma;
    double previous = 0;
    double current = 1;
    for (int n = 0; n < order; n++) {
        const double next = deviations * current - n * previous;
        previous = current;
        current = next;
    }
    return current == 0 ? 0 : current / pow(sigma, order);
}

clplace_status clp_window_weigh_gaussian(clp_window *window, double sigma, int order)
{
    int64_t radius = window->size / 2;
    long double total = 1;
    for (int64_t offset = 1; offset <= radius; offset++)
        total += 2 * clp_gaussian((double)offset, sigma);
    while (radius > 0 && (double)(clp_gaussian((double)radius, sigma) / total) == 0)
        radius--;

    window->before -= window->size / 2 - radius;
    window->size = 2 * radius + 1;
    window->sigma = order == 0 ? sigma : 0;
    window->weights = malloc((size_t)window->size * sizeof *window->weights);
    if (!window->weights)
        return clp_fail_host_memory();
    for (int64_t i = 0; i < window->size; i++)
        window->weights[i] = (double)(clp_gaussian((double)(i - radius), sigma) / total) *
                             derivative_factor(i - radius, sigma, order);
    return CLPLACE_OK;
}

void clp_window_balance(clp_window *window, double sigma)
{
    const int64_t radius = window->size / 2;
    double *middle = window->weights + radius;
    long double sum = middle[0];
    long double total = 1;
    for (int64_t offset = 1; offset <= radius; offset++) {
        sum += 2 * middle[offset];
        total += 2 * clp_gaussian((double)offset, sigma);
    }
    /*
     * The middle weight is derived from the others. Under a small sigma, correcting it directly
     * would lose its digits to cancellation.
     */
    long double rest = 0;
    for (int64_t offset = 1; offset <= radius; offset++) {
        middle[offset] -= (double)(sum / total * clp_gaussian((double)offset, sigma));
        middle[-offset] = middle[offset];
        rest += 2 * middle[offset];
    }
    middle[0] = (double)-rest;
}

void clp_window_choose_pivot(clp_window *window)
{
    window->has_pivot = true;
    for (int64_t i = 0; i < window->size; i++) {
        if (fabs(window->weights[i]) > fabs(window->weights[window->pivot]))
            window->pivot = i;
    }
}

/* Returns the period with which the border repeats, or 0 if it ends in one value instead. */
static int64_t period_of(clplace_mode mode, int64_t extent)
{
    if (mode == CLPLACE_MODE_REFLECT)
        return 2 * extent;
    if (mode == CLPLACE_MODE_MIRROR)
        return clp_max(2 * extent - 2, 1);
    return mode == CLPLACE_MODE_WRAP ? extent : 0;
}

/* Returns the nearest offset that reads the same value as `offset`, from every cell of the axis. */
static int64_t equivalent_offset(int64_t offset, int64_t period, int64_t extent)
{
    if (period == 0)
        return clp_max(-extent, clp_min(offset, extent));
    const int64_t phase = (offset + period / 2) % period;
    return (phase < 0 ? phase + period : phase) - period / 2;
}

/*
 * Negative weights are merged apart from the others, a period later or one cell further out. Were
 * they to cancel, an infinity under both would not give NaN.
 */
static int64_t place_of_negative(const clp_window *shorter, int64_t offset, int64_t period,
                                 int64_t extent)
{
    const int64_t shift = period ? period : offset / extent;
    return clp_max(0, clp_min(offset + shift + shorter->before, shorter->size - 1));
}

static bool has_negative_weight(const clp_window *window)
{
    for (int64_t i = 0; window->weights && i < window->size; i++) {
        if (window->weights[i] < 0)
            return true;
    }
    return false;
}

static clplace_status merge_weights(clp_window *shorter, const clp_window *window, int64_t period,
                                    int64_t extent)
{
    long double *sums = calloc((size_t)shorter->size, sizeof *sums);
    shorter->weights = sums ? malloc((size_t)shorter->size * sizeof *shorter->weights) : NULL;
    if (!shorter->weights) {
        free(sums);
        return clp_fail_host_memory();
    }
    for (int64_t i = 0; i < window->size; i++) {
        const int64_t offset = equivalent_offset(i - window->before, period, extent);
        const double weight = window->weights ? window->weights[i] : 1;
        const int64_t place = weight < 0 ? place_of_negative(shorter, offset, period, extent)
                                         : offset + shorter->before;
        sums[place] += weight;
    }
    for (int64_t i = 0; i < shorter->size; i++)
        shorter->weights[i] = (double)(window->weights ? sums[i] : sums[i] / window->size);
    free(sums);
    return CLPLACE_OK;
}

clplace_status clp_window_shorten(clp_window *window, int64_t extent, bool counts)
{
    const int64_t signs = has_negative_weight(window) ? 2 : 1;
    const int64_t extents = counts && !window->weights ? PLAIN_SUM_EXTENTS : 2 * signs;
    if (extent == 0 || (window->size - 2) / extents < extent)
        return CLPLACE_OK;

    const int64_t period = period_of(window->mode, extent);
    clp_window shorter = {.size = signs * period, .before = period / 2, .mode = window->mode};
    if (period == 0) {
        const int64_t reach = extent + signs - 1;
        shorter.before = -equivalent_offset(-window->before, period, reach);
        shorter.size = shorter.before + 1 +
                       equivalent_offset(window->size - 1 - window->before, period, reach);
    }
    if (counts)
        CLP_TRY(merge_weights(&shorter, window, period, extent));
    free(window->weights);
    *window = shorter;
    return CLPLACE_OK;
}
