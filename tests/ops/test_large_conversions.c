/* Arrays so large that a pass converts their elements by itself (cl/window/access.clh). */
#include "support/filtering.h"

enum {
    ROWS = 2048,
    COLUMNS = 2051, /* so that rows are ragged, and start at every alignment */
    CELLS = ROWS * COLUMNS,
    SAMPLES = 200000
};

static int scattered(int64_t i, int count)
{
    return (int)(((uint64_t)i * 0x9E3779B97F4A7C15U >> 40) % (uint64_t)count);
}

static trial large_trial(clplace_step step, clplace_type type, const void *cells)
{
    trial attempt = test_row_trial(step, type, cells, CELLS);
    attempt.job.rank = 2;
    attempt.job.shape[0] = ROWS;
    attempt.job.shape[1] = COLUMNS;
    attempt.samples = SAMPLES;
    return attempt;
}

static const void *run(const trial *attempt)
{
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, NULL);
    const void *output = test_trial(attempt, runtime);
    clplace_runtime_release(runtime);
    return output;
}

/* The means gather around the nodata value, and must step aside. */
START_TEST(integers_keep_their_holes_and_gain_none)
{
    const int16_t nodata = 0;
    int16_t *cells = test_alloc(CELLS * sizeof *cells);
    for (int64_t i = 0; i < CELLS; i++)
        cells[i] = (int16_t)(scattered(i, 9) - 4);
    trial attempt = large_trial((clplace_step)STEP(UNIFORM, .size = EACH(2)), CLPLACE_INT16, cells);
    attempt.job.input_nodata = attempt.job.output_nodata = &nodata;
    attempt.job.nan_policy = CLPLACE_NAN_OMIT;
    const int16_t *output = run(&attempt);
    int64_t changed = 0;
    for (int64_t i = 0; i < CELLS; i++)
        changed += (output[i] == nodata) != (cells[i] == nodata);
    ck_assert_int_eq(changed, 0);
}
END_TEST

START_TEST(floats_are_rounded_to_even_and_saturate)
{
    const float nodata = -0.0F;
    const uint8_t output_nodata = UINT8_MAX;
    const float oddities[] = {NAN, INFINITY, -INFINITY, 0, 3e38F};
    float *cells = test_alloc(CELLS * sizeof *cells);
    for (int64_t i = 0; i < CELLS; i++) {
        const int draw = scattered(i, 800);
        cells[i] = draw < (int)CLP_COUNT(oddities) ? oddities[draw] : (float)(draw - 100) / 2;
    }
    trial attempt =
        large_trial((clplace_step)STEP(MINIMUM, .size = EACH(2)), CLPLACE_FLOAT32, cells);
    attempt.job.input_nodata = &nodata;
    attempt.job.output_type = CLPLACE_UINT8;
    attempt.job.output_nodata = &output_nodata;
    run(&attempt);
}
END_TEST

START_TEST(no_valid_float_equals_nodata)
{
    const uint8_t nodata = 200;
    const float output_nodata = 201;
    uint8_t *cells = test_alloc(CELLS);
    for (int64_t i = 0; i < CELLS; i++)
        cells[i] = (uint8_t)scattered(i, 256);
    trial attempt = large_trial((clplace_step)STEP(MAXIMUM, .size = EACH(2)), CLPLACE_UINT8, cells);
    attempt.job.input_nodata = &nodata;
    attempt.job.output_type = CLPLACE_FLOAT32;
    attempt.job.output_nodata = &output_nodata;
    run(&attempt);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, integers_keep_their_holes_and_gain_none);
    tcase_add_test(tests, floats_are_rounded_to_even_and_saturate);
    tcase_add_test(tests, no_valid_float_equals_nodata);
}
