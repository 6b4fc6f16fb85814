#include "measure/series.h"

#include "base/clock.h"

#include <stdlib.h>

enum {
    GROWTH = 4,
    FEWEST_SIZES = 4,
    FEWEST_RUNS = 3,
    MOST_RUNS = 25
};

void clp_series_add(clp_series *series, clplace_sample sample)
{
    if (series->count < CLP_MOST_SAMPLES)
        series->samples[series->count++] = sample;
}

static int by_time(const void *a, const void *b)
{
    const double first = ((const clplace_sample *)a)->seconds;
    const double second = ((const clplace_sample *)b)->seconds;
    return (first > second) - (first < second);
}

/*
 * Repeats a measurement. Disturbances only ever add time, so one of the faster runs is taken as
 * typical.
 */
static clplace_status repeat(clp_measure_fn measure, void *user, int64_t cells, double seconds,
                             clplace_sample *typical, double *run_seconds)
{
    clplace_sample runs[MOST_RUNS];
    const double start = clp_clock_seconds();
    int count = 0;
    while (count < FEWEST_RUNS || (count < MOST_RUNS && clp_clock_seconds() - start < seconds))
        CLP_TRY(measure(user, cells, &runs[count++]));
    *run_seconds = (clp_clock_seconds() - start) / count;
    qsort(runs, (size_t)count, sizeof *runs, by_time);
    *typical = runs[(count - 1) / 3];
    return CLPLACE_OK;
}

clplace_status clp_series_extend(clp_series *series, clp_measure_fn measure, void *user,
                                 int64_t most_cells, double seconds)
{
    int sizes = 0;
    double run_seconds = 0;
    for (int64_t cells = CLP_FEWEST_CELLS; cells <= most_cells; cells *= GROWTH) {
        if (sizes >= FEWEST_SIZES && run_seconds * GROWTH * (1 + FEWEST_RUNS) > seconds)
            break;
        clplace_sample sample;
        /* A first, unrecorded run builds programs and touches memory. */
        CLP_TRY(measure(user, cells, &sample));
        if (sample.starts + sample.bytes == 0)
            continue;
        CLP_TRY(repeat(measure, user, cells, seconds / 4, &sample, &run_seconds));
        clp_series_add(series, sample);
        sizes++;
    }
    return CLPLACE_OK;
}
