/* Gaussians long enough for cl/window/smooth.cl, which random trials seldom draw. */
#include "support/filtering.h"

#include <stdlib.h>

enum {
    SIGMA = 34,
    REACH = 4 * SIGMA,
    LINES = 5
};

static clplace_runtime *runtime;
static clplace_schedule schedule;
static int axis;

/* Each test runs along both axes under both schedules. */
static void start(int index)
{
    schedule = test_schedule(index % 2);
    axis = index / 2;
    runtime = test_runtime(schedule, NULL);
}

static void release_runtime(void)
{
    clplace_runtime_release(runtime);
}

/* Rows shorter than 16 cells would be transposed, and both axes would then run along x. */
static int64_t line_count(void)
{
    return axis == 0 ? 16 + LINES : LINES;
}

static float *cell_at(float *cells, int64_t length, int64_t line, int64_t position)
{
    return &cells[axis == 0 ? position * line_count() + line : line * length + position];
}

static float *rough_ground(int64_t length)
{
    float *cells = test_alloc((size_t)(length * line_count()) * sizeof *cells);
    for (int64_t i = 0; i < length * line_count(); i++)
        cells[i] = 3000 + (float)(i * 2654435761 % 1009);
    return cells;
}

static trial blur(const float *cells, int64_t length, double sigma)
{
    trial attempt = test_row_trial(clplace_step_gaussian(sigma), CLPLACE_FLOAT32, cells, length);
    attempt.job.rank = 2;
    attempt.job.shape[axis] = length;
    attempt.job.shape[1 - axis] = line_count();
    attempt.job.steps[0].axes = (clplace_integers)EACH(axis);
    return attempt;
}

START_TEST(agrees_with_the_reference_in_every_mode)
{
    start(_i);
    trial attempt = blur(rough_ground(300), 300, SIGMA);
    attempt.job.steps[0].cval = 500;
    for (int mode = CLPLACE_MODE_REFLECT; mode <= CLPLACE_MODE_CONSTANT; mode++) {
        attempt.job.steps[0].mode = (clplace_integers)EACH(mode);
        attempt.job.steps[0].origin = (clplace_integers)EACH(7 * mode - 14);
        attempt.job.output_type =
            mode % 2 && schedule == CLPLACE_SCHEDULE_CPU ? CLPLACE_FLOAT64 : CLPLACE_FLOAT32;
        test_trial(&attempt, runtime);
    }
}
END_TEST

START_TEST(the_axis_may_be_half_the_window)
{
    start(_i);
    const trial attempt = blur(rough_ground(REACH), REACH, SIGMA);
    test_trial(&attempt, runtime);
}
END_TEST

/* Blocks fill some windows exactly, and leave every kind of margin in others. */
START_TEST(any_sigma_is_cut_into_blocks)
{
    start(_i);
    const float *cells = rough_ground(600);
    for (int radius = 56; radius < 200; radius += 7) {
        trial attempt = blur(cells, 600, radius / 4.0);
        attempt.samples = 1000;
        test_trial(&attempt, runtime);
    }
}
END_TEST

START_TEST(a_long_axis_takes_several_panels)
{
    start(_i);
    trial attempt = blur(rough_ground(12000), 12000, 200);
    attempt.samples = 3000;
    test_trial(&attempt, runtime);
}
END_TEST

START_TEST(nothing_leaks_past_the_window)
{
    start(_i);
    const float intruders[LINES] = {NAN, INFINITY, -INFINITY, -3.4e38F, 1};
    const int64_t length = 2 * REACH + 70;
    float *cells = rough_ground(length);
    memset(cells, 0, (size_t)(length * line_count()) * sizeof *cells);
    /* One at a time, since an infinity sends its vector of lines another way. */
    for (int line = 0; line < LINES; line++) {
        const int64_t place = REACH + 30 + line;
        *cell_at(cells, length, line, place) = intruders[line];
        const trial attempt = blur(cells, length, SIGMA);
        float *result = (float *)test_trial(&attempt, runtime);
        for (int64_t i = 0; i < length; i++)
            ck_assert_int_eq(*cell_at(result, length, line, i) != 0, llabs(i - place) <= REACH);
        *cell_at(cells, length, line, place) = 0;
    }
}
END_TEST

START_TEST(an_infinity_changes_no_bit_outside_its_windows)
{
    start(_i);
    const int64_t length = 4 * (int64_t)REACH;
    float *cells = rough_ground(length);
    const trial attempt = blur(cells, length, SIGMA);
    float *before = (float *)test_trial(&attempt, runtime);
    *cell_at(cells, length, 2, length / 2) = INFINITY;
    float *after = (float *)test_trial(&attempt, runtime);
    for (int64_t i = length / 2 - REACH; i <= length / 2 + REACH; i++)
        *cell_at(before, length, 2, i) = INFINITY;
    ck_assert_mem_eq(before, after, (size_t)(length * line_count()) * sizeof *cells);
}
END_TEST

/* Far into the gap, only the last few weights of the tail meet valid cells. */
START_TEST(a_wide_gap_is_filled_from_the_tail)
{
    start(_i);
    const int64_t length = 2 * REACH + 90;
    float *cells = rough_ground(length);
    for (int64_t i = 0; i < (length - 60) * line_count(); i++)
        *cell_at(cells, length, i % line_count(), 30 + i / line_count()) = NAN;
    trial attempt = blur(cells, length, SIGMA);
    attempt.job.nan_policy = CLPLACE_NAN_FILL;
    test_trial(&attempt, runtime);
}
END_TEST

/* Such a window is folded onto its axis, and is then no Gaussian. Its sum has many equal terms. */
START_TEST(the_window_may_be_far_longer_than_the_axis)
{
    start(_i);
    const int64_t lengths[] = {70, 700};
    for (size_t i = 0; i < CLP_COUNT(lengths); i++) {
        trial attempt = blur(rough_ground(lengths[i]), lengths[i], 900);
        attempt.samples = 300;
        test_trial(&attempt, runtime);
    }
}
END_TEST

/* A GPU's blocks are longer from sigma 41 on, or under fill from 55. */
START_TEST(long_blocks_leak_nothing_and_keep_the_tail)
{
    start(_i);
    const int64_t length = 1300;
    float *cells = rough_ground(length);
    for (int64_t i = 0; i < 440 * line_count(); i++)
        *cell_at(cells, length, i % line_count(), 100 + i / line_count()) = NAN;
    *cell_at(cells, length, 1, 1000) = INFINITY;
    *cell_at(cells, length, 2, 1001) = -3.4e38F;
    trial attempt = blur(cells, length, 57);
    const clplace_nan_policy policies[] = {CLPLACE_NAN_PROPAGATE, CLPLACE_NAN_OMIT,
                                           CLPLACE_NAN_FILL};
    for (size_t i = 0; i < CLP_COUNT(policies); i++) {
        attempt.job.nan_policy = policies[i];
        test_trial(&attempt, runtime);
    }
}
END_TEST

/* Doubles leave a GPU less room for each tile, and so have tiles of another shape. */
START_TEST(doubles_agree_with_the_reference)
{
    start(_i);
    trial attempt = blur(rough_ground(700), 700, 4);
    attempt.job.output_type = CLPLACE_FLOAT64;
    attempt.samples = 1000;
    for (int sigma = 4; sigma < 50; sigma += 37) {
        attempt.job.steps[0].sigma = (clplace_reals)EACH(sigma);
        test_trial(&attempt, runtime);
    }
}
END_TEST

/* The rest smooth along two axes, where a GPU's passes hand on pairs of sums. */

static trial blur_with_holes(int64_t rows, int64_t columns, double sigma)
{
    float *cells = test_alloc((size_t)(rows * columns) * sizeof *cells);
    for (int64_t i = 0; i < rows * columns; i++)
        cells[i] = i * 2654435761 % 97 < 9 ? NAN : (float)(i * 2654435761 % 1009) - 700;
    trial attempt = test_row_trial(clplace_step_gaussian(sigma), CLPLACE_FLOAT32, cells, 0);
    attempt.job.rank = 2;
    attempt.job.shape[0] = rows;
    attempt.job.shape[1] = columns;
    attempt.job.nan_policy = CLPLACE_NAN_OMIT;
    return attempt;
}

START_TEST(a_small_raster_keeps_its_holes)
{
    start(_i);
    const trial attempt = blur_with_holes(33, 40, 7);
    test_trial(&attempt, runtime);
}
END_TEST

/* An origin moves a result's own cell to any place in a block, and to either end of the window. */
START_TEST(holes_are_kept_or_filled_in_every_mode)
{
    start(_i);
    const int origins[] = {-40, -13, 0, 22, 40};
    trial attempt = blur_with_holes(150, 131, 10);
    clplace_step *step = &attempt.job.steps[0];
    for (int i = 0; i < 10; i++) {
        const int mode = CLPLACE_MODE_REFLECT + i / 2;
        step->mode = (clplace_integers)EACH(mode);
        step->origin = (clplace_integers)PAIR(origins[i % 5], origins[(i + 2) % 5]);
        step->cval = 500;
        attempt.job.nan_policy = i % 2 ? CLPLACE_NAN_FILL : CLPLACE_NAN_OMIT;
        test_trial(&attempt, runtime);
    }
    const double borders[] = {NAN, INFINITY, 0};
    for (size_t i = 0; i < CLP_COUNT(borders); i++) {
        step->cval = borders[i];
        test_trial(&attempt, runtime);
    }
}
END_TEST

static const struct {
    int64_t rows, columns;
    double down, across;
} holed_rasters[] = {{300, 100, 25, 21}, {530, 40, 60, 7}, {30, 4200, 7, 57}, {1100, 30, 130, 7}};

/* Each has a hole that is larger than its windows, in which a weight and its sum are 0. */
START_TEST(holes_are_kept_or_filled_across_a_gpus_tiles)
{
    runtime = test_runtime(CLPLACE_SCHEDULE_GPU, NULL);
    const int64_t rows = holed_rasters[_i].rows;
    const int64_t columns = holed_rasters[_i].columns;
    trial attempt = blur_with_holes(rows, columns, 1);
    attempt.job.steps[0].sigma =
        (clplace_reals)PAIR(holed_rasters[_i].down, holed_rasters[_i].across);
    float *cells = (float *)attempt.job.input;
    for (int64_t i = 0; i < rows * columns; i++) {
        if (i / columns < rows / 2 && i % columns < columns * 19 / 20)
            cells[i] = NAN;
    }
    cells[rows * columns - 1] = INFINITY;
    test_trial(&attempt, runtime);
    attempt.job.nan_policy = CLPLACE_NAN_FILL;
    test_trial(&attempt, runtime);
}
END_TEST

START_TEST(any_two_axes_of_a_volume_keep_their_holes)
{
    start(_i);
    trial attempt = blur_with_holes(40, 36 * 44, 7);
    attempt.job.rank = 3;
    attempt.job.shape[1] = 36;
    attempt.job.shape[2] = 44;
    for (int plain = 0; plain < 3; plain++) {
        attempt.job.steps[0].axes = (clplace_integers)PAIR(plain == 0, plain == 2 ? 1 : 2);
        test_trial(&attempt, runtime);
    }
}
END_TEST

START_TEST(a_hole_changes_no_bit_outside_its_windows)
{
    start(_i);
    const int64_t side = 260;
    const int64_t reach = 100;
    const trial attempt = blur_with_holes(side, side, (double)reach / 4);
    float *before = (float *)test_trial(&attempt, runtime);
    float *cells = (float *)attempt.job.input;
    const int64_t middle = side / 2;
    ck_assert(!isnan(cells[middle * side + middle]));
    cells[middle * side + middle] = NAN;
    const float *after = test_trial(&attempt, runtime);
    for (int64_t i = 0; i < side * side; i++) {
        if (llabs(i / side - middle) <= reach && llabs(i % side - middle) <= reach)
            before[i] = after[i];
    }
    ck_assert_mem_eq(before, after, (size_t)(side * side) * sizeof *cells);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release_runtime);
    /* test_oclgrind.c runs this program too, and its simulator has time only for two tests. */
    if (getenv("CLPLACE_TEST_OCLGRIND")) {
        tcase_add_loop_test(tests, the_axis_may_be_half_the_window, 1, 2);
        tcase_add_loop_test(tests, the_axis_may_be_half_the_window, 3, 4);
        tcase_add_loop_test(tests, a_small_raster_keeps_its_holes, 1, 2);
        return;
    }
    tcase_add_loop_test(tests, agrees_with_the_reference_in_every_mode, 0, 4);
    tcase_add_loop_test(tests, the_axis_may_be_half_the_window, 0, 4);
    tcase_add_loop_test(tests, any_sigma_is_cut_into_blocks, 0, 4);
    tcase_add_loop_test(tests, a_long_axis_takes_several_panels, 0, 4);
    tcase_add_loop_test(tests, nothing_leaks_past_the_window, 0, 4);
    tcase_add_loop_test(tests, an_infinity_changes_no_bit_outside_its_windows, 0, 4);
    tcase_add_loop_test(tests, a_wide_gap_is_filled_from_the_tail, 0, 4);
    tcase_add_loop_test(tests, the_window_may_be_far_longer_than_the_axis, 0, 4);
    tcase_add_loop_test(tests, long_blocks_leak_nothing_and_keep_the_tail, 0, 4);
    tcase_add_loop_test(tests, doubles_agree_with_the_reference, 2, 4);
    add_schedule_test(tests, a_small_raster_keeps_its_holes);
    add_schedule_test(tests, holes_are_kept_or_filled_in_every_mode);
    add_table_test(tests, holes_are_kept_or_filled_across_a_gpus_tiles, holed_rasters);
    add_schedule_test(tests, any_two_axes_of_a_volume_keep_their_holes);
    add_schedule_test(tests, a_hole_changes_no_bit_outside_its_windows);
}
