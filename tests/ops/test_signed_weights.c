/* Under omit and fill, weights that cancel filter ground that is continued into its holes. */
#include "support/filtering.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    ROWS = 70,
    COLUMNS = 150,
    COUNT = ROWS * COLUMNS
};

static bool is_in_pond(int row, int column)
{
    return (row - 35) * (row - 35) + (column - 40) * (column - 40) < 22 * 22;
}

/* There are a pond with a small island, a slanting coast, and pinholes between them. */
static bool is_hole(int row, int column)
{
    const bool is_island = abs(row - 35) < 2 && abs(column - 40) < 2;
    return (is_in_pond(row, column) && !is_island) || column + row / 2 > 140 ||
           (column > 85 && column < 100 && (row * row + 7 * column) % 5 == 0);
}

static float *ground(float roughness)
{
    float *cells = test_alloc(COUNT * sizeof *cells);
    for (int i = 0; i < COUNT; i++) {
        const int row = i / COLUMNS;
        const int column = i % COLUMNS;
        const float height = 4000 + 0.375F * (float)row - 1.25F * (float)column;
        cells[i] = is_hole(row, column) ? NAN : height + roughness * (float)(i * i % 1009);
    }
    return cells;
}

static trial derivative(const float *cells, int down, int across, clplace_nan_policy policy)
{
    const clplace_step step = STEP(GAUSSIAN, .sigma = EACH(2), .order = PAIR(down, across));
    trial attempt = test_heights_trial(step, ROWS, COLUMNS);
    attempt.job.input = cells;
    attempt.job.nan_policy = policy;
    attempt.job.zero_sum_derivatives = true;
    return attempt;
}

/* With a constant of NaN the outside is a hole too. Cutting the Gaussian off costs 4e-4. */
START_TEST(a_high_plane_keeps_its_slope_up_to_its_holes_and_borders)
{
    static const struct {
        int down, across;
        double wanted;
    } orders[] = {{1, 0, 0.375}, {0, 1, -1.25}, {0, 2, 0}, {1, 1, 0}};
    clplace_runtime *runtime = test_runtime(test_schedule(_i), NULL);
    const float *cells = ground(0);
    for (size_t k = 0; k < CLP_COUNT(orders); k++) {
        trial attempt = derivative(cells, orders[k].down, orders[k].across, CLPLACE_NAN_OMIT);
        attempt.job.steps[0].mode = (clplace_integers)EACH(CLPLACE_MODE_CONSTANT);
        attempt.job.steps[0].cval = NAN;
        const float *got = test_trial(&attempt, runtime);
        for (int i = 0; i < COUNT; i++)
            ck_assert_msg(isnan(cells[i]) ? isnan(got[i]) : fabs(got[i] - orders[k].wanted) < 6e-4,
                          "order %zu gives %g at cell %d", k, got[i], i);
    }
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_window_without_a_hole_keeps_its_bits)
{
    clplace_runtime *runtime = test_runtime(test_schedule(_i), NULL);
    const trial omitting = derivative(ground(0.003F), 0, 2, CLPLACE_NAN_OMIT);
    const trial propagating = derivative(omitting.job.input, 0, 2, CLPLACE_NAN_PROPAGATE);
    const float *got = test_trial(&omitting, runtime);
    const float *wanted = test_trial(&propagating, runtime);
    int whole_windows = 0;
    for (int i = 0; i < COUNT; i++) {
        whole_windows += !isnan(wanted[i]);
        ck_assert(isnan(wanted[i]) || got[i] == wanted[i]);
    }
    ck_assert_int_gt(whole_windows, 1000);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(fill_gives_results_in_narrow_holes_only)
{
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, NULL);
    const trial attempt = derivative(ground(0), 0, 1, CLPLACE_NAN_FILL);
    const float *got = test_trial(&attempt, runtime);
    for (int column = 80; column < 105; column++)
        ck_assert_float_eq_tol(got[20 * COLUMNS + column], -1.25F, 6e-4F);
    ck_assert(isnan(got[COUNT - 1]));
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(tiles_give_the_same_bits_in_every_mode)
{
    clplace_runtime *whole = test_runtime(CLPLACE_SCHEDULE_CPU, NULL);
    clplace_runtime *tiled = test_runtime(CLPLACE_SCHEDULE_CPU, "96K");
    trial attempt = derivative(ground(0.003F), 0, 1, CLPLACE_NAN_OMIT);
    attempt.job.steps[0].radius = (clplace_integers)EACH(4);
    attempt.job.steps[0].mode = (clplace_integers)EACH(_i);
    attempt.job.steps[0].cval = NAN;
    trial_outcome outcome;
    ck_assert_msg(trial_run(&attempt, tiled, &outcome), "%s", outcome.problem);
    ck_assert_int_gt(outcome.report.tiles, 1);
    const float *got = outcome.output;
    const float *wanted = test_trial(&attempt, whole);
    for (int i = 0; i < COUNT; i++)
        ck_assert(isnan(wanted[i]) ? isnan(got[i]) : got[i] == wanted[i]);
    trial_outcome_clear(&outcome);
    clplace_runtime_release(whole);
    clplace_runtime_release(tiled);
}
END_TEST

static bool has_signed_weights(const ref_job *job)
{
    bool is_signed = false;
    for (size_t i = 0; i < job->step_count; i++)
        is_signed |= job->steps[i].order.count > 0 || job->footprints[i].weights;
    return is_signed;
}

static const struct {
    const char *family;
    int count;
} rounds[] = {{"shapes", 150}, {"ranks", 40}, {"borders", 60}, {"chains", 60}};

/* Few of a family's trials have both such weights and holes, so this picks those out. */
START_TEST(random_trials_with_holes_agree_with_the_reference)
{
    clplace_runtime *runtime = test_runtime(test_schedule(_i % 2), NULL);
    const trial_family *family = trial_family_find(rounds[_i / 2].family);
    int left = rounds[_i / 2].count;
    for (uint64_t seed = 200000 + 100000 * (_i % 2); left > 0; seed++) {
        trial drawn;
        ck_assert(trial_draw(&drawn, family, seed));
        const ref_job *job = &drawn.job;
        const bool is_wanted = job->nan_policy != CLPLACE_NAN_PROPAGATE &&
                               (job->input_mask || job->input_nodata) && has_signed_weights(job);
        trial_clear(&drawn);
        trial_outcome outcome;
        left -= is_wanted;
        ck_assert_msg(!is_wanted || trial_run_seed(family, seed, runtime, &outcome),
                      "%s %" PRIu64 ": %s", family->name, seed, outcome.problem);
    }
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    add_schedule_test(tests, a_high_plane_keeps_its_slope_up_to_its_holes_and_borders);
    add_schedule_test(tests, a_window_without_a_hole_keeps_its_bits);
    tcase_add_test(tests, fill_gives_results_in_narrow_holes_only);
    tcase_add_loop_test(tests, tiles_give_the_same_bits_in_every_mode, 0,
                        CLPLACE_MODE_CONSTANT + 1);
    tcase_add_loop_test(tests, random_trials_with_holes_agree_with_the_reference, 0,
                        2 * CLP_COUNT(rounds));
}
