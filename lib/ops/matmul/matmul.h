/* A matrix product as an operation. Its tiles are panels: some rows of A by some columns of B. */
#ifndef CLP_OPS_MATMUL_MATMUL_H
#define CLP_OPS_MATMUL_MATMUL_H

#include "compute/operation.h"
#include "device/discovery.h"
#include "ops/matmul/shape.h"

/* What changes while a product runs. */
typedef struct clp_matmul_course {
    atomic_bool has_switched[CLP_MAX_DEVICES]; /* to the other back end, by device index */
    const char *_Atomic last_backend;          /* NULL before the first tile */
} clp_matmul_course;

typedef struct clp_matmul_request {
    clp_matmul_shapes shapes;
    clp_view c; /* from clp_matmul_shapes_fit() */
    double alpha, beta;
    clplace_backend backend;
    const clp_logger *logger;
    clp_matmul_course *course; /* starts as zeros */
} clp_matmul_request;

typedef struct clp_matmul {
    clp_operation operation;
    const clp_matmul_request *request;
    int64_t depth;           /* terms in each sum; 0 if alpha is */
    bool is_column_major[2]; /* of A and B, whose operands then have the last two axes swapped */
} clp_matmul;

/* The request must outlive the operation, which needs no releasing. */
clp_matmul clp_matmul_prepare(const clp_matmul_request *request);

#endif
