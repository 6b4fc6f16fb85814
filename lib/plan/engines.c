#include "plan/engines.h"

#include "compute/probe.h"
#include "compute/trial.h"
#include "device/machine.h"
#include "plan/cost_store.h"

#include <math.h>
#include <stdlib.h>

typedef struct loaded_model {
    struct loaded_model *older; /* which another thread may still be reading */
    clp_cost_model model;
} loaded_model;

typedef struct slot {
    pthread_mutex_t preparing; /* may be held for as long as a trial takes */

    pthread_mutex_t lock; /* for the rest */
    clp_engine *engine;
    loaded_model *models;
    bool has_current_model;
    double credit;
} slot;

struct clp_engines {
    const clp_settings *settings;
    slot slots[CLP_MAX_DEVICES];
};

clplace_status clp_engines_create(const clp_settings *settings, clp_engines **engines)
{
    *engines = calloc(1, sizeof **engines);
    if (!*engines)
        return clp_fail_host_memory();
    (*engines)->settings = settings;
    for (int i = 0; i < CLP_MAX_DEVICES; i++) {
        pthread_mutex_init(&(*engines)->slots[i].preparing, NULL);
        pthread_mutex_init(&(*engines)->slots[i].lock, NULL);
    }
    return CLPLACE_OK;
}

void clp_engines_destroy(clp_engines *engines)
{
    if (!engines)
        return;
    for (slot *held = engines->slots; held < engines->slots + CLP_MAX_DEVICES; held++) {
        clp_engine_destroy(held->engine);
        while (held->models) {
            loaded_model *newest = held->models;
            held->models = newest->older;
            free(newest);
        }
        pthread_mutex_destroy(&held->preparing);
        pthread_mutex_destroy(&held->lock);
    }
    free(engines);
}

static clplace_status acquaint(const clp_settings *settings, slot *held, clp_device *device)
{
    if (!held->engine) {
        CLP_TRY(clp_engine_create(device, settings, &held->engine));
        clp_engine_limit_loops(held->engine, clp_health_loop_limit(device->health));
    }
    if (held->has_current_model)
        return CLPLACE_OK;
    loaded_model *loaded = malloc(sizeof *loaded);
    if (!loaded)
        return clp_fail_host_memory();
    clp_cost_model_load(&loaded->model, device, settings);
    loaded->older = held->models;
    held->models = loaded;
    held->has_current_model = true;
    return CLPLACE_OK;
}

clplace_status clp_engines_peek(clp_engines *engines, clp_device *device, clp_device_outlook *known)
{
    slot *held = &engines->slots[device->index];
    pthread_mutex_lock(&held->lock);
    const clplace_status status = acquaint(engines->settings, held, device);
    if (status == CLPLACE_OK)
        *known = (clp_device_outlook){held->engine, &held->models->model, held->credit};
    pthread_mutex_unlock(&held->lock);
    return status;
}

void clp_engines_credit(clp_engines *engines, const clp_device *device, double seconds)
{
    slot *held = &engines->slots[device->index];
    pthread_mutex_lock(&held->lock);
    held->credit = fmax(held->credit + seconds, 0);
    pthread_mutex_unlock(&held->lock);
}

void clp_engines_forget_model(clp_engines *engines, const clp_device *device)
{
    slot *held = &engines->slots[device->index];
    pthread_mutex_lock(&held->lock);
    held->has_current_model = false;
    pthread_mutex_unlock(&held->lock);
}

static clplace_status refuse_if_failed(const clp_device *device)
{
    if (clp_health_is_usable(device->health))
        return CLPLACE_OK;
    clp_diagnosis diagnosis;
    clp_health_diagnose(device->health, &diagnosis);
    return clp_fail(CLPLACE_ERROR_DEVICE, CLPLACE_LAYER_OPENCL, 0, "%s", diagnosis.reason);
}

static clplace_status meet_in_child(const clp_settings *settings, clp_device *device,
                                    clp_build_costs *costs)
{
    const clplace_status status = clp_trial_in_child(device, settings, CLP_TRIAL_SECONDS, costs);
    if (status == CLPLACE_ERROR_CANCELLED)
        return status;
    if (status != CLPLACE_OK)
        clp_log(&settings->logger, CLPLACE_LOG_WARNING, "testing %s in this process: %s",
                device->selector, clplace_error_message());
    return refuse_if_failed(device);
}

static clplace_status prepare(const clp_settings *settings, clp_engine *engine,
                              clp_build_costs *costs)
{
    clp_device *device = engine->device;
    CLP_TRY(refuse_if_failed(device)); /* another thread may have found out since the selection */
    if (!clp_health_has_passed(device->health) && settings->helper_program &&
        device->kind != CLP_CPU)
        CLP_TRY(meet_in_child(settings, device, costs));
    CLP_TRY(clp_device_open(device));
    CLP_TRY(clp_probe_if_in_doubt(engine));
    if (!clp_health_has_passed(device->health))
        CLP_TRY(clp_probe(engine, costs));
    clp_engine_limit_loops(engine, clp_health_loop_limit(device->health));
    return CLPLACE_OK;
}

clplace_status clp_engines_get(clp_engines *engines, clp_device *device, clp_build_costs *costs,
                               clp_engine **engine)
{
    clp_device_outlook known;
    CLP_TRY(clp_engines_peek(engines, device, &known));
    *engine = known.engine;
    slot *held = &engines->slots[device->index];
    pthread_mutex_lock(&held->preparing);
    const clplace_status status = prepare(engines->settings, known.engine, costs);
    pthread_mutex_unlock(&held->preparing);
    return status;
}

static clp_engine *existing(slot *held)
{
    pthread_mutex_lock(&held->lock);
    clp_engine *engine = held->engine;
    pthread_mutex_unlock(&held->lock);
    return engine;
}

void clp_engines_empty_pools(clp_engines *engines)
{
    for (int i = 0; i < CLP_MAX_DEVICES; i++) {
        const clp_engine *engine = existing(&engines->slots[i]);
        if (engine)
            clp_pool_empty(engine->pool);
    }
}

void clp_engines_settle_doubts(clp_engines *engines)
{
    for (int i = 0; i < CLP_MAX_DEVICES; i++) {
        const clp_engine *engine = existing(&engines->slots[i]);
        if (engine)
            (void)clp_probe_if_in_doubt(engine); /* the outcome is in the device's health */
    }
}

clplace_status clp_engines_drain(clp_engines *engines)
{
    clplace_status status = CLPLACE_OK;
    for (int i = 0; i < CLP_MAX_DEVICES; i++) {
        const clp_engine *engine = existing(&engines->slots[i]);
        const clplace_status drained = engine ? clp_timeline_drain(engine->timeline) : CLPLACE_OK;
        status = drained == CLPLACE_OK ? status : drained;
    }
    return status;
}
