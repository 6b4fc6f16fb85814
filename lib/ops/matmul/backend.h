/* What a back end is given: one tile's products, in dense buffers on one device. */
#ifndef CLP_OPS_MATMUL_BACKEND_H
#define CLP_OPS_MATMUL_BACKEND_H

#include "base/region.h"
#include "cl/matmul/gemm_arguments.h"
#include "compute/batch.h"

/* target = alpha a b + beta addend. Rows and columns are at least 1. */
typedef struct clp_products {
    clplace_type type;
    clp_gemm layout; /* The back end fills in the units. */
    double alpha, beta;
    cl_mem a, b, addend, target; /* An operand that is not read is set to the target. */
} clp_products;

static inline int64_t clp_products_count(const clp_products *products)
{
    return clp_product(products->layout.stack_extents, (int)products->layout.stack_rank);
}

static inline clp_work clp_products_work(const clp_products *products)
{
    const double rows = (double)products->layout.rows;
    const double columns = (double)products->layout.columns;
    const double depth = (double)products->layout.depth;
    const double count = (double)clp_products_count(products);
    const double cells = (rows + columns) * depth + rows * columns * (products->beta != 0 ? 2 : 1);
    return (clp_work){.bytes = count * cells * (double)clplace_type_size(products->type),
                      .operations = count * rows * columns * depth};
}

/*
 * Returns the part of the products that adds up to `most` terms, from `first` on, to the sums of
 * the earlier terms.
 */
static inline clp_products clp_products_terms(const clp_products *products, int64_t first,
                                              int64_t most)
{
    clp_products part = *products;
    part.layout.depth = clp_min(most, products->layout.depth - first);
    part.layout.a.start += first * part.layout.a.depth_step;
    part.layout.b.start += first * part.layout.b.depth_step;
    if (first > 0) {
        part.beta = 1;
        part.addend = part.target;
    }
    return part;
}

clplace_status clp_native_enqueue(const clp_products *products, clp_batch *batch);

#endif
