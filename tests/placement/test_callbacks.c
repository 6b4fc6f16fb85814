/* What the callbacks of a stream can rely on, and what becomes of their failures. */
#include "memory/array.h"
#include "support/streams.h"

#include <clplace/clplace.h>

#include <errno.h>
#include <pthread.h>
#include <time.h>

/* The callbacks have no other way to reach it, and each test is a process of its own. */
static struct {
    test_stream *input, *output;
    clplace_step step;
    clplace_filter_options options;
    clplace_report report;
    pthread_t caller;
    atomic_int finished_tiles;
} job;

static test_stream *zeros(int64_t rows, int64_t columns, const int64_t *block)
{
    void *cells = test_alloc((size_t)(rows * columns) * sizeof(float));
    const clplace_array host = {
        .view = clp_view_dense(cells, CLPLACE_FLOAT32, 2, (const int64_t[]){rows, columns})};
    return test_stream_over(&host, block);
}

static void prepare(int64_t rows, int64_t columns, const int64_t *in_block,
                    const int64_t *out_block)
{
    job.input = zeros(rows, columns, in_block);
    job.output = zeros(rows, columns, out_block);
    job.step = clplace_step_gaussian(1);
    job.options = clplace_filter_options_default();
    job.report = clplace_report_default();
    job.caller = pthread_self();
}

static clplace_status run(const char *memory_limit)
{
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, memory_limit);
    const clplace_status status = clplace_filter(runtime, &job.step, 1, job.input->array,
                                                 job.output->array, &job.options, &job.report);
    clplace_runtime_release(runtime);
    test_stream_close(job.input);
    test_stream_close(job.output);
    return status;
}

static const struct {
    int64_t input[2], output[2];
} blocks[] = {{{32, 32}, {32, 32}}, {{1, 500}, {48, 16}}, {{0, 0}, {1, 500}}, {{7, 9}, {16, 500}}};

START_TEST(blocks_are_written_whole_and_within_the_limit)
{
    prepare(300, 500, blocks[_i].input, blocks[_i].output);
    assert_ok(run("400K"));
    ck_assert_int_gt(job.report.tiles, 8);
    ck_assert_int_eq(job.output->split_blocks, 0);
    ck_assert_int_eq(job.output->moved_cells, 300 * 500);
    ck_assert_int_le(3 * (job.input->largest_box + job.output->largest_box) * 4, 400 << 10);
}
END_TEST

START_TEST(rows_are_read_whole_if_they_fit)
{
    prepare(300, 500, (const int64_t[]){1, 500}, NULL);
    assert_ok(run("800K"));
    ck_assert_int_gt(job.report.tiles, 4);
    ck_assert_int_eq(job.input->split_blocks, 0);
}
END_TEST

START_TEST(a_block_beyond_the_limit_is_cut)
{
    prepare(300, 500, NULL, (const int64_t[]){INT64_MAX, INT64_MAX});
    assert_ok(run("400K"));
    ck_assert_int_gt(job.output->split_blocks, 0);
    ck_assert_int_eq(job.output->moved_cells, 300 * 500);
}
END_TEST

START_TEST(tiles_are_modest_without_a_limit)
{
    prepare(4200, 4200, NULL, NULL);
    assert_ok(run(NULL));
    ck_assert_int_le((job.input->largest_box + job.output->largest_box) * 4, 16 << 20);
    /* That takes 16 bands, and each cut between them reads 8 rows again. */
    ck_assert_int_eq(job.input->moved_cells, 4200 * (4200 + 15 * 8));
}
END_TEST

static int expect_the_caller(test_stream *stream, int number)
{
    (void)stream;
    (void)number;
    return !pthread_equal(pthread_self(), job.caller);
}

START_TEST(one_tile_needs_no_thread)
{
    prepare(300, 500, NULL, NULL);
    job.input->intercept = job.output->intercept = expect_the_caller;
    assert_ok(run(NULL));
    ck_assert(job.input->calls == 1 && job.output->calls == 1);
}
END_TEST

static int count_tile(void *user, double fraction)
{
    (void)user;
    job.finished_tiles += fraction > 0;
    if (fraction == 1)
        ck_assert_int_eq(job.output->moved_cells, 300 * 500);
    return 0;
}

static int pause_briefly(void)
{
    return nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
}

/* Fails the callback unless the count gets there while it is running. */
static int wait_for(const atomic_int *count, int wanted)
{
    for (int waited = 0; *count < wanted && waited < 20000; waited++)
        pause_briefly();
    return *count >= wanted ? 0 : ETIMEDOUT;
}

static int read_during_a_tile(test_stream *stream, int number)
{
    (void)stream;
    return number == 1 ? wait_for(&job.finished_tiles, 1) : 0;
}

static int write_during_a_read(test_stream *stream, int number)
{
    (void)stream;
    return number == 0 ? wait_for(&job.input->calls, 3) : 0;
}

START_TEST(reading_computing_and_writing_overlap)
{
    prepare(300, 500, NULL, NULL);
    job.options.progress = count_tile;
    job.input->intercept = read_during_a_tile;
    job.output->intercept = write_during_a_read;
    assert_ok(run("400K"));
    ck_assert_int_eq(job.finished_tiles, job.report.tiles);
    ck_assert_int_eq(job.input->calls, job.report.tiles);
}
END_TEST

static int failing_call;

static int run_out_of_space(test_stream *stream, int number)
{
    (void)stream;
    return number == failing_call ? ENOSPC : 0;
}

/* The first, a middle and the last callback each take another path. */
START_TEST(a_failed_callback_ends_the_call)
{
    prepare(300, 500, NULL, NULL);
    assert_ok(run("400K"));
    failing_call = (int)(job.report.tiles - 1) * (_i / 2) / 2;
    prepare(300, 500, NULL, NULL);
    test_stream *failing = _i % 2 ? job.output : job.input;
    failing->intercept = run_out_of_space;
    ck_assert_int_eq(run("400K"), CLPLACE_ERROR_SYSTEM);
    ck_assert_int_eq(clplace_error_layer(), CLPLACE_LAYER_HOST);
    ck_assert_int_eq(clplace_error_code(), ENOSPC);
    assert_contains(clplace_error_message(), _i % 2 ? "the write callback" : "the read callback");
    ck_assert_int_eq(failing->calls, failing_call + 1);
}
END_TEST

static int cancel_midway(void *user, double fraction)
{
    (void)user;
    return fraction >= 0.25;
}

static int dawdle(test_stream *stream, int number)
{
    (void)stream;
    (void)number;
    return pause_briefly();
}

START_TEST(cancelling_waits_for_running_callbacks)
{
    prepare(300, 500, NULL, NULL);
    job.options.progress = cancel_midway;
    job.input->intercept = job.output->intercept = dawdle;
    ck_assert_int_eq(run("400K"), CLPLACE_ERROR_CANCELLED);
    ck_assert_int_eq(job.output->calls, job.report.tiles);
    ck_assert_int_lt(job.output->moved_cells, 300 * 500 / 2);
}
END_TEST

static void assert_refusal(clplace_status status, const char *part)
{
    ck_assert_int_eq(status, CLPLACE_ERROR_ARGUMENT);
    assert_contains(clplace_error_message(), part);
}

static int write_nothing(void *user, const int64_t *start, const int64_t *count, const void *cells)
{
    (void)user;
    (void)start;
    (void)count;
    (void)cells;
    return EIO;
}

START_TEST(wrong_uses_are_refused_before_any_callback)
{
    prepare(6, 6, NULL, NULL);
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, NULL);
    clplace_array *in = job.input->array;
    clplace_array *out = job.output->array;
    clplace_array *made = NULL;
    const int64_t *shape = clplace_array_shape(in);
    clplace_stream stream = clplace_stream_default();
    assert_refusal(clplace_array_stream(NULL, CLPLACE_UINT8, 2, shape, &made), "is NULL");
    assert_refusal(clplace_array_stream(&stream, CLPLACE_UINT8, 2, shape, &made), "neither");
    stream.write = write_nothing;
    assert_ok(clplace_array_stream(&stream, CLPLACE_UINT8, 2, shape, &made));
    assert_refusal(clplace_convert(runtime, made, out, NULL, NULL), "without a read callback");
    clplace_array_release(made);
    stream.block[1] = -1;
    assert_refusal(clplace_array_stream(&stream, CLPLACE_UINT8, 2, shape, &made), "on axis 1");

    assert_refusal(clplace_filter(runtime, &job.step, 1, in, in, NULL, NULL), "read and write one");
    assert_ok(clplace_array_slice(in, 0, 5, 6, -1, &made));
    assert_refusal(clplace_convert(runtime, made, out, NULL, NULL), "steps of 1");
    clplace_array_release(made);
    const clplace_step step = STEP(MINIMUM, .footprint = in);
    assert_refusal(clplace_filter(runtime, &step, 1, in, out, NULL, NULL), "must be a host array");
    clplace_runtime_release(runtime);

    job.options.output_start = (clplace_integers)PAIR(0, 1);
    assert_refusal(run(NULL), "an output of shape (6, 6) at (0, 1) leaves the input");
    ck_assert(job.input->calls == 0 && job.output->calls == 0);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, blocks_are_written_whole_and_within_the_limit, blocks);
    tcase_add_test(tests, rows_are_read_whole_if_they_fit);
    tcase_add_test(tests, a_block_beyond_the_limit_is_cut);
    tcase_add_test(tests, tiles_are_modest_without_a_limit);
    tcase_add_test(tests, one_tile_needs_no_thread);
    tcase_add_test(tests, reading_computing_and_writing_overlap);
    tcase_add_loop_test(tests, a_failed_callback_ends_the_call, 0, 6);
    tcase_add_test(tests, cancelling_waits_for_running_callbacks);
    tcase_add_test(tests, wrong_uses_are_refused_before_any_callback);
}
