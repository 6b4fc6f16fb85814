#include "plan/simulation.h"

typedef enum activity {
    DONE,
    WAITING,
    BUSY
} activity;

typedef struct simulated_runner {
    int device;
    clp_phase phase;
    activity state;
    double time; /* This is when the runner's wait began, or when its present phase will end. */
} simulated_runner;

typedef struct simulation {
    clp_simulated_device *devices;
    int device_count;
    int shared_portions;
    bool in_series;
    simulated_runner runners[CLP_MOST_RUNNERS * CLP_MAX_DEVICES];
    int runner_count;
    bool is_taken[CLP_MAX_DEVICES][CLP_PHASES];
    int transferring, computing; /* These count the runners that are in each activity. */
    clp_times times;
} simulation;

static bool *resource_of(simulation *sim, const simulated_runner *runner)
{
    const clp_simulated_device *device = &sim->devices[runner->device];
    const bool uses_link = runner->phase != CLP_COMPUTING && !device->is_cpu;
    const clp_phase link = device->is_duplex ? runner->phase : CLP_UPLOADING;
    return &sim->is_taken[runner->device][uses_link ? link : CLP_COMPUTING];
}

static void take_portion(simulation *sim, simulated_runner *runner)
{
    runner->device = sim->in_series ? 0 : runner->device;
    int *own = &sim->devices[runner->device].own_portions;
    int *left = *own > 0 ? own : &sim->shared_portions;
    runner->phase = CLP_UPLOADING;
    runner->state = *left > 0 ? WAITING : DONE;
    *left -= *left > 0;
}

/*
 * Returns the earliest runner in this state, or NULL. A waiting runner counts only if its link or
 * processor is free.
 */
static simulated_runner *earliest(simulation *sim, activity state)
{
    simulated_runner *found = NULL;
    for (simulated_runner *runner = sim->runners; runner < sim->runners + sim->runner_count;
         runner++) {
        if (runner->state == state && (state == BUSY || !*resource_of(sim, runner)) &&
            (!found || runner->time < found->time))
            found = runner;
    }
    return found;
}

static void start(simulation *sim, simulated_runner *runner)
{
    clp_simulated_device *device = &sim->devices[runner->device];
    runner->state = BUSY;
    runner->time = sim->times.seconds + device->each[runner->phase] + device->once[runner->phase];
    device->once[runner->phase] = 0;
    *resource_of(sim, runner) = true;
    ++*(runner->phase == CLP_COMPUTING ? &sim->computing : &sim->transferring);
}

static void finish(simulation *sim, simulated_runner *runner)
{
    clp_times *times = &sim->times;
    const double passed = runner->time - times->seconds;
    times->seconds = runner->time;
    times->transfer += sim->transferring ? passed : 0;
    times->compute += sim->computing ? passed : 0;
    times->overlap += sim->transferring && sim->computing ? passed : 0;

    *resource_of(sim, runner) = false;
    --*(runner->phase == CLP_COMPUTING ? &sim->computing : &sim->transferring);
    runner->state = WAITING;
    if (runner->phase != CLP_DOWNLOADING) {
        runner->phase++;
        return;
    }
    sim->devices[runner->device].done_portions++;
    if (sim->in_series && runner->device + 1 < sim->device_count) {
        runner->device++;
        runner->phase = CLP_UPLOADING;
    } else {
        take_portion(sim, runner);
    }
}

clp_times clp_simulate(clp_simulated_device *devices, int count, int shared_portions,
                       bool in_series)
{
    simulation sim = {devices, count, shared_portions, .in_series = in_series};
    for (int i = 0; i < count; i++) {
        for (int runners = 0; runners < devices[i].runners; runners++) {
            simulated_runner *added = &sim.runners[sim.runner_count++];
            added->device = i;
            take_portion(&sim, added);
        }
    }
    for (;;) {
        for (simulated_runner *runner = earliest(&sim, WAITING); runner;
             runner = earliest(&sim, WAITING))
            start(&sim, runner);
        simulated_runner *next = earliest(&sim, BUSY);
        if (!next)
            return sim.times;
        finish(&sim, next);
    }
}
