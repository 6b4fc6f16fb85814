/* Rules of docs/internals/filters.md that the error bound leaves open, or that random trials seldom
 * meet. */
#include "check/reference/element.h"
#include "support/filtering.h"

#include <float.h>
#include <math.h>

static clplace_runtime *runtime;

static void release_runtime(void)
{
    clplace_runtime_release(runtime);
}

START_TEST(ties_round_to_even)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    const int16_t cells[] = {0, 1, 2, 3, -4, -1, -2};
    const int16_t expected[] = {0, 0, 2, 2, 0, -2, -2};
    const trial attempt =
        test_row_trial(clplace_step_box(CLPLACE_OP_UNIFORM, 2), CLPLACE_INT16, cells, 7);
    assert_same_bytes(test_trial(&attempt, runtime), expected, sizeof expected);
}
END_TEST

/* The plane is tall enough for a GPU's stencil, which multiplies by the inverse of the count. */
START_TEST(the_mean_of_flat_whole_numbers_is_exact)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    float cells[16 * 16];
    for (int height = 1; height < 100; height++) {
        for (size_t i = 0; i < CLP_COUNT(cells); i++)
            cells[i] = (float)height;
        const clplace_step step = clplace_step_box(CLPLACE_OP_UNIFORM, 3 + height % 13);
        trial attempt = test_row_trial(step, CLPLACE_FLOAT32, cells, 16);
        attempt.job.rank = 2;
        attempt.job.shape[1] = 16;
        assert_same_bytes(test_trial(&attempt, runtime), cells, sizeof cells);
    }
}
END_TEST

/* As floats, all three residuals would round to a tie. */
START_TEST(a_residual_is_rounded_only_once)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    const float cells[] = {-1e-5F, 1000.5F, 1e-5F, 1001.5F, 1e-5F, 1e-5F, 1000.5F};
    const int16_t expected[] = {0, 1001, 0, 1001, 0, 0, 1000};
    trial attempt =
        test_row_trial((clplace_step)STEP(MINIMUM, .size = EACH(2)), CLPLACE_FLOAT32, cells, 7);
    attempt.job.output_type = CLPLACE_INT16;
    attempt.job.residual = true;
    assert_same_bytes(test_trial(&attempt, runtime), expected, sizeof expected);
}
END_TEST

START_TEST(integers_saturate)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    const double cells[] = {-INFINITY, -1e300, -0x1p63, -0.5, 0x1p63, 0x1p64, 1e300, INFINITY};
    trial attempt = test_row_trial(clplace_step_gaussian(0), CLPLACE_FLOAT64, cells, 8);
    for (clplace_type type = CLPLACE_INT8; type <= CLPLACE_UINT64; type++) {
        attempt.job.output_type = type;
        const void *output = test_trial(&attempt, runtime);
        ck_assert_ldouble_eq(ref_load(type, output, 1), ref_type_lowest(type));
        ck_assert_ldouble_eq(ref_load(type, output, 6), ref_type_highest(type));
    }
}
END_TEST

START_TEST(sigma_0_and_size_1_copy_every_bit)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    const clplace_step steps[] = {STEP(GAUSSIAN, .sigma = EACH(0)), STEP(UNIFORM, .size = EACH(1)),
                                  STEP(UNIFORM, .disk = 0), STEP(MAXIMUM, .size = EACH(1))};
    const int64_t integers[] = {INT64_MAX - 1, INT64_MIN + 1, (INT64_C(1) << 53) + 1};
    const float reals[] = {FLT_MAX, -0.0F, FLT_MIN, INFINITY};
    for (size_t i = 0; i < CLP_COUNT(steps); i++) {
        trial attempt = test_row_trial(steps[i], CLPLACE_INT64, integers, 3);
        assert_same_bytes(test_trial(&attempt, runtime), integers, sizeof integers);
        attempt = test_row_trial(steps[i], CLPLACE_FLOAT32, reals, 4);
        assert_same_bytes(test_trial(&attempt, runtime), reals, sizeof reals);
    }
}
END_TEST

START_TEST(a_valid_result_steps_aside_from_nodata)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    const int16_t cells[] = {-3, 0, 3};
    const int16_t nodata = 0;
    trial attempt =
        test_row_trial(clplace_step_box(CLPLACE_OP_UNIFORM, 3), CLPLACE_INT16, cells, 3);
    attempt.job.output_nodata = &nodata;
    const int16_t *output = test_trial(&attempt, runtime);
    ck_assert(output[1] == 1 || output[1] == -1);
}
END_TEST

START_TEST(an_unmarked_missing_integer_is_an_error)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    const float cells[] = {1, NAN, 3};
    trial attempt = test_row_trial(clplace_step_gaussian(1), CLPLACE_FLOAT32, cells, 3);
    attempt.job.output_type = CLPLACE_UINT8;
    trial_outcome outcome;
    trial_run(&attempt, runtime, &outcome);
    ck_assert_int_eq(outcome.status, CLPLACE_ERROR_ARGUMENT);
    assert_contains(clplace_error_message(), "nodata");
    ck_assert(outcome.is_memory_intact);
    trial_outcome_clear(&outcome);
}
END_TEST

/* The corner of the window weighs 1e-7 of its centre at 4 sigmas, and 1e-28 at 8. */
START_TEST(fill_reaches_the_corner_of_a_gaussian)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    enum {
        SIDE = 41
    };
    float cells[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        cells[i] = i == SIDE * SIDE / 2 ? 812.5F : NAN;
    trial attempt = test_row_trial(clplace_step_gaussian(2), CLPLACE_FLOAT32, cells, SIDE);
    attempt.job.rank = 2;
    attempt.job.shape[1] = SIDE;
    attempt.job.nan_policy = CLPLACE_NAN_FILL;
    test_trial(&attempt, runtime);
    attempt.job.steps[0].truncate = 8;
    test_trial(&attempt, runtime);
}
END_TEST

/* At 20 sigmas a weight is too small for a float, and at 50 for a double too. */
START_TEST(an_infinity_under_a_tiny_weight_stays_infinite)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    const float cells[120] = {[60] = INFINITY};
    trial attempt = test_row_trial(clplace_step_gaussian(1), CLPLACE_FLOAT32, cells, 120);
    attempt.job.steps[0].truncate = 20;
    test_trial(&attempt, runtime);
    attempt.job.steps[0].truncate = 50;
    test_trial(&attempt, runtime);
}
END_TEST

/* Every rounding error of a flat sum falls the same way, so they add up fastest there. */
START_TEST(long_sums_of_flat_data_keep_the_bound)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    const clplace_step steps[] = {
        STEP(UNIFORM, .size = EACH(700)),    STEP(UNIFORM, .size = EACH(50000)),
        STEP(UNIFORM, .disk = 2000),         STEP(GAUSSIAN, .sigma = EACH(90)),
        STEP(GAUSSIAN, .sigma = EACH(4000)), STEP(UNIFORM, .size = EACH(2000001)),
    };
    enum {
        LENGTH = 3000
    };
    void *cells = test_alloc(LENGTH * sizeof(double));
    for (clplace_type type = CLPLACE_FLOAT32; type <= CLPLACE_FLOAT64; type++) {
        for (int i = 0; i < LENGTH; i++)
            ref_store(type, cells, i, 1234.567L);
        for (size_t i = 0; i < CLP_COUNT(steps); i++) {
            trial attempt = test_row_trial(steps[i], type, cells, LENGTH);
            attempt.samples = 5;
            test_trial(&attempt, runtime);
        }
    }
}
END_TEST

START_TEST(empty_gives_empty)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    const int64_t shape[] = {3, 0, 2};
    clplace_array *array = NULL;
    assert_ok(clplace_array_wrap(NULL, CLPLACE_FLOAT32, 3, shape, NULL, &array));
    const clplace_step step = clplace_step_gaussian(2);
    assert_ok(clplace_filter(runtime, &step, 1, array, array, NULL, NULL));
    clplace_array_release(array);
}
END_TEST

START_TEST(a_footprint_may_have_any_type_and_strides)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    const double backwards[] = {-0.0, 9, 0, 9, 0.25};
    float cells[] = {4, 1, 9, 2, 7};
    const float expected[] = {4, 4, 1, 9, 2};
    clplace_array *footprint = NULL;
    clplace_array *array = NULL;
    assert_ok(clplace_array_wrap_const(&backwards[4], CLPLACE_FLOAT64, 1, (int64_t[]){3},
                                       (int64_t[]){-16}, &footprint));
    assert_ok(clplace_array_wrap(cells, CLPLACE_FLOAT32, 1, (int64_t[]){5}, NULL, &array));
    const clplace_step step = STEP(MAXIMUM, .footprint = footprint);
    assert_ok(clplace_filter(runtime, &step, 1, array, array, NULL, NULL));
    assert_same_bytes(cells, expected, sizeof expected);
    clplace_array_release(array);
    clplace_array_release(footprint);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release_runtime);
    add_schedule_test(tests, ties_round_to_even);
    add_schedule_test(tests, the_mean_of_flat_whole_numbers_is_exact);
    add_schedule_test(tests, a_residual_is_rounded_only_once);
    add_schedule_test(tests, integers_saturate);
    add_schedule_test(tests, sigma_0_and_size_1_copy_every_bit);
    add_schedule_test(tests, a_valid_result_steps_aside_from_nodata);
    add_schedule_test(tests, an_unmarked_missing_integer_is_an_error);
    add_schedule_test(tests, fill_reaches_the_corner_of_a_gaussian);
    add_schedule_test(tests, an_infinity_under_a_tiny_weight_stays_infinite);
    add_schedule_test(tests, long_sums_of_flat_data_keep_the_bound);
    add_schedule_test(tests, empty_gives_empty);
    add_schedule_test(tests, a_footprint_may_have_any_type_and_strides);
}
