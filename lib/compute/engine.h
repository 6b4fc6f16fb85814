/* All that a runtime keeps in order to compute on one device. */
#ifndef CLP_COMPUTE_ENGINE_H
#define CLP_COMPUTE_ENGINE_H

#include "memory/storage.h"
#include "program/program.h"
#include "program/schedule.h"

#include <stdatomic.h>

typedef struct clp_engine {
    clp_device *device;
    clp_programs *programs;
    clp_pool *pool;
    clp_timeline *timeline;
    clp_schedule schedule;
    int loop_limit; /* the rounds that the driver gives all of an item's loops; 0: any number */
    void (*_Atomic release_library)(void); /* set once CLBlast holds objects of this device */
    atomic_uint clblast_routines;          /* a bit for each that has been built */
} clp_engine;

/* Calls no driver. The device and the settings must outlive the engine. */
clplace_status clp_engine_create(clp_device *device, const clp_settings *settings,
                                 clp_engine **engine);
void clp_engine_destroy(clp_engine *engine);

/* Takes note of what the known-answer run found, before the engine's first job. */
void clp_engine_limit_loops(clp_engine *engine, int loop_limit);

/*
 * The most operations in one launch. A kernel cannot be stopped, so on a CPU, whose schedule has no
 * such bound, a call that may be cancelled gets one. `lanes` is how many the kernel does at once.
 */
double clp_engine_launch_work(const clp_engine *engine, int64_t lanes);

/* How many units of this much work go into one launch: at least 1, and on a CPU whole rounds. */
int64_t clp_engine_launch_units(const clp_engine *engine, int64_t lanes, double unit_work);

static inline clp_home clp_engine_home(const clp_engine *engine)
{
    return (clp_home){engine->device, engine->pool, engine->timeline};
}

#endif
