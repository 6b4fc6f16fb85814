/* Every way to split gives the result of one device, whatever happens to the devices. */
#include "matmul/product.h"
#include "placement/simulation.h"
#include "support/streams.h"

#include <pthread.h>
#include <stdio.h>

static const char *const sets[] = {"gpu:0,gpu:1", "gpu:0,gpu:1,cpu"};
static const clplace_split filter_splits[] = {CLPLACE_SPLIT_DATA, CLPLACE_SPLIT_HALO,
                                              CLPLACE_SPLIT_PIPELINE, CLPLACE_SPLIT_ROUTED};
static const clplace_split matmul_splits[] = {CLPLACE_SPLIT_DATA, CLPLACE_SPLIT_TENSOR,
                                              CLPLACE_SPLIT_ROUTED};

/* What the next trial asks for. */
static const char *devices;
static clplace_split split;
static bool is_streamed;

static pthread_t caller;
static int warnings, messages;
static char last_warning[2 * CLP_MESSAGE_SIZE];

static clplace_status filter_split(clplace_runtime *runtime, const clplace_step *steps,
                                   size_t step_count, const clplace_array *input,
                                   clplace_array *output, const clplace_filter_options *options,
                                   clplace_report *report)
{
    clplace_filter_options asked = *options;
    asked.device = devices;
    asked.split = split;
    return (is_streamed ? test_filter_streamed : clplace_filter)(runtime, steps, step_count, input,
                                                                 output, &asked, report);
}

static void keep_message(void *user, clplace_log_level level, const char *message)
{
    (void)user;
    ck_assert(pthread_equal(pthread_self(), caller));
    messages++;
    warnings += level == CLPLACE_LOG_WARNING;
    if (level == CLPLACE_LOG_WARNING)
        (void)snprintf(last_warning, sizeof last_warning, "%s", message);
}

static clplace_runtime *open_runtime(const char *memory_limit, bool no_fallback)
{
    clplace_runtime_options options = clplace_runtime_options_default();
    options.memory_limit = memory_limit;
    options.no_fallback = no_fallback;
    options.log = keep_message;
    options.log_level = CLPLACE_LOG_DEBUG;
    caller = pthread_self();
    clplace_runtime *runtime = NULL;
    assert_ok(clplace_runtime_open(&options, &runtime));
    return runtime;
}

static trial_outcome run_trial(trial attempt, clplace_runtime *runtime)
{
    attempt.filter = filter_split;
    trial_outcome outcome;
    trial_run(&attempt, runtime, &outcome);
    trial_outcome_clear(&outcome);
    return outcome;
}

/* The reference allows an exact filter one result, and any other the bound of one device. */
static clplace_report run_rightly(trial attempt, clplace_runtime *runtime)
{
    const trial_outcome outcome = run_trial(attempt, runtime);
    ck_assert_msg(!*outcome.problem, "%s on %s: %s", clplace_split_name(split), devices,
                  outcome.problem);
    return outcome.report;
}

/* Every split applies to this: four rasters, and three steps of which one wraps. */
static trial chain_over_a_batch(void)
{
    trial attempt = test_heights_trial(
        (clplace_step)STEP(MINIMUM, .size = EACH(3), .axes = PAIR(1, 2)), 4 * 40, 48);
    attempt.job.rank = 3;
    memcpy(attempt.job.shape, (int64_t[]){4, 40, 48}, 3 * sizeof(int64_t));
    attempt.job.steps[1] = attempt.job.steps[2] = attempt.job.steps[0];
    attempt.job.steps[1].op = CLPLACE_OP_MAXIMUM;
    attempt.job.steps[1].mode = (clplace_integers)EACH(CLPLACE_MODE_WRAP);
    attempt.job.step_count = 3;
    return attempt;
}

enum {
    SEEDS = 60
};

START_TEST(random_filters)
{
    simulate_cards("", "", "");
    clplace_runtime *runtime = open_runtime(NULL, false);
    int applied[CLP_COUNT(filter_splits)] = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        trial drawn;
        ck_assert(trial_draw(&drawn, &test_tiled_family, seed));
        is_streamed = seed % 3 == 0;
        drawn.layout_seed = is_streamed ? 0 : drawn.layout_seed;
        for (size_t i = 0; i < CLP_COUNT(filter_splits) * CLP_COUNT(sets); i++) {
            split = filter_splits[i / 2];
            devices = sets[i % 2];
            const clplace_report report = run_rightly(drawn, runtime);
            ck_assert_msg(!report.fell_back, "%s", report.fallback_reason);
            applied[i / 2] += report.split == split && strchr(report.devices, ',');
        }
        trial_clear(&drawn);
    }
    for (size_t i = 0; i < CLP_COUNT(applied); i++)
        ck_assert_int_gt(applied[i], SEEDS / 4);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(random_products)
{
    simulate_cards("", "", "");
    clplace_runtime *runtime = open_runtime(NULL, false);
    int applied[CLP_COUNT(matmul_splits)] = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        product job = product_draw(seed, 40);
        job.backend = CLPLACE_BACKEND_NATIVE;
        job.is_on_device = false;
        for (size_t i = 0; i < CLP_COUNT(matmul_splits) * CLP_COUNT(sets); i++) {
            job.split = matmul_splits[i / 2];
            job.device = sets[i % 2];
            const clplace_report report = product_check(runtime, job);
            applied[i / 2] += report.split == job.split && strchr(report.devices, ',');
        }
    }
    for (size_t i = 0; i < CLP_COUNT(applied); i++)
        ck_assert_int_gt(applied[i], SEEDS / 4);
    clplace_runtime_release(runtime);
}
END_TEST

static const product batch_of_products = {.m = 48,
                                          .n = 40,
                                          .k = 30,
                                          .a_batch = {0, 0, 6},
                                          .is_scaled = true,
                                          .alpha = 2,
                                          .beta = 3,
                                          .backend = CLPLACE_BACKEND_NATIVE};

static clplace_report run_fixed_job(clplace_runtime *runtime, int way)
{
    if (way < (int)CLP_COUNT(filter_splits)) {
        split = filter_splits[way];
        return run_rightly(chain_over_a_batch(), runtime);
    }
    product job = batch_of_products;
    job.split = split = matmul_splits[way - (int)CLP_COUNT(filter_splits)];
    job.device = devices;
    return product_check(runtime, job);
}

enum {
    WAYS = CLP_COUNT(filter_splits) + CLP_COUNT(matmul_splits)
};

START_TEST(every_device_of_the_set_works)
{
    simulate_cards("", "", "");
    clplace_runtime *runtime = open_runtime(NULL, true);
    for (int i = 0; i < 2 * WAYS; i++) {
        devices = sets[i % 2];
        const clplace_report report = run_fixed_job(runtime, i / 2);
        assert_choice(report, clplace_split_name(split), devices);
        ck_assert(report.seconds > 0 && isnan(report.predicted_seconds));
    }
    ck_assert(messages > 0 && warnings == 0);
    clplace_runtime_release(runtime);
}
END_TEST

/* The limit makes several tiles of every portion, so the loss comes in the middle of a share. */
START_TEST(a_device_is_lost_midway)
{
    simulate_cards("", "lost-after=1", "");
    clplace_runtime *runtime = open_runtime("8K", false);
    devices = sets[_i % 2];
    is_streamed = _i % 3 == 0;
    const clplace_report report = run_fixed_job(runtime, _i / 2);
    ck_assert(report.fell_back && report.split == split && warnings == 1);
    assert_contains(report.fallback_reason, "gpu:1 (Card)");
    assert_contains(last_warning, _i % 2 ? "fell back to gpu:0,cpu: " : "fell back to gpu:0: ");
    ck_assert_int_eq(strstr(report.devices, "cpu") != NULL, _i % 2);
    ck_assert_int_ge(rig_calls("refusal 1"), 1);
    clplace_runtime_release(runtime);
}
END_TEST

/* The trial also compares the count with the reference's, which is exact for these filters. */
START_TEST(clipped_cells_count_once_when_a_device_is_lost)
{
    simulate_cards("", "lost-after=7", "");
    clplace_runtime *runtime = open_runtime("8K", false);
    const bool is_split = _i < (int)CLP_COUNT(filter_splits);
    devices = is_split ? "all" : "gpu:1";
    split = is_split ? filter_splits[_i] : CLPLACE_SPLIT_NONE;
    is_streamed = _i % 2;
    trial attempt = chain_over_a_batch();
    attempt.job.output_type = CLPLACE_INT8;
    const clplace_report report = run_rightly(attempt, runtime);
    ck_assert(report.fell_back && report.tiles > 4);
    ck_assert_int_gt(report.clipped_cells, 100);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(the_cpu_finishes_when_the_whole_set_is_lost)
{
    simulate_cards("lost-after=4", "lost-after=7", "");
    clplace_runtime *runtime = open_runtime("8K", false);
    devices = "all";
    const clplace_report report = run_fixed_job(runtime, _i);
    assert_contains(report.devices, "cpu");
    assert_contains(report.fallback_reason, "gpu:0");
    assert_contains(report.fallback_reason, "gpu:1");
    ck_assert_int_eq(warnings, 1);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(without_fallback_a_loss_fails_the_job_and_spares_the_input)
{
    simulate_cards("", "lost-after=1", "");
    clplace_runtime *runtime = open_runtime("8K", true);
    devices = "all";
    split = CLPLACE_SPLIT_HALO;
    const trial_outcome outcome = run_trial(chain_over_a_batch(), runtime);
    ck_assert_int_eq(outcome.status, CLPLACE_ERROR_DEVICE_LOST);
    assert_contains(outcome.problem, "gpu:1");
    ck_assert(outcome.is_memory_intact && !outcome.report.fell_back);
    ck_assert_int_eq(rig_calls("launch 2"), 0);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(runners_take_turns_at_memory_that_holds_one_tile)
{
    simulate_cards("", "", "");
    trial attempt = test_heights_trial((clplace_step)STEP(MINIMUM, .size = EACH(3)), 9, 11);
    clplace_runtime *starved = open_runtime("1", true);
    const int64_t least = test_least_memory(&attempt, starved);
    clplace_runtime_release(starved);
    clplace_runtime *runtime = open_runtime(test_format("%lld", (long long)least), true);
    devices = "all";
    split = CLPLACE_SPLIT_ROUTED;
    assert_choice(run_rightly(attempt, runtime), "routed", "gpu:0,gpu:1");
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(an_input_is_not_kept_where_its_tile_would_no_longer_fit)
{
    simulate_cards("", "", "");
    trial attempt = test_heights_trial((clplace_step)STEP(MINIMUM, .size = EACH(41)), 20, 20);
    attempt.job.steps[1] = attempt.job.steps[2] = attempt.job.steps[0];
    attempt.job.step_count = 3;
    clplace_runtime *starved = open_runtime("1", true);
    const int64_t least = test_least_memory(&attempt, starved);
    clplace_runtime_release(starved);
    clplace_runtime *runtime = open_runtime(test_format("%lld", (long long)least), true);
    devices = "all";
    split = CLPLACE_SPLIT_ROUTED;
    assert_choice(run_rightly(attempt, runtime), "routed", "gpu:0,gpu:1");
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(each_gpu_of_a_split_turns_to_the_other_back_end)
{
    product_require_clblast();
    simulate("type=gpu build=fail program=clblast;type=gpu build=fail program=clblast");
    clplace_runtime *runtime = open_runtime(NULL, true);
    product job = batch_of_products;
    job.backend = CLPLACE_BACKEND_AUTO;
    job.device = "all";
    job.split = CLPLACE_SPLIT_ROUTED;
    const clplace_report report = product_check(runtime, job);
    assert_choice(report, "routed", "gpu:0,gpu:1");
    ck_assert_str_eq(report.backend, "native");
    ck_assert_int_eq(warnings, 2);
    clplace_runtime_release(runtime);
}
END_TEST

/* Without a split, a picture of this size keeps its colours interleaved. */
START_TEST(the_colours_of_a_picture_are_data)
{
    simulate_cards("", "", "");
    clplace_runtime *strict = open_runtime(NULL, true);
    trial attempt = test_heights_trial(
        (clplace_step)STEP(MINIMUM, .size = PAIR(3, 5), .axes = PAIR(0, 1),
                           .mode = PAIR(CLPLACE_MODE_WRAP, CLPLACE_MODE_NEAREST)),
        70, 90 * 3);
    attempt.job.rank = 3;
    memcpy(attempt.job.shape, (int64_t[]){70, 90, 3}, 3 * sizeof(int64_t));
    split = CLPLACE_SPLIT_DATA;
    devices = sets[0];
    const clplace_report report = run_rightly(attempt, strict);
    assert_choice(report, "data", devices);
    clplace_runtime_release(strict);
}
END_TEST

START_TEST(a_split_that_cannot_apply_is_left_out_with_its_reason)
{
    static const struct {
        clplace_split split;
        const char *devices, *reason;
    } cases[] = {{CLPLACE_SPLIT_TENSOR, "all", "by tensor: it has no matrix"},
                 {CLPLACE_SPLIT_DATA, "all", "by data: it has no independent items"},
                 {CLPLACE_SPLIT_PIPELINE, "all", "by pipeline: it is no chain"},
                 {CLPLACE_SPLIT_HALO, "gpu:0", "by halo: there is only one device"}};
    simulate_cards("", "", "");
    clplace_runtime *lenient = open_runtime(NULL, false);
    clplace_runtime *strict = open_runtime(NULL, true);
    const trial attempt = test_heights_trial((clplace_step)STEP(MINIMUM, .size = EACH(3)), 20, 20);
    for (size_t i = 0; i < CLP_COUNT(cases); i++) {
        split = cases[i].split;
        devices = cases[i].devices;
        const clplace_report report = run_rightly(attempt, lenient);
        assert_choice(report, "none", "gpu:0");
        assert_contains(last_warning, cases[i].reason);
        const trial_outcome refused = run_trial(attempt, strict);
        ck_assert_int_eq(refused.status, CLPLACE_ERROR_ARGUMENT);
        assert_contains(refused.problem, cases[i].reason);
    }
    split = (clplace_split)7;
    const trial_outcome refused = run_trial(attempt, lenient);
    assert_contains(refused.problem, "split 7 is not");
    clplace_runtime_release(lenient);
    clplace_runtime_release(strict);
}
END_TEST

typedef struct watcher {
    double last, stop_after;
} watcher;

static int watch(void *user, double fraction)
{
    watcher *seen = user;
    ck_assert(pthread_equal(pthread_self(), caller));
    ck_assert_double_gt(fraction, seen->last);
    seen->last = fraction;
    return fraction > seen->stop_after;
}

static int fail_third_call(test_stream *stream, int number)
{
    (void)stream;
    return number == 2 ? 42 : 0;
}

START_TEST(progress_rises_on_the_calling_thread_and_can_cancel)
{
    simulate_cards("delay=5000", "delay=5000", "");
    clplace_runtime *runtime = open_runtime("8K", false);
    devices = "all";
    split = CLPLACE_SPLIT_HALO;
    watcher seen = {-1, .stop_after = 1};
    trial attempt = chain_over_a_batch();
    attempt.progress = watch;
    attempt.progress_user = &seen;
    run_rightly(attempt, runtime);
    ck_assert_double_eq(seen.last, 1);

    seen = (watcher){-1, .stop_after = 0};
    const trial_outcome outcome = run_trial(attempt, runtime);
    ck_assert(outcome.status == CLPLACE_ERROR_CANCELLED && seen.last < 1);
    ck_assert(outcome.is_memory_intact && warnings == 0);
    clplace_runtime_release(runtime);
}
END_TEST

static test_stream *stream_of_zeros(const int64_t shape[2], clplace_array **host)
{
    assert_ok(clplace_array_wrap(test_alloc((size_t)(shape[0] * shape[1]) * sizeof(float)),
                                 CLPLACE_FLOAT32, 2, shape, NULL, host));
    return test_stream_over(*host, (int64_t[]){16, 16});
}

static const int64_t stream_rows[] = {203, 203, 33};

START_TEST(streams_get_whole_blocks_and_their_failure_ends_the_job)
{
    simulate_cards("", "", "");
    clplace_runtime *runtime = open_runtime(NULL, false);
    const clplace_step step = STEP(MINIMUM, .size = EACH(3));
    clplace_array *hosts[2];
    test_stream *input = stream_of_zeros((int64_t[]){stream_rows[_i], 50}, &hosts[0]);
    test_stream *output = stream_of_zeros((int64_t[]){stream_rows[_i], 50}, &hosts[1]);
    output->intercept = _i == 1 ? fail_third_call : NULL;
    clplace_filter_options options = clplace_filter_options_default();
    options.device = sets[1];
    options.split = CLPLACE_SPLIT_ROUTED;
    const clplace_status status =
        clplace_filter(runtime, &step, 1, input->array, output->array, &options, NULL);
    if (_i == 1) {
        ck_assert(status == CLPLACE_ERROR_SYSTEM && clplace_error_code() == 42 && warnings == 0);
    } else {
        assert_ok(status);
        ck_assert(output->calls >= (_i ? 3 : 12) && output->split_blocks == 0);
        ck_assert_int_eq(output->moved_cells, stream_rows[_i] * 50);
    }
    test_stream_close(input);
    test_stream_close(output);
    clplace_array_release(hosts[0]);
    clplace_array_release(hosts[1]);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(the_shared_factor_goes_to_each_device_once)
{
    simulate_cards("", "", "");
    clplace_runtime *runtime = open_runtime(NULL, true);
    const product job = {.m = 200,
                         .n = 20,
                         .k = 30,
                         .backend = CLPLACE_BACKEND_NATIVE,
                         .device = "all",
                         .split = CLPLACE_SPLIT_ROUTED};
    product_check(runtime, job); /* a first trial uploads too */
    const int before = rig_calls("write 0") + rig_calls("write 1");
    const clplace_report report = product_check(runtime, job);
    ck_assert_int_ge(report.tiles, 8);
    ck_assert_int_eq(rig_calls("write 0") + rig_calls("write 1") - before, report.tiles + 2);
    clplace_pool_statistics pool = clplace_pool_statistics_default();
    assert_ok(clplace_pool_get_statistics(runtime, "gpu:0", &pool));
    ck_assert(pool.array_bytes == 0 && pool.scratch_bytes == 0);
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, random_filters);
    tcase_add_test(tests, random_products);
    tcase_add_test(tests, every_device_of_the_set_works);
    tcase_add_loop_test(tests, a_device_is_lost_midway, 0, 2 * WAYS);
    tcase_add_loop_test(tests, clipped_cells_count_once_when_a_device_is_lost, 0,
                        CLP_COUNT(filter_splits) + 1);
    tcase_add_loop_test(tests, the_cpu_finishes_when_the_whole_set_is_lost, 1, 3);
    tcase_add_test(tests, without_fallback_a_loss_fails_the_job_and_spares_the_input);
    tcase_add_test(tests, runners_take_turns_at_memory_that_holds_one_tile);
    tcase_add_test(tests, an_input_is_not_kept_where_its_tile_would_no_longer_fit);
    tcase_add_test(tests, each_gpu_of_a_split_turns_to_the_other_back_end);
    tcase_add_test(tests, the_colours_of_a_picture_are_data);
    tcase_add_test(tests, a_split_that_cannot_apply_is_left_out_with_its_reason);
    tcase_add_test(tests, progress_rises_on_the_calling_thread_and_can_cancel);
    add_table_test(tests, streams_get_whole_blocks_and_their_failure_ends_the_job, stream_rows);
    tcase_add_test(tests, the_shared_factor_goes_to_each_device_once);
}
