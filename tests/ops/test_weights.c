/* Weights that random trials seldom draw: none, extreme ones, very many, and ones that cancel. */
#include "check/reference/element.h"
#include "support/filtering.h"

#include <float.h>
#include <math.h>

enum {
    SIDE = 6,
    CELLS = SIDE * SIDE
};

static clplace_runtime *runtime;

static void release_runtime(void)
{
    clplace_runtime_release(runtime);
}

static float *slope(void)
{
    float *cells = test_alloc(CELLS * sizeof *cells);
    for (int i = 0; i < CELLS; i++)
        cells[i] = 1234.5F + (float)i;
    return cells;
}

static trial square_trial(clplace_step step, const float *cells)
{
    trial attempt = test_row_trial(step, CLPLACE_FLOAT32, cells, SIDE);
    attempt.job.rank = 2;
    attempt.job.shape[1] = SIDE;
    return attempt;
}

static trial correlation(const float *cells, const double *weights, int64_t rows, int64_t columns)
{
    trial attempt = square_trial(clplace_step_default(CLPLACE_OP_CORRELATE), cells);
    attempt.job.footprints[0] = (ref_footprint){.weights = weights, .shape = {rows, columns}};
    return attempt;
}

START_TEST(weights_that_are_all_zero_give_zeros)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    static const double zeros[6];
    float *cells = slope();
    cells[3] = NAN;
    cells[20] = INFINITY;
    /* A first derivative of radius 0 has one weight, and that is 0. */
    const clplace_step step = STEP(GAUSSIAN, .sigma = PAIR(1, 0.1), .order = PAIR(0, 1),
                                   .mode = EACH(CLPLACE_MODE_CONSTANT), .cval = NAN);
    trial attempts[] = {correlation(cells, zeros, 2, 3), correlation(cells, zeros, 1, 5),
                        correlation(cells, zeros, 1, 1), square_trial(step, cells)};
    for (size_t i = 0; i < CLP_COUNT(attempts); i++) {
        attempts[i].job.nan_policy = CLPLACE_NAN_OMIT;
        const float *output = test_trial(&attempts[i], runtime);
        for (int cell = 0; cell < CELLS; cell++)
            ck_assert_float_eq(output[cell], 0);
    }
}
END_TEST

START_TEST(weights_of_extreme_size)
{
    static const struct {
        double weight;
        float cell;
    } pairs[] = {{1e60, 1e-25F},  {1e-60, 3e38F}, {1e17, 1e20F},      {1e-17, 1e-10F},
                 {1e300, 1e-30F}, {1e-320, 1},    {DBL_MAX / 16, -1}, {0.08, FLT_MAX}};
    runtime = test_runtime(test_schedule(_i), NULL);
    float *cells = slope();
    for (size_t i = 0; i < CLP_COUNT(pairs); i++) {
        const double w = pairs[i].weight;
        const double weights[] = {w, 2 * w, 4 * w, 5 * w};
        for (int cell = 0; cell < CELLS; cell++)
            cells[cell] = cell % 7 ? pairs[i].cell : NAN;
        for (int rows = 1; rows <= 2; rows++) {
            trial attempt = correlation(cells, weights, rows, 4 / rows);
            attempt.job.nan_policy = CLPLACE_NAN_FILL;
            test_trial(&attempt, runtime);
        }
    }
}
END_TEST

START_TEST(fill_rescales_a_tiny_weight_to_the_full_sum)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    float *cells = slope();
    cells[SIDE + 1] = NAN;
    trial attempt = correlation(cells, (const double[]){1e-100, 0, 0, 2}, 2, 2);
    attempt.job.nan_policy = CLPLACE_NAN_FILL;
    const float *output = test_trial(&attempt, runtime);
    ck_assert_float_eq(output[SIDE + 1], 2 * cells[0]);
}
END_TEST

/* The window is so long that the border puts the cell under weights of both signs. */
START_TEST(an_infinity_under_both_signs_is_missing)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    float *cells = slope();
    cells[0] = INFINITY;
    for (int64_t mode = 0; mode < CLPLACE_MODE_CONSTANT; mode++) {
        const clplace_step step =
            STEP(GAUSSIAN, .sigma = PAIR(0, 20), .order = EACH(2), .mode = EACH(mode));
        const trial attempt = square_trial(step, cells);
        ck_assert_float_nan(((const float *)test_trial(&attempt, runtime))[SIDE - 1]);
    }
}
END_TEST

START_TEST(an_infinite_border_under_both_signs_is_missing)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    const clplace_step step = STEP(GAUSSIAN, .sigma = EACH(0.4), .order = {3, {0, 2, 0}},
                                   .mode = {3, {CLPLACE_MODE_CONSTANT}}, .cval = INFINITY);
    trial attempt = square_trial(step, slope());
    attempt.job.rank = 3;
    memcpy(attempt.job.shape, (int64_t[]){2, 3, SIDE}, 3 * sizeof(int64_t));
    ck_assert_float_nan(*(const float *)test_trial(&attempt, runtime));
}
END_TEST

START_TEST(every_order_of_derivative)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    const double impulse[61] = {[30] = 1};
    for (int64_t order = 0; order <= 32; order++) {
        const clplace_step step = STEP(GAUSSIAN, .sigma = EACH(3), .order = EACH(order));
        const trial attempt = test_row_trial(step, CLPLACE_FLOAT64, impulse, 61);
        test_trial(&attempt, runtime);
    }
}
END_TEST

/* The figures of docs/internals/filters.md. */
START_TEST(a_second_derivative_leaks_altitude_unless_truncated_later)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    const double flat[] = {3000, 3000, 3000};
    trial attempt = test_row_trial((clplace_step)STEP(GAUSSIAN, .sigma = EACH(1), .order = EACH(2)),
                                   CLPLACE_FLOAT64, flat, 3);
    ck_assert_double_eq_tol(*(const double *)test_trial(&attempt, runtime), -0.216, 0.001);
    attempt.job.steps[0].truncate = 8;
    ck_assert_double_eq_tol(*(const double *)test_trial(&attempt, runtime), -0.0006, 0.0001);
}
END_TEST

/* Equal weights on flat ground, where every rounding error falls the same way. */
START_TEST(very_many_weights_keep_the_bound)
{
    static const int64_t shapes[][2] = {{500, 500}, {2, 100000}, {100000, 2}, {1, 250000}};
    runtime = test_runtime(test_schedule(_i), NULL);
    float *cells = slope();
    for (int i = 0; i < CELLS; i++)
        cells[i] = 1234.567F;
    double *weights = test_alloc(250000 * sizeof *weights);
    /* With every so many a little larger, they are no longer flat, and then not even runs. */
    static const int periods[] = {250001, 997, 3};
    for (size_t i = 0; i < CLP_COUNT(periods) * 2 * CLP_COUNT(shapes); i++) {
        for (int k = 0; k < 250000; k++)
            weights[k] = (k + 1) % periods[i / 2 / CLP_COUNT(shapes)] != 0 ? 0.3 : 0.30001;
        const int64_t *shape = shapes[i / 2 % CLP_COUNT(shapes)];
        trial attempt = correlation(cells, weights, shape[0], shape[1]);
        attempt.job.output_type = i % 2 ? CLPLACE_FLOAT64 : CLPLACE_FLOAT32;
        attempt.samples = 3;
        test_trial(&attempt, runtime);
    }
}
END_TEST

/* Flat weights, outer products and runs must not bring in a factor that a float cannot hold. */
START_TEST(whole_weights_give_whole_results)
{
    static const double lines[][5] = {
        {3, 3, 3, 3, 3}, {1, 4, 6, 4, 1}, {-15, 0, 21, 9, 3}, {7, 7, 7, 7, 5}};
    runtime = test_runtime(test_schedule(_i), NULL);
    float *cells = slope();
    for (int i = 0; i < CELLS; i++)
        cells[i] = (float)(i * i * i % 101 - 50);
    for (size_t i = 0; i < CLP_COUNT(lines); i++) {
        double weights[25];
        for (int k = 0; k < 25; k++)
            weights[k] = lines[i][k / 5] * lines[i][k % 5] + (i == 3 && k == 24);
        const trial attempt = correlation(cells, weights, 5, 5);
        const float *output = test_trial(&attempt, runtime);
        for (int cell = 0; cell < CELLS; cell++)
            ck_assert_float_eq(output[cell], rintf(output[cell]));
    }
}
END_TEST

START_TEST(weights_that_are_nearly_a_product_are_not_taken_for_one)
{
    static const double nearly[][4] = {
        {1, 2, 3, 6 + 1e-10}, {1, 2, 3, 0}, {1, 1e-30, 1e-30, 0}, {1, 1e-9, 1e-9, -1e-18}};
    runtime = test_runtime(test_schedule(_i), NULL);
    float *cells = slope();
    cells[2 * SIDE + 2] = INFINITY;
    for (size_t i = 0; i < CLP_COUNT(nearly); i++) {
        trial attempt = correlation(cells, nearly[i], 2, 2);
        attempt.job.output_type = CLPLACE_FLOAT64;
        test_trial(&attempt, runtime);
    }
}
END_TEST

/* The cell's own row has no weight, so its result rests on the tiny ones alone. */
START_TEST(a_product_without_its_own_cell_keeps_its_tiny_weights)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    float *cells = slope();
    cells[1] = cells[2 * SIDE + 1] = NAN;
    trial attempt =
        correlation(cells, (const double[]){1e-60, 1, 1e-50, 0, 0, 0, 1e-60, 1, 1e-50}, 3, 3);
    attempt.job.nan_policy = CLPLACE_NAN_OMIT;
    test_trial(&attempt, runtime);
}
END_TEST

/* A run is summed before it is weighted. */
START_TEST(runs_of_the_largest_cells_do_not_overflow)
{
    enum {
        RUN = 300
    };
    runtime = test_runtime(test_schedule(_i), NULL);
    float *cells = slope();
    for (int i = 0; i < CELLS; i++)
        cells[i] = FLT_MAX;
    double weights[2 * RUN];
    for (int i = 0; i < 2 * RUN; i++)
        weights[i] = (i < RUN - 1 ? 0.5 : 0.25) / RUN;
    const trial attempt = correlation(cells, weights, 2, RUN);
    ck_assert_float_finite(*(const float *)test_trial(&attempt, runtime));
}
END_TEST

/* Every difference of these heights is a float, but their sums are not. */
START_TEST(sobel_takes_its_differences_first_along_either_axis)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    float *cells = slope();
    for (int i = 0; i < CELLS; i++)
        cells[i] = 4000 + (float)(i * i % 97) * 0x1p-12F;
    static const double weights[][9] = {{-1, 0, 1, -2, 0, 2, -1, 0, 1},
                                        {-1, -2, -1, 0, 0, 0, 1, 2, 1}};
    for (size_t axis = 0; axis < CLP_COUNT(weights); axis++) {
        const trial attempt = correlation(cells, weights[axis], 3, 3);
        const float *result = test_trial(&attempt, runtime);
        ref_filter *exact = ref_filter_create(&attempt.job, REF_FEW_CELLS);
        ck_assert_ptr_nonnull(exact);
        for (int i = 0; i < CELLS; i++)
            ck_assert_float_eq(result[i], (float)ref_filter_cell(exact, i).value);
        ref_filter_destroy(exact);
    }
}
END_TEST

START_TEST(weights_may_have_any_type_and_strides)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    const int8_t backwards[] = {3, 9, 0, 9, -1};
    float cells[] = {4, 1, 9, 2, 7};
    const float expected[] = {-1, 23, 5, 12, 19};
    clplace_array *weights = NULL;
    clplace_array *array = NULL;
    assert_ok(clplace_array_wrap_const(&backwards[4], CLPLACE_INT8, 1, (int64_t[]){3},
                                       (int64_t[]){-2}, &weights));
    assert_ok(clplace_array_wrap(cells, CLPLACE_FLOAT32, 1, (int64_t[]){5}, NULL, &array));
    const clplace_step step = STEP(CORRELATE, .weights = weights);
    assert_ok(clplace_filter(runtime, &step, 1, array, array, NULL, NULL));
    assert_same_bytes(cells, expected, sizeof expected);
    clplace_array_release(array);
    clplace_array_release(weights);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release_runtime);
    add_schedule_test(tests, weights_that_are_all_zero_give_zeros);
    add_schedule_test(tests, weights_of_extreme_size);
    add_schedule_test(tests, fill_rescales_a_tiny_weight_to_the_full_sum);
    add_schedule_test(tests, an_infinity_under_both_signs_is_missing);
    add_schedule_test(tests, an_infinite_border_under_both_signs_is_missing);
    add_schedule_test(tests, every_order_of_derivative);
    add_schedule_test(tests, a_second_derivative_leaks_altitude_unless_truncated_later);
    add_schedule_test(tests, very_many_weights_keep_the_bound);
    add_schedule_test(tests, whole_weights_give_whole_results);
    add_schedule_test(tests, weights_that_are_nearly_a_product_are_not_taken_for_one);
    add_schedule_test(tests, a_product_without_its_own_cell_keeps_its_tiny_weights);
    add_schedule_test(tests, runs_of_the_largest_cells_do_not_overflow);
    add_schedule_test(tests, sobel_takes_its_differences_first_along_either_axis);
    add_schedule_test(tests, weights_may_have_any_type_and_strides);
}
