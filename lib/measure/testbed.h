/* Memory to measure with: an input of heights and an output, on the host and on one device. */
#ifndef CLP_MEASURE_TESTBED_H
#define CLP_MEASURE_TESTBED_H

#include "compute/engine.h"

typedef struct clp_testbed {
    clp_engine *engine;
    int64_t cells; /* Each array has this many cells of 4 bytes. */
    float *input, *output;
    clp_storage *device_input, *device_output;
    int64_t filled_cells;
} clp_testbed;

/*
 * Allocates arrays as large as the device's memory allows. Call clp_testbed_close() afterwards,
 * even if this fails.
 */
clplace_status clp_testbed_open(clp_testbed *bed, clp_engine *engine);
void clp_testbed_close(clp_testbed *bed);

/* Fills the first `cells` cells of the input with heights, on the host and on the device. */
clplace_status clp_testbed_fill(clp_testbed *bed, int64_t cells);

/* Returns a view of the start of an array, as one row of floats. */
clp_view clp_testbed_row(float *host, clp_storage *storage, int64_t cells);

#endif
