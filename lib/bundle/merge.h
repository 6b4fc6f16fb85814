/* Applies one update of an adapter, by the library's own conversions and matmul. */
#ifndef CLP_BUNDLE_MERGE_H
#define CLP_BUNDLE_MERGE_H

#include "bundle/adapter.h"

#include <clplace/report.h>
#include <clplace/runtime.h>

typedef struct clp_merge {
    clplace_runtime *runtime;
    const clp_adapter *adapter;
    const clp_update *update;
    const char *device;     /* a selector for the work on host arrays; NULL: the runtime's */
    clplace_report *report; /* Each call adds its work to this. */

    /* The product's factors as float32 matrices on the host, from the first use on. */
    clplace_array *left, *right;
} clp_merge;

/*
 * `rows` are those of the weight from `first_row` on, and the update must have been checked against
 * that weight. The result is a new array of their type and shape, complete and in their place.
 * It fails unless every element is finite.
 */
clplace_status clp_merge_rows(clp_merge *merge, const clplace_array *rows, int64_t first_row,
                              clplace_array **result);

void clp_merge_clear(clp_merge *merge);

#endif
