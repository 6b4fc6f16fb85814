/* The trials of strided.cl and transpose_gpu.cl: a matrix of each element size is transposed. */
#include "compute/trial.h"
#include "compute/walk.h"

enum {
    COUNT = 1200
};

static clplace_status try_transposing(clp_trial *trial, clplace_type type, int64_t rows)
{
    const int64_t columns = COUNT / rows;
    double given[COUNT];
    double wanted[COUNT];
    for (int64_t i = 0; i < COUNT; i++)
        given[i] = wanted[i % columns * rows + i / columns] = -clp_trial_number(i);
    clp_trial_array source = {type, COUNT, NULL};
    clp_trial_array target = source;
    CLP_TRY(clp_trial_input(trial, &source, given));
    CLP_TRY(clp_trial_output(trial, &target));
    const clp_view stored = clp_view_dense(NULL, type, 2, (const int64_t[]){rows, columns});
    const clp_view from = clp_view_permuted(&stored, (const int[]){1, 0});
    const clp_view to = clp_view_dense(NULL, type, 2, from.shape);
    CLP_TRY(clp_copy_strided(&trial->batch, target.memory, &to, source.memory, &from));
    return clp_trial_expect(trial, &target, wanted, 0);
}

static clplace_status try_each_size(clp_trial *trial, int64_t rows)
{
    static const clplace_type types[] = {CLPLACE_INT8, CLPLACE_INT16, CLPLACE_INT32, CLPLACE_INT64};
    for (size_t i = 0; i < CLP_COUNT(types); i++)
        CLP_TRY(try_transposing(trial, types[i], rows));
    return CLPLACE_OK;
}

/* So few rows are too few for tiles. */
clplace_status clp_trial_strided(clp_trial *trial)
{
    return try_each_size(trial, 3);
}

clplace_status clp_trial_transpose(clp_trial *trial)
{
    return try_each_size(trial, 25);
}
