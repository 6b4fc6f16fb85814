#include "measure/tuner.h"

#include "device/selection.h"
#include "exec/runtime.h"
#include "measure/search.h"
#include "plan/cost_store.h"
#include "program/tuning.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct clp_tuner {
    const clp_device *device;
    const clp_settings *settings;
    clp_schedule untuned, candidate;
    clp_search search;
};

clplace_status clp_tuner_list_devices(clplace_runtime *runtime, clp_device_names *devices)
{
    clp_device_list selected;
    CLP_TRY(clp_select_ignoring_health(runtime->machine, NULL, &selected));
    devices->count = 0;
    for (int i = 0; i < selected.count; i++)
        (void)clp_device_names_add(devices, selected.devices[i]->selector);
    return CLPLACE_OK;
}

clplace_status clp_tuner_create(clplace_runtime *runtime, const char *selector, clp_tuner **tuner)
{
    const clp_inventory *all = &runtime->machine->list;
    const clp_device *device = all->devices;
    while (device < all->devices + all->count && strcmp(device->selector, selector) != 0)
        device++;
    if (device == all->devices + all->count)
        return clp_fail_argument("there is no device %s", selector);
    clp_tuner *made = *tuner = calloc(1, sizeof *made);
    if (!made)
        return clp_fail_host_memory();
    made->device = device;
    made->settings = &runtime->settings;
    made->untuned = clp_schedule_choose(&device->limits, runtime->settings.schedule);
    return CLPLACE_OK;
}

void clp_tuner_destroy(clp_tuner *tuner)
{
    free(tuner);
}

const char *clp_tuner_selector(const clp_tuner *tuner)
{
    return tuner->device->selector;
}

const char *clp_tuner_device_name(const clp_tuner *tuner)
{
    return tuner->device->name;
}

bool clp_tuner_is_calibrated(const clp_tuner *tuner)
{
    char *path = clp_profile_path(tuner->device, tuner->settings, CLP_COSTS_PART);
    const bool exists = path && access(path, F_OK) == 0;
    free(path);
    return exists;
}

clplace_status clp_tuner_forget(const clp_tuner *tuner, bool *was_there, bool *has_changed)
{
    const clp_schedule tuned = clp_tuning_load(tuner->device, tuner->settings);
    CLP_TRY(clp_tuning_forget(tuner->device, tuner->settings, was_there));
    *has_changed = clp_tunables_differ(&tuned, &tuner->untuned, NULL);
    return CLPLACE_OK;
}

clplace_status clp_tuner_begin(clp_tuner *tuner, const char *sections)
{
    if (!clp_health_is_usable(tuner->device->health)) {
        clp_diagnosis diagnosis;
        clp_health_diagnose(tuner->device->health, &diagnosis);
        return clp_fail(CLPLACE_ERROR_DEVICE, CLPLACE_LAYER_OPENCL, 0, "%s", diagnosis.reason);
    }
    tuner->search.limits = &tuner->device->limits;
    tuner->search.sections = sections;
    tuner->search.best = clp_tuning_load(tuner->device, tuner->settings);
    return CLPLACE_OK;
}

const char *clp_tuner_next(clp_tuner *tuner)
{
    return clp_search_next(&tuner->search, &tuner->candidate);
}

int clp_tuner_remaining(const clp_tuner *tuner)
{
    return clp_search_remaining(&tuner->search);
}

bool clp_tuner_switches_backend(const clp_tuner *tuner)
{
    return tuner->candidate.matmul.prefers_clblast != tuner->search.best.matmul.prefers_clblast;
}

void clp_tuner_accept(clp_tuner *tuner)
{
    tuner->search.best = tuner->candidate;
}

static const clp_schedule *schedule_of(const clp_tuner *tuner, clp_tuner_role role)
{
    if (role == CLP_UNTUNED)
        return &tuner->untuned;
    return role == CLP_BASELINE ? &tuner->search.best : &tuner->candidate;
}

clplace_status clp_tuner_store(const clp_tuner *tuner, clp_tuner_role role)
{
    return clp_tuning_store(tuner->device, tuner->settings, schedule_of(tuner, role));
}

json_t *clp_tuner_spell(const clp_tuner *tuner, clp_tuner_role from, clp_tuner_role to)
{
    return clp_tuning_to_json(schedule_of(tuner, to), schedule_of(tuner, from));
}

bool clp_tuner_next_change(const clp_tuner *tuner, clp_tuner_role from, clp_tuner_role to,
                           size_t *cursor, clp_tuner_change *change)
{
    while (*cursor < clp_tunable_count) {
        const clp_tunable *field = &clp_tunables[(*cursor)++];
        *change = (clp_tuner_change){field->section, field->name,
                                     clp_tunable_get(field, schedule_of(tuner, from)),
                                     clp_tunable_get(field, schedule_of(tuner, to))};
        if (change->from != change->to)
            return true;
    }
    return false;
}
