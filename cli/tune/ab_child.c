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

typedef struct ring {
    const cli_duel *duel;
    clp_engine *engine;
    void (*announce)(bool is_candidate);
    cli_fixtures stock;
    cli_scores *tally;
    cli_exercise jobs[CLI_SCORES_JOBS];
    int runs[CLI_SCORES_JOBS];
} ring;

static const clp_schedule *take(const ring *at, bool is_candidate)
{
    at->engine->schedule = is_candidate ? at->duel->candidate : at->duel->holder;
    return &at->engine->schedule;
}

static clplace_status verify_both(const ring *at, const cli_exercise *exercise)
{
    at->announce(false);
    CLP_TRY(cli_exercise_verify(exercise, take(at, false)));
    void *expected = malloc(exercise->output->bytes);
    if (!expected)
        return clp_fail_host_memory();
    memcpy(expected, exercise->output->cells, exercise->output->bytes);
    at->announce(true);
    clplace_status status = cli_exercise_verify(exercise, take(at, true));
    if (status == CLPLACE_OK)
        status = cli_exercise_compare(exercise, expected);
    free(expected);
    return status;
}

static clplace_status time_turn(const ring *at, int job, bool is_candidate, double *seconds)
{
    const double start = clp_clock_seconds();
    CLP_TRY(cli_exercise_run(&at->jobs[job], take(at, is_candidate), at->runs[job]));
    *seconds = clp_clock_seconds() - start;
    return CLPLACE_OK;
}

static clplace_status prepare(ring *at, cli_exercise *exercise, const cli_workload *workload,
                              clplace_type type, int64_t side)
{
    at->announce(false);
    CLP_TRY(cli_exercise_prepare(exercise, workload, &at->stock, type, side));
    return verify_both(at, exercise);
}

static clplace_status add_job(ring *at, const cli_workload *workload, clplace_type type)
{
    const int job = at->tally->job_count++;
    if (job >= CLI_SCORES_JOBS)
        return cli_fail("section %s has too many workloads", workload->section);
    cli_exercise ragged;
    CLP_TRY(prepare(at, &ragged, workload, type, 0));
    /* As many bytes in either type. */
    const int64_t side = type == CLPLACE_FLOAT32 ? at->duel->side : at->duel->side * 7 / 10;
    CLP_TRY(prepare(at, &at->jobs[job], workload, type, side));
    double seconds;
    at->runs[job] = 1;
    CLP_TRY(time_turn(at, job, false, &seconds));
    at->runs[job] = (int)fmin(ceil(SECONDS_PER_TURN / seconds), MOST_RUNS_PER_TURN);
    return CLPLACE_OK;
}

static clplace_status add_jobs(ring *at, clplace_type type)
{
    for (size_t i = 0; i < cli_workload_count; i++) {
        if (strcmp(cli_workloads[i].section, at->duel->section) == 0)
            CLP_TRY(add_job(at, &cli_workloads[i], type));
    }
    return CLPLACE_OK;
}

/* Who goes first alternates, since the second finds the caches warm. */
static clplace_status play_round(const ring *at)
{
    cli_scores *tally = at->tally;
    for (int job = 0; job < tally->job_count; job++) {
        const bool candidate_starts = (tally->rounds + job) % 2;
        double seconds[2];
        CLP_TRY(time_turn(at, job, candidate_starts, &seconds[candidate_starts]));
        CLP_TRY(time_turn(at, job, !candidate_starts, &seconds[!candidate_starts]));
        tally->speedups[tally->rounds][job] = seconds[false] / seconds[true];
    }
    tally->rounds++;
    return CLPLACE_OK;
}

static clplace_status play(ring *at)
{
    CLP_TRY(add_jobs(at, CLPLACE_FLOAT32));
    at->tally->scored_count = at->tally->job_count;
    if (at->tally->scored_count == 0)
        return cli_fail("section %s has no workload", at->duel->section);
    if (at->duel->is_rematch && at->engine->device->limits.has_doubles)
        CLP_TRY(add_jobs(at, CLPLACE_FLOAT64));
    while (cli_scores_is_open(at->tally))
        CLP_TRY(play_round(at));
    return CLPLACE_OK;
}

clplace_status cli_referee(const cli_duel *duel, clplace_runtime *runtime, clp_engine *engine,
                           void (*announce)(bool is_candidate), cli_scores *tally)
{
    *tally = (cli_scores){0};
    ring at = {.duel = duel,
               .engine = engine,
               .announce = announce,
               .stock = {.runtime = runtime, .uploads = !engine->device->limits.is_cpu},
               .tally = tally};
    const clplace_status status = play(&at);
    cli_fixtures_clear(&at.stock);
    return status;
}
