/* Ranks and deviations where random trials seldom go: hard data, and windows of every size. */
#include "check/reference/element.h"
#include "check/trials/random.h"
#include "support/filtering.h"

#include <float.h>
#include <math.h>

static clplace_runtime *runtime;

static void release_runtime(void)
{
    clplace_runtime_release(runtime);
}

/* Cells from `level` to `level + range`. */
static trial noise_trial(clplace_step step, clplace_type type, const int64_t *shape,
                         long double level, long double range)
{
    const int64_t count = ref_cell_count(2, shape);
    void *cells = test_alloc((size_t)count * clplace_type_size(type));
    random_source random = {1};
    for (int64_t i = 0; i < count; i++)
        ref_store(type, cells, i, level + range * random_fraction(&random));
    trial attempt = test_row_trial(step, type, cells, shape[0]);
    attempt.job.rank = 2;
    attempt.job.shape[1] = shape[1];
    return attempt;
}

/* The sizes lie on both sides of each network's, and the holes leave every number of cells. */
START_TEST(every_rank_among_every_number_of_valid_cells)
{
    static const int64_t sizes[] = {2, 8, 9, 10, 24, 25, 26};
    runtime = test_runtime(test_schedule(_i), NULL);
    const uint8_t mask[2 * 40] = {[0] = 1, [3] = 1, [4] = 1, [11] = 1};
    uint8_t *holes = memcpy(test_alloc(sizeof mask), mask, sizeof mask);
    memset(holes + 52, 1, 28);
    trial attempt = noise_trial(clplace_step_default(CLPLACE_OP_RANK), CLPLACE_FLOAT32,
                                (int64_t[]){2, 40}, -5, 9);
    attempt.job.input_mask = holes;
    attempt.job.nan_policy = CLPLACE_NAN_FILL;
    clplace_step *step = &attempt.job.steps[0];
    for (size_t i = 0; i < CLP_COUNT(sizes); i++) {
        step->size = (clplace_integers)PAIR(1, sizes[i]);
        for (step->rank = 0; step->rank < sizes[i]; step->rank++)
            test_trial(&attempt, runtime);
    }
}
END_TEST

/* Halving the range of values gets nowhere on these. */
START_TEST(a_median_of_cells_of_every_magnitude)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    enum {
        LENGTH = 300
    };
    void *cells = test_alloc(LENGTH * sizeof(double));
    random_source random = {2};
    for (clplace_type type = CLPLACE_INT64; type <= CLPLACE_FLOAT64; type++) {
        const int64_t most = ilogbl(ref_type_highest(type)) + 1;
        const int64_t least = ref_type_is_float(type) ? -most - 20 : 0;
        for (int i = 0; i < LENGTH; i++)
            ref_store(type, cells, i,
                      ldexpl(i % 3 ? 1 : -1, (int)random_between(&random, least, most)));
        const trial attempt =
            test_row_trial(clplace_step_box(CLPLACE_OP_MEDIAN, 41), type, cells, LENGTH);
        test_trial(&attempt, runtime);
    }
}
END_TEST

static const clplace_step deviations[] = {
    STEP(STD, .size = EACH(3)),
    STEP(STD, .size = PAIR(20, 31)),
    STEP(STD, .disk = 6),
};

static const struct {
    clplace_type type;
    long double level, range;
} grounds[] = {
    {CLPLACE_FLOAT32, 8848, 0.002L},      {CLPLACE_FLOAT32, -3e38L, 1e32L},
    {CLPLACE_FLOAT32, -FLT_MAX, 6.8e38L}, {CLPLACE_FLOAT32, 1e-25L, 1e-29L},
    {CLPLACE_FLOAT64, 6.4e6L, 4e-9L},     {CLPLACE_FLOAT64, -DBL_MAX, 3.5L * 1e308},
    {CLPLACE_FLOAT64, 1e-280L, 1e-290L},  {CLPLACE_UINT16, 65533, 2},
    {CLPLACE_INT32, INT32_MIN, 2},        {CLPLACE_INT64, 0x1p52L, 2},
};

START_TEST(std_keeps_its_accuracy_at_any_altitude)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    for (size_t g = 0; g < CLP_COUNT(grounds); g++) {
        for (size_t d = 0; d < CLP_COUNT(deviations); d++) {
            trial attempt = noise_trial(deviations[d], grounds[g].type, (int64_t[]){23, 37},
                                        grounds[g].level, grounds[g].range);
            if (!ref_type_is_float(grounds[g].type))
                attempt.job.output_type = CLPLACE_FLOAT32;
            test_trial(&attempt, runtime);
        }
    }
}
END_TEST

START_TEST(std_of_flat_ground_is_zero)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    static const float zeros[23 * 37];
    for (size_t d = 0; d < CLP_COUNT(deviations); d++) {
        const trial attempt =
            noise_trial(deviations[d], CLPLACE_FLOAT32, (int64_t[]){23, 37}, 3000.1L, 0);
        assert_same_bytes(test_trial(&attempt, runtime), zeros, sizeof zeros);
    }
}
END_TEST

/* Their rows do not fit in local memory, and the longest sums outgrow a float's precision. */
static const struct {
    clplace_step step;
    clplace_type type;
} large_windows[] = {
    {STEP(MEDIAN, .size = EACH(101)), CLPLACE_FLOAT32},
    {STEP(PERCENTILE, .percentile = 10, .disk = 40), CLPLACE_UINT8},
    {STEP(MEDIAN, .size = PAIR(30001, 1)), CLPLACE_FLOAT32},
    {STEP(MEDIAN, .size = PAIR(20001, 1)), CLPLACE_INT32},
    {STEP(RANK, .rank = 7, .size = PAIR(10001, 1)), CLPLACE_UINT64},
    {STEP(STD, .size = PAIR(4000, 100)), CLPLACE_FLOAT32},
    {STEP(STD, .size = PAIR(200001, 1)), CLPLACE_FLOAT32},
    {STEP(STD, .size = PAIR(1, 200001)), CLPLACE_FLOAT32},
    {STEP(STD, .disk = 300), CLPLACE_FLOAT32},
    {STEP(STD, .diamond = 300), CLPLACE_FLOAT64},
};

START_TEST(windows_far_larger_than_the_array)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    for (size_t i = 0; i < CLP_COUNT(large_windows); i++) {
        trial attempt =
            noise_trial(large_windows[i].step, large_windows[i].type, (int64_t[]){7, 19}, 100, 99);
        attempt.samples = 6;
        test_trial(&attempt, runtime);
    }
}
END_TEST

/* Few enough cells for a network, but too many rows for local memory. */
START_TEST(a_median_of_few_cells_far_apart)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    enum {
        ROWS = 20000
    };
    uint8_t *cells = test_alloc(ROWS);
    for (int row = 0; row < ROWS; row += ROWS / 9 + 1)
        cells[row] = 1;
    trial attempt = noise_trial(clplace_step_default(CLPLACE_OP_MEDIAN), CLPLACE_FLOAT32,
                                (int64_t[]){31, 40}, 0, 1);
    attempt.job.footprints[0] = (ref_footprint){.cells = cells, .shape = {ROWS, 1}};
    test_trial(&attempt, runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release_runtime);
    add_schedule_test(tests, every_rank_among_every_number_of_valid_cells);
    add_schedule_test(tests, a_median_of_cells_of_every_magnitude);
    add_schedule_test(tests, std_keeps_its_accuracy_at_any_altitude);
    add_schedule_test(tests, std_of_flat_ground_is_zero);
    add_schedule_test(tests, windows_far_larger_than_the_array);
    add_schedule_test(tests, a_median_of_few_cells_far_apart);
}
