/* NumPy's rules for the shapes in a matrix product. */
#ifndef CLP_OPS_MATMUL_SHAPE_H
#define CLP_OPS_MATMUL_SHAPE_H

#include "memory/view.h"

#include <clplace/matmul.h>

typedef struct clp_matmul_shapes {
    clp_view a, b; /* These are op(A) and op(B) as stacks of matrices, with the rank of `stack`. */
    clp_region stack; /* This is the shape of the results as a stack of matrices. */
    /* This is C's shape as the caller sees it, without the axes that vectors lack. */
    clp_region result;
} clp_matmul_shapes;

clplace_status clp_matmul_shapes_find(clp_matmul_shapes *shapes, const clp_view *a,
                                      const clp_view *b, const clplace_matmul_options *options);

/* Checks C's type and shape, and gives it the shape of the stack. */
clplace_status clp_matmul_shapes_fit(const clp_matmul_shapes *shapes, const clp_view *c,
                                     clp_view *stack);

/* Returns the view with its last two axes swapped. */
clp_view clp_matrix_transposed(const clp_view *view);

#endif
