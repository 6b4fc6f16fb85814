/* Measures one device, fits its cost lines and stores them. */
#ifndef CLP_MEASURE_CALIBRATION_H
#define CLP_MEASURE_CALIBRATION_H

#include "exec/fallback.h"

#include <clplace/calibrate.h>

/*
 * `selected` lists all the devices that the call calibrates. They share its time, and are this
 * device's peers.
 */
clplace_status clp_calibrate_device(const clp_call *call, clp_device *device,
                                    const clp_device_list *selected,
                                    const clplace_calibrate_options *options);

#endif
