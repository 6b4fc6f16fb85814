#include "program/tuning.h"

#include "device/profile.h"
#include "program/tunable.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PART "tuning"

enum {
    FORMAT = 1
};

static const char *kind_of(const clp_schedule *schedule)
{
    return clp_schedule_is_for_cpu(schedule) ? "cpu" : "gpu";
}

static bool write_field(json_t *sections, const clp_tunable *field, const clp_schedule *tuned)
{
    if (!json_object_get(sections, field->section) &&
        json_object_set_new(sections, field->section, json_object()) != 0)
        return false;
    return json_object_set_new(json_object_get(sections, field->section), field->name,
                               json_integer(clp_tunable_get(field, tuned))) == 0;
}

json_t *clp_tuning_to_json(const clp_schedule *tuned, const clp_schedule *plain)
{
    json_t *sections = json_object();
    for (size_t i = 0; sections && i < clp_tunable_count; i++) {
        const clp_tunable *field = &clp_tunables[i];
        if (clp_tunable_choices(field, tuned)->count > 0 &&
            clp_tunables_differ(tuned, plain, field->section) &&
            !write_field(sections, field, tuned)) {
            json_decref(sections);
            sections = NULL;
        }
    }
    return sections;
}

static clplace_status apply_field(const json_t *sections, const clp_tunable *field,
                                  clp_schedule *schedule)
{
    const json_t *section = json_object_get(sections, field->section);
    if (section && !json_is_object(section))
        return clp_fail_argument("%s is no object", field->section);
    const json_t *value = json_object_get(section, field->name);
    if (!value)
        return CLPLACE_OK;
    if (!json_is_integer(value) || !clp_tunable_allows(field, schedule, json_integer_value(value)))
        return clp_fail_argument("%s.%s has a value that the kernels do not take", field->section,
                                 field->name);
    clp_tunable_set(field, schedule, json_integer_value(value));
    return CLPLACE_OK;
}

clplace_status clp_tuning_apply(const json_t *sections, const clp_device_limits *limits,
                                clp_schedule *schedule)
{
    if (!json_is_object(sections))
        return clp_fail_argument("the tuning is no object");
    clp_schedule tuned = *schedule;
    for (size_t i = 0; i < clp_tunable_count; i++)
        CLP_TRY(apply_field(sections, &clp_tunables[i], &tuned));
    if (clp_tunables_differ(&tuned, schedule, NULL))
        CLP_TRY(clp_tunables_check(&tuned, limits));
    *schedule = tuned;
    return CLPLACE_OK;
}

clp_schedule clp_tuning_load(const clp_device *device, const clp_settings *settings)
{
    clp_schedule schedule = clp_schedule_choose(&device->limits, settings->schedule);
    json_t *stored = clp_profile_read(device, settings, PART, FORMAT);
    const json_t *sections = json_object_get(stored, kind_of(&schedule));
    if (sections && clp_tuning_apply(sections, &device->limits, &schedule) != CLPLACE_OK)
        clp_log(&settings->logger, CLPLACE_LOG_WARNING,
                "%s: ignoring the stored tuning, since %s; run 'clplace tune' again",
                device->selector, clplace_error_message());
    else if (json_object_size(sections) > 0)
        clp_log(&settings->logger, CLPLACE_LOG_INFO, "%s: using the stored tuning",
                device->selector);
    json_decref(stored);
    return schedule;
}

clplace_status clp_tuning_store(const clp_device *device, const clp_settings *settings,
                                const clp_schedule *tuned)
{
    const clp_schedule plain = clp_schedule_choose(&device->limits, settings->schedule);
    json_t *contents = clp_profile_read(device, settings, PART, INT_MAX);
    if (json_integer_value(json_object_get(contents, "format")) > FORMAT) {
        json_decref(contents);
        return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, 0,
                        "the stored tuning is from a later release; --forget removes it");
    }
    if (!contents)
        contents = json_object();
    const clplace_status status =
        json_object_set_new(contents, kind_of(tuned), clp_tuning_to_json(tuned, &plain)) == 0
            ? clp_profile_write(device, settings, PART, FORMAT, contents)
            : clp_fail_host_memory();
    json_decref(contents);
    return status;
}

clplace_status clp_tuning_forget(const clp_device *device, const clp_settings *settings,
                                 bool *was_there)
{
    char *path = clp_profile_path(device, settings, PART);
    clplace_status status = path || !settings->cache_dir ? CLPLACE_OK : clp_fail_host_memory();
    *was_there = path && remove(path) == 0;
    if (path && !*was_there && errno != ENOENT && errno != ENOTDIR)
        status = clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, errno, "cannot remove %s: %s",
                          path, strerror(errno));
    free(path);
    return status;
}
