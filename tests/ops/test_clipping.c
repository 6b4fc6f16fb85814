/* Only the cells that an output receives are counted as clipped, or fail a call by being missing.
 */
#include "support/filtering.h"

#include "base/report.h"

#include <clplace/memory.h>

#include <float.h>

static const double edges[] = {-0.5,   -0.51,   255.49,     255.5,     -128.5,
                               127.5,  1e30,    INFINITY,   -INFINITY, NAN,
                               0x1p63, -0x1p63, 0x1.0p+128, -DBL_MAX,  FLT_MAX};

static const struct {
    clplace_type type;
    int64_t clipped;
} edge_counts[] = {{CLPLACE_UINT8, 11}, {CLPLACE_INT8, 11},   {CLPLACE_INT64, 7},
                   {CLPLACE_UINT64, 9}, {CLPLACE_FLOAT32, 2}, {CLPLACE_FLOAT64, 0}};

static int64_t clipped_in(const trial *attempt, clplace_runtime *runtime)
{
    trial_outcome outcome;
    ck_assert_msg(trial_run(attempt, runtime, &outcome), "%s", outcome.problem);
    trial_outcome_clear(&outcome);
    return outcome.report.clipped_cells;
}

START_TEST(a_result_is_clipped_if_it_rounds_out_of_range)
{
    clplace_runtime *runtime = test_runtime(test_schedule(_i), NULL);
    trial attempt = test_row_trial(clplace_step_box(CLPLACE_OP_MINIMUM, 1), CLPLACE_FLOAT64, edges,
                                   CLP_COUNT(edges));
    attempt.has_output_mask = true;
    for (size_t i = 0; i < CLP_COUNT(edge_counts); i++) {
        attempt.job.output_type = edge_counts[i].type;
        ck_assert_int_eq(clipped_in(&attempt, runtime), edge_counts[i].clipped);
    }
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(wide_integers_are_judged_exactly)
{
    const uint64_t cells[] = {INT64_MAX, (uint64_t)INT64_MAX + 1, UINT64_MAX, 0};
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, NULL);
    trial attempt =
        test_row_trial(clplace_step_box(CLPLACE_OP_MINIMUM, 1), CLPLACE_UINT64, cells, 4);
    attempt.job.output_type = CLPLACE_INT64;
    ck_assert_int_eq(clipped_in(&attempt, runtime), 2);
    clplace_runtime_release(runtime);
}
END_TEST

/* A filter of float32 cells into a uint8 window, which lies `margin` cells within each edge. */
typedef struct window_job {
    clplace_step step;
    const float *cells;
    int64_t shape[2];
    int64_t margin;
    clplace_filter_options options;
    clplace_schedule schedule;
    const char *memory_limit;

    uint8_t *output;
    clplace_report report;
} window_job;

static clplace_status run_window(window_job *job)
{
    const int64_t shape[] = {job->shape[0] - 2 * job->margin, job->shape[1] - 2 * job->margin};
    clplace_array *input = NULL;
    clplace_array *output = NULL;
    job->output = test_alloc((size_t)(shape[0] * shape[1]));
    assert_ok(clplace_array_wrap_const(job->cells, CLPLACE_FLOAT32, 2, job->shape, NULL, &input));
    assert_ok(clplace_array_wrap(job->output, CLPLACE_UINT8, 2, shape, NULL, &output));
    job->options.struct_size = sizeof job->options;
    job->options.output_start = (clplace_integers)PAIR(job->margin, job->margin);
    job->report = clplace_report_default();
    clplace_runtime *runtime = test_runtime(job->schedule, job->memory_limit);
    const clplace_status status =
        clplace_filter(runtime, &job->step, 1, input, output, &job->options, &job->report);
    clplace_runtime_release(runtime);
    clplace_array_release(input);
    clplace_array_release(output);
    return status;
}

/* Cells of 100, and of 300 at scattered places. */
static float *with_peaks(int64_t count)
{
    float *cells = test_alloc((size_t)count * sizeof *cells);
    for (int64_t i = 0; i < count; i++)
        cells[i] = (uint64_t)i * 0x9E3779B97F4A7C15U >> 59 ? 100 : 300;
    return cells;
}

/* The large ones are converted by the filter's own pass, and a nodata lets them. */
static const struct {
    clplace_step step;
    int64_t rows, columns, margin;
    const char *memory_limit;
    clplace_schedule schedule;
} windows[] = {
    {STEP(MAXIMUM, .size = EACH(3)), 50, 61, 2, NULL, CLPLACE_SCHEDULE_CPU},
    {STEP(MAXIMUM, .size = EACH(3)), 50, 61, 2, "8K", CLPLACE_SCHEDULE_GPU},
    {STEP(MAXIMUM, .size = EACH(3), .mode = EACH(CLPLACE_MODE_WRAP)), 50, 61, 0, "4K",
     CLPLACE_SCHEDULE_CPU},
    {STEP(MAXIMUM, .size = EACH(3)), 2048, 2051, 0, NULL, CLPLACE_SCHEDULE_CPU},
    {STEP(MAXIMUM, .size = EACH(3)), 2048, 2051, 1, NULL, CLPLACE_SCHEDULE_CPU},
    {STEP(MAXIMUM, .disk = 1), 2048, 2051, 1, NULL, CLPLACE_SCHEDULE_CPU},
};

START_TEST(the_halo_is_not_counted)
{
    const uint8_t nodata = 0;
    const int64_t rows = windows[_i].rows;
    const int64_t columns = windows[_i].columns;
    window_job job = {windows[_i].step,
                      with_peaks(rows * columns),
                      {rows, columns},
                      windows[_i].margin,
                      .options = {.output_nodata = &nodata},
                      .schedule = windows[_i].schedule,
                      .memory_limit = windows[_i].memory_limit};
    assert_ok(run_window(&job));
    int64_t saturated = 0;
    for (int64_t i = 0; i < (rows - 2 * job.margin) * (columns - 2 * job.margin); i++)
        saturated += job.output[i] == UINT8_MAX;
    ck_assert_int_gt(saturated, 0);
    ck_assert_int_eq(job.report.clipped_cells, saturated);
    ck_assert_int_eq(job.report.tiles > 1, job.memory_limit != NULL);
}
END_TEST

/* The hole spoils results in the halo, and with one cell less of margin one of the output's own. */
START_TEST(a_missing_result_in_the_halo_fails_no_call)
{
    float *cells = with_peaks(40 * 40);
    cells[20 * 40 + 1] = NAN;
    window_job job = {
        STEP(MINIMUM, .size = EACH(3)),      cells, {40, 40}, 3, .schedule = test_schedule(_i % 2),
        .memory_limit = _i < 2 ? NULL : "8K"};
    assert_ok(run_window(&job));
    ck_assert_int_eq(job.output[17 * 34], 100);
    job.margin = 2;
    ck_assert_int_eq(run_window(&job), CLPLACE_ERROR_ARGUMENT);
    assert_contains(clplace_error_message(), "missing cells");
}
END_TEST

/* Every hole has a valid neighbour, but a hole at the edge of a tile may have it across the cut. */
START_TEST(a_cut_leaves_no_hole_unfilled)
{
    float *cells = with_peaks(40 * 40);
    for (int i = 0; i < 40 * 40; i++)
        cells[i] = i / 40 % 3 == 0 ? cells[i] : NAN;
    window_job job = {STEP(MINIMUM, .size = EACH(3)),
                      cells,
                      {40, 40},
                      .options = {.nan_policy = CLPLACE_NAN_FILL}};
    assert_ok(run_window(&job));
    const window_job whole = job;
    job.memory_limit = "2K";
    assert_ok(run_window(&job));
    ck_assert_int_gt(job.report.tiles, 4);
    assert_same_bytes(job.output, whole.output, 40 * 40);
    ck_assert_int_eq(job.report.clipped_cells, whole.report.clipped_cells);
}
END_TEST

START_TEST(a_queued_call_says_that_it_has_not_counted)
{
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, NULL);
    const clplace_step step = clplace_step_box(CLPLACE_OP_MAXIMUM, 3);
    const int64_t count = 100;
    clplace_array *input = NULL;
    assert_ok(clplace_array_wrap(with_peaks(count), CLPLACE_FLOAT32, 1, &count, NULL, &input));
    for (int is_float = 0; is_float < 2; is_float++) {
        clplace_array *output = NULL;
        clplace_report report = clplace_report_default();
        assert_ok(clplace_array_empty(runtime, NULL, is_float ? CLPLACE_FLOAT32 : CLPLACE_UINT8, 1,
                                      &count, &output));
        assert_ok(clplace_filter(runtime, &step, 1, input, output, NULL, &report));
        ck_assert_int_eq(report.clipped_cells, is_float ? 0 : -1);
        assert_ok(clplace_array_synchronize(output));
        clplace_array_release(output);
    }
    clplace_array_release(input);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(counts_add_up_unless_one_is_unknown)
{
    clplace_report total = {.clipped_cells = 3};
    clp_report_add(&total, &(clplace_report){.clipped_cells = 4});
    ck_assert_int_eq(total.clipped_cells, 7);
    clp_report_add(&total, &(clplace_report){.clipped_cells = -1});
    clp_report_add(&total, &(clplace_report){.clipped_cells = 4});
    ck_assert_int_eq(total.clipped_cells, -1);
}
END_TEST

void add_tests(TCase *tests)
{
    add_schedule_test(tests, a_result_is_clipped_if_it_rounds_out_of_range);
    tcase_add_test(tests, wide_integers_are_judged_exactly);
    add_table_test(tests, the_halo_is_not_counted, windows);
    tcase_add_loop_test(tests, a_missing_result_in_the_halo_fails_no_call, 0, 4);
    tcase_add_test(tests, a_cut_leaves_no_hole_unfilled);
    tcase_add_test(tests, a_queued_call_says_that_it_has_not_counted);
    tcase_add_test(tests, counts_add_up_unless_one_is_unknown);
}
