/* The "costs" part of a device's profile. docs/placement.md gives the format. */
#ifndef CLP_PLAN_COST_STORE_H
#define CLP_PLAN_COST_STORE_H

#include "device/profile.h"
#include "plan/cost_model.h"

#include <clplace/calibrate.h>

#define CLP_COSTS_PART "costs"

/* A fit without numbers, that bears the names of one of the device's lines. */
clplace_fit clp_fit_named(const clp_device *device, int subject);
clplace_fit clp_fit_named_peer(const clp_device *device, const clp_device *target);

/* Adds to a JSON array. `target` is that of a transfer between devices, or NULL. */
clplace_status clp_fits_add(json_t *fits, const clplace_fit *fit, const clp_device *target);

clplace_status clp_fits_store(json_t *fits, const clp_device *device, const clp_settings *settings);

/* Guesses whatever the profile does not hold. */
void clp_cost_model_load(clp_cost_model *model, const clp_device *device,
                         const clp_settings *settings);

#endif
