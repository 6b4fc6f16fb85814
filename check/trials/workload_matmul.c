/*
 * Products of whole numbers whose sums stay exact in any order. One factor uses more bits than
 * half precision has, so a device that computes in less than it should is found out.
 */
#include "check/trials/random.h"
#include "check/trials/workload.h"

#include "base/text.h"
#include "check/reference/element.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    A,
    B,
    C,
    OLD_C,
    MATRICES
};

/*
 * Each shape gives matrices, rows, columns and terms. They cover ragged tiles, a batch, both kinds
 * of vector and a long sum.
 */
static const int64_t shapes[][4] = {
    {1, 67, 131, 9}, {3, 5, 7, 19}, {1, 1, 133, 21}, {1, 11, 1, 133}, {1, 1, 3, 1100},
};

typedef struct product {
    clplace_type type;
    int64_t count, rows, columns, depth;
    double alpha, beta;
    clplace_matmul_options options;
    void *cells[MATRICES];
} product;

static product draw_product(uint64_t seed, random_source *random)
{
    const int64_t *shape = shapes[seed % CLP_COUNT(shapes)];
    product job = {seed / CLP_COUNT(shapes) % 2 ? CLPLACE_FLOAT64 : CLPLACE_FLOAT32,
                   .count = shape[0],
                   .rows = shape[1],
                   .columns = shape[2],
                   .depth = shape[3],
                   .options = clplace_matmul_options_default()};
    job.alpha = random_chance(random, 0.5) ? 1 : -0.5;
    job.beta = random_chance(random, 0.5) ? 0 : 2;
    job.options.transpose_a = random_chance(random, 0.5);
    job.options.transpose_b = random_chance(random, 0.5);
    return job;
}

static clplace_status make_matrix(product *job, int which, random_source *random,
                                  clplace_array **array)
{
    const bool is_transposed =
        which == A ? job->options.transpose_a : which == B && job->options.transpose_b;
    int64_t shape[] = {job->count, 0, 0};
    shape[1 + is_transposed] = which == B ? job->depth : job->rows;
    shape[2 - is_transposed] = which == A ? job->depth : job->columns;
    const int64_t count = ref_cell_count(3, shape);
    const int64_t largest = which != A ? 1 : job->type == CLPLACE_FLOAT32 ? 1 << 13 : 1LL << 42;
    job->cells[which] = calloc((size_t)count, clplace_type_size(job->type));
    if (!job->cells[which])
        return clp_fail_host_memory();
    for (int64_t i = 0; i < count; i++)
        ref_store(job->type, job->cells[which], i,
                  which == OLD_C ? ref_load(job->type, job->cells[C], i)
                                 : (long double)random_between(random, -largest, largest));
    return clplace_array_wrap(job->cells[which], job->type, 3, shape, NULL, array);
}

static long double expected_at(const product *job, int64_t index)
{
    const int64_t matrix = index / job->columns / job->rows;
    const int64_t row = index / job->columns % job->rows;
    const int64_t column = index % job->columns;
    long double sum = 0;
    for (int64_t k = 0; k < job->depth; k++) {
        const int64_t a = job->options.transpose_a ? k * job->rows + row : row * job->depth + k;
        const int64_t b =
            job->options.transpose_b ? column * job->depth + k : k * job->columns + column;
        sum += ref_load(job->type, job->cells[A], matrix * job->rows * job->depth + a) *
               ref_load(job->type, job->cells[B], matrix * job->columns * job->depth + b);
    }
    return job->alpha * sum + job->beta * ref_load(job->type, job->cells[OLD_C], index);
}

static bool judge(const product *job, trial_outcome *outcome)
{
    for (int64_t i = 0; i < job->count * job->rows * job->columns; i++) {
        const long double got = ref_load(job->type, job->cells[C], i);
        if (got != expected_at(job, i))
            return workload_mismatch(outcome, i, got, expected_at(job, i));
    }
    return true;
}

static bool check_product(clplace_backend backend, uint64_t seed, clplace_runtime *runtime,
                          trial_outcome *outcome)
{
    random_source random = {seed};
    product job = draw_product(seed, &random);
    job.options.backend = backend;
    clplace_array *arrays[MATRICES] = {NULL};
    clplace_status status = CLPLACE_OK;
    for (int i = 0; i < MATRICES && status == CLPLACE_OK; i++)
        status = make_matrix(&job, i, &random, &arrays[i]);
    if (status == CLPLACE_OK)
        status = clplace_matmul(runtime, job.alpha, arrays[A], arrays[B], job.beta, arrays[C],
                                &job.options, NULL);
    const bool passed = workload_begin_outcome(outcome, status) && judge(&job, outcome);
    if (!passed)
        clp_text_append(outcome->problem, TRIAL_TEXT_SIZE,
                        "; in %" PRId64 " %s products of %" PRId64 "x%" PRId64 "x%" PRId64
                        ", alpha %g, beta %g, transposes %d%d",
                        job.count, clplace_type_name(job.type), job.rows, job.columns, job.depth,
                        job.alpha, job.beta, job.options.transpose_a, job.options.transpose_b);
    for (int i = 0; i < MATRICES; i++) {
        clplace_array_release(arrays[i]);
        free(job.cells[i]);
    }
    return passed;
}

bool workload_native_matmul(uint64_t seed, clplace_runtime *runtime, trial_outcome *outcome)
{
    return check_product(CLPLACE_BACKEND_NATIVE, seed, runtime, outcome);
}

bool workload_clblast_matmul(uint64_t seed, clplace_runtime *runtime, trial_outcome *outcome)
{
    return check_product(CLPLACE_BACKEND_CLBLAST, seed, runtime, outcome);
}
