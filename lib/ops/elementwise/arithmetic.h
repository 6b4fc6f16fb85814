/* Arithmetic, conversion and filling as operations. */
#ifndef CLP_OPS_ELEMENTWISE_ARITHMETIC_H
#define CLP_OPS_ELEMENTWISE_ARITHMETIC_H

#include "compute/walk.h"

#include <clplace/elementwise.h>

typedef struct clp_arithmetic {
    clp_operation operation;
    clp_arithmetic_job job; /* Its counts are filled in for each tile. */
    /* The kernel computes in this type: float32, float64, or int64 for exact integers. */
    clplace_type number;
} clp_arithmetic;

/* `op` is from cl/elementwise/element_jobs.h. If it has one operand, the second is the integer 0.
 */
void clp_arithmetic_prepare(clp_arithmetic *arithmetic, int op, const clplace_value operands[2],
                            const clp_view *output);

typedef struct clp_filling {
    clp_operation operation;
    unsigned char element[sizeof(int64_t)];
} clp_filling;

void clp_filling_prepare(clp_filling *filling, clplace_value scalar, const clp_view *output);

#endif
