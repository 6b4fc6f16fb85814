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
typedef struct clp_engine_snapshot {
    clp_engine *engine; /* This serves for dry runs. Real work needs clp_engines_get() first. */
    const clp_cost_model *model;
    /*
     * This is the time of the jobs that did not use the device, less the set-up time that it has
     * paid for. See clp_unpaid_setup().
     */
    double credit;
} clp_engine_snapshot;

/* The engine and the model stay valid until `engines` is destroyed. */
clplace_status clp_engines_peek(clp_engines *engines, clp_device *device,
                                clp_engine_snapshot *snapshot);

/* Adds `seconds`, which may be negative, to the device's credit. The credit never falls below 0. */
void clp_engines_credit(clp_engines *engines, const clp_device *device, double seconds);

/* Makes later peeks read the device's profile again. */
void clp_engines_forget_model(clp_engines *engines, const clp_device *device);

/* The functions below act only on the engines that exist already. */
void clp_engines_empty_pools(clp_engines *engines);

/* Probes each device whose commands have failed, to find out whether it is lost. */
void clp_engines_settle_doubts(clp_engines *engines);

/* Waits for queued work, and fails if some has failed since the last call. */
clplace_status clp_engines_drain(clp_engines *engines);

#endif
