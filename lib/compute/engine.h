/* All that a runtime keeps in order to compute on one device. */
#ifndef CLP_COMPUTE_ENGINE_H
#define CLP_COMPUTE_ENGINE_H

#include "memory/storage.h"
#include "program/program.h"
#include "program/schedule.h"

#include <stdatomic.h>

typedef struct clp_engine {
    clp_device *device;
    const clp_settings *settings;
    clp_programs *programs;
    clp_pool *pool;
    clp_timeline *timeline;
    clp_schedule schedule;
    /* The driver allows a work-item this many loop rounds in all; 0 means no limit. */
    int loop_limit;
    /* This is set once CLBlast holds objects of this device. */
    void (*_Atomic release_library)(void);
    atomic_uint clblast_routines; /* Each routine that has been built sets a bit. */
    atomic_uint clblast_proofs;   /* So does each trial of CLBlast that has passed. */
    pthread_mutex_t proving;      /* A thread holds this while it proves a program. */
    atomic_bool helper_has_failed;
} clp_engine;

/* Calls no driver. The device and the settings must outlive the engine. */
clplace_status clp_engine_create(clp_device *device, const clp_settings *settings,
                                 clp_engine **engine);
void clp_engine_destroy(clp_engine *engine);

/*
 * Adapts the schedule to the loop limit that the known-answer run found. Call it before the
 * engine's first job.
 */
void clp_engine_limit_loops(clp_engine *engine, int loop_limit);

/*
 * Returns the most operations that one launch may do. A running kernel cannot be stopped, so a call
 * that may be cancelled gets a bound even on a CPU, whose schedule has none. The kernel does
 * `lanes` operations at once.
 */
double clp_engine_launch_work(const clp_engine *engine, int64_t lanes);

/*
 * Returns how many units of `unit_work` go into one launch. That is at least 1, and on a CPU a
 * multiple of its compute units.
 */
int64_t clp_engine_launch_units(const clp_engine *engine, int64_t lanes, double unit_work);

static inline clp_home clp_engine_home(const clp_engine *engine)
{
    return (clp_home){engine->device, engine->pool, engine->timeline};
}

#endif
