#include "compute/engine.h"

#include "base/cancel.h"
#include "base/region.h"
#include "program/tuning.h"

#include <math.h>
#include <stdlib.h>

/* One core runs this many instructions in some tenths of a second. */
#define CANCELLABLE_WORK 0x1p28

enum {
    /*
     * A work-item's share must be known before a build, and Mesa runs no larger group of such
     * kernels.
     */
    LIMITED_GROUP_SIZE = 32,
    /* One term of a matrix product costs this many loop rounds, if the driver unrolls no loop. */
    ROUNDS_PER_TERM = 64
};

clplace_status clp_engine_create(clp_device *device, const clp_settings *settings,
                                 clp_engine **engine)
{
    clp_engine *made = calloc(1, sizeof *made);
    if (!made)
        return clp_fail_host_memory();
    made->device = device;
    made->settings = settings;
    pthread_mutex_init(&made->proving, NULL);
    made->schedule = clp_tuning_load(device, settings);
    const int64_t limit = clp_settings_memory_limit(settings, device->limits.global_bytes);
    clplace_status status = clp_programs_create(device, settings, &made->programs);
    if (status == CLPLACE_OK)
        status = clp_pool_create(device, limit, &made->pool);
    if (status == CLPLACE_OK)
        status = clp_timeline_create(device, &made->timeline);
    if (status != CLPLACE_OK) {
        clp_engine_destroy(made);
        return status;
    }
    *engine = made;
    return CLPLACE_OK;
}

void clp_engine_destroy(clp_engine *engine)
{
    if (!engine)
        return;
    clp_timeline_destroy(engine->timeline);
    void (*release_library)(void) = engine->release_library;
    if (release_library)
        release_library();
    clp_pool_destroy(engine->pool);
    clp_programs_destroy(engine->programs);
    pthread_mutex_destroy(&engine->proving);
    free(engine);
}

void clp_engine_limit_loops(clp_engine *engine, int loop_limit)
{
    if (!loop_limit || loop_limit == engine->loop_limit)
        return;
    engine->loop_limit = loop_limit;
    /* The CPU schedule would leave all of a group's work to one item. */
    clp_device_limits limits = engine->device->limits;
    limits.max_group_size = clp_min(limits.max_group_size, LIMITED_GROUP_SIZE);
    engine->schedule = clp_schedule_choose(&limits, CLPLACE_SCHEDULE_GPU);
    engine->schedule.matmul.prefers_clblast = false;
    engine->schedule.matmul.launch_depth = loop_limit / ROUNDS_PER_TERM;
}

double clp_engine_launch_work(const clp_engine *engine, int64_t lanes)
{
    const double most = engine->schedule.launch_work;
    if (!clp_cancel_flag())
        return most;
    return fmin(most, CANCELLABLE_WORK * (double)lanes * engine->device->limits.compute_units);
}

int64_t clp_engine_launch_units(const clp_engine *engine, int64_t lanes, double unit_work)
{
    const clp_device_limits *limits = &engine->device->limits;
    const int64_t round = limits->is_cpu ? clp_max(limits->compute_units, 1) : 1;
    const int64_t units = (int64_t)fmin(clp_engine_launch_work(engine, lanes) / unit_work, 0x1p52);
    return clp_max(units / round, 1) * round;
}
