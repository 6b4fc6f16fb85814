/* Timing one kind of work at growing sizes, within a budget. */
#ifndef CLP_MEASURE_SERIES_H
#define CLP_MEASURE_SERIES_H

#include "base/error.h"
#include "measure/fit.h"

#include <stdint.h>

typedef struct clp_series {
    clplace_sample samples[CLP_MOST_SAMPLES];
    int count;
} clp_series;

/* Does the work once, on about `cells` cells of 4 bytes. A sample without work skips that size. */
typedef clplace_status (*clp_measure_fn)(void *user, int64_t cells, clplace_sample *sample);

enum {
    CLP_FEWEST_CELLS = 1 << 12,
    CLP_MOST_CELLS = 1 << 24
};

/* Adds a sample for each size. It overruns `seconds` rather than collect too few samples. */
clplace_status clp_series_extend(clp_series *series, clp_measure_fn measure, void *user,
                                 int64_t most_cells, double seconds);

void clp_series_add(clp_series *series, clplace_sample sample);

#endif
