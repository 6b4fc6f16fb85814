#include "matmul/product.h"

#include "base/region.h"
#include "check/trials/random.h"
#include "ops/matmul/clblast.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_TERMS_COMPARED = 1 << 25,
    GAP = 3,
    ALIGNMENT = 128
};

#define GAP_FILLER 77.0

/* op(A), op(B) or C, whichever way the library is told of it. Steps count cells. */
typedef struct matrices {
    bool is_double;
    int rank;
    int64_t shape[BATCH_RANK + 2], steps[BATCH_RANK + 2]; /* with 1 for an absent axis */
    int64_t first, size;
    void *memory, *cells;
} matrices;

static double get(const matrices *stack, int64_t at)
{
    return stack->is_double ? ((double *)stack->cells)[at] : ((float *)stack->cells)[at];
}

static void set(const matrices *stack, int64_t at, double value)
{
    if (stack->is_double)
        ((double *)stack->cells)[at] = value;
    else
        ((float *)stack->cells)[at] = (float)value;
}

static int64_t place(const matrices *stack, const int64_t *matrix, int64_t row, int64_t column)
{
    int64_t at =
        stack->first + row * stack->steps[BATCH_RANK] + column * stack->steps[BATCH_RANK + 1];
    for (int axis = 0; axis < BATCH_RANK; axis++)
        at += matrix[axis] % stack->shape[axis] * stack->steps[axis];
    return at;
}

static matrices lay_out(const int64_t *batch, int64_t rows, int64_t columns, storage kind)
{
    matrices stack = {.rank = 2, .shape = {[BATCH_RANK] = rows, columns}};
    const int fast = BATCH_RANK + (kind != COLUMN_MAJOR && kind != COLUMNS_APART);
    const int slow = 2 * BATCH_RANK + 1 - fast;
    stack.steps[fast] = 1;
    stack.steps[slow] = stack.shape[fast] + (kind == ROWS_APART || kind == COLUMNS_APART ? GAP : 0);
    stack.size = stack.steps[slow] * stack.shape[slow];
    for (int axis = BATCH_RANK - 1; axis >= 0; axis--) {
        stack.rank += batch[axis] > 0;
        stack.shape[axis] = clp_max(batch[axis], 1);
        stack.steps[axis] = stack.size;
        stack.size *= stack.shape[axis];
    }
    for (int axis = 0; kind == BACKWARDS && axis < BATCH_RANK + 2; axis++)
        stack.steps[axis] *= -1;
    stack.first = kind == BACKWARDS ? clp_max(stack.size - 1, 0) : 0;
    return stack;
}

/* Random cells, or NaN if they are not to be read. */
static void fill(matrices *stack, const product *job, uint64_t seed, bool is_read)
{
    stack->is_double = job->is_double;
    const size_t size = job->is_double ? sizeof(double) : sizeof(float);
    stack->memory = malloc((size_t)clp_max(stack->size, 1) * size + (job->shift ? ALIGNMENT : 0));
    ck_assert_ptr_nonnull(stack->memory);
    const uintptr_t skipped = job->shift ? (job->shift - (uintptr_t)stack->memory) % ALIGNMENT : 0;
    stack->cells = (char *)stack->memory + skipped;
    for (int64_t at = 0; at < stack->size; at++)
        set(stack, at, GAP_FILLER);
    random_source random = {seed};
    const int64_t columns = stack->shape[BATCH_RANK + 1];
    int64_t matrix[BATCH_RANK] = {0};
    do {
        for (int64_t i = 0; i < stack->shape[BATCH_RANK] * columns; i++)
            set(stack, place(stack, matrix, i / columns, i % columns),
                is_read ? random_fraction(&random) - 0.5 : NAN);
    } while (clp_index_next(matrix, stack->shape, BATCH_RANK));
}

static clplace_array *wrap(const matrices *stack, bool transposes)
{
    const clplace_type type = stack->is_double ? CLPLACE_FLOAT64 : CLPLACE_FLOAT32;
    const int64_t size = (int64_t)clplace_type_size(type);
    int64_t shape[BATCH_RANK + 2];
    int64_t strides[BATCH_RANK + 2];
    for (int axis = 0; axis < BATCH_RANK + 2; axis++) {
        const int from = transposes && axis >= BATCH_RANK ? 2 * BATCH_RANK + 1 - axis : axis;
        shape[axis] = stack->shape[from];
        strides[axis] = stack->steps[from] * size;
    }
    const int absent = BATCH_RANK + 2 - stack->rank;
    clplace_array *array = NULL;
    assert_ok(clplace_array_wrap((char *)stack->cells + stack->first * size, type, stack->rank,
                                 shape + absent, strides + absent, &array));
    return array;
}

/* Takes over `array`. */
static clplace_array *transposed(clplace_array *array)
{
    const int rank = clplace_array_rank(array);
    int order[CLPLACE_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        order[axis] = axis < rank - 2 ? axis : 2 * rank - 3 - axis;
    clplace_array *view = NULL;
    assert_ok(clplace_array_transpose(array, order, &view));
    clplace_array_release(array);
    return view;
}

static clplace_array *provide(clplace_runtime *runtime, const product *job, const matrices *stack,
                              bool transposes)
{
    if (!job->is_on_device)
        return wrap(stack, transposes);
    const bool is_column_major = stack->steps[BATCH_RANK] == 1;
    clplace_array *host = wrap(stack, is_column_major);
    clplace_array *held = NULL;
    assert_ok(clplace_array_upload(runtime, NULL, clplace_array_type(host), host, &held));
    clplace_array_release(host);
    return is_column_major == transposes ? held : transposed(held);
}

static void download(const clplace_array *held, const matrices *stack)
{
    clplace_array *host = wrap(stack, false);
    assert_ok(clplace_array_download(held, host));
    clplace_array_release(host);
}

typedef struct operands {
    product job;
    matrices a, b, c, old_c;
} operands;

static const char *describe(const product *job)
{
    return test_format("%" PRId64 "x%" PRId64 "x%" PRId64 ", float%d, alpha %g, beta %g, "
                       "transposes %d%d, storage %d%d%d, back end %d",
                       job->m, job->n, job->k, job->is_double ? 64 : 32, job->alpha, job->beta,
                       job->transpose_a, job->transpose_b, job->a_storage, job->b_storage,
                       job->c_storage, job->backend);
}

static double epsilon(const product *job)
{
    return job->is_double ? DBL_EPSILON : FLT_EPSILON;
}

/* The bound holds for any order of summation. */
static void compare_cell(const operands *all, const int64_t *matrix, int64_t row, int64_t column)
{
    const product *job = &all->job;
    const int64_t at = place(&all->c, matrix, row, column);
    long double exact = job->beta == 0 ? 0 : (long double)job->beta * get(&all->old_c, at);
    long double magnitude = fabsl(exact);
    const int64_t a = place(&all->a, matrix, row, 0);
    const int64_t b = place(&all->b, matrix, 0, column);
    for (int64_t k = 0; k < job->k && job->alpha != 0; k++) {
        const long double term = (long double)job->alpha *
                                 get(&all->a, a + k * all->a.steps[BATCH_RANK + 1]) *
                                 get(&all->b, b + k * all->b.steps[BATCH_RANK]);
        exact += term;
        magnitude += fabsl(term);
    }
    const double found = get(&all->c, at);
    if (!(fabsl(found - exact) <= (double)(job->k + 4) * epsilon(job) / 2 * magnitude))
        ck_abort_msg("%s: cell (%" PRId64 ", %" PRId64 ") is %.17g, not %.17Lg", describe(job), row,
                     column, found, exact);
}

static long double *times_vector(const matrices *stack, const int64_t *matrix, const long double *x)
{
    long double *y = test_alloc((size_t)stack->shape[BATCH_RANK] * sizeof *y);
    for (int64_t row = 0; row < stack->shape[BATCH_RANK]; row++) {
        const int64_t first = place(stack, matrix, row, 0);
        for (int64_t i = 0; i < stack->shape[BATCH_RANK + 1]; i++)
            y[row] += get(stack, first + i * stack->steps[BATCH_RANK + 1]) * x[i];
    }
    return y;
}

/* Rounding errors add up as a random walk over n k terms, each near sqrt(k) epsilon at most. */
static void compare_residual(const operands *all, const int64_t *matrix)
{
    const product *job = &all->job;
    random_source random = {4};
    long double *x = test_alloc((size_t)job->n * sizeof *x);
    for (int64_t i = 0; i < job->n; i++)
        x[i] = random_chance(&random, 0.5) ? 1 : -1;
    const long double *abx = times_vector(&all->a, matrix, times_vector(&all->b, matrix, x));
    const long double *cx = times_vector(&all->c, matrix, x);
    const long double *old = times_vector(&all->old_c, matrix, x);
    const double bound = sqrt((double)job->n) * (double)job->k * epsilon(job) / 4;
    for (int64_t row = 0; row < job->m; row++) {
        const long double exact =
            job->alpha * abx[row] + (job->beta == 0 ? 0 : job->beta * old[row]);
        if (!(fabsl(cx[row] - exact) <= bound))
            ck_abort_msg("%s: row %" PRId64 " has the residual %Lg", describe(job), row,
                         cx[row] - exact);
    }
}

static void compare(const operands *all)
{
    const product *job = &all->job;
    const bool is_large = job->m * job->n * job->k > MOST_TERMS_COMPARED;
    int64_t matrix[BATCH_RANK] = {0};
    do {
        if (is_large)
            compare_residual(all, matrix);
        for (int64_t i = 0; !is_large && i < job->m * job->n; i++)
            compare_cell(all, matrix, i / job->n, i % job->n);
    } while (clp_index_next(matrix, all->c.shape, BATCH_RANK));
    for (int64_t at = 0; at < all->c.size; at++) {
        if (get(&all->old_c, at) == GAP_FILLER && get(&all->c, at) != GAP_FILLER)
            ck_abort_msg("%s: a gap in C was written", describe(job));
    }
}

static operands make_operands(product job)
{
    if (!job.is_scaled)
        job.alpha = 1;
    int64_t batch[BATCH_RANK];
    for (int axis = 0; axis < BATCH_RANK; axis++)
        batch[axis] = clp_max(job.a_batch[axis], job.b_batch[axis]);
    operands all = {.job = job,
                    .a = lay_out(job.a_batch, job.m, job.k, job.a_storage),
                    .b = lay_out(job.b_batch, job.k, job.n, job.b_storage),
                    .c = lay_out(batch, job.m, job.n, job.c_storage)};
    all.old_c = all.c;
    fill(&all.a, &job, 1, job.alpha != 0);
    fill(&all.b, &job, 2, job.alpha != 0);
    fill(&all.c, &job, 3, job.beta != 0);
    fill(&all.old_c, &job, 3, job.beta != 0);
    return all;
}

clplace_report product_check(clplace_runtime *runtime, product job)
{
    const operands all = make_operands(job);
    clplace_array *arrays[] = {provide(runtime, &job, &all.a, job.transpose_a),
                               provide(runtime, &job, &all.b, job.transpose_b),
                               provide(runtime, &job, &all.c, false)};
    clplace_matmul_options options = clplace_matmul_options_default();
    options.transpose_a = job.transpose_a;
    options.transpose_b = job.transpose_b;
    options.backend = job.backend;
    options.device = job.device;
    options.split = job.split;
    clplace_report report = clplace_report_default();
    if (clplace_matmul(runtime, all.job.alpha, arrays[0], arrays[1], job.beta, arrays[2], &options,
                       &report) != CLPLACE_OK)
        ck_abort_msg("%s: %s", describe(&all.job), clplace_error_message());
    if (job.is_on_device)
        download(arrays[2], &all.c);
    compare(&all);

    for (size_t i = 0; i < CLP_COUNT(arrays); i++)
        clplace_array_release(arrays[i]);
    free(all.a.memory);
    free(all.b.memory);
    free(all.c.memory);
    free(all.old_c.memory);
    return report;
}

static void draw_batches(product *job, random_source *random)
{
    const int64_t a_rank = random_between(random, 0, BATCH_RANK);
    const int64_t b_rank = random_between(random, 0, BATCH_RANK);
    for (int axis = 0; axis < BATCH_RANK; axis++) {
        const int64_t extent = random_between(random, 1, 3);
        if (axis >= BATCH_RANK - a_rank)
            job->a_batch[axis] = random_chance(random, 0.3) ? 1 : extent;
        if (axis >= BATCH_RANK - b_rank)
            job->b_batch[axis] = random_chance(random, 0.3) ? 1 : extent;
    }
}

product product_draw(uint64_t seed, int64_t longest)
{
    static const double scales[] = {1, 0, -0.75, 2, 1.25};
    random_source random = {seed};
    product job = {.is_scaled = true};
    const bool is_batched = random_chance(&random, 0.4);
    int64_t *const sides[] = {&job.m, &job.n, &job.k};
    for (size_t i = 0; i < CLP_COUNT(sides); i++)
        *sides[i] = random_scale(&random, 1, is_batched ? longest / 4 : longest);
    if (is_batched)
        draw_batches(&job, &random);
    job.is_double = random_chance(&random, 0.5);
    job.alpha = random_chance(&random, 0.5) ? 1 : RANDOM_PICK(&random, scales);
    job.beta = random_chance(&random, 0.3) ? 0 : RANDOM_PICK(&random, scales);
    job.transpose_a = random_chance(&random, 0.5);
    job.transpose_b = random_chance(&random, 0.5);
    job.a_storage = (storage)random_between(&random, 0, STORAGES - 1);
    job.b_storage = (storage)random_between(&random, 0, STORAGES - 1);
    job.c_storage = (storage)random_between(&random, 0, STORAGES - 1);
    return job;
}

void product_check_ragged(clplace_runtime *runtime, clplace_backend backend)
{
    static const int64_t shapes[][3] = {
        {1, 1, 1},  {33, 17, 65}, {5, 7, 0}, {1, 70, 37}, {70, 1, 37},
        {9, 40, 1}, {1, 1, 300},  {0, 4, 3}, {4, 0, 3},
    };
    for (size_t i = 0; i < CLP_COUNT(shapes); i++) {
        for (int choices = 0; choices < 16; choices++) {
            product job = {.m = shapes[i][0], .n = shapes[i][1], .k = shapes[i][2]};
            job.backend = backend;
            job.is_double = choices & 1;
            job.is_scaled = choices & 2;
            job.alpha = -1.5;
            job.beta = job.is_scaled ? 0.25 : 0;
            job.transpose_a = choices & 4;
            job.transpose_b = choices & 8;
            job.a_storage = job.transpose_a ? COLUMN_MAJOR : ROW_MAJOR;
            job.b_storage = job.transpose_b ? COLUMN_MAJOR : ROW_MAJOR;
            product_check(runtime, job);
        }
    }
}

void product_require_clblast(void)
{
    if (!clp_has_clblast)
        test_skip("this build lacks CLBlast");
    /* CLBlast crashes under that method of PoCL 6.0, and needs none but the usual one. */
    unsetenv("CLPLACE_TEST_GPU_METHOD");
}
