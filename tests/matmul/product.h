/* Products of seeded random matrices, checked against a plain reference. */
#ifndef MATMUL_PRODUCT_H
#define MATMUL_PRODUCT_H

#include "support/support.h"

#include <clplace/clplace.h>

typedef enum storage {
    ROW_MAJOR,
    COLUMN_MAJOR,
    ROWS_APART,    /* with gaps, which must keep their contents */
    COLUMNS_APART, /* likewise */
    BACKWARDS,     /* negative strides */
    STORAGES
} storage;

enum {
    BATCH_RANK = 3
};

/* Zero gives float32, alpha 1, beta 0, row-major arrays and the automatic back end. */
typedef struct product {
    int64_t m, n, k;
    int64_t a_batch[BATCH_RANK], b_batch[BATCH_RANK]; /* slowest first; leading zeros: no axis */
    bool is_double;
    bool is_scaled; /* alpha and beta apply */
    double alpha, beta;
    bool transpose_a, transpose_b;
    storage a_storage, b_storage, c_storage;
    clplace_backend backend;
    const char *device;
    clplace_split split;
    bool is_on_device; /* column-major storage is then a view of a device array */
    int shift;         /* bytes from a multiple of 128 to each matrix; 0: wherever malloc puts it */
} product;

/*
 * Fails the test unless the result is right. With beta 0, C starts as NaN. A small product is
 * compared cell by cell, and a large one by its residual on a random vector.
 */
clplace_report product_check(clplace_runtime *runtime, product job);

/* Sides from 1 to `longest`, and any type, scaling, storage and batch. */
product product_draw(uint64_t seed, int64_t longest);

/* The ragged shapes, each in both types, plain and scaled, and with every transposition. */
void product_check_ragged(clplace_runtime *runtime, clplace_backend backend);

/* Skips the test in a build without CLBlast. */
void product_require_clblast(void);

#endif
