#include "check/reference/statistics.h"

#include <math.h>

static int64_t wanted_rank(const clplace_step *step, int64_t count, int64_t window_cells)
{
    if (step->op == CLPLACE_OP_MEDIAN)
        return count / 2;
    if (step->op == CLPLACE_OP_RANK)
        return step->rank * count / window_cells;
    /*
     * The product is in double, as in scipy. More digits would pick another cell where the product
     * is a whole number.
     */
    const double percent = step->percentile + (step->percentile < 0 ? 100 : 0);
    const int64_t rank = (int64_t)((double)count * percent / 100);
    return rank < count ? rank : count - 1;
}

/* Moves the values below `pivot`, or with `takes_equal` up to it, to the front, and counts them. */
static int64_t partition(long double *values, int64_t count, long double pivot, bool takes_equal)
{
    int64_t moved = 0;
    for (int64_t i = 0; i < count; i++) {
        const long double value = values[i];
        if (takes_equal ? value <= pivot : value < pivot) {
            values[i] = values[moved];
            values[moved++] = value;
        }
    }
    return moved;
}

long double ref_pick(const clplace_step *step, long double *values, int64_t count,
                     int64_t window_cells)
{
    for (int64_t rank = wanted_rank(step, count, window_cells);;) {
        const long double pivot = values[count / 2];
        const int64_t below = partition(values, count, pivot, false);
        if (rank < below) {
            count = below;
            continue;
        }
        const int64_t passed = below + partition(values + below, count - below, pivot, true);
        if (rank < passed)
            return pivot;
        values += passed;
        count -= passed;
        rank -= passed;
    }
}

/* Distances are measured from the first value, so that equal values give exactly 0. */
long double ref_deviation(const long double *values, int64_t count)
{
    long double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i] - values[0];
    long double squares = 0;
    for (int64_t i = 0; i < count; i++) {
        const long double distance = values[i] - values[0] - sum / (long double)count;
        squares += distance * distance;
    }
    return sqrtl(squares / (long double)count);
}

long double ref_range(const long double *values, int64_t count)
{
    long double lowest = INFINITY;
    long double highest = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        lowest = values[i] < lowest ? values[i] : lowest;
        highest = values[i] > highest ? values[i] : highest;
    }
    return highest - lowest;
}
