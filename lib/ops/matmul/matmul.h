/* A matrix product as an operation. Its tiles are panels: some rows of A by some columns of B. */
#ifndef CLP_OPS_MATMUL_MATMUL_H
#define CLP_OPS_MATMUL_MATMUL_H

#include "compute/operation.h"
#include "device/discovery.h"
#include "ops/matmul/shape.h"

/* What changes while a product runs. */
typedef struct clp_matmul_state {
    /* Each device, by index, may switch once to the other back end. */
    atomic_bool has_switched[CLP_MAX_DEVICES];
    const char *_Atomic last_backend; /* This is NULL before the first tile. */
} clp_matmul_state;

typedef struct clp_matmul_request {
    clp_matmul_shapes shapes;
    clp_view c; /* This comes from clp_matmul_shapes_fit(). */
    double alpha, beta;
    clplace_backend backend;
    const clp_logger *logger;
    clp_matmul_state *state; /* The caller zeroes the state. */
} clp_matmul_request;

typedef struct clp_matmul {
    clp_operation operation;
    const clp_matmul_request *request;
    int64_t depth; /* Each sum has this many terms. It is 0 if alpha is 0. */
    /* If A or B is column-major, its operand has the last two axes swapped. */
    bool is_column_major[2];
} clp_matmul;

/* The request must outlive the operation, which needs no releasing. */
clp_matmul clp_matmul_prepare(const clp_matmul_request *request);

#endif
