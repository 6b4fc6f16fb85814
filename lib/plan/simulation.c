#include "plan/simulation.h"

typedef enum activity {
    RETIRED,
    WAITING,
    BUSY
} activity;

typedef struct simulated_runner {
    int simulated;
    clp_phase phase;
    activity state;
    double time; /* when its wait began, or when it will be done */
} simulated_runner;

typedef struct simulation {
    clp_simulated_device *devices;
    int simulated_count;
    int shared_portions;
    bool in_series;
    simulated_runner runners[2 * CLP_MAX_DEVICES];
    int runner_count;
    bool is_taken[CLP_MAX_DEVICES][2];
    int transferring, computing; /* runners */
    clp_times times;
} simulation;

static bool *resource_of(simulation *play, const simulated_runner *runner)
{
    const bool uses_link =
        runner->phase != CLP_COMPUTING && !play->devices[runner->simulated].is_cpu;
    return &play->is_taken[runner->simulated][uses_link];
}

static void take_portion(simulation *play, simulated_runner *runner)
{
    runner->simulated = play->in_series ? 0 : runner->simulated;
    int *own = &play->devices[runner->simulated].own_portions;
    int *left = *own > 0 ? own : &play->shared_portions;
    runner->phase = CLP_UPLOADING;
    runner->state = *left > 0 ? WAITING : RETIRED;
    *left -= *left > 0;
}

/* The earliest runner in this state, among the waiting only of those that can start; or NULL. */
static simulated_runner *earliest(simulation *play, activity state)
{
    simulated_runner *found = NULL;
    for (simulated_runner *runner = play->runners; runner < play->runners + play->runner_count;
         runner++) {
        if (runner->state == state && (state == BUSY || !*resource_of(play, runner)) &&
            (!found || runner->time < found->time))
            found = runner;
    }
    return found;
}

static void start(simulation *play, simulated_runner *runner)
{
    clp_simulated_device *simulated = &play->devices[runner->simulated];
    runner->state = BUSY;
    runner->time =
        play->times.seconds + simulated->each[runner->phase] + simulated->once[runner->phase];
    simulated->once[runner->phase] = 0;
    *resource_of(play, runner) = true;
    ++*(runner->phase == CLP_COMPUTING ? &play->computing : &play->transferring);
}

static void finish(simulation *play, simulated_runner *runner)
{
    clp_times *times = &play->times;
    const double passed = runner->time - times->seconds;
    times->seconds = runner->time;
    times->transfer += play->transferring ? passed : 0;
    times->compute += play->computing ? passed : 0;
    times->overlap += play->transferring && play->computing ? passed : 0;

    *resource_of(play, runner) = false;
    --*(runner->phase == CLP_COMPUTING ? &play->computing : &play->transferring);
    runner->state = WAITING;
    if (runner->phase != CLP_DOWNLOADING) {
        runner->phase++;
        return;
    }
    play->devices[runner->simulated].done_portions++;
    if (play->in_series && runner->simulated + 1 < play->simulated_count) {
        runner->simulated++;
        runner->phase = CLP_UPLOADING;
    } else {
        take_portion(play, runner);
    }
}

clp_times clp_simulate(clp_simulated_device *devices, int count, int shared_portions,
                       bool in_series)
{
    simulation play = {devices, count, shared_portions, .in_series = in_series};
    for (int i = 0; i < count; i++) {
        for (int runners = 0; runners < devices[i].runners; runners++) {
            simulated_runner *added = &play.runners[play.runner_count++];
            added->simulated = i;
            take_portion(&play, added);
        }
    }
    for (;;) {
        for (simulated_runner *runner = earliest(&play, WAITING); runner;
             runner = earliest(&play, WAITING))
            start(&play, runner);
        simulated_runner *next = earliest(&play, BUSY);
        if (!next)
            return play.times;
        finish(&play, next);
    }
}
