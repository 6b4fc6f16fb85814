#include "check/trials/random.h"
#include "check/trials/workload.h"

#include "base/text.h"
#include "check/reference/arithmetic.h"
#include "check/reference/element.h"
#include "check/reference/sequence.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    ROWS = 66,
    COLUMNS = 35, /* With this size a GPU's last work-group is only partly filled. */
    COUNT = ROWS * COLUMNS,
    OUTPUT = 2
};

/* These continue the values of clplace_binary_op. */
enum {
    ABS = CLPLACE_MAXIMUM + 1,
    SQRT,
    CONVERT,
    FILL,
    OPERATIONS = FILL
};

static const char *const names[] = {"",        "add", "subtract", "multiply", "divide", "minimum",
                                    "maximum", "abs", "sqrt",     "convert",  "fill"};

/* Two operands and an output, each in C order. */
typedef struct arrays {
    clplace_type types[3];
    void *cells[3];
    clplace_array *wrapped[3];
} arrays;

/* No number drawn is subnormal or makes a subnormal result, since a GPU may flush those to zero. */
static long double draw_number(random_source *random)
{
    static const long double edges[] = {0,        1,         -1,  0.5L,    -2.5L,   127,
                                        INFINITY, -INFINITY, NAN, 0x1p31L, 0x1p63L, -0x1p63L};
    if (random_chance(random, 0.2))
        return RANDOM_PICK(random, edges);
    const long double digits = (long double)(random_bits(random) | 1ULL << 63) * 0x1p-64L;
    const int exponent = (int)random_scale(random, 1, 66) - 2;
    return ldexpl(random_chance(random, 0.5) ? digits : -digits, exponent);
}

static clplace_status make_arrays(arrays *all, random_source *random)
{
    for (int i = 0; i < 3; i++) {
        all->cells[i] = calloc(COUNT, clplace_type_size(all->types[i]));
        if (!all->cells[i])
            return clp_fail_host_memory();
        for (int k = 0; k < COUNT; k++)
            ref_store(all->types[i], all->cells[i], k, draw_number(random));
        CLP_TRY(clplace_array_wrap(all->cells[i], all->types[i], 2,
                                   (const int64_t[]){ROWS, COLUMNS}, NULL, &all->wrapped[i]));
    }
    return CLPLACE_OK;
}

static long double element(const arrays *all, int array, int index)
{
    return ref_load(all->types[array], all->cells[array], index);
}

static bool finish(arrays *all, const char *name, bool passed, trial_outcome *outcome)
{
    if (!passed)
        clp_text_append(outcome->problem, TRIAL_TEXT_SIZE, "; in %s of %s and %s to %s", name,
                        clplace_type_name(all->types[0]), clplace_type_name(all->types[1]),
                        clplace_type_name(all->types[OUTPUT]));
    for (int i = 0; i < 3; i++) {
        clplace_array_release(all->wrapped[i]);
        free(all->cells[i]);
    }
    return passed;
}

/* Whether the output is the rounding of something within `slack` of `wanted`. */
static bool expect(const arrays *all, int index, long double wanted, long double slack,
                   trial_outcome *outcome)
{
    const clplace_type type = all->types[OUTPUT];
    const long double got = element(all, OUTPUT, index);
    const long double margin = isfinite(wanted) ? slack : 0;
    if ((got >= ref_round(type, wanted - margin) && got <= ref_round(type, wanted + margin)) ||
        (isnan(got) && isnan(wanted)))
        return true;
    return workload_mismatch(outcome, index, got, ref_round(type, wanted));
}

/* A scalar, if there is one, is the right operand. Every type holds it. */
typedef struct calculation {
    int op;
    bool has_scalar;
    int64_t scalar;
} calculation;

static clplace_status calculate(const calculation *job, const arrays *all, clplace_runtime *runtime)
{
    const clplace_array *left = all->wrapped[0];
    clplace_array *output = all->wrapped[OUTPUT];
    const clplace_value right =
        job->has_scalar ? clplace_value_integer(job->scalar) : clplace_value_array(all->wrapped[1]);
    if (job->op == FILL)
        return clplace_fill(runtime, right, output, NULL, NULL);
    if (job->op == CONVERT)
        return clplace_convert(runtime, left, output, NULL, NULL);
    if (job->op >= ABS)
        return clplace_unary(runtime, job->op == ABS ? CLPLACE_ABS : CLPLACE_SQRT, left, output,
                             NULL, NULL);
    return clplace_binary(runtime, (clplace_binary_op)job->op, clplace_value_array(left), right,
                          output, NULL, NULL);
}

static long double calculated(const calculation *job, const arrays *all, int index)
{
    const long double a = element(all, 0, index);
    const long double b = job->has_scalar ? (long double)job->scalar : element(all, 1, index);
    if (job->op >= CONVERT)
        return job->op == FILL ? b : a;
    if (job->op >= ABS)
        return ref_unary(job->op == ABS ? CLPLACE_ABS : CLPLACE_SQRT, all->types, a);
    return ref_binary((clplace_binary_op)job->op, all->types, a, b);
}

/* Whether a GPU may be off by one unit in the last place in this calculation. */
static bool is_rough(const calculation *job, const clplace_type types[3])
{
    return (job->op == SQRT || (job->op == CLPLACE_DIVIDE && !ref_are_integers(types))) &&
           ref_computes_in_float(types);
}

bool workload_arithmetic(uint64_t seed, clplace_runtime *runtime, trial_outcome *outcome)
{
    random_source random = {seed};
    calculation job = {.op = 1 + (int)(seed % OPERATIONS)};
    job.has_scalar = job.op >= ABS || random_chance(&random, 0.25);
    job.scalar = random_between(&random, -100, 100);
    arrays all = {0};
    for (int i = 0; i < 3; i++)
        all.types[i] = seed < OPERATIONS
                           ? CLPLACE_FLOAT32
                           : (clplace_type)random_between(&random, CLPLACE_INT8, CLPLACE_FLOAT64);
    if (job.has_scalar)
        all.types[1] = CLPLACE_INT8;

    clplace_status status = make_arrays(&all, &random);
    if (status == CLPLACE_OK)
        status = calculate(&job, &all, runtime);
    bool passed = workload_begin_outcome(outcome, status);
    const long double slack = is_rough(&job, all.types) ? 1.5L * FLT_EPSILON : 0;
    for (int i = 0; passed && i < COUNT; i++) {
        const long double wanted = calculated(&job, &all, i);
        passed = expect(&all, i, wanted, slack * fabsl(wanted), outcome);
    }
    return finish(&all, names[job.op], passed, outcome);
}

static clplace_status convert_through(clplace_type type, const arrays *all,
                                      clplace_runtime *runtime)
{
    clplace_array *narrow = NULL;
    CLP_TRY(clplace_array_wrap(all->cells[1], type, 2, (const int64_t[]){ROWS, COLUMNS}, NULL,
                               &narrow));
    clplace_status status = clplace_convert(runtime, all->wrapped[0], narrow, NULL, NULL);
    if (status == CLPLACE_OK)
        status = clplace_convert(runtime, narrow, all->wrapped[OUTPUT], NULL, NULL);
    clplace_array_release(narrow);
    return status;
}

/* Rounds to nearest even. The value must not be subnormal in the type. */
static long double rounded_to_half(clplace_type type, long double value)
{
    if (value == 0 || !isfinite(value))
        return value;
    const int shift = (type == CLPLACE_FLOAT16 ? 10 : 7) - ilogbl(value);
    const long double rounded = ldexpl(rintl(ldexpl(value, shift)), -shift);
    return type == CLPLACE_FLOAT16 && fabsl(rounded) > 65504 ? rounded * INFINITY : rounded;
}

bool workload_halves(uint64_t seed, clplace_runtime *runtime, trial_outcome *outcome)
{
    random_source random = {seed};
    const clplace_type type = seed % 2 ? CLPLACE_BFLOAT16 : CLPLACE_FLOAT16;
    arrays all = {.types = {CLPLACE_FLOAT32, CLPLACE_UINT16, CLPLACE_FLOAT32}};
    clplace_status status = make_arrays(&all, &random);
    if (status == CLPLACE_OK)
        status = convert_through(type, &all, runtime);
    bool passed = workload_begin_outcome(outcome, status);
    for (int i = 0; passed && i < COUNT; i++)
        passed = expect(&all, i, rounded_to_half(type, element(&all, 0, i)), 0, outcome);
    return finish(&all, clplace_type_name(type), passed, outcome);
}

/* Each shape has COUNT cells. */
typedef struct permutation {
    int order[3];
    int64_t source_shape[3], shape[3];
} permutation;

static clplace_status copy_permuted(const arrays *all, const permutation *axes,
                                    clplace_runtime *runtime)
{
    enum {
        SOURCE,
        TARGET,
        HELD,
        VIEW,
        COPY,
        STAGES
    };
    const clplace_type type = all->types[0];
    clplace_array *made[STAGES] = {NULL};
    clplace_status status =
        clplace_array_wrap(all->cells[0], type, 3, axes->source_shape, NULL, &made[SOURCE]);
    if (status == CLPLACE_OK)
        status = clplace_array_wrap(all->cells[OUTPUT], type, 3, axes->shape, NULL, &made[TARGET]);
    if (status == CLPLACE_OK)
        status = clplace_array_upload(runtime, NULL, type, made[SOURCE], &made[HELD]);
    if (status == CLPLACE_OK)
        status = clplace_array_transpose(made[HELD], axes->order, &made[VIEW]);
    if (status == CLPLACE_OK)
        status = clplace_array_clone(made[VIEW], &made[COPY]);
    if (status == CLPLACE_OK)
        status = clplace_array_download(made[COPY], made[TARGET]);
    for (int i = 0; i < STAGES; i++)
        clplace_array_release(made[i]);
    return status;
}

static int source_index(const permutation *axes, int index)
{
    int64_t place[3];
    for (int axis = 2; axis >= 0; axis--) {
        place[axes->order[axis]] = index % axes->shape[axis];
        index /= (int)axes->shape[axis];
    }
    return (int)((place[0] * axes->source_shape[1] + place[1]) * axes->source_shape[2] + place[2]);
}

bool workload_view(uint64_t seed, clplace_runtime *runtime, trial_outcome *outcome)
{
    static const permutation permutations[] = {
        {{0, 2, 1}, {2, 33, 35}, {2, 35, 33}},
        {{2, 1, 0}, {35, 2, 33}, {33, 2, 35}},
        {{1, 0, 2}, {33, 2, 35}, {2, 33, 35}},
    };
    const permutation *axes = &permutations[seed % CLP_COUNT(permutations)];
    random_source random = {seed};
    const clplace_type type = (clplace_type)(CLPLACE_INT8 + seed % CLPLACE_FLOAT64);
    arrays all = {.types = {type, type, type}};
    clplace_status status = make_arrays(&all, &random);
    if (status == CLPLACE_OK)
        status = copy_permuted(&all, axes, runtime);
    bool passed = workload_begin_outcome(outcome, status);
    for (int i = 0; passed && i < COUNT; i++)
        passed = expect(&all, i, element(&all, 0, source_index(axes, i)), 0, outcome);
    return finish(&all, "a transposed copy", passed, outcome);
}

bool workload_random(uint64_t seed, clplace_runtime *runtime, trial_outcome *outcome)
{
    random_source random = {seed};
    const bool is_normal = seed % 2;
    ref_sequence numbers = {.type = seed / 2 % 2 ? CLPLACE_FLOAT64 : CLPLACE_FLOAT32};
    numbers.seed = random_bits(&random);
    numbers.stream = random_bits(&random);
    const double first = (float)(-10 * random_fraction(&random));
    const double second = (float)(1 + 10 * random_fraction(&random));
    arrays all = {.types = {numbers.type, numbers.type, numbers.type}};
    clplace_status status = make_arrays(&all, &random);
    if (status == CLPLACE_OK)
        status = (is_normal ? clplace_random_normal : clplace_random_uniform)(
            runtime, numbers.seed, numbers.stream, first, second, all.wrapped[OUTPUT], NULL, NULL);

    /* OpenCL allows log, sqrt and sinpi 3, 3 and 4 units in the last place, of a radius below 9. */
    const long double epsilon = numbers.type == CLPLACE_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
    const long double slack = 10 * epsilon * (9 * second - first);
    bool passed = workload_begin_outcome(outcome, status);
    for (int i = 0; passed && i < COUNT; i++)
        passed = is_normal
                     ? expect(&all, i, first + second * ref_normal(&numbers, i), slack, outcome)
                     : expect(&all, i, ref_uniform(&numbers, i, first, second), 0, outcome);
    return finish(&all, is_normal ? "normal numbers" : "uniform numbers", passed, outcome);
}
