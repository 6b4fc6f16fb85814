/* Judges a matrix product by the bound in docs/internals/matmul.md. */
#ifndef CHECK_REFERENCE_PRODUCT_H
#define CHECK_REFERENCE_PRODUCT_H

#include "check/reference/reference.h"

/* A is rows x depth and B is depth x columns, both in C order. */
typedef struct ref_product {
    clplace_type type;
    int64_t rows, columns, depth;
    const void *a, *b;
} ref_product;

/* Works as ref_compare() does, for a product. */
bool ref_product_compare(const ref_product *job, const void *c, int64_t samples,
                         ref_verdict *verdict);

#endif
