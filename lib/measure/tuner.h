/*
 * The library's side of `clplace tune`: one device's stored tuning, and the schedules to try
 * against it. Timing them is left to the caller, which sees schedules only as JSON and as changed
 * fields.
 */
#ifndef CLP_MEASURE_TUNER_H
#define CLP_MEASURE_TUNER_H

#include "base/device_names.h"

#include <clplace/runtime.h>

#include <jansson.h>
#include <stdint.h>

typedef struct clp_tuner clp_tuner;

typedef enum clp_tuner_role {
    CLP_UNTUNED,
    CLP_BASELINE, /* the best schedule so far */
    CLP_CANDIDATE
} clp_tuner_role;

typedef struct clp_tuner_change {
    const char *section, *name;
    int64_t from, to;
} clp_tuner_change;

/* `sections` are names between commas. If one is unknown, the error lists the known ones. */
clplace_status clp_tuner_check_sections(const char *sections);

/* Gives the devices that the runtime's selector covers, whether they are healthy or not. */
clplace_status clp_tuner_list_devices(clplace_runtime *runtime, clp_device_names *devices);

/* `selector` is one of those devices. The runtime must outlive the tuner. */
clplace_status clp_tuner_create(clplace_runtime *runtime, const char *selector, clp_tuner **tuner);
void clp_tuner_destroy(clp_tuner *tuner);

const char *clp_tuner_selector(const clp_tuner *tuner);
const char *clp_tuner_device_name(const clp_tuner *tuner);
bool clp_tuner_is_calibrated(const clp_tuner *tuner);

/* Removes the stored tuning. *has_changed tells whether that changes the schedule in use. */
clplace_status clp_tuner_forget(const clp_tuner *tuner, bool *was_there, bool *has_changed);

/*
 * Starts a search from the stored tuning, and must come before the functions below. Fails if the
 * device is not usable. `sections` is NULL for all, and must outlive the tuner.
 */
clplace_status clp_tuner_begin(clp_tuner *tuner, const char *sections);

/* Makes the next candidate and returns the section that it changes, or NULL after the last. */
const char *clp_tuner_next(clp_tuner *tuner);

/* Counts the candidates still to come if none of them wins. */
int clp_tuner_remaining(const clp_tuner *tuner);

/* Whether the candidate and the baseline prefer different matmul back ends. */
bool clp_tuner_switches_backend(const clp_tuner *tuner);

/* Makes the candidate the baseline, without storing it. */
void clp_tuner_accept(clp_tuner *tuner);

clplace_status clp_tuner_store(const clp_tuner *tuner, clp_tuner_role role);

/* Returns each section in which `to` differs from `from`, or NULL if memory is short. */
json_t *clp_tuner_spell(const clp_tuner *tuner, clp_tuner_role from, clp_tuner_role to);

/* Gives the fields that differ, one by one. *cursor starts as 0. Returns false after the last. */
bool clp_tuner_next_change(const clp_tuner *tuner, clp_tuner_role from, clp_tuner_role to,
                           size_t *cursor, clp_tuner_change *change);

#endif
