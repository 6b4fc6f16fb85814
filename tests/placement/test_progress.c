#include "support/filtering.h"

enum {
    SIDE = 400
};

typedef struct watcher {
    int calls;
    int cancelling_call; /* 0: none */
    bool cancels_at_the_end;
    double fraction;
} watcher;

static int watch(void *user, double fraction)
{
    watcher *seen = user;
    ck_assert(seen->calls == 0 ? fraction == 0 : fraction > seen->fraction);
    ck_assert_double_le(fraction, 1);
    seen->fraction = fraction;
    return ++seen->calls == seen->cancelling_call || (seen->cancels_at_the_end && fraction == 1);
}

/* The limit is well below the array's size, so there are several tiles. */
static clplace_status filter_in_place(float *cells, watcher *seen, clplace_report *report)
{
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, "256K");
    clplace_array *array = NULL;
    assert_ok(clplace_array_wrap(cells, CLPLACE_FLOAT32, 2, (int64_t[]){SIDE, SIDE}, NULL, &array));
    const clplace_step step = clplace_step_box(CLPLACE_OP_MAXIMUM, 3);
    clplace_filter_options options = clplace_filter_options_default();
    options.progress = watch;
    options.progress_user = seen;
    *report = clplace_report_default();
    const clplace_status status = clplace_filter(runtime, &step, 1, array, array, &options, report);
    clplace_array_release(array);
    clplace_runtime_release(runtime);
    return status;
}

static float *ramp(void)
{
    float *cells = test_alloc(sizeof(float[SIDE][SIDE]));
    for (int i = 0; i < SIDE * SIDE; i++)
        cells[i] = (float)i;
    return cells;
}

START_TEST(progress_rises_from_0_to_1_with_each_tile)
{
    watcher seen = {0};
    clplace_report report;
    assert_ok(filter_in_place(ramp(), &seen, &report));
    ck_assert_int_gt(report.tiles, 2);
    ck_assert_int_eq(seen.calls, report.tiles + 1);
    ck_assert_double_eq(seen.fraction, 1);
}
END_TEST

START_TEST(cancelling_stops_at_once_and_keeps_the_input)
{
    watcher seen = {.cancelling_call = _i};
    clplace_report report;
    float *cells = ramp();
    ck_assert_int_eq(filter_in_place(cells, &seen, &report), CLPLACE_ERROR_CANCELLED);
    ck_assert_int_eq(seen.calls, _i);
    ck_assert(!report.fell_back);
    assert_same_bytes(cells, ramp(), sizeof(float[SIDE][SIDE]));
}
END_TEST

START_TEST(cancelling_finished_work_changes_nothing)
{
    watcher seen = {.cancels_at_the_end = true};
    clplace_report report;
    float *cells = ramp();
    assert_ok(filter_in_place(cells, &seen, &report));
    ck_assert_float_eq(cells[0], SIDE + 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, progress_rises_from_0_to_1_with_each_tile);
    tcase_add_loop_test(tests, cancelling_stops_at_once_and_keeps_the_input, 1, 4);
    tcase_add_test(tests, cancelling_finished_work_changes_nothing);
}
