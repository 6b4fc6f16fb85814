/*
 * Wide separable windows run in sweeps through scratch files, with the results of the whole array.
 */
#include "support/streams.h"

#include <clplace/clplace.h>

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ROWS = 230,
    COLUMNS = 300,
    CELLS = ROWS * COLUMNS,
    WINDOW = 121
};

/* The halo of one cell takes more than this, in any type. */
static const char *const tight = "100K";

static int swept_calls, warnings;

static void note_message(void *user, clplace_log_level level, const char *message)
{
    (void)user;
    swept_calls += strstr(message, "sweeps") != NULL;
    warnings += level == CLPLACE_LOG_WARNING;
}

static clplace_runtime *watched_runtime(clplace_schedule schedule, const char *limit)
{
    setenv("TMPDIR", test_folder(), 1);
    return test_logging_runtime(schedule, limit, note_message);
}

/* clang-format off */
static const trial_family families[] = {
    {"planes",  {2, 2}, {50, 150}, {45, 70}, 9000,  {33, 45}, {33, 45}, 100, {1, 2}, false},
    {"volumes", {3, 4}, {16, 30},  {8, 20},  12000, {11, 15}, {9, 15},  100, {1, 1}, false},
};
/* clang-format on */

static bool is_separable(const ref_job *job)
{
    for (const clplace_step *step = job->steps; step < job->steps + job->step_count; step++) {
        const clplace_op op = step->op;
        const bool folds = op == CLPLACE_OP_UNIFORM || op == CLPLACE_OP_MINIMUM ||
                           op == CLPLACE_OP_MAXIMUM || op == CLPLACE_OP_OPENING;
        if (step->axes.count == 1 || (op != CLPLACE_OP_GAUSSIAN && !(folds && step->size.count)))
            return false;
    }
    return true;
}

static void run_near_least_memory(trial attempt, clplace_schedule schedule, bool streams)
{
    clplace_runtime *starved = test_runtime(schedule, "1");
    attempt.filter = streams ? test_filter_streamed : NULL;
    attempt.layout_seed = streams ? 0 : attempt.layout_seed;
    const double limit = 1.5 * (double)test_least_memory(&attempt, starved) + 12000;
    clplace_runtime *runtime = watched_runtime(schedule, test_format("%.0f", limit));
    test_trial(&attempt, runtime);
    clplace_runtime_release(runtime);
    clplace_runtime_release(starved);
}

START_TEST(random_trials)
{
    const int wanted = _i < 2 ? 40 : 8;
    int count = 0;
    for (uint64_t seed = 0; count < wanted; seed++) {
        trial drawn;
        ck_assert(trial_draw(&drawn, &families[_i % 2], seed));
        if (is_separable(&drawn.job))
            run_near_least_memory(drawn, test_schedule(_i / 2), count++ % 2);
        trial_clear(&drawn);
    }
    ck_assert_int_gt(swept_calls, wanted / 2);
}
END_TEST

/* Every third row has a pinhole, and one hole is wider than the window. */
static float *ground_with_holes(void)
{
    float *cells = test_alloc(sizeof(float[CELLS]));
    for (int i = 0; i < CELLS; i++) {
        const bool is_hole = i % 907 == 0 || (i < 130 * COLUMNS && i % COLUMNS > 160);
        cells[i] = is_hole ? NAN : (float)((int64_t)i * i % 251);
    }
    return cells;
}

static clplace_status filter(const char *limit, clplace_step step, const float *input,
                             clplace_type type, void *output, clplace_filter_options options,
                             clplace_report *report)
{
    const int64_t *start = options.output_start.values;
    const int64_t window[] = {start[0] ? 50 : ROWS, start[1] ? 70 : COLUMNS};
    clplace_runtime *runtime = watched_runtime(CLPLACE_SCHEDULE_CPU, limit);
    clplace_array *from = NULL;
    clplace_array *to = NULL;
    assert_ok(clplace_array_wrap((void *)input, CLPLACE_FLOAT32, 2, (int64_t[]){ROWS, COLUMNS},
                                 NULL, &from));
    assert_ok(clplace_array_wrap(output, type, 2, window, NULL, &to));
    const clplace_status status = clplace_filter(runtime, &step, 1, from, to, &options, report);
    clplace_array_release(from);
    clplace_array_release(to);
    clplace_runtime_release(runtime);
    return status;
}

/* Sums of small whole numbers are exact, so a mean that is divided and rounded once is too. */
START_TEST(exact_results_equal_those_without_a_limit)
{
    static const clplace_op ops[] = {CLPLACE_OP_UNIFORM, CLPLACE_OP_MAXIMUM, CLPLACE_OP_OPENING};
    const float *input = ground_with_holes();
    const int16_t nodata = -999;
    int16_t *results[] = {test_alloc(sizeof(int16_t[CELLS])), test_alloc(sizeof(int16_t[CELLS]))};
    for (int i = 0; i < 10; i++) {
        clplace_step step = clplace_step_box(ops[_i], WINDOW);
        step.mode = (clplace_integers)PAIR(i % 5, i / 2);
        step.cval = 7;
        clplace_filter_options options = clplace_filter_options_default();
        options.nan_policy = i % 2 ? CLPLACE_NAN_OMIT : CLPLACE_NAN_FILL;
        options.output_nodata = &nodata;
        options.residual = i % 3 == 0;
        if (i % 4 == 1)
            options.output_start = (clplace_integers)PAIR(100, 130 + 10 * i);
        for (int limited = 0; limited < 2; limited++)
            assert_ok(filter(limited ? tight : NULL, step, input, CLPLACE_INT16, results[limited],
                             options, NULL));
        ck_assert_int_eq(swept_calls, i + 1);
        assert_same_bytes(results[0], results[1], sizeof(int16_t[CELLS]));
    }
}
END_TEST

START_TEST(colours_may_come_last)
{
    static const clplace_step steps[] = {STEP(GAUSSIAN, .sigma = EACH(10), .axes = PAIR(0, 1)),
                                         STEP(MINIMUM, .size = EACH(81), .axes = PAIR(0, 1))};
    trial attempt = test_row_trial(steps[_i % 2], CLPLACE_FLOAT32, ground_with_holes(), 110);
    attempt.job.rank = 3;
    attempt.job.shape[1] = 140;
    attempt.job.shape[2] = 3;
    attempt.job.nan_policy = CLPLACE_NAN_OMIT;
    attempt.filter = _i / 2 ? test_filter_streamed : NULL;
    clplace_runtime *runtime = watched_runtime(CLPLACE_SCHEDULE_CPU, tight);
    test_trial(&attempt, runtime);
    ck_assert_int_eq(swept_calls, 1);
    clplace_runtime_release(runtime);
}
END_TEST

/* Finds the process's open files in the test's folder, and gives the descriptor of one. */
static int count_scratch_files(int *found)
{
    DIR *list = opendir("/proc/self/fd");
    ck_assert_ptr_nonnull(list);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(list));) {
        char target[4096] = "";
        if (readlinkat(dirfd(list), entry->d_name, target, sizeof target - 1) < 0 ||
            !strstr(target, test_folder()))
            continue;
        struct stat facts;
        *found = (int)strtol(entry->d_name, NULL, 10);
        ck_assert_int_eq(fstat(*found, &facts), 0);
        ck_assert_uint_eq(facts.st_nlink, 0);
        ck_assert_uint_eq(facts.st_mode & 077, 0);
        count++;
    }
    closedir(list);
    return count;
}

typedef struct watcher {
    int calls, cancelling_call, most_files;
    bool damages_files;
    double fraction;
} watcher;

static int watch(void *user, double fraction)
{
    watcher *seen = user;
    ck_assert(seen->calls == 0 ? fraction == 0 : fraction > seen->fraction && fraction <= 1);
    seen->fraction = fraction;
    int file = -1;
    seen->most_files = (int)clp_max(seen->most_files, count_scratch_files(&file));
    if (seen->damages_files && file >= 0)
        ck_assert_int_eq(ftruncate(file, 0), 0);
    return ++seen->calls == seen->cancelling_call;
}

static clplace_status blur_in_place(const char *limit, float *cells, watcher *seen,
                                    clplace_report *report)
{
    clplace_filter_options options = clplace_filter_options_default();
    options.progress = watch;
    options.progress_user = seen;
    *report = clplace_report_default();
    const clplace_status status = filter(limit, clplace_step_box(CLPLACE_OP_UNIFORM, WINDOW), cells,
                                         CLPLACE_FLOAT32, cells, options, report);
    int file;
    ck_assert_int_eq(count_scratch_files(&file), 0);
    return status;
}

static int64_t planned_tiles(float *cells)
{
    clplace_runtime *runtime = watched_runtime(CLPLACE_SCHEDULE_CPU, tight);
    const clplace_step step = clplace_step_box(CLPLACE_OP_UNIFORM, WINDOW);
    clplace_array *array = NULL;
    clplace_plan *plan = NULL;
    clplace_candidate alone = clplace_candidate_default();
    assert_ok(
        clplace_array_wrap(cells, CLPLACE_FLOAT32, 2, (int64_t[]){ROWS, COLUMNS}, NULL, &array));
    assert_ok(clplace_plan_filter(runtime, &step, 1, array, array, NULL, &plan));
    assert_ok(clplace_plan_describe(plan, 0, &alone));
    ck_assert(alone.is_chosen);
    clplace_plan_release(plan);
    clplace_array_release(array);
    clplace_runtime_release(runtime);
    return alone.tiles;
}

START_TEST(the_sweeps_are_one_call)
{
    watcher seen = {0};
    clplace_report report;
    assert_ok(blur_in_place(tight, ground_with_holes(), &seen, &report));
    ck_assert_int_eq(seen.most_files, 1);
    ck_assert_double_eq(seen.fraction, 1);
    ck_assert_int_eq(seen.calls, report.tiles + 1);
    ck_assert_str_eq(report.devices, "cpu");
    /* A plan counts tiles as if all were like one in the middle. */
    ck_assert_double_eq_tol((double)planned_tiles(ground_with_holes()), (double)report.tiles,
                            0.4 * (double)report.tiles);
}
END_TEST

START_TEST(cancelling_stops_at_once_also_between_sweeps)
{
    clplace_report report;
    clplace_status status = CLPLACE_ERROR_CANCELLED;
    for (int call = 1; status != CLPLACE_OK; call++) {
        watcher seen = {.cancelling_call = call};
        float *cells = ground_with_holes();
        status = blur_in_place(tight, cells, &seen, &report);
        ck_assert_int_eq(seen.calls, call);
        ck_assert_int_eq(status, seen.fraction < 1 ? CLPLACE_ERROR_CANCELLED : CLPLACE_OK);
        if (status != CLPLACE_OK)
            assert_same_bytes(cells, ground_with_holes(), sizeof(float[CELLS]));
    }
}
END_TEST

START_TEST(a_failing_file_fails_the_call)
{
    watcher seen = {.damages_files = true};
    clplace_report report;
    ck_assert_int_eq(blur_in_place(tight, ground_with_holes(), &seen, &report),
                     CLPLACE_ERROR_SYSTEM);
    ck_assert_int_eq(clplace_error_code(), EIO);
    assert_contains(clplace_error_message(), "scratch file");
}
END_TEST

/* A limit on the size of files stands in for a full disk. Its signal must not be raised. */
START_TEST(without_room_on_disk_the_job_runs_as_it_is_or_says_why_not)
{
    const clplace_step step = clplace_step_box(CLPLACE_OP_UNIFORM, WINDOW);
    const clplace_filter_options options = clplace_filter_options_default();
    const float *input = ground_with_holes();
    float *results[] = {test_alloc(sizeof(float[CELLS])), test_alloc(sizeof(float[CELLS]))};
    assert_ok(filter("250K", step, input, CLPLACE_FLOAT32, results[0], options, NULL));
    /* This builds the programs that a run without sweeps needs. */
    assert_ok(filter(NULL, step, input, CLPLACE_FLOAT32, results[1], options, NULL));
    const rlim_t most = sizeof(float[CELLS]) - 1;
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){most, most}), 0);
    memset(results[1], 0, sizeof(float[CELLS]));
    assert_ok(filter("250K", step, input, CLPLACE_FLOAT32, results[1], options, NULL));
    ck_assert_int_eq(warnings, 1);
    assert_same_bytes(results[0], results[1], sizeof(float[CELLS]));
    ck_assert_int_eq(filter(tight, step, input, CLPLACE_FLOAT32, results[1], options, NULL),
                     CLPLACE_ERROR_DEVICE_MEMORY);
    assert_contains(clplace_error_message(), "a scratch file of 276000 bytes cannot be made in");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, random_trials, 0, 4);
    tcase_add_loop_test(tests, exact_results_equal_those_without_a_limit, 0, 3);
    tcase_add_loop_test(tests, colours_may_come_last, 0, 4);
    tcase_add_test(tests, the_sweeps_are_one_call);
    tcase_add_test(tests, cancelling_stops_at_once_also_between_sweeps);
    tcase_add_test(tests, a_failing_file_fails_the_call);
    tcase_add_test(tests, without_room_on_disk_the_job_runs_as_it_is_or_says_why_not);
}
