/* The warm-up tests a device afresh, and builds and tries the commonest programs on it. */
#ifndef CLP_MEASURE_WARM_H
#define CLP_MEASURE_WARM_H

#include <clplace/runtime.h>

struct clp_device;

/* A failure's message says what is wrong with the device, or with the helper program. */
clplace_status clp_warm_device(clplace_runtime *runtime, struct clp_device *device, double seconds);

#endif
