/* However a memory limit cuts a job into tiles, the result is that of the whole array. */
#include "support/filtering.h"

#include <inttypes.h>
#include <math.h>

static trial_outcome run_limited(const trial *attempt, clplace_schedule schedule, int64_t limit)
{
    clplace_runtime *runtime = test_runtime(schedule, test_format("%" PRId64, limit));
    trial_outcome outcome;
    trial_run(attempt, runtime, &outcome);
    trial_outcome_clear(&outcome);
    clplace_runtime_release(runtime);
    return outcome;
}

/* The reference allows an exact filter one result, and any other the whole array's bound. */
static int64_t count_right_tiles(const trial *attempt, clplace_schedule schedule, int64_t limit)
{
    const trial_outcome outcome = run_limited(attempt, schedule, limit);
    ck_assert_msg(!*outcome.problem, "in %" PRId64 " tiles, limit %" PRId64 ": %s",
                  outcome.report.tiles, limit, outcome.problem);
    return outcome.report.tiles;
}

static const struct {
    clplace_step step;
    int64_t lowest_origin, highest_origin;
} windows[] = {
    {STEP(UNIFORM, .size = EACH(4)), -2, 1},
    {STEP(GAUSSIAN, .sigma = EACH(1), .radius = EACH(1)), -1, 1},
    {STEP(MAXIMUM, .disk = 2), -2, 2},
};

typedef struct tile_sizes {
    double finished; /* these are fractions of the array */
    double smallest;
} tile_sizes;

static int measure_tile(void *user, double fraction)
{
    tile_sizes *sizes = user;
    if (fraction > 0)
        sizes->smallest = fmin(sizes->smallest, fraction - sizes->finished);
    sizes->finished = fraction;
    return 0;
}

/* Tiles at the border have less halo, so only those in the middle shrink to one cell. */
static void check_smallest_tiles(trial attempt, clplace_runtime *starved)
{
    const int64_t least = test_least_memory(&attempt, starved);
    tile_sizes sizes = {.smallest = 1};
    attempt.progress = measure_tile;
    attempt.progress_user = &sizes;
    count_right_tiles(&attempt, CLPLACE_SCHEDULE_CPU, least);
    const double cells = (double)ref_cell_count(attempt.job.rank, attempt.job.shape);
    ck_assert_double_eq_tol(sizes.smallest * cells, 1, 1e-6);
}

START_TEST(every_mode_and_origin_in_tiles_of_one_cell)
{
    clplace_runtime *starved = test_runtime(CLPLACE_SCHEDULE_CPU, "1");
    trial attempt = test_heights_trial(windows[_i].step, 14, 17);
    clplace_step *step = &attempt.job.steps[0];
    step->cval = 2000;
    for (int64_t mode = 0; mode <= CLPLACE_MODE_CONSTANT; mode++) {
        for (int64_t at = windows[_i].lowest_origin; at <= windows[_i].highest_origin; at++) {
            step->mode = (clplace_integers)EACH(mode);
            step->origin = (clplace_integers)EACH(at);
            check_smallest_tiles(attempt, starved);
        }
    }
    clplace_runtime_release(starved);
}
END_TEST

/* The second step's border is made of the first's results, not of the padded input. */
START_TEST(chains_with_every_pair_of_modes)
{
    clplace_runtime *starved = test_runtime(CLPLACE_SCHEDULE_CPU, "1");
    trial attempt =
        test_heights_trial((clplace_step)STEP(UNIFORM, .size = EACH(3), .cval = -50), 14, 17);
    attempt.job.steps[0].origin = (clplace_integers)PAIR(1, -1);
    attempt.job.steps[1] = (clplace_step)STEP(MAXIMUM, .size = EACH(4), .cval = 2000);
    attempt.job.step_count = 2;
    attempt.job.steps[0].mode = (clplace_integers)EACH(_i);
    for (int64_t mode = 0; mode <= CLPLACE_MODE_CONSTANT; mode++) {
        attempt.job.steps[1].mode = (clplace_integers)EACH(mode);
        check_smallest_tiles(attempt, starved);
    }
    clplace_runtime_release(starved);
}
END_TEST

/* One that reverses its window reaches the other way, and one of two stages twice as far. */
static const clplace_step lopsided[] = {
    STEP(GAUSSIAN, .sigma = EACH(1), .radius = EACH(1), .order = PAIR(1, 2)),
    STEP(MINIMUM, .size = EACH(4)),
    STEP(MEDIAN, .size = EACH(4)),
    STEP(PERCENTILE, .percentile = 30, .disk = 1),
    STEP(RANK, .rank = 3, .size = EACH(3)),
    STEP(STD, .size = EACH(4)),
    STEP(OPENING, .size = EACH(3)),
    STEP(CLOSING, .diamond = 1),
    STEP(CORRELATE, .cval = 0),
    STEP(CONVOLVE, .cval = 0),
};

START_TEST(every_operation_in_tiles_of_one_cell)
{
    static const double weights[] = {1, 2, 0, -3, 5, 7, 11, 0, 13, 17, 19, -23};
    clplace_runtime *starved = test_runtime(CLPLACE_SCHEDULE_CPU, "1");
    trial attempt = test_heights_trial(lopsided[_i], 14, 17);
    clplace_step *step = &attempt.job.steps[0];
    if (step->op == CLPLACE_OP_CORRELATE || step->op == CLPLACE_OP_CONVOLVE)
        attempt.job.footprints[0] = (ref_footprint){.weights = weights, .shape = {3, 4}};
    step->cval = 2000;
    step->origin = (clplace_integers)PAIR(1, -1);
    for (int64_t mode = 0; mode <= CLPLACE_MODE_CONSTANT; mode++) {
        step->mode = (clplace_integers)EACH(mode);
        check_smallest_tiles(attempt, starved);
    }
    clplace_runtime_release(starved);
}
END_TEST

START_TEST(wrap_joins_the_ends_of_the_array_and_not_of_a_tile)
{
    const double cells[] = {10, 0, 0, 0, 0, 40};
    const clplace_step step = STEP(UNIFORM, .size = EACH(3), .mode = EACH(CLPLACE_MODE_WRAP));
    const trial attempt = test_row_trial(step, CLPLACE_FLOAT64, cells, 6);
    clplace_runtime *starved = test_runtime(CLPLACE_SCHEDULE_CPU, "1");
    const int64_t least = test_least_memory(&attempt, starved);
    ck_assert_int_eq(count_right_tiles(&attempt, CLPLACE_SCHEDULE_CPU, least), 6);
    for (int64_t more = 16; more <= 96; more += 16)
        count_right_tiles(&attempt, CLPLACE_SCHEDULE_CPU, least + more);
    clplace_runtime_release(starved);
}
END_TEST

START_TEST(the_limit_that_a_refusal_names_is_the_least)
{
    clplace_runtime *starved = test_runtime(CLPLACE_SCHEDULE_CPU, "1");
    const trial attempt = test_heights_trial(clplace_step_gaussian(1), 12, 12);
    const int64_t least = test_least_memory(&attempt, starved);
    count_right_tiles(&attempt, CLPLACE_SCHEDULE_CPU, least);
    ck_assert_int_eq(run_limited(&attempt, CLPLACE_SCHEDULE_CPU, least - 1).status,
                     CLPLACE_ERROR_DEVICE_MEMORY);
    clplace_runtime_release(starved);
}
END_TEST

enum {
    SEEDS = 60
};

/* From the least limit to twice as much. */
START_TEST(random_trials_in_tiles)
{
    const clplace_schedule schedule = test_schedule(_i);
    clplace_runtime *starved = test_runtime(schedule, "1");
    int tiled = 0;
    for (int i = 0; i < SEEDS; i++) {
        trial drawn;
        ck_assert(trial_draw(&drawn, &test_tiled_family, (uint64_t)(_i * SEEDS + i)));
        const int64_t least = test_least_memory(&drawn, starved);
        tiled += count_right_tiles(&drawn, schedule, least + (i % 3 ? 0 : least * i / SEEDS)) > 1;
        trial_clear(&drawn);
    }
    ck_assert_int_gt(tiled, SEEDS / 2);
    clplace_runtime_release(starved);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, every_mode_and_origin_in_tiles_of_one_cell, windows);
    add_table_test(tests, every_operation_in_tiles_of_one_cell, lopsided);
    tcase_add_loop_test(tests, chains_with_every_pair_of_modes, 0, CLPLACE_MODE_CONSTANT + 1);
    tcase_add_test(tests, wrap_joins_the_ends_of_the_array_and_not_of_a_tile);
    tcase_add_test(tests, the_limit_that_a_refusal_names_is_the_least);
    add_schedule_test(tests, random_trials_in_tiles);
}
