#include "tune/ab_child.h"

#include "base/clock.h"
#include "message.h"
#include "tune/workload_run.h"

#include <math.h>
#include <stdlib.h>

/* A shorter turn would measure the launches more than the kernels. */
#define SECONDS_PER_TURN 0.005

enum {
    MOST_RUNS_PER_TURN = 100
};

typedef struct ab_child {
    const cli_ab_test *test;
    clp_ab_runtime *ab;
    void (*announce)(bool is_candidate);
    cli_fixtures fixtures;
    cli_scores *scores;
    cli_workload_instance jobs[CLI_SCORES_JOBS];
    int runs[CLI_SCORES_JOBS];
} ab_child;

static clplace_status verify(const ab_child *at, const cli_workload_instance *instance,
                             bool is_candidate)
{
    at->announce(is_candidate);
    clp_ab_runtime_use(at->ab, is_candidate);
    return cli_workload_verify(instance, at->ab->prefers_clblast);
}

static clplace_status verify_both(const ab_child *at, const cli_workload_instance *instance)
{
    CLP_TRY(verify(at, instance, false));
    void *expected = malloc(instance->output->bytes);
    if (!expected)
        return clp_fail_host_memory();
    memcpy(expected, instance->output->cells, instance->output->bytes);
    clplace_status status = verify(at, instance, true);
    if (status == CLPLACE_OK)
        status = cli_workload_compare(instance, expected);
    free(expected);
    return status;
}

static clplace_status time_turn(const ab_child *at, int job, bool is_candidate, double *seconds)
{
    clp_ab_runtime_use(at->ab, is_candidate);
    const double start = clp_clock_seconds();
    CLP_TRY(cli_workload_run(&at->jobs[job], at->ab->prefers_clblast, at->runs[job]));
    *seconds = clp_clock_seconds() - start;
    return CLPLACE_OK;
}

static clplace_status prepare(ab_child *at, cli_workload_instance *instance,
                              const cli_workload *workload, clplace_type type, int64_t side)
{
    at->announce(false);
    CLP_TRY(cli_workload_prepare(instance, workload, &at->fixtures, type, side));
    return verify_both(at, instance);
}

static clplace_status add_job(ab_child *at, const cli_workload *workload, clplace_type type)
{
    const int job = at->scores->job_count++;
    cli_workload_instance ragged;
    CLP_TRY(prepare(at, &ragged, workload, type, 0));
    /* A float64 raster gets 0.7 of the side, so that it has as many bytes as a float32 one. */
    const int64_t side = type == CLPLACE_FLOAT32 ? at->test->side : at->test->side * 7 / 10;
    CLP_TRY(prepare(at, &at->jobs[job], workload, type, side));
    double seconds;
    at->runs[job] = 1;
    CLP_TRY(time_turn(at, job, false, &seconds));
    at->runs[job] = (int)fmin(ceil(SECONDS_PER_TURN / seconds), MOST_RUNS_PER_TURN);
    return CLPLACE_OK;
}

static clplace_status add_jobs(ab_child *at, clplace_type type)
{
    cli_workload workloads[CLI_SCORES_JOBS];
    const int count = cli_workloads_of(at->test->section, workloads, CLI_SCORES_JOBS);
    if (at->scores->job_count + count > CLI_SCORES_JOBS)
        return cli_fail("section %s has too many workloads", at->test->section);
    for (int i = 0; i < count; i++)
        CLP_TRY(add_job(at, &workloads[i], type));
    return CLPLACE_OK;
}

/* The order alternates, because the schedule that runs second finds the caches warm. */
static clplace_status time_round(const ab_child *at)
{
    cli_scores *scores = at->scores;
    for (int job = 0; job < scores->job_count; job++) {
        const bool candidate_starts = (scores->rounds + job) % 2;
        double seconds[2];
        CLP_TRY(time_turn(at, job, candidate_starts, &seconds[candidate_starts]));
        CLP_TRY(time_turn(at, job, !candidate_starts, &seconds[!candidate_starts]));
        scores->speedups[scores->rounds][job] = seconds[false] / seconds[true];
    }
    scores->rounds++;
    return CLPLACE_OK;
}

static clplace_status check_and_time(ab_child *at)
{
    CLP_TRY(add_jobs(at, CLPLACE_FLOAT32));
    at->scores->scored_count = at->scores->job_count;
    if (at->scores->scored_count == 0)
        return cli_fail("section %s has no workload", at->test->section);
    if (at->test->is_confirmation && at->ab->has_doubles)
        CLP_TRY(add_jobs(at, CLPLACE_FLOAT64));
    while (cli_scores_is_open(at->scores))
        CLP_TRY(time_round(at));
    return CLPLACE_OK;
}

clplace_status cli_ab_child_run(const cli_ab_test *test, clp_ab_runtime *ab,
                                void (*announce)(bool is_candidate), cli_scores *scores)
{
    *scores = (cli_scores){0};
    ab_child at = {.test = test,
                   .ab = ab,
                   .announce = announce,
                   .fixtures = {.runtime = ab->runtime, .uploads = !ab->is_cpu},
                   .scores = scores};
    const clplace_status status = check_and_time(&at);
    cli_fixtures_clear(&at.fixtures);
    return status;
}
