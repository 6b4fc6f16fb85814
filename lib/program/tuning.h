/* What `clplace tune` has changed in a device's schedule: the part "tuning" of its profile. */
#ifndef CLP_PROGRAM_TUNING_H
#define CLP_PROGRAM_TUNING_H

#include "base/settings.h"
#include "program/schedule.h"

#include <jansson.h>

/*
 * Returns the schedule that the settings ask for, with its stored tuning. A tuning that does not
 * suit the device is ignored with a warning.
 */
clp_schedule clp_tuning_load(const clp_device *device, const clp_settings *settings);

/* Replaces the tuning for this kind of schedule, and keeps that for the other kind. */
clplace_status clp_tuning_store(const clp_device *device, const clp_settings *settings,
                                const clp_schedule *tuned);

/* Removes the tunings of both the CPU and the GPU schedule. */
clplace_status clp_tuning_forget(const clp_device *device, const clp_settings *settings,
                                 bool *was_there);

/*
 * Returns as JSON each whole section in which `tuned` differs from `plain`, or NULL if memory is
 * short.
 */
json_t *clp_tuning_to_json(const clp_schedule *tuned, const clp_schedule *plain);

/* Applies such JSON to a schedule. After a failure the schedule is as it was. */
clplace_status clp_tuning_apply(const json_t *sections, const clp_device_limits *limits,
                                clp_schedule *schedule);

#endif
