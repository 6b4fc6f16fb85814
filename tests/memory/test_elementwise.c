#include "check/reference/arithmetic.h"
#include "check/reference/element.h"
#include "memory/arrays.h"

#include <math.h>

/* Each is rounded to the type under test, so the large ones become its limits. */
static const long double samples[] = {0,
                                      1,
                                      -1,
                                      2,
                                      -2,
                                      3,
                                      7,
                                      -7,
                                      0.5L,
                                      1.5L,
                                      -2.5L,
                                      100,
                                      255,
                                      -32768,
                                      65535,
                                      16777217,
                                      0x1p31L,
                                      0x1p32L + 1,
                                      1e-40L,
                                      1e-46L,
                                      1e300L,
                                      -1e300L,
                                      INFINITY,
                                      -INFINITY,
                                      NAN,
                                      0x1p63L,
                                      0x1p53L + 1,
                                      0x1p60L + 0x1p36L + 1,
                                      0x1.ffffffp127L,
                                      0x1p-150L,
                                      0x3p-150L,
                                      0x1.000003p0L};

enum {
    SAMPLES = CLP_COUNT(samples),
    PAIRS = SAMPLES * SAMPLES
};

/* Every pair of samples, as the left operand's array or the right one's. */
static clplace_array *pairs(clplace_type type, bool is_left)
{
    void *data = test_alloc(PAIRS * clplace_type_size(type));
    for (int i = 0; i < PAIRS; i++)
        ref_store(type, data, i, samples[is_left ? i / SAMPLES : i % SAMPLES]);
    return test_wrap(data, type, SHAPE(SAMPLES, SAMPLES));
}

static bool is_stored(clplace_type type, const void *data, int index, long double value)
{
    const long double got = ref_load(type, data, index);
    return got == ref_round(type, value) || (isnan(got) && isnan(value));
}

START_TEST(arithmetic_follows_the_rules_in_every_mix_of_types)
{
    clplace_runtime *runtime = test_runtime(test_schedule(_i), NULL);
    for (int mix = 0; mix < 1000; mix += _i ? 7 : 1) {
        const clplace_type types[] = {1 + mix % 10, 1 + mix / 10 % 10, 1 + mix / 100};
        const clplace_array *left = pairs(types[0], true);
        const clplace_array *right = pairs(types[1], false);
        const void *a = test_elements(left);
        const void *b = test_elements(right);
        int64_t got[PAIRS];
        clplace_array *output = test_wrap(got, types[2], SHAPE(SAMPLES, SAMPLES));
        for (clplace_binary_op op = CLPLACE_ADD; op <= CLPLACE_MAXIMUM; op++) {
            assert_ok(clplace_binary(runtime, op, clplace_value_array(left),
                                     clplace_value_array(right), output, NULL, NULL));
            for (int i = 0; i < PAIRS; i++) {
                const long double x = ref_load(types[0], a, i);
                const long double y = ref_load(types[1], b, i);
                if (!is_stored(types[2], got, i, ref_binary(op, types, x, y)))
                    ck_abort_msg("types %d, op %d of %.21Lg and %.21Lg gives %.21Lg", mix, op, x, y,
                                 ref_load(types[2], got, i));
            }
        }
        test_release_arrays(NULL);
    }
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_hypotenuse_is_right_over_the_whole_range)
{
    clplace_runtime *runtime = test_runtime(test_schedule(_i % 2), NULL);
    const clplace_type type = _i < 2 ? CLPLACE_FLOAT32 : CLPLACE_FLOAT64;
    const clplace_array *left = pairs(type, true);
    const clplace_array *right = pairs(type, false);
    const void *a = test_elements(left);
    const void *b = test_elements(right);
    int64_t got[PAIRS];
    assert_ok(clplace_binary(runtime, CLPLACE_HYPOT, clplace_value_array(left),
                             clplace_value_array(right),
                             test_wrap(got, type, SHAPE(SAMPLES, SAMPLES)), NULL, NULL));
    for (int i = 0; i < PAIRS; i++) {
        const long double x = ref_load(type, a, i);
        const long double y = ref_load(type, b, i);
        const long double right_value = ref_round(type, sqrtl(x * x + y * y));
        const bool is_beside = isfinite(right_value) && right_value > 0 &&
                               (is_stored(type, got, i, ref_next(type, right_value, -1)) ||
                                is_stored(type, got, i, ref_next(type, right_value, 1)));
        ck_assert_msg(is_beside || is_stored(type, got, i, right_value), "%Lg and %Lg", x, y);
    }
    test_release_arrays(runtime);
}
END_TEST

START_TEST(conversions_round_once_and_saturate)
{
    clplace_runtime *runtime = test_runtime(test_schedule(_i), NULL);
    for (int mix = 0; mix < 100; mix++) {
        const clplace_type from = 1 + mix % 10;
        const clplace_type to = 1 + mix / 10;
        const clplace_array *input = pairs(from, false);
        clplace_array *converted = NULL;
        assert_ok(clplace_array_upload(runtime, NULL, to, input, &converted));
        const void *given = test_elements(input);
        const void *got = test_elements(test_keep(converted));
        for (int i = 0; i < SAMPLES; i++)
            ck_assert_msg(is_stored(to, got, i, ref_load(from, given, i)), "%d: sample %d", mix, i);
    }
    test_release_arrays(runtime);
}
END_TEST

START_TEST(fills_round_like_conversions)
{
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, NULL);
    for (clplace_type type = CLPLACE_INT8; type <= CLPLACE_FLOAT64; type++) {
        clplace_array *array = test_empty(runtime, type, SHAPE(1, 3));
        for (int i = 0; i < SAMPLES; i++) {
            const long double integer = ref_round(CLPLACE_INT64, samples[i]);
            assert_ok(
                clplace_fill(runtime, clplace_value_real((double)samples[i]), array, NULL, NULL));
            ck_assert(is_stored(type, test_elements(array), 2, (double)samples[i]));
            assert_ok(
                clplace_fill(runtime, clplace_value_integer((int64_t)integer), array, NULL, NULL));
            ck_assert(is_stored(type, test_elements(array), 2, integer));
        }
    }
    test_release_arrays(runtime);
}
END_TEST

START_TEST(scalars_and_unary_operations)
{
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, NULL);
    const int64_t *shape = SHAPE(1, 3);
    const clplace_array *input = test_wrap((int8_t[]){-128, 7, 5}, CLPLACE_INT8, shape);
    const clplace_value array = clplace_value_array(input);
    const struct {
        clplace_binary_op op;
        clplace_value left, right;
        int8_t results[3];
    } cases[] = {
        {CLPLACE_DIVIDE, array, clplace_value_integer(2), {-64, 4, 2}},
        {CLPLACE_DIVIDE, array, clplace_value_integer(0), {0, 0, 0}},
        {CLPLACE_DIVIDE, array, clplace_value_real(0), {-128, 127, 127}},
        {CLPLACE_SUBTRACT, clplace_value_integer(-3), array, {125, -10, -8}},
        {CLPLACE_MULTIPLY, array, clplace_value_real(0.5), {-64, 4, 2}},
        {CLPLACE_MULTIPLY, array, clplace_value_unsigned(UINT64_MAX), {-128, 127, 127}},
    };
    clplace_array *output = test_empty(runtime, CLPLACE_INT8, shape);
    for (size_t i = 0; i < CLP_COUNT(cases); i++) {
        assert_ok(clplace_binary(runtime, cases[i].op, cases[i].left, cases[i].right, output, NULL,
                                 NULL));
        assert_same_elements(output, test_wrap((void *)cases[i].results, CLPLACE_INT8, shape));
    }
    assert_ok(clplace_unary(runtime, CLPLACE_ABS, input, output, NULL, NULL));
    assert_same_elements(output, test_wrap((int8_t[]){127, 7, 5}, CLPLACE_INT8, shape));
    assert_ok(clplace_unary(runtime, CLPLACE_SQRT, input, output, NULL, NULL));
    assert_same_elements(output, test_wrap((int8_t[]){0, 3, 2}, CLPLACE_INT8, shape));
    assert_refused(clplace_binary(runtime, CLPLACE_HYPOT + 1, array, array, output, NULL, NULL),
                   CLPLACE_ERROR_ARGUMENT, "not a clplace_binary_op");
    test_release_arrays(runtime);
}
END_TEST

/* The zero counter and key, from the known answers of Philox's authors. */
START_TEST(uniform_numbers_are_philox)
{
    const uint64_t words[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, NULL);
    float floats[4];
    double doubles[2];
    assert_ok(clplace_random_uniform(runtime, 0, 0, 0, 1,
                                     test_wrap(floats, CLPLACE_FLOAT32, SHAPE(2, 2)), NULL, NULL));
    assert_ok(clplace_random_uniform(runtime, 0, 0, 0, 1,
                                     test_wrap(doubles, CLPLACE_FLOAT64, SHAPE(1, 2)), NULL, NULL));
    for (int i = 0; i < 4; i++)
        ck_assert(floats[i] == ldexp((double)(words[i] >> 8), -24));
    for (int i = 0; i < 2; i++)
        ck_assert(doubles[i] ==
                  ldexp((double)((words[2 * i + 1] << 32 | words[2 * i]) >> 11), -53));
    test_release_arrays(runtime);
}
END_TEST

START_TEST(uniform_numbers_ignore_schedule_tiles_and_strides)
{
    clplace_runtime *plain = test_runtime(CLPLACE_SCHEDULE_CPU, NULL);
    clplace_runtime *tiled = test_runtime(CLPLACE_SCHEDULE_GPU, "100");
    clplace_array *first = test_terrain(CLPLACE_FLOAT32, SHAPE(13, 37));
    clplace_array *second = test_transpose(test_terrain(CLPLACE_FLOAT32, SHAPE(37, 13)));
    assert_ok(clplace_random_uniform(plain, 1ULL << 40, 9, -3, 0.1, first, NULL, NULL));
    assert_ok(clplace_random_uniform(tiled, 1ULL << 40, 9, -3, 0.1, second, NULL, NULL));
    assert_same_elements(second, first);
    const float number = *(float *)test_elements(first);
    for (uint64_t i = 0; i < 2; i++) {
        assert_ok(
            clplace_random_uniform(plain, i << 40, 9 + (i << 40), -3, 0.1, first, NULL, NULL));
        ck_assert(*(float *)test_elements(first) != number);
    }
    assert_ok(clplace_random_uniform(plain, 1, 0, 1, 1 + 0x1p-23, first, NULL, NULL));
    assert_all_equal(first, 1);
    assert_refused(clplace_random_uniform(plain, 1, 0, 2, 2, first, NULL, NULL),
                   CLPLACE_ERROR_ARGUMENT, "low is 2 and high is 2");
    clplace_runtime_release(tiled);
    test_release_arrays(plain);
}
END_TEST

/* The bounds are five standard errors. */
START_TEST(normal_numbers_have_their_moments)
{
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, NULL);
    const clplace_type type = _i ? CLPLACE_FLOAT64 : CLPLACE_FLOAT32;
    const int count = 250000;
    clplace_array *array = test_empty(runtime, type, SHAPE(1, count));
    assert_ok(clplace_random_normal(runtime, 5, 0, 10, 2, array, NULL, NULL));
    const void *numbers = test_elements(array);
    double sums[4] = {0};
    for (int i = 0; i < count; i++) {
        const double z = ((double)ref_load(type, numbers, i) - 10) / 2;
        sums[0] += z;
        sums[1] += z * z;
        sums[2] += z * z * z * z;
        sums[3] += z * ((double)ref_load(type, numbers, (i + 1) % count) - 10) / 2;
    }
    ck_assert_double_eq_tol(sums[0] / count, 0, 0.01);
    ck_assert_double_eq_tol(sums[1] / count, 1, 0.015);
    ck_assert_double_eq_tol(sums[2] / count, 3, 0.1);
    ck_assert_double_eq_tol(sums[3] / count, 0, 0.01);
    test_release_arrays(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    add_schedule_test(tests, arithmetic_follows_the_rules_in_every_mix_of_types);
    tcase_add_loop_test(tests, a_hypotenuse_is_right_over_the_whole_range, 0, 4);
    add_schedule_test(tests, conversions_round_once_and_saturate);
    tcase_add_test(tests, fills_round_like_conversions);
    tcase_add_test(tests, scalars_and_unary_operations);
    tcase_add_test(tests, uniform_numbers_are_philox);
    tcase_add_test(tests, uniform_numbers_ignore_schedule_tiles_and_strides);
    tcase_add_loop_test(tests, normal_numbers_have_their_moments, 0, 2);
}
