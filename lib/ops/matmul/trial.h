/* What the trials of the two back ends share. */
#ifndef CLP_OPS_MATMUL_TRIAL_H
#define CLP_OPS_MATMUL_TRIAL_H

#include "compute/trial.h"
#include "ops/matmul/backend.h"

typedef clplace_status clp_backend_fn(const clp_products *products, clp_batch *batch);

/* Describes a stack of dense products, without buffers. A transposed factor is column-major. */
clp_products clp_trial_products(const clp_trial *trial, const int64_t sizes[3], int64_t count,
                                bool transposes_a, bool transposes_b);

/* Gives the products whole numbers, has the back end multiply them, and checks every result. */
clplace_status clp_products_try(clp_trial *trial, clp_products products, clp_backend_fn *enqueue);

/* Tries products of these rows, columns and terms with each factor in each order. */
clplace_status clp_products_try_each_order(clp_trial *trial, const int64_t sizes[3], int64_t count,
                                           clp_backend_fn *enqueue);

#endif
