#include "measure/ab_runtime.h"

#include "device/selection.h"
#include "exec/runtime.h"
#include "program/tuning.h"

#include <stdlib.h>

struct clp_ab_schedules {
    clp_engine *engine;
    clp_schedule baseline, candidate;
};

static clplace_status open_without_cache(const char *selector, clplace_runtime **runtime,
                                         clp_engine **engine)
{
    clplace_runtime_options options = clplace_runtime_options_default();
    options.device = selector;
    options.no_fallback = 1;
    CLP_TRY(clplace_runtime_open(&options, runtime));
    /*
     * No option turns the cache off, so the setting is cleared here. Nothing reads it before
     * discovery. The drivers' records stay, or a hung driver would change the selector's meaning.
     */
    (*runtime)->settings.drivers_cache_dir = (*runtime)->settings.cache_dir;
    (*runtime)->settings.cache_dir = NULL;
    clp_selection selection;
    clp_build_costs costs = {0};
    CLP_TRY(clp_select((*runtime)->machine, NULL, &selection));
    return clp_engines_get((*runtime)->engines, selection.order.devices[0], &costs, engine);
}

clplace_status clp_ab_runtime_open(clp_ab_runtime *ab, const char *selector, const json_t *baseline,
                                   const json_t *candidate)
{
    struct clp_ab_schedules *pair = calloc(1, sizeof *pair);
    *ab = (clp_ab_runtime){.schedules = pair};
    if (!pair)
        return clp_fail_host_memory();
    CLP_TRY(open_without_cache(selector, &ab->runtime, &pair->engine));
    if (pair->engine->loop_limit)
        return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_OPENCL, 0,
                        "its driver limits loops, so its schedule is fixed");
    const clp_device_limits *limits = &pair->engine->device->limits;
    ab->is_cpu = limits->is_cpu;
    ab->has_doubles = limits->has_doubles;
    pair->baseline = pair->candidate = pair->engine->schedule;
    CLP_TRY(clp_tuning_apply(baseline, limits, &pair->baseline));
    CLP_TRY(clp_tuning_apply(candidate, limits, &pair->candidate));
    clp_ab_runtime_use(ab, false);
    return CLPLACE_OK;
}

void clp_ab_runtime_close(clp_ab_runtime *ab)
{
    clplace_runtime_release(ab->runtime);
    free(ab->schedules);
    *ab = (clp_ab_runtime){0};
}

void clp_ab_runtime_use(clp_ab_runtime *ab, bool is_candidate)
{
    const struct clp_ab_schedules *pair = ab->schedules;
    pair->engine->schedule = is_candidate ? pair->candidate : pair->baseline;
    ab->prefers_clblast = pair->engine->schedule.matmul.prefers_clblast;
}
