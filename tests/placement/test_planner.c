/* What the planner makes of profiles whose numbers are given. Nothing here is timed. */
#include "exec/runtime.h"
#include "placement/simulation.h"
#include "plan/cost_store.h"

#include <stdlib.h>

/* In seconds. A filter of float32 cells moves 8 bytes for each. */
typedef struct prices {
    double latency, link_byte, delay, kernel_byte, build;
} prices;

static const prices fast_gpu = {10e-6, 1e-10, 10e-6, .kernel_byte = 1e-9};
static const prices slow_gpu = {10e-6, 1e-10, 10e-6, .kernel_byte = 3e-9};
static const prices remote_gpu = {1e-3, 1e-7, 10e-6, .kernel_byte = 1e-10};
static const prices cpu = {.link_byte = 1e-10, .delay = 10e-6, .kernel_byte = 5e-9};

static clp_device *device_at(clplace_runtime *runtime, int index)
{
    assert_ok(clp_runtime_discover(runtime));
    return &runtime->machine->list.devices[index];
}

static void store_prices(clplace_runtime *runtime, int index, prices given)
{
    const clp_device *device = device_at(runtime, index);
    json_t *fits = json_array();
    for (int subject = 0; subject < CLP_SUBJECT_COUNT; subject++) {
        clplace_fit fit = clp_fit_named(device, subject);
        const bool is_kernel = subject < CLP_FAMILY_COUNT;
        fit.start_seconds = is_kernel ? given.delay : fit.link ? given.latency : 0;
        fit.start_seconds += subject == CLP_BUILD ? given.build : 0;
        fit.seconds_per_byte = is_kernel ? given.kernel_byte : fit.link ? given.link_byte : 0;
        fit.seconds_per_operation = subject == CLP_FAMILY_MATMUL ? given.kernel_byte / 50 : 0;
        assert_ok(clp_fits_add(fits, &fit, NULL));
    }
    assert_ok(clp_fits_store(fits, device, &runtime->settings));
    json_decref(fits);
}

static clplace_runtime *open_priced(prices first, prices second, prices host)
{
    simulate("type=gpu;type=gpu");
    clplace_runtime *runtime = rig_open(NULL);
    store_prices(runtime, 0, first);
    store_prices(runtime, 1, second);
    store_prices(runtime, 2, host);
    return runtime;
}

#define RASTER .rows = 2000, .columns = 2000
#define PLAN(...) sim_plan_job(runtime, (sim_job){__VA_ARGS__})

START_TEST(planning_starts_nothing)
{
    clplace_runtime *runtime = open_priced(fast_gpu, fast_gpu, cpu);
    const sim_plan plan = PLAN(RASTER, .steps = 3);
    ck_assert_int_eq(plan.count, 3 + 5);
    ck_assert_str_eq(test_read_file(test_path("calls"), NULL), "");
    for (int i = 0; i < 3; i++)
        ck_assert_ptr_null(device_at(runtime, i)->context);
    assert_contains(sim_find(plan, CLPLACE_SPLIT_TENSOR, NULL).reason, "no matrix");
    ck_assert_str_eq(sim_find(plan, CLPLACE_SPLIT_PIPELINE, NULL).reason, "");
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_tiny_job_stays_on_the_cpu)
{
    clplace_runtime *runtime = open_priced(fast_gpu, fast_gpu, cpu);
    const sim_job tiny = {.rows = 16, .columns = 16};
    const clplace_candidate chosen = sim_plan_job(runtime, tiny).chosen;
    assert_choice(chosen, "none", "cpu");
    ck_assert_double_eq_tol(chosen.seconds, cpu.delay + 16 * 16 * 8 * cpu.kernel_byte, 1e-12);
    const clplace_report report = sim_run(runtime, tiny);
    assert_choice(report, "none", "cpu");
    ck_assert(!report.fell_back && report.predicted_seconds == chosen.seconds);
    ck_assert_ptr_null(device_at(runtime, 0)->context);
    assert_choice(PLAN(.rows = 16, .columns = 16, .device = "all").chosen, "none", "gpu:0");
    assert_choice(PLAN(.rows = 16, .columns = 16, .device = "gpu:1").chosen, "none", "gpu:1");
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_slow_link_outweighs_fast_kernels_until_there_is_enough_to_compute)
{
    clplace_runtime *runtime = open_priced(remote_gpu, remote_gpu, cpu);
    assert_choice(PLAN(.rows = 300, .columns = 300).chosen, "none", "cpu");
    assert_choice(PLAN(RASTER, .steps = 400, .split = CLPLACE_SPLIT_NONE).chosen, "none", "gpu:0");
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(strips_are_sized_by_speed)
{
    clplace_runtime *runtime = open_priced(fast_gpu, slow_gpu, cpu);
    const sim_plan plan = PLAN(RASTER, .device = "all");
    assert_choice(plan.chosen, "halo", "gpu:0,gpu:1");
    ck_assert_double_eq_tol(plan.chosen.shares[0], 0.75, 0.02);
    ck_assert_double_eq_tol(sim_find(plan, CLPLACE_SPLIT_ROUTED, NULL).shares[0], 0.75, 0.1);
    const double alone = sim_find(plan, CLPLACE_SPLIT_NONE, "gpu:0").seconds;
    ck_assert_double_eq_tol(plan.chosen.seconds / alone, 0.75, 0.05);

    const clplace_report report = sim_run(runtime, (sim_job){RASTER, .device = "all"});
    assert_choice(report, "halo", "gpu:0,gpu:1");
    ck_assert(report.tiles == plan.chosen.tiles && report.predicted_seconds == plan.chosen.seconds);
    ck_assert_str_eq(PLAN(RASTER).chosen.devices, "gpu:0,gpu:1,cpu");
    assert_choice(PLAN(RASTER, .split = CLPLACE_SPLIT_NONE).chosen, "none", "gpu:0");
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(each_job_gets_the_split_that_suits_it)
{
    clplace_runtime *runtime = open_priced(fast_gpu, fast_gpu, cpu);
    assert_choice(PLAN(RASTER, .batch = 16, .device = "all").chosen, "data", "gpu:0,gpu:1");
    assert_choice(PLAN(RASTER, .depth = 2000, .device = "all").chosen, "tensor", "gpu:0,gpu:1");
    const clplace_candidate piped =
        PLAN(RASTER, .steps = 6, .device = "all", .split = CLPLACE_SPLIT_PIPELINE).chosen;
    assert_choice(piped, "pipeline", "gpu:0,gpu:1");
    ck_assert_double_eq_tol(piped.shares[0], 0.5, 1e-6);
    clplace_runtime_release(runtime);
}
END_TEST

/* Uploads and downloads take 32 ms together, and so do the kernels. */
START_TEST(only_exposed_transfers_count)
{
    const prices even = {.link_byte = 1e-9, .kernel_byte = 1e-9};
    clplace_runtime *runtime = open_priced(even, even, cpu);
    const clplace_candidate alone = PLAN(RASTER, .device = "gpu:0").chosen;
    ck_assert_int_ge(alone.tiles, 8);
    ck_assert_double_eq_tol(alone.transfer_seconds, 0.032, 0.001);
    ck_assert_double_eq_tol(alone.compute_seconds, 0.032, 0.001);
    ck_assert_double_gt(alone.overlap_seconds, 0.025);
    ck_assert_double_gt(alone.seconds, 0.032);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_build_counts_until_enough_jobs_have_gone_without_it)
{
    prices unbuilt = fast_gpu;
    unbuilt.build = 0.1;
    clplace_runtime *runtime = open_priced(unbuilt, remote_gpu, cpu);
    const sim_job job = {.rows = 1000, .columns = 1000, .split = CLPLACE_SPLIT_NONE};
    const sim_plan plan = sim_plan_job(runtime, job);
    const clplace_candidate gpu = sim_find(plan, CLPLACE_SPLIT_NONE, "gpu:0");
    ck_assert(gpu.seconds < plan.chosen.seconds && gpu.setup_seconds >= unbuilt.build);
    int jobs = 0;
    while (jobs < 100 && strcmp(sim_run(runtime, job).devices, "cpu") == 0)
        jobs++;
    ck_assert_double_eq_tol(jobs * plan.chosen.seconds, gpu.setup_seconds, 2 * plan.chosen.seconds);
    const clplace_candidate later = sim_plan_job(runtime, job).chosen;
    assert_choice(later, "none", "gpu:0");
    ck_assert_double_eq(later.setup_seconds, 0);
    clplace_runtime_release(runtime);
}
END_TEST

static clplace_report filter_from(clplace_runtime *runtime, const char *home, bool into_array,
                                  sim_plan *seen)
{
    const int64_t shape[] = {200, 300};
    float *cells = test_alloc((size_t)(shape[0] * shape[1]) * sizeof *cells);
    cells[301] = -1;
    clplace_array *host = NULL;
    clplace_array *arrays[2] = {NULL, NULL};
    assert_ok(clplace_array_wrap(cells, CLPLACE_FLOAT32, 2, shape, NULL, &host));
    for (int i = 0; i < 2; i++)
        assert_ok(clplace_array_upload(runtime, home, CLPLACE_FLOAT32, host, &arrays[i]));
    const clplace_step step = STEP(MINIMUM, .size = EACH(3));
    clplace_array *output = into_array ? arrays[1] : host;
    clplace_plan *plan = NULL;
    clplace_report report = clplace_report_default();
    assert_ok(clplace_plan_filter(runtime, &step, 1, arrays[0], output, NULL, &plan));
    *seen = sim_read(plan);
    assert_ok(clplace_filter(runtime, &step, 1, arrays[0], output, NULL, &report));
    ck_assert(into_array || (cells[602] == -1 && cells[603] == 0));
    ck_assert(!report.fell_back);
    assert_choice(report, clplace_split_name(seen->chosen.split), seen->chosen.devices);
    clplace_array_release(arrays[0]);
    clplace_array_release(arrays[1]);
    clplace_array_release(host);
    return report;
}

START_TEST(data_stays_where_it_is_unless_moving_it_pays)
{
    const prices crawling = {10e-6, 1e-10, 10e-6, .kernel_byte = 1e-5};
    clplace_runtime *runtime = open_priced(remote_gpu, crawling, cpu);
    sim_plan plan;
    ck_assert_str_eq(filter_from(runtime, "gpu:0", false, &plan).devices, "gpu:0");
    ck_assert_double_eq_tol(plan.chosen.transfer_seconds, 1e-3 + 240000 * 1e-7, 1e-9);
    ck_assert_str_eq(filter_from(runtime, "gpu:1", false, &plan).devices, "cpu");
    ck_assert_double_eq_tol(plan.chosen.transfer_seconds, 10e-6 + 240000 * 1e-10, 1e-9);
    ck_assert_str_eq(filter_from(runtime, "gpu:1", true, &plan).devices, "gpu:1");
    ck_assert_double_eq(plan.chosen.transfer_seconds, 0);
    assert_contains(sim_find(plan, CLPLACE_SPLIT_HALO, NULL).reason, "an array on one device");
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(uncalibrated_auto_takes_the_first_gpu_and_a_set_routes_large_jobs)
{
    simulate("type=gpu;type=gpu");
    clplace_runtime *runtime = rig_open(NULL);
    store_prices(runtime, 2, cpu);
    const sim_plan plan = PLAN(.rows = 8000, .columns = 8000);
    assert_choice(plan.chosen, "none", "gpu:0");
    ck_assert(isnan(plan.chosen.seconds) && sim_find(plan, CLPLACE_SPLIT_NONE, "cpu").seconds > 0);
    assert_choice(PLAN(.rows = 8000, .columns = 8000, .device = "all").chosen, "routed",
                  "gpu:0,gpu:1");
    assert_choice(PLAN(.rows = 80, .columns = 80, .device = "gpu:1,gpu:0").chosen, "none", "gpu:1");
    assert_choice(PLAN(RASTER, .steps = 1000, .device = "all").chosen, "none", "gpu:0");
    ck_assert_int_eq(PLAN(.rows = 0, .columns = 80).chosen.tiles, 0);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_device_that_cannot_do_the_job_is_left_out)
{
    simulate("type=gpu doubles=0");
    clplace_runtime *runtime = rig_open(NULL);
    double cells[4] = {0};
    clplace_array *array = NULL;
    assert_ok(clplace_array_wrap(cells, CLPLACE_FLOAT64, 2, (int64_t[]){2, 2}, NULL, &array));
    clplace_matmul_options options = clplace_matmul_options_default();
    for (int i = 0; i < 2; i++) {
        options.device = i ? "gpu:0" : "auto";
        clplace_plan *plan = NULL;
        assert_ok(clplace_plan_matmul(runtime, 1, array, array, 0, array, &options, &plan));
        const sim_plan seen = sim_read(plan);
        assert_choice(seen.chosen, "none", "cpu");
        assert_contains(sim_find(seen, CLPLACE_SPLIT_NONE, "gpu:0").reason, "needs doubles");
    }
    clplace_array_release(array);
    clplace_runtime_release(runtime);
}
END_TEST

static clp_cost_model model_from(const char *text)
{
    clplace_runtime *runtime = rig_open(NULL);
    const clp_device *device = device_at(runtime, 0);
    store_prices(runtime, 0, fast_gpu);
    char *path = clp_profile_path(device, &runtime->settings, CLP_COSTS_PART);
    test_write_file(path, text, strlen(text));
    free(path);
    clp_cost_model model;
    clp_cost_model_load(&model, device, &runtime->settings);
    clplace_runtime_release(runtime);
    return model;
}

START_TEST(a_profile_of_format_1_opens_whole)
{
    simulate("type=gpu");
    const clp_cost_model model =
        model_from(test_read_file(test_variable("CLPLACE_TEST_COSTS_1"), NULL));
    const clp_line *lines = model.lines;
    ck_assert(model.is_calibrated && !lines[CLP_FAR_UPLOAD].is_measured);
    ck_assert(lines[CLP_UPLOAD].start == 0.001 && lines[CLP_UPLOAD].per_byte == 1e-9);
    ck_assert(lines[CLP_DOWNLOAD].start == 0.002 && lines[CLP_FAR_DOWNLOAD].per_byte == 4e-9);
    ck_assert(lines[CLP_FAMILY_MATMUL].per_operation == 5e-10);
    ck_assert(model.peer_count == 1 && model.peers[0].line.per_byte == 6e-9);
    ck_assert_str_eq(model.peers[0].identity.hex, "0123456789abcdef0123456789abcdef");
}
END_TEST

START_TEST(a_damaged_profile_counts_as_none)
{
#define UPLOAD(format, start)                                                           \
    "{\"format\":" format ",\"fits\":[{\"subject\":\"upload\",\"start_seconds\":" start \
    ",\"seconds_per_byte\":0,\"seconds_per_operation\":0}]}"
    static const char *const texts[] = {"",
                                        "{\"format\":1,\"fits\":[{\"subject\":\"upl",
                                        "[1]",
                                        "{\"format\":1,\"fits\":[7,null,{}]}",
                                        UPLOAD("2", "1"),
                                        UPLOAD("1", "-1"),
                                        UPLOAD("1", "1e300"),
                                        UPLOAD("1", "\"1\"")};
    simulate("type=gpu");
    ck_assert(model_from(UPLOAD("1", "1")).is_calibrated);
    for (size_t i = 0; i < CLP_COUNT(texts); i++)
        ck_assert_msg(!model_from(texts[i]).is_calibrated, "%s", texts[i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, planning_starts_nothing);
    tcase_add_test(tests, a_tiny_job_stays_on_the_cpu);
    tcase_add_test(tests, a_slow_link_outweighs_fast_kernels_until_there_is_enough_to_compute);
    tcase_add_test(tests, strips_are_sized_by_speed);
    tcase_add_test(tests, each_job_gets_the_split_that_suits_it);
    tcase_add_test(tests, only_exposed_transfers_count);
    tcase_add_test(tests, a_build_counts_until_enough_jobs_have_gone_without_it);
    tcase_add_test(tests, data_stays_where_it_is_unless_moving_it_pays);
    tcase_add_test(tests, uncalibrated_auto_takes_the_first_gpu_and_a_set_routes_large_jobs);
    tcase_add_test(tests, a_device_that_cannot_do_the_job_is_left_out);
    tcase_add_test(tests, a_profile_of_format_1_opens_whole);
    tcase_add_test(tests, a_damaged_profile_counts_as_none);
}
