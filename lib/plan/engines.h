/* A runtime's engines: one per device, made when the device is first considered for work. */
#ifndef CLP_PLAN_ENGINES_H
#define CLP_PLAN_ENGINES_H

#include "compute/engine.h"
#include "plan/cost_model.h"

typedef struct clp_engines clp_engines;

/* `settings` must outlive the engines. */
clplace_status clp_engines_create(const clp_settings *settings, clp_engines **engines);
void clp_engines_destroy(clp_engines *engines);

/*
 * Opens the device on first need. One that has not been seen before must pass the known-answer run.
 * The engine stays valid until `engines` is destroyed. Thread-safe.
 */
clplace_status clp_engines_get(clp_engines *engines, clp_device *device, clp_build_costs *costs,
                               clp_engine **engine);

/* What can be known of a device without starting its driver. */
typedef struct clp_device_outlook {
    clp_engine *engine; /* good for dry runs; clp_engines_get() makes it good for work */
    const clp_cost_model *model;
    double
        credit; /* seconds of the jobs that passed it over, less the set-ups that this paid for */
} clp_device_outlook;

/* The engine and the model stay valid until `engines` is destroyed. */
clplace_status clp_engines_peek(clp_engines *engines, clp_device *device,
                                clp_device_outlook *known);

/* `seconds` may be negative. The credit stops at 0. */
void clp_engines_credit(clp_engines *engines, const clp_device *device, double seconds);

/* Makes later peeks read the device's profile again. */
void clp_engines_forget_model(clp_engines *engines, const clp_device *device);

/* These act on the engines that exist. */
void clp_engines_empty_pools(clp_engines *engines);

/* Finds out which of the devices whose commands have failed are lost. */
void clp_engines_settle_doubts(clp_engines *engines);

/* Waits for queued work, and fails if some has failed since the last call. */
clplace_status clp_engines_drain(clp_engines *engines);

#endif
