/* With zero_sum_derivatives, a Gaussian's derivative does not depend on the ground's height. */
#include "support/filtering.h"

enum {
    SHAPE_RANK = 3
};

static const struct {
    clplace_step step;
    int64_t shape[SHAPE_RANK];
} derivatives[] = {
    {STEP(GAUSSIAN, .sigma = EACH(2), .order = PAIR(0, 2), .axes = PAIR(1, 2)), {1, 40, 45}},
    {STEP(GAUSSIAN, .sigma = EACH(2), .order = PAIR(2, 0), .axes = PAIR(1, 2)), {1, 40, 45}},
    {STEP(GAUSSIAN, .sigma = EACH(1.3), .order = PAIR(0, 1), .axes = PAIR(1, 2)), {1, 40, 45}},
    {STEP(GAUSSIAN, .sigma = EACH(1.3), .order = PAIR(3, 4), .axes = PAIR(1, 2)), {1, 40, 45}},
    {STEP(GAUSSIAN, .sigma = EACH(0.2), .order = PAIR(0, 2), .axes = PAIR(1, 2)), {1, 40, 45}},
    {STEP(GAUSSIAN, .sigma = EACH(1), .order = {3, {2, 0, 0}}), {12, 20, 21}},
    /* The other axis is a long Gaussian, whose rounding varies from cell to cell. */
    {STEP(GAUSSIAN, .sigma = EACH(30), .order = PAIR(1, 0), .axes = PAIR(1, 2)), {1, 130, 131}},
    {STEP(GAUSSIAN, .sigma = EACH(30), .order = PAIR(0, 2), .axes = PAIR(1, 2)), {1, 130, 131}},
    /* This window is folded onto the array. */
    {STEP(GAUSSIAN, .sigma = EACH(9), .order = PAIR(2, 0), .axes = PAIR(1, 2)), {1, 5, 17}},
};

/* Heights are multiples of 1/64, so that float32 holds them exactly at 3000 m too. */
static trial terrain_trial(int index, float height, float relief)
{
    const int64_t count = ref_cell_count(SHAPE_RANK, derivatives[index].shape);
    float *cells = test_alloc((size_t)count * sizeof *cells);
    for (int64_t i = 0; i < count; i++)
        cells[i] = height + relief * (float)(i * i % 1009) / 64;
    trial attempt = test_row_trial(derivatives[index].step, CLPLACE_FLOAT32, cells, count);
    attempt.job.rank = SHAPE_RANK;
    memcpy(attempt.job.shape, derivatives[index].shape, sizeof derivatives[index].shape);
    attempt.job.steps[0].cval = height;
    attempt.job.zero_sum_derivatives = true;
    attempt.samples = count > 10000 ? 20 : 0;
    return attempt;
}

START_TEST(flat_ground_gives_exactly_zero)
{
    static const float heights[] = {3000.1F, -3e38F};
    clplace_runtime *runtime = test_runtime(test_schedule(_i % 2), NULL);
    for (int i = 0; i < 4; i++) {
        trial attempt = terrain_trial(_i / 2, heights[i % 2], 0);
        attempt.job.steps[0].mode =
            (clplace_integers)EACH(i < 2 ? CLPLACE_MODE_REFLECT : CLPLACE_MODE_CONSTANT);
        const float *output = test_trial(&attempt, runtime);
        int64_t nonzero = 0;
        for (int64_t k = 0; k < ref_cell_count(SHAPE_RANK, attempt.job.shape); k++)
            nonzero += output[k] != 0;
        ck_assert_int_eq(nonzero, 0);
    }
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(raising_the_terrain_changes_no_cell)
{
    clplace_runtime *runtime = test_runtime(test_schedule(_i % 2), NULL);
    const trial low = terrain_trial(_i / 2, 0, 1);
    const trial high = terrain_trial(_i / 2, 3000, 1);
    const size_t size = (size_t)ref_cell_count(SHAPE_RANK, low.job.shape) * sizeof(float);
    assert_same_bytes(test_trial(&high, runtime), test_trial(&low, runtime), size);
    clplace_runtime_release(runtime);
}
END_TEST

/* The curvature is 2. With scipy's weights, this height takes 0.26 off it. */
START_TEST(a_high_parabola_keeps_its_curvature)
{
    double cells[41];
    for (int i = 0; i < 41; i++)
        cells[i] = 3000 + (i - 20) * (i - 20);
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, NULL);
    const clplace_step step = STEP(GAUSSIAN, .sigma = EACH(2), .order = EACH(2));
    trial attempt = test_row_trial(step, CLPLACE_FLOAT64, cells, 41);
    ck_assert_double_eq_tol(((const double *)test_trial(&attempt, runtime))[20], 1.73, 0.01);
    attempt.job.zero_sum_derivatives = true;
    ck_assert_double_eq_tol(((const double *)test_trial(&attempt, runtime))[20], 2, 0.01);
    clplace_runtime_release(runtime);
}
END_TEST

/* An odd derivative gives its own cell no weight, so the reference lets none of these reach it. */
START_TEST(the_pivot_brings_no_other_cell_into_the_window)
{
    double cells[80] = {[10] = NAN, [30] = INFINITY, [50] = -INFINITY, [70] = -1e300};
    clplace_runtime *runtime = test_runtime(test_schedule(_i), NULL);
    for (int order = 1; order <= 2; order++) {
        const clplace_step step = STEP(GAUSSIAN, .sigma = EACH(2), .order = EACH(order));
        trial attempt = test_row_trial(step, CLPLACE_FLOAT64, cells, 80);
        attempt.job.zero_sum_derivatives = true;
        const double *output = test_trial(&attempt, runtime);
        ck_assert(order == 1 ? output[10] == 0 && output[70] == 0 : output[30] == -INFINITY);
    }
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, flat_ground_gives_exactly_zero, 0, 2 * CLP_COUNT(derivatives));
    tcase_add_loop_test(tests, raising_the_terrain_changes_no_cell, 0, 2 * CLP_COUNT(derivatives));
    tcase_add_test(tests, a_high_parabola_keeps_its_curvature);
    add_schedule_test(tests, the_pivot_brings_no_other_cell_into_the_window);
}
