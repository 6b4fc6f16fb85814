/* Reductions along axes, and views in another shape. */
#include "check/reference/element.h"
#include "check/trials/workload.h"
#include "memory/arrays.h"

static clplace_runtime *runtime;

static void open_runtime(clplace_schedule schedule, const char *memory_limit)
{
    clplace_runtime_options options = clplace_runtime_options_default();
    options.schedule = schedule;
    options.memory_limit = memory_limit;
    assert_ok(clplace_runtime_open(&options, &runtime));
}

static void release(void)
{
    test_release_arrays(runtime);
}

static const clplace_schedule schedules[] = {CLPLACE_SCHEDULE_CPU, CLPLACE_SCHEDULE_GPU};

START_TEST(reductions_agree_with_the_reference)
{
    open_runtime(schedules[_i], NULL);
    for (uint64_t seed = 0; seed < 400; seed++) {
        trial_outcome outcome;
        ck_assert_msg(workload_reduce(seed, runtime, &outcome), "seed %d: %s", (int)seed,
                      outcome.problem);
    }
}
END_TEST

/* The first pass has a band of fewer elements than columns. */
START_TEST(a_short_last_band_changes_no_extreme)
{
    enum {
        LENGTH = 64 * 256 + 5
    };
    open_runtime(schedules[_i], NULL);
    static int64_t cells[LENGTH];
    for (clplace_type type = CLPLACE_INT8; type <= CLPLACE_FLOAT64; type++) {
        for (int i = 0; i < LENGTH; i++)
            ref_store(type, cells, i, 3 + i % 90);
        const clplace_array *input = test_wrap(cells, type, SHAPE(1, LENGTH));
        clplace_array *output = test_terrain(type, SHAPE(1, 1));
        assert_ok(clplace_reduce(runtime, CLPLACE_REDUCE_MAX, input, output, NULL, NULL));
        assert_all_equal(output, 92);
        assert_ok(clplace_reduce(runtime, CLPLACE_REDUCE_MIN, input, output, NULL, NULL));
        assert_all_equal(output, 3);
    }
}
END_TEST

START_TEST(tiles_hold_whole_lines)
{
    enum {
        SIDE = 300
    };
    open_runtime(CLPLACE_SCHEDULE_DEFAULT, "64K");
    const clplace_array *input = test_terrain(CLPLACE_INT16, SHAPE(SIDE, SIDE));
    const int16_t *cells = test_elements(input);
    int64_t wanted[SIDE] = {0};
    for (int i = 0; i < SIDE * SIDE; i++)
        wanted[_i ? i / SIDE : i % SIDE] += cells[i];
    int64_t sums[SIDE];
    clplace_array *output = test_wrap(sums, CLPLACE_INT64, _i ? SHAPE(SIDE, 1) : SHAPE(1, SIDE));
    clplace_report report = clplace_report_default();
    assert_ok(clplace_reduce(runtime, CLPLACE_REDUCE_SUM, input, output, NULL, &report));
    ck_assert_int_gt(report.tiles, 2);
    ck_assert_mem_eq(sums, wanted, sizeof sums);
}
END_TEST

static clplace_status reduce(int op, const clplace_array *input, clplace_array *output)
{
    return clplace_reduce(runtime, (clplace_reduce_op)op, input, output, NULL, NULL);
}

START_TEST(wrong_reductions_are_refused)
{
    open_runtime(CLPLACE_SCHEDULE_DEFAULT, NULL);
    const clplace_array *input = test_terrain(CLPLACE_INT16, SHAPE(4, 6));
    clplace_array *row = test_terrain(CLPLACE_INT16, SHAPE(1, 6));
    clplace_array *part = test_terrain(CLPLACE_INT16, SHAPE(2, 6));
    const clplace_array *nothing = test_slice(input, 0, 0, 0, 1);
    assert_refused(reduce(0, input, row), CLPLACE_ERROR_ARGUMENT, "not a clplace_reduce_op");
    assert_refused(reduce(CLPLACE_REDUCE_MIN, NULL, row), CLPLACE_ERROR_ARGUMENT, "input is NULL");
    assert_refused(reduce(CLPLACE_REDUCE_MIN, input, part), CLPLACE_ERROR_ARGUMENT, "extent of 1");
    assert_refused(reduce(CLPLACE_REDUCE_SUM, input, row), CLPLACE_ERROR_ARGUMENT, "must be int64");
    assert_refused(reduce(CLPLACE_REDUCE_MAX, nothing, row), CLPLACE_ERROR_ARGUMENT, "is empty");
    clplace_array *sums = test_terrain(CLPLACE_INT64, SHAPE(1, 6));
    assert_ok(reduce(CLPLACE_REDUCE_SUM, nothing, sums));
    assert_all_equal(sums, 0);
}
END_TEST

START_TEST(a_view_takes_every_shape_that_strides_can_give)
{
    open_runtime(CLPLACE_SCHEDULE_DEFAULT, NULL);
    const clplace_array *whole = test_upload(runtime, test_terrain(CLPLACE_INT16, SHAPE(4, 12)));
    const clplace_array *even = test_slice(whole, 1, 0, 6, 2);
    const clplace_array *right = test_slice(whole, 1, 6, 6, 1);
    clplace_array *view;
    assert_ok(clplace_array_reshape(even, 2, SHAPE(3, 8), &view));
    ck_assert_mem_eq(test_elements(test_keep(view)), test_elements(even), 24 * sizeof(int16_t));
    assert_ok(clplace_array_reshape(right, 5, (const int64_t[]){2, 1, 2, 3, 2}, &view));
    ck_assert_mem_eq(test_elements(test_keep(view)), test_elements(right), 24 * sizeof(int16_t));
    assert_refused(clplace_array_reshape(right, 2, SHAPE(3, 8), &view), CLPLACE_ERROR_ARGUMENT,
                   "without a copy");
    assert_refused(clplace_array_reshape(whole, 2, SHAPE(3, 8), &view), CLPLACE_ERROR_ARGUMENT,
                   "cannot take the shape");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release);
    add_table_test(tests, reductions_agree_with_the_reference, schedules);
    add_table_test(tests, a_short_last_band_changes_no_extreme, schedules);
    tcase_add_loop_test(tests, tiles_hold_whole_lines, 0, 2);
    tcase_add_test(tests, wrong_reductions_are_refused);
    tcase_add_test(tests, a_view_takes_every_shape_that_strides_can_give);
}
