/*
 * The programs that are made for one kind of array: interleaved channels, narrow cells, and means
 * of valid cells in one run, and a GPU's small windows. The random trials' arrays are mostly too
 * small to get them.
 */
#include "check/trials/random.h"
#include "support/filtering.h"

#include <stdlib.h>

enum {
    ROUNDS = 12,
    PICTURE_CELLS = 1 << 14 /* Smaller pictures are turned into planes. */
};

static clplace_runtime *runtime;
static const char *wanted_option;
static bool has_seen_option;

static void watch_options(void *user, clplace_log_level level, const char *message)
{
    (void)user;
    (void)level;
    has_seen_option |= strstr(message, wanted_option) != NULL;
}

/* finish() fails unless a program has had this build option. */
static void start(clplace_schedule schedule, const char *memory_limit, const char *option)
{
    wanted_option = option;
    has_seen_option = false;
    runtime = test_logging_runtime(schedule, memory_limit, watch_options);
}

static void start_specialising(const char *option)
{
    start(CLPLACE_SCHEDULE_CPU, NULL, option);
    test_engine(runtime)->schedule.specialised_cells = 0;
}

static int rounds(int wanted)
{
    return getenv("CLPLACE_TEST_OCLGRIND") ? 1 : wanted;
}

static void finish(void)
{
    clplace_runtime_release(runtime);
    ck_assert_msg(has_seen_option, "no program had %s", wanted_option);
}

/* Integers take every value of their type. Floats are heights, with holes and a few infinities. */
static void *draw_cells(random_source *random, clplace_type type, int64_t count)
{
    const size_t bytes = (size_t)count * clplace_type_size(type);
    uint8_t *cells = test_alloc(bytes);
    for (size_t i = 0; i < bytes; i++)
        cells[i] = (uint8_t)random_bits(random);
    const double holes = random_chance(random, 0.3) ? 0.7 : 0.01;
    for (int64_t i = 0; i < count && (type == CLPLACE_FLOAT32 || type == CLPLACE_FLOAT64); i++) {
        const double height = random_chance(random, holes)    ? NAN
                              : random_chance(random, 0.0003) ? INFINITY
                                                              : 3000 * random_fraction(random);
        const float narrow = (float)height;
        const size_t size = clplace_type_size(type);
        memcpy(cells + (size_t)i * size, size == sizeof narrow ? (const void *)&narrow : &height,
               size);
    }
    return cells;
}

/* Draws the cells, and the border's modes. The step's window lies along the first two axes. */
static trial draw_trial(random_source *random, clplace_step step, clplace_type type, int rank,
                        const int64_t *shape)
{
    step.axes = (clplace_integers)PAIR(0, 1);
    step.mode.count = 2;
    for (int axis = 0; axis < 2; axis++)
        step.mode.values[axis] = random_between(random, 0, CLPLACE_MODE_CONSTANT);
    step.cval = (double)random_between(random, 0, INT8_MAX);
    const int64_t count = ref_cell_count(rank, shape);
    trial attempt = test_row_trial(step, type, draw_cells(random, type, count), count);
    attempt.job.rank = rank;
    memcpy(attempt.job.shape, shape, (size_t)rank * sizeof *shape);
    return attempt;
}

static trial draw_plane(random_source *random, clplace_step step, clplace_type type)
{
    const int64_t shape[] = {random_scale(random, 2, 40), random_scale(random, 16, 700)};
    return draw_trial(random, step, type, 2, shape);
}

static trial draw_picture(random_source *random, clplace_step step, clplace_type type, int channels)
{
    const int64_t columns = random_scale(random, 16, 900);
    const int64_t shape[] = {PICTURE_CELLS / channels / columns + 2, columns, channels};
    return draw_trial(random, step, type, 3, shape);
}

static const struct {
    clplace_step step;
    clplace_type type;
} picks[] = {
    {STEP(MINIMUM, .size = EACH(3)), CLPLACE_UINT8},
    {STEP(MAXIMUM, .size = PAIR(4, 150), .origin = PAIR(1, -20)), CLPLACE_UINT8},
    {STEP(MAXIMUM, .size = EACH(6)), CLPLACE_INT8},
    {STEP(MINIMUM, .size = PAIR(2, 70)), CLPLACE_INT16},
    {STEP(MAXIMUM, .disk = 4), CLPLACE_UINT16},
    {STEP(MEDIAN, .size = EACH(3)), CLPLACE_UINT8},
    {STEP(RANK, .rank = 2, .size = PAIR(2, 3)), CLPLACE_UINT8},
    {STEP(MEDIAN, .size = EACH(5)), CLPLACE_INT16},
};

START_TEST(small_integers_are_picked_as_they_are)
{
    const int bits = 8 * (int)clplace_type_size(picks[_i].type);
    start_specialising(test_format("-DCELL_BITS=%d", bits));
    random_source random = {(uint64_t)_i};
    for (int round = 0; round < rounds(ROUNDS); round++) {
        const trial attempt = draw_plane(&random, picks[_i].step, picks[_i].type);
        test_trial(&attempt, runtime);
    }
    finish();
}
END_TEST

static const struct {
    clplace_step step;
    clplace_type type;
} means[] = {
    {STEP(UNIFORM, .size = PAIR(3, 21)), CLPLACE_FLOAT32},
    {STEP(UNIFORM, .size = PAIR(140, 2)), CLPLACE_FLOAT32},
    {STEP(UNIFORM, .size = PAIR(2, 599)), CLPLACE_FLOAT32}, /* Its spans outgrow a vector. */
    {STEP(GAUSSIAN, .sigma = PAIR(1, 5)), CLPLACE_FLOAT32},
    {STEP(GAUSSIAN, .sigma = EACH(2)), CLPLACE_FLOAT64},
};

START_TEST(a_mean_of_valid_cells_takes_one_run)
{
    start_specialising("-DPAIRED=1");
    random_source random = {(uint64_t)_i};
    for (int round = 0; round < rounds(ROUNDS); round++) {
        trial attempt = draw_plane(&random, means[_i].step, means[_i].type);
        attempt.job.nan_policy = round % 2 ? CLPLACE_NAN_OMIT : CLPLACE_NAN_FILL;
        attempt.job.steps[0].cval = round % 3 ? attempt.job.steps[0].cval : NAN;
        test_trial(&attempt, runtime);
    }
    finish();
}
END_TEST

static const struct {
    clplace_step step;
    const char *option;
} stencils[] = {
    {STEP(UNIFORM, .size = EACH(3)), "-DSTRIP=128 -DCONVERTS=0 -DPAIRED=1"},
    {STEP(UNIFORM, .size = PAIR(8, 16), .origin = PAIR(-4, 7)), "-DSTRIP=128"},
    {STEP(MAXIMUM, .size = PAIR(7, 129)), "-DSTRIP=128"},
    {STEP(MINIMUM, .size = PAIR(61, 23)), "-DSTRIP=64"},
    {STEP(UNIFORM, .size = PAIR(101, 2)), "-DSTRIP=32"},
    {STEP(GAUSSIAN, .sigma = PAIR(5, 0.7)), "-DSTRIP=128"},
    {STEP(GAUSSIAN, .sigma = PAIR(6, 2.6)), "-DSTRIP=64"},
    {STEP(MINIMUM, .disk = 6), "-DSTRIP=128"},
    {STEP(UNIFORM, .diamond = 5), "-DSTRIP=128"},
    {STEP(MEDIAN, .size = EACH(3)), "-DNETWORK=9 -DSTRIP=128"},
    {STEP(RANK, .rank = 4, .size = PAIR(12, 1)), "-DNETWORK=25 -DSTRIP=128"},
};

/* The arrays have several rounds and strips, and ragged ends. */
START_TEST(a_gpu_takes_small_windows_in_rounds)
{
    start(CLPLACE_SCHEDULE_GPU, NULL, stencils[_i].option);
    random_source random = {(uint64_t)_i};
    for (int round = 0; round < ROUNDS / 2; round++) {
        const int64_t shape[] = {random_between(&random, 60, 150),
                                 random_between(&random, 100, 300)};
        trial attempt = draw_trial(&random, stencils[_i].step, CLPLACE_FLOAT32, 2, shape);
        attempt.job.nan_policy = (clplace_nan_policy)(round % 3);
        test_trial(&attempt, runtime);
    }
    finish();
}
END_TEST

static const struct {
    clplace_step step;
    int channels;
} pictures[] = {
    {STEP(GAUSSIAN, .sigma = EACH(1)), 3},
    {STEP(UNIFORM, .size = PAIR(2, 37), .origin = PAIR(0, 5)), 3},
    {STEP(MEDIAN, .size = EACH(3)), 3},
    {STEP(GAUSSIAN, .sigma = PAIR(0.5, 6)), 2},
    {STEP(GAUSSIAN, .sigma = EACH(1), .order = PAIR(0, 1)), 4},
    {STEP(GAUSSIAN, .sigma = EACH(1), .order = PAIR(2, 0)), 3},
    {STEP(MINIMUM, .disk = 3), 3},
    {STEP(RANK, .rank = 1, .size = EACH(5)), 3},
    {STEP(STD, .size = EACH(5)), 3},
};

static trial draw_any_picture(random_source *random, size_t index, int round)
{
    trial attempt =
        draw_picture(random, pictures[index].step, CLPLACE_FLOAT32, pictures[index].channels);
    attempt.job.nan_policy = (clplace_nan_policy)(round % 3);
    attempt.job.zero_sum_derivatives = true;
    return attempt;
}

START_TEST(colours_stay_interleaved)
{
    const size_t index = (size_t)_i / 2;
    start(test_schedule(_i % 2), NULL, test_format("-DCHANNELS=%d", pictures[index].channels));
    random_source random = {(uint64_t)_i};
    for (int round = 0; round < rounds(ROUNDS / 2); round++) {
        const trial attempt = draw_any_picture(&random, index, round);
        test_trial(&attempt, runtime);
    }
    finish();
}
END_TEST

START_TEST(a_tile_of_a_picture_has_all_its_colours)
{
    start(CLPLACE_SCHEDULE_CPU, "40K", "-DCHANNELS=3");
    random_source random = {1};
    for (int round = 0; round < ROUNDS; round++) {
        trial attempt = draw_any_picture(&random, 0, round);
        attempt.job.steps[attempt.job.step_count++] = attempt.job.steps[0];
        attempt.job.residual = round % 2;
        trial_outcome outcome;
        ck_assert_msg(trial_run(&attempt, runtime, &outcome), "%s", outcome.problem);
        ck_assert_int_gt(outcome.report.tiles, 1);
        trial_outcome_clear(&outcome);
    }
    finish();
}
END_TEST

START_TEST(a_picture_of_bytes_is_picked_as_it_is)
{
    start_specialising("-DIS_UNSIGNED=1 -DCHANNELS=3");
    random_source random = {1};
    for (int round = 0; round < ROUNDS; round++) {
        const trial attempt = draw_picture(&random, pictures[2].step, CLPLACE_UINT8, 3);
        test_trial(&attempt, runtime);
    }
    finish();
}
END_TEST

/* Five times the cells would need a search, where those of one plane get a network. */
START_TEST(an_axis_of_length_1_adds_no_cells_to_the_window)
{
    start(CLPLACE_SCHEDULE_CPU, NULL, "-DNETWORK=25");
    trial attempt =
        test_heights_trial((clplace_step)STEP(RANK, .rank = 64, .size = EACH(5)), 9, 40);
    attempt.job.rank = 3;
    memmove(attempt.job.shape + _i + 1, attempt.job.shape + _i, 2 * sizeof *attempt.job.shape);
    attempt.job.shape[_i] = 1;
    test_trial(&attempt, runtime);
    finish();
}
END_TEST

void add_tests(TCase *tests)
{
    /*
     * test_oclgrind.c runs this program too. Its simulator has time for two pictures, and for the
     * plain OpenCL that stands in for Clang's long vectors.
     */
    if (getenv("CLPLACE_TEST_OCLGRIND")) {
        tcase_add_loop_test(tests, small_integers_are_picked_as_they_are, 0, 1);
        tcase_add_loop_test(tests, a_mean_of_valid_cells_takes_one_run, 0, 1);
        tcase_add_loop_test(tests, colours_stay_interleaved, 1, 2);
        tcase_add_loop_test(tests, colours_stay_interleaved, 3, 4);
        return;
    }
    add_table_test(tests, small_integers_are_picked_as_they_are, picks);
    add_table_test(tests, a_mean_of_valid_cells_takes_one_run, means);
    add_table_test(tests, a_gpu_takes_small_windows_in_rounds, stencils);
    tcase_add_loop_test(tests, colours_stay_interleaved, 0, 2 * CLP_COUNT(pictures));
    tcase_add_test(tests, a_tile_of_a_picture_has_all_its_colours);
    tcase_add_test(tests, a_picture_of_bytes_is_picked_as_it_is);
    tcase_add_loop_test(tests, an_axis_of_length_1_adds_no_cells_to_the_window, 0, 3);
}
