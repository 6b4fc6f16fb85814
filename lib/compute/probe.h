/* The known-answer run, which catches a device that works but returns wrong numbers. */
#ifndef CLP_COMPUTE_PROBE_H
#define CLP_COMPUTE_PROBE_H

#include "compute/engine.h"

/* Its trial is the device's known-answer run. */
extern const clp_program_spec clp_probe_spec;

/*
 * Repeats the run on a device that is in doubt, once its other tiles have ended. If that fails, the
 * device is marked as lost, or as stalled if its arrays may fill it.
 */
clplace_status clp_probe_if_in_doubt(const clp_engine *engine);

/*
 * Returns `status`, which work on this engine gave, or CLPLACE_ERROR_DEVICE_LOST if a probe then
 * shows that the device's queue has died.
 */
clplace_status clp_probe_after(const clp_engine *engine, clplace_status status);

#endif
