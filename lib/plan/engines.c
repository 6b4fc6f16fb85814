#include "plan/engines.h"

#include "compute/probe.h"
#include "compute/proof.h"
#include "device/machine.h"
#include "plan/cost_store.h"

#include <math.h>
#include <stdlib.h>

typedef struct loaded_model {
    /* An older model is kept because another thread may still be reading it. */
    struct loaded_model *older;
    clp_cost_model model;
} loaded_model;

typedef struct slot {
    pthread_mutex_t preparing; /* This may be held for as long as a trial takes. */

    pthread_mutex_t lock; /* This guards the fields below. */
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
    for (slot *entry = engines->slots; entry < engines->slots + CLP_MAX_DEVICES; entry++) {
        clp_engine_destroy(entry->engine);
        while (entry->models) {
            loaded_model *newest = entry->models;
            entry->models = newest->older;
            free(newest);
        }
        pthread_mutex_destroy(&entry->preparing);
        pthread_mutex_destroy(&entry->lock);
    }
    free(engines);
}

static clplace_status fill_slot(const clp_settings *settings, slot *entry, clp_device *device)
{
    if (!entry->engine) {
        CLP_TRY(clp_engine_create(device, settings, &entry->engine));
        clp_engine_limit_loops(entry->engine, clp_health_loop_limit(device->health));
    }
    if (entry->has_current_model)
        return CLPLACE_OK;
    loaded_model *loaded = malloc(sizeof *loaded);
    if (!loaded)
        return clp_fail_host_memory();
    clp_cost_model_load(&loaded->model, device, settings);
    loaded->older = entry->models;
    entry->models = loaded;
    entry->has_current_model = true;
    return CLPLACE_OK;
}

clplace_status clp_engines_peek(clp_engines *engines, clp_device *device,
                                clp_engine_snapshot *snapshot)
{
    slot *entry = &engines->slots[device->index];
    pthread_mutex_lock(&entry->lock);
    const clplace_status status = fill_slot(engines->settings, entry, device);
    if (status == CLPLACE_OK)
        *snapshot = (clp_engine_snapshot){entry->engine, &entry->models->model, entry->credit};
    pthread_mutex_unlock(&entry->lock);
    return status;
}

void clp_engines_credit(clp_engines *engines, const clp_device *device, double seconds)
{
    slot *entry = &engines->slots[device->index];
    pthread_mutex_lock(&entry->lock);
    entry->credit = fmax(entry->credit + seconds, 0);
    pthread_mutex_unlock(&entry->lock);
}

void clp_engines_forget_model(clp_engines *engines, const clp_device *device)
{
    slot *entry = &engines->slots[device->index];
    pthread_mutex_lock(&entry->lock);
    entry->has_current_model = false;
    pthread_mutex_unlock(&entry->lock);
}

static clplace_status refuse_if_failed(const clp_device *device)
{
    if (clp_health_is_usable(device->health))
        return CLPLACE_OK;
    clp_diagnosis diagnosis;
    clp_health_diagnose(device->health, &diagnosis);
    return clp_fail(CLPLACE_ERROR_DEVICE, CLPLACE_LAYER_OPENCL, 0, "%s", diagnosis.reason);
}

static clplace_status prepare(clp_engine *engine, clp_build_costs *costs)
{
    clp_device *device = engine->device;
    /* Another thread may have seen the device fail since it was selected. */
    CLP_TRY(refuse_if_failed(device));
    if (!clp_health_has_passed(device->health)) {
        CLP_TRY(clp_prove_device(&(clp_prover){engine, costs, 0}));
        CLP_TRY(refuse_if_failed(device));
    }
    CLP_TRY(clp_device_open(device));
    CLP_TRY(clp_probe_if_in_doubt(engine));
    clp_engine_limit_loops(engine, clp_health_loop_limit(device->health));
    return CLPLACE_OK;
}

clplace_status clp_engines_get(clp_engines *engines, clp_device *device, clp_build_costs *costs,
                               clp_engine **engine)
{
    clp_engine_snapshot snapshot;
    CLP_TRY(clp_engines_peek(engines, device, &snapshot));
    *engine = snapshot.engine;
    slot *entry = &engines->slots[device->index];
    pthread_mutex_lock(&entry->preparing);
    clp_activity_begin(device);
    const clplace_status status = prepare(snapshot.engine, costs);
    clp_activity_end();
    pthread_mutex_unlock(&entry->preparing);
    return status;
}

static clp_engine *existing(slot *entry)
{
    pthread_mutex_lock(&entry->lock);
    clp_engine *engine = entry->engine;
    pthread_mutex_unlock(&entry->lock);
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
            (void)clp_probe_if_in_doubt(engine); /* The outcome goes into the device's health. */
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
