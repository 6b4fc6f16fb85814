/* Memory to measure with: an input of heights and an output, on the host and on one device. */
#ifndef CLP_MEASURE_TESTBED_H
#define CLP_MEASURE_TESTBED_H

#include "compute/engine.h"

typedef struct clp_testbed {
    clp_engine *engine;
    int64_t cells; /* of 4 bytes, in each array */
    float *input, *output;
    clp_storage *device_input, *device_output;
    int64_t filled_cells;
} clp_testbed;

/* As large as the device's memory allows. Ended with clp_testbed_close(), after a failure too. */
clplace_status clp_testbed_open(clp_testbed *bed, clp_engine *engine);
void clp_testbed_close(clp_testbed *bed);

/* Makes so many cells of the input hold heights, on the host and on the device. */
clplace_status clp_testbed_fill(clp_testbed *bed, int64_t cells);

/* The start of an array, as a row of floats. */
clp_view clp_testbed_row(float *host, clp_storage *storage, int64_t cells);

#endif
