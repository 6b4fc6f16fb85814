#include "ops/matmul/trial.h"

#include <math.h>
#include <stdlib.h>

enum {
    A,
    B,
    ADDEND,
    RESULT,
    MATRIX_COUNT
};

clp_products clp_trial_products(const clp_trial *trial, const int64_t sizes[3], int64_t count,
                                bool transposes_a, bool transposes_b)
{
    const int64_t rows = sizes[0];
    const int64_t columns = sizes[1];
    const int64_t depth = sizes[2];
    const clp_factor a = {0, transposes_a ? 1 : depth, transposes_a ? rows : 1, {rows * depth}};
    const clp_factor b = {
        0, transposes_b ? depth : 1, transposes_b ? 1 : columns, {columns * depth}};
    return (clp_products){clp_trial_cell_elements(trial),
                          {rows, columns, depth, a, b, count > 1, .stack_extents = {count}},
                          .alpha = 2,
                          .beta = 3};
}

static double factor_at(const double *cells, const clp_factor *factor, int64_t matrix, int64_t line,
                        int64_t term)
{
    return cells[matrix * factor->stack_steps[0] + line * factor->step + term * factor->depth_step];
}

/*
 * This is Freivalds's check, which costs no more than reading the matrices: both sides of the
 * product are multiplied by one vector. Every number is whole, so the two must be equal.
 */
static clplace_status check_matrix(clp_trial *trial, const clp_products *products,
                                   double *const cells[MATRIX_COUNT], int64_t matrix, double *sums)
{
    const clp_gemm *job = &products->layout;
    for (int64_t term = 0; term < job->depth; term++) {
        sums[term] = 0;
        for (int64_t j = 0; j < job->columns; j++)
            sums[term] += factor_at(cells[B], &job->b, matrix, j, term) * clp_trial_number(j);
    }
    for (int64_t i = 0; i < job->rows; i++) {
        const int64_t row = matrix * job->rows + i;
        double wanted = 0;
        double got = 0;
        for (int64_t term = 0; term < job->depth; term++)
            wanted += products->alpha * factor_at(cells[A], &job->a, matrix, i, term) * sums[term];
        for (int64_t j = 0; j < job->columns; j++) {
            wanted += products->beta * cells[ADDEND][row * job->columns + j] * clp_trial_number(j);
            got += cells[RESULT][row * job->columns + j] * clp_trial_number(j);
        }
        CLP_TRY(clp_trial_compare(trial, row, got, wanted, 0));
    }
    return CLPLACE_OK;
}

/* `memory` has room for the cells of all the arrays, and for one more row of A. */
static clplace_status multiply(clp_trial *trial, clp_products *products, clp_backend_fn *enqueue,
                               clp_trial_array arrays[MATRIX_COUNT], double *memory)
{
    double *cells[MATRIX_COUNT];
    for (int k = 0; k < MATRIX_COUNT; memory += arrays[k++].count) {
        cells[k] = memory;
        /* These are small enough for a float to hold the longest sum exactly. */
        for (int64_t i = 0; i < arrays[k].count && k != RESULT; i++)
            memory[i] = fmod(clp_trial_number(i + k), 5) + 1;
        CLP_TRY(k == RESULT ? clp_trial_output(trial, &arrays[k])
                            : clp_trial_input(trial, &arrays[k], memory));
    }
    products->a = arrays[A].memory;
    products->b = arrays[B].memory;
    products->addend = arrays[ADDEND].memory;
    products->target = arrays[RESULT].memory;
    CLP_TRY(enqueue(products, &trial->batch));
    CLP_TRY(clp_trial_read(trial, &arrays[RESULT], cells[RESULT]));
    for (int64_t matrix = 0; matrix < clp_products_count(products); matrix++)
        CLP_TRY(check_matrix(trial, products, cells, matrix, memory));
    return CLPLACE_OK;
}

clplace_status clp_products_try(clp_trial *trial, clp_products products, clp_backend_fn *enqueue)
{
    const clp_gemm *job = &products.layout;
    const int64_t count = clp_products_count(&products);
    const clp_trial_array result = {products.type, count * job->rows * job->columns, NULL};
    clp_trial_array arrays[MATRIX_COUNT] = {
        {products.type, count * job->rows * job->depth, NULL},
        {products.type, count * job->depth * job->columns, NULL},
        result,
        result};
    const int64_t total = arrays[A].count + arrays[B].count + 2 * result.count + job->depth;
    double *memory = calloc((size_t)total, sizeof *memory);
    const clplace_status status =
        memory ? multiply(trial, &products, enqueue, arrays, memory) : clp_fail_host_memory();
    free(memory);
    return status;
}

clplace_status clp_products_try_each_order(clp_trial *trial, const int64_t sizes[3], int64_t count,
                                           clp_backend_fn *enqueue)
{
    for (int order = 0; order < 4; order++)
        CLP_TRY(clp_products_try(
            trial, clp_trial_products(trial, sizes, count, order & 1, order & 2), enqueue));
    return CLPLACE_OK;
}

/* The result has whole tiles and ragged ones. */
clplace_status clp_trial_matmul(clp_trial *trial)
{
    return clp_products_try_each_order(trial, (const int64_t[]){70, 135, 19}, 1,
                                       clp_native_enqueue);
}

clplace_status clp_trial_matvec(clp_trial *trial)
{
    return clp_products_try_each_order(trial, (const int64_t[]){1, 37, 135}, 2, clp_native_enqueue);
}
