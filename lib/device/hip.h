/*
 * Hides and numbers AMD's cards as HIP does. Schedulers set HIP's variables, but ROCm's OpenCL
 * reads only ROCR_VISIBLE_DEVICES and GPU_DEVICE_ORDINAL, and Mesa reads none of them.
 */
#ifndef CLP_DEVICE_HIP_H
#define CLP_DEVICE_HIP_H

#include "device/inventory.h"

/* Sets `hidden_by` and `vendor_number` of AMD's GPUs. The list must be sorted and named. */
void clp_hip_apply(clp_inventory *list);

#endif
