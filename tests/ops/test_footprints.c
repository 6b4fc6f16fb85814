/* Footprints and weights, which few random trials have. test_oclgrind.c runs this program too. */
#include "support/filtering.h"

#include <inttypes.h>
#include <stdlib.h>

static clplace_runtime *runtime;

static void release_runtime(void)
{
    clplace_runtime_release(runtime);
}

static bool is_simulated(void)
{
    return getenv("CLPLACE_TEST_OCLGRIND") != NULL;
}

/* Windows are long enough for runs of equal weights, and tall enough for several blocks. */
static const trial_family family = {.name = "weights",
                                    .rank = {2, 3},
                                    .length = {1, 140},
                                    .other_length = {1, 12},
                                    .most_cells = 300,
                                    .window = {2, 40},
                                    .other_window = {2, 9},
                                    .most_footprint_cells = 200,
                                    .steps = {1, 1}};

START_TEST(weights_of_every_kind_agree_with_the_reference)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    int remaining = is_simulated() ? 20 : 300;
    for (uint64_t seed = 0; remaining > 0; seed++) {
        trial attempt;
        trial_outcome outcome = {0};
        ck_assert(trial_draw(&attempt, &family, seed));
        if (attempt.job.footprints[0].weights) {
            ck_assert_msg(trial_run(&attempt, runtime, &outcome), "seed %" PRIu64 ": %s", seed,
                          outcome.problem);
            remaining--;
        }
        trial_outcome_clear(&outcome);
        trial_clear(&attempt);
    }
}
END_TEST

/* The hole lies `shift` cells to the right of the middle, so that the two sides differ. */
static ref_footprint ring(int64_t rows, int64_t columns, double hole, double shift)
{
    uint8_t *cells = test_alloc((size_t)(rows * columns));
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t column = 0; column < columns; column++) {
            const double y = (double)(2 * row + 1 - rows) / (double)rows;
            const double x = (double)(2 * column + 1 - columns) / (double)columns;
            cells[row * columns + column] =
                hypot(x, y) <= 1 && hypot(x - 2 * shift / (double)columns, y) > hole;
        }
    }
    return (ref_footprint){.cells = cells, .shape = {rows, columns}};
}

START_TEST(rings_agree_with_the_reference)
{
    static const clplace_op ops[] = {CLPLACE_OP_UNIFORM, CLPLACE_OP_MINIMUM, CLPLACE_OP_STD};
    const ref_footprint rings[] = {ring(21, 45, 0.5, 0), ring(30, 61, 0.6, 5), ring(41, 41, 0.9, 0),
                                   ring(8, 150, 0.4, -9), ring(75, 75, 0.3, 0)};
    runtime = test_runtime(test_schedule(_i), NULL);
    for (size_t i = 0; i < CLP_COUNT(ops) * (is_simulated() ? 1 : CLP_COUNT(rings)); i++) {
        trial attempt = test_heights_trial(clplace_step_default(ops[i % CLP_COUNT(ops)]),
                                           is_simulated() ? 3 : 50, is_simulated() ? 9 : 70);
        attempt.job.footprints[0] = rings[i / CLP_COUNT(ops)];
        test_trial(&attempt, runtime);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    const int first_schedule = is_simulated();
    tcase_add_checked_fixture(tests, NULL, release_runtime);
    tcase_add_loop_test(tests, weights_of_every_kind_agree_with_the_reference, first_schedule, 2);
    tcase_add_loop_test(tests, rings_agree_with_the_reference, first_schedule, 2);
}
