/*
 * Calibration finds the times that the fault layer imposes, and plans made from it hold. Those
 * times are sleeps that dwarf the machine's own, and the best of several runs counts.
 */
#include "placement/simulation.h"

#include <sched.h>
#include <stdio.h>

/* Only the boxes build, which keeps this short and shows a calibration with gaps. */
#define ONLY_BOXES "build=fail program=filters spare=box"

typedef struct imposed {
    const char *device;
    int latency, bandwidth, delay, pace; /* in the layer's units */
} imposed;

static const imposed gpus[] = {{"gpu:0", 2500, 200, 3000, 200},
                               {"gpu:1", 2500, 200, 3000, 200},
                               {"gpu:2", 5000, 15, 3000, 100}};

typedef struct fits {
    clplace_fit *all;
    int count;
} fits;

static void keep_fit(void *user, const clplace_fit *fit)
{
    fits *kept = user;
    ck_assert(fit->sample_count > fit->outlier_count && fit->worst_error >= fit->median_error);
    clplace_fit *copy = &kept->all[kept->count++];
    *copy = *fit;
    copy->subject = test_format("%s %s %s %s", fit->device, fit->subject,
                                fit->link ? fit->link : "-", fit->peer ? fit->peer : "-");
}

/* The limit keeps the largest samples short. */
static clplace_runtime *open_small(void)
{
    clplace_runtime_options options = clplace_runtime_options_default();
    options.memory_limit = "8M";
    return rig_open(&options);
}

static fits calibrate(clplace_runtime *runtime, const char *device)
{
    fits kept = {.all = test_alloc(200 * sizeof(clplace_fit))};
    clplace_calibrate_options options = clplace_calibrate_options_default();
    options.device = device;
    options.seconds = 1;
    options.fitted = keep_fit;
    options.fitted_user = &kept;
    assert_ok(clplace_calibrate(runtime, &options));
    return kept;
}

static void assert_fit(fits kept, const char *name, double start_microseconds, double per_byte)
{
    const clplace_fit *fit = kept.all;
    while (fit < kept.all + kept.count && strcmp(fit->subject, name) != 0)
        fit++;
    ck_assert_msg(fit < kept.all + kept.count, "no fit of %s", name);
    const double start = fit->start_seconds * 1e6 / start_microseconds;
    const double slope = fit->seconds_per_byte / per_byte;
    printf("# %s: start %.3f, slope %.3f of the imposed\n", name, start, slope);
    (void)fflush(stdout);
    ck_assert_msg(fabs(start - 1) <= 0.2 && fabs(slope - 1) <= 0.2,
                  "%s has %.2f times the start and %.2f times the slope", name, start, slope);
}

static void check_fits(fits kept, const imposed *truth)
{
    const double per_byte = 1e-6 / truth->bandwidth;
    assert_fit(kept, test_format("%s upload pcie-local -", truth->device), truth->latency,
               per_byte);
    assert_fit(kept, test_format("%s download pcie-local -", truth->device), truth->latency,
               per_byte);
    assert_fit(kept, test_format("%s box-extreme - -", truth->device), truth->delay,
               1e-9 * truth->pace / 8);
}

static double best_time(clplace_runtime *runtime, sim_job job, const clplace_candidate *candidate)
{
    job.device = candidate->split == CLPLACE_SPLIT_NONE ? candidate->devices : job.device;
    job.split = candidate->split;
    double best = INFINITY;
    for (int run = 0; run < 2 || (run < 10 && best > 1.1 * candidate->seconds); run++)
        best = fmin(best, sim_run(runtime, job).seconds);
    printf("# %s on %s: forecast %.1f ms, took %.1f ms\n", clplace_split_name(candidate->split),
           candidate->devices, 1e3 * candidate->seconds, 1e3 * best);
    (void)fflush(stdout);
    ck_assert_double_eq_tol(candidate->seconds / best, 1, 0.2);
    return best;
}

/* Halo and routed can be as good as equal, so a tenth is allowed between them. */
static void check_choice(clplace_runtime *runtime, sim_job job, const char *devices)
{
    const sim_plan plan = sim_plan_job(runtime, job);
    ck_assert_str_eq(plan.chosen.devices, devices);
    double chosen = INFINITY;
    double fastest = INFINITY;
    for (int i = 0; i < plan.count; i++) {
        if (*plan.candidates[i].reason)
            continue;
        const double seconds = best_time(runtime, job, &plan.candidates[i]);
        fastest = fmin(fastest, seconds);
        chosen = plan.candidates[i].is_chosen ? seconds : chosen;
    }
    ck_assert_double_le(chosen, 1.1 * fastest);
}

START_TEST(the_fit_recovers_the_imposed_times_and_the_fastest_plan_is_picked)
{
    const char *description = "";
    for (const imposed *next = gpus; next < gpus + CLP_COUNT(gpus); next++)
        description =
            test_format("%stype=gpu latency=%d bandwidth=%d delay=%d pace=%d %s;", description,
                        next->latency, next->bandwidth, next->delay, next->pace, ONLY_BOXES);
    simulate(test_format("%stype=cpu delay=3000 pace=500 %s", description, ONLY_BOXES));
    clplace_runtime *runtime = open_small();
    const fits kept = calibrate(runtime, "auto");
    for (size_t i = 0; i < CLP_COUNT(gpus); i++)
        check_fits(kept, &gpus[i]);
    assert_fit(kept, "cpu box-extreme - -", 3000, 500e-9 / 8);
    assert_fit(kept, "gpu:0 transfer device-to-device gpu:2", 2500 + 5000, 1e-6 / 200 + 1e-6 / 15);

    /* A fast link, unequal devices, and the fastest kernels behind a slow link. */
    check_choice(runtime, (sim_job){.rows = 500, .columns = 500, .steps = 2, .device = "0,1"},
                 "gpu:0,gpu:1");
    check_choice(runtime, (sim_job){.rows = 600, .columns = 500, .device = "0,cpu"}, "gpu:0,cpu");
    check_choice(runtime, (sim_job){.rows = 150, .columns = 150, .device = "2,0"}, "gpu:0");
    ck_assert(
        isnan(sim_plan_job(runtime, (sim_job){.rows = 9, .columns = 9, .depth = 9, .device = "0"})
                  .chosen.seconds));
    clplace_runtime_release(runtime);
}
END_TEST

static double forecast_from(clplace_runtime *runtime, int cpu)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    ck_assert_int_eq(sched_setaffinity(0, sizeof only, &only), 0);
    return sim_plan_job(runtime, (sim_job){.rows = 100, .columns = 100, .device = "gpu:0"})
        .chosen.transfer_seconds;
}

START_TEST(a_link_from_another_numa_node_has_its_own_line)
{
    cpu_set_t cpus;
    ck_assert_int_eq(sched_getaffinity(0, sizeof cpus, &cpus), 0);
    if (!CPU_ISSET(0, &cpus) || !CPU_ISSET(1, &cpus))
        test_skip("it needs CPUs 0 and 1");
    rig_two_sockets();
    simulate("type=gpu pci=0:17:00.0 latency=2500 bandwidth=100 far-bandwidth=25 "
             "near-cpu=0 " ONLY_BOXES);
    clplace_runtime *runtime = open_small();
    const fits kept = calibrate(runtime, "gpu:0");
    assert_fit(kept, "gpu:0 upload pcie-local -", 2500, 1e-6 / 100);
    assert_fit(kept, "gpu:0 download pcie-remote -", 2500, 1e-6 / 25);
    ck_assert_double_eq_tol(forecast_from(runtime, 0), 2 * (2.5e-3 + 4e4 / 100e6), 1.1e-3);
    ck_assert_double_eq_tol(forecast_from(runtime, 1), 2 * (2.5e-3 + 4e4 / 25e6), 1.1e-3);
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_fit_recovers_the_imposed_times_and_the_fastest_plan_is_picked);
    tcase_add_test(tests, a_link_from_another_numa_node_has_its_own_line);
}
