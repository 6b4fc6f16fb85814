/* What the host tells the matrix kernels. Both compilers read this file. */
#ifndef CLP_CL_GEMM_ARGUMENTS_H
#define CLP_CL_GEMM_ARGUMENTS_H

#include "cl/common/arguments.h"

enum {
    CLP_MAX_STACK_AXES = 6,
    CLP_MATVEC_PADDING = 4,
    CLP_MATVEC_COLUMNS = 32, /* columns that a GPU's work-group sums at once */
    CLP_MATVEC_ROWS = 8      /* rows of its matrix that matvec reads side by side */
};

/* Where the cells of A or B lie. One of `step` and `depth_step` is 1. */
typedef struct clp_factor {
    clp_field start;
    clp_field step;       /* to A's next row, or B's next column */
    clp_field depth_step; /* to the next term of the sum */
    clp_field stack_steps[CLP_MAX_STACK_AXES];
} clp_factor;

/* A stack of products. The results are dense, one after another. */
typedef struct clp_gemm {
    clp_field rows, columns, depth;
    clp_factor a, b;
    clp_field stack_rank;
    clp_field stack_extents[CLP_MAX_STACK_AXES]; /* fastest first */

    /* A work-group does one unit: `strip` columns of `band` rows of one result. */
    clp_field band, bands, strip, strips, first_unit;
} clp_gemm;

#endif
