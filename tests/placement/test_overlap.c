/* On one discrete GPU, the uploads, kernels and downloads of a large job run side by side. */
#include "placement/simulation.h"
#include "support/streams.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

enum {
    ROWS = 4096,
    COLUMNS = 3000,
    CELLS = ROWS * COLUMNS,
    BLOCK = 256
};

/* A minimum over a slope. That of three rows is the slope one row higher up. */
typedef struct job {
    const char *memory_limit;
    bool is_streamed;
    int64_t block[2];
    int (*intercept)(test_stream *stream, int number); /* of the reads */
    int disk;                                          /* 0: three rows */

    float *cells[2];
    clplace_report report;
    clplace_pool_statistics pool;
    int64_t written_cells, split_blocks;
    int reads, error_code;
} job;

static clplace_status run(job *given)
{
    clplace_runtime_options options = clplace_runtime_options_default();
    options.memory_limit = given->memory_limit;
    clplace_runtime *runtime = rig_open(&options);
    clplace_array *arrays[2];
    test_stream *streams[2];
    for (int i = 0; i < 2; i++) {
        given->cells[i] = test_alloc(CELLS * sizeof(float));
        assert_ok(clplace_array_wrap(given->cells[i], CLPLACE_FLOAT32, 2,
                                     (int64_t[]){ROWS, COLUMNS}, NULL, &arrays[i]));
        streams[i] = test_stream_over(arrays[i], given->block);
    }
    for (int i = 0; i < CELLS; i++)
        given->cells[0][i] = (float)i;
    streams[0]->intercept = given->intercept;
    const clplace_step steps[] = {STEP(MINIMUM, .size = PAIR(3, 1)),
                                  STEP(MINIMUM, .disk = given->disk)};
    const clplace_step step = steps[given->disk > 0];
    given->report = clplace_report_default();
    const clplace_status status =
        clplace_filter(runtime, &step, 1, given->is_streamed ? streams[0]->array : arrays[0],
                       given->is_streamed ? streams[1]->array : arrays[1], NULL, &given->report);
    given->error_code = clplace_error_code();
    given->reads = streams[0]->calls;
    given->pool = clplace_pool_statistics_default();
    if (status == CLPLACE_OK && !given->report.fell_back)
        assert_ok(clplace_pool_get_statistics(runtime, "gpu:0", &given->pool));
    given->written_cells = streams[1]->moved_cells;
    given->split_blocks = streams[1]->split_blocks;
    for (int i = 0; i < 2; i++) {
        test_stream_close(streams[i]);
        clplace_array_release(arrays[i]);
    }
    clplace_runtime_release(runtime);
    return status;
}

static void run_rightly(job *given, const char *devices)
{
    assert_ok(run(given));
    ck_assert_str_eq(given->report.devices, devices);
    int wrong = 0;
    for (int i = 0; i < CELLS; i++)
        wrong += given->cells[1][i] != (float)(i < COLUMNS ? i : i - COLUMNS);
    ck_assert_int_eq(wrong, 0);
    ck_assert_int_eq(given->written_cells, given->is_streamed ? CELLS : 0);
    ck_assert_int_eq(given->split_blocks, 0);
}

static void simulate_gpu(const char *settings)
{
    simulate(test_format("type=gpu name=Card %s;type=cpu name=Card", settings));
    setenv("CLPLACE_CACHE_DIR", test_variable("CLPLACE_TEST_CACHE_DIR"), 1);
}

static const job large_jobs[] = {
    {.is_streamed = false},
    {.memory_limit = "20M"},
    {.is_streamed = true, .block = {1, COLUMNS}},
    {.memory_limit = "64M", .is_streamed = true, .block = {BLOCK, BLOCK}},
};

START_TEST(three_tiles_are_under_way_at_once)
{
    simulate_gpu("meets=1");
    job large = large_jobs[_i];
    run_rightly(&large, "gpu:0");
    ck_assert_int_eq(rig_calls("meeting 0"), 1);
    ck_assert_int_le(large.pool.peak_bytes, large.pool.limit_bytes);
}
END_TEST

/* One block fits this limit, but three do not. */
START_TEST(no_block_is_cut_for_the_sake_of_overlap)
{
    simulate_gpu("");
    run_rightly(&(job){"40M", true, .block = {1024, 1024}}, "gpu:0");
}
END_TEST

static const char *const troubles[][2] = {
    {"lost-after=4", "gpu:0,cpu"},
    {"dead-after=4 dead-event=-5", "gpu:0,cpu"},
    {"free=30000000", "gpu:0"},
};

START_TEST(a_streamed_job_outlives_the_troubles_of_its_runners)
{
    simulate(test_format("type=gpu %s", troubles[_i][0]));
    run_rightly(&(job){.is_streamed = true, .block = {1, COLUMNS}}, troubles[_i][1]);
}
END_TEST

static int cancel_flag;

static int fail_fourth(test_stream *stream, int number)
{
    (void)stream;
    return number == 3 ? EIO : 0;
}

static int cancel_at_fourth(test_stream *stream, int number)
{
    if (fail_fourth(stream, number))
        __atomic_store_n(&cancel_flag, 1, __ATOMIC_RELAXED);
    return 0;
}

START_TEST(a_failed_read_or_a_cancellation_stops_every_runner)
{
    simulate_gpu("");
    clplace_cancel_when(&cancel_flag);
    job stopped = {"32M", true, {1, COLUMNS}, .intercept = _i ? cancel_at_fourth : fail_fourth};
    ck_assert_int_eq(run(&stopped), _i ? CLPLACE_ERROR_CANCELLED : CLPLACE_ERROR_SYSTEM);
    ck_assert_int_lt(stopped.written_cells, CELLS);
}
END_TEST

/* The pause lets the other runners line up behind the read that fails. */
static int break_at_fourth(test_stream *stream, int number)
{
    if (!fail_fourth(stream, number))
        return number < 3 ? 0 : EBADF;
    nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    return EIO;
}

START_TEST(a_callback_that_has_failed_is_not_called_again)
{
    simulate_gpu("");
    job broken = {"32M", true, {1, COLUMNS}, .intercept = break_at_fourth};
    ck_assert_int_eq(run(&broken), CLPLACE_ERROR_SYSTEM);
    ck_assert_int_eq(broken.reads, 4);
    ck_assert_int_eq(broken.error_code, EIO);
}
END_TEST

static pthread_t first_reader;

static int note_reader(test_stream *stream, int number)
{
    (void)stream;
    if (number == 0)
        first_reader = pthread_self();
    return EIO;
}

/* Each runner would hold a tile's cells on the host, so three would pass the limit. */
START_TEST(a_tile_that_needs_most_of_the_limit_gets_one_runner)
{
    simulate_gpu("");
    job tight = {"1500K", true, .intercept = note_reader, .disk = 100};
    ck_assert_int_eq(run(&tight), CLPLACE_ERROR_SYSTEM);
    ck_assert_msg(pthread_equal(first_reader, pthread_self()), "the job has several runners");
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, three_tiles_are_under_way_at_once, large_jobs);
    tcase_add_test(tests, no_block_is_cut_for_the_sake_of_overlap);
    add_table_test(tests, a_streamed_job_outlives_the_troubles_of_its_runners, troubles);
    tcase_add_loop_test(tests, a_failed_read_or_a_cancellation_stops_every_runner, 0, 2);
    tcase_add_test(tests, a_callback_that_has_failed_is_not_called_again);
    tcase_add_test(tests, a_tile_that_needs_most_of_the_limit_gets_one_runner);
}
