/* Sums and extremes along axes. The arrays live as memory.h allows, and may overlap. */
#ifndef CLPLACE_REDUCE_H
#define CLPLACE_REDUCE_H

#include <clplace/elementwise.h>

CLPLACE_BEGIN_DECLS

/* Zero is no operation. The first three give NaN if an element is NaN. */
typedef enum clplace_reduce_op {
    CLPLACE_REDUCE_SUM = 1,
    CLPLACE_REDUCE_MIN = 2,
    CLPLACE_REDUCE_MAX = 3,
    CLPLACE_REDUCE_NANSUM = 4, /* NaN counts as 0 */
    CLPLACE_REDUCE_NANMIN = 5, /* this and the next give NaN only if every element is NaN */
    CLPLACE_REDUCE_NANMAX = 6
} clplace_reduce_op;

/*
 * `output` has the shape of `input`, but with an extent of 1 along the axes to reduce. It has the
 * input's type, except that a sum of signed integers is int64, and one of unsigned ones uint64.
 * Such a sum is exact modulo 2^64. A sum of reals is within 3e-5 (float32) or 1e-13 (float64) of
 * the sum of their magnitudes. No elements have the sum 0, and their extremes are refused.
 *
 * The elements of one result must fit a device. `options` and `report` may be NULL.
 */
CLPLACE_API clplace_status clplace_reduce(clplace_runtime *runtime, clplace_reduce_op op,
                                          const clplace_array *input, clplace_array *output,
                                          const clplace_elementwise_options *options,
                                          clplace_report *report);

CLPLACE_END_DECLS

#endif
