/* The warm-up builds the commonest programs on a device, and checks what they give. */
#ifndef CLP_MEASURE_WARM_H
#define CLP_MEASURE_WARM_H

#include <clplace/runtime.h>

struct clp_device;

/* A failure's message says what is wrong with the device, or with the helper program. */
clplace_status clp_warm_device(clplace_runtime *runtime, struct clp_device *device, double seconds);

/* Runs the child's side of clp_warm_up_in_child(). `runtime` must name no helper program. */
clplace_status clp_warm_as_child(clplace_runtime *runtime, const char *identity);

#endif
