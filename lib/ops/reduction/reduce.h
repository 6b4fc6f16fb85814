/* A sum or an extreme along axes, as an operation. A tile holds all the elements of its results. */
#ifndef CLP_OPS_REDUCTION_REDUCE_H
#define CLP_OPS_REDUCTION_REDUCE_H

#include "compute/operation.h"

#include <clplace/reduce.h>

typedef struct clp_reduce {
    clp_operation operation;
    clplace_reduce_op op;
} clp_reduce;

/* Checks the request. An empty input with a result is a sum, and its caller must write the 0. */
clplace_status clp_reduce_prepare(clp_reduce *reduce, clplace_reduce_op op, const clp_view *input,
                                  const clp_view *output);

#endif
