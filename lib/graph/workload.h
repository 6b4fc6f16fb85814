/* A sample call of an operation, for the commands that run or time it without a user's data. */
#ifndef CLP_GRAPH_WORKLOAD_H
#define CLP_GRAPH_WORKLOAD_H

#include "compute/work.h"

#include <clplace/array.h>

enum {
    CLP_FOR_WARM = 1 << 0,
    CLP_FOR_BENCH = 1 << 1,
    CLP_FOR_CALIBRATION = 1 << 2
};

typedef struct clp_workload {
    const char *parameter; /* This one is set, if it is not NULL. */
    const char *value;     /* For an array it is the shape, such as "1,151". */
    unsigned uses;
    /*
     * Calibration measures this family with it. A family needs workloads of different arithmetic
     * per byte, so that the fit can tell the two apart.
     */
    clp_family family;
    clplace_type type;  /* Without one it is float32. An integer type comes with a nodata. */
    const char *tuning; /* `clplace tune` times it for these sections, which commas separate. */
    /* On a GPU, its weights reach the kernel that is tuned only if one of them is 0. */
    bool needs_zero;
} clp_workload;

#endif
