/* The "costs" part of a device's profile. docs/internals/placement.md gives the format. */
#ifndef CLP_PLAN_COST_STORE_H
#define CLP_PLAN_COST_STORE_H

#include "device/profile.h"
#include "plan/cost_model.h"

#include <clplace/calibrate.h>

#define CLP_COSTS_PART "costs"

/* These return a fit that has the names of one of the device's cost lines, and no numbers yet. */
clplace_fit clp_fit_named(const clp_device *device, int subject);
clplace_fit clp_fit_named_peer(const clp_device *device, const clp_device *target);

/*
 * Appends a fit to a JSON array. `target` is NULL unless the fit is for a transfer between devices.
 */
clplace_status clp_fits_add(json_t *fits, const clplace_fit *fit, const clp_device *target);

clplace_status clp_fits_store(json_t *fits, const clp_device *device, const clp_settings *settings);

/* Loads the model from the device's profile, and guesses whatever that does not hold. */
void clp_cost_model_load(clp_cost_model *model, const clp_device *device,
                         const clp_settings *settings);

#endif
