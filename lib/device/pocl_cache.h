/*
 * The folder in which PoCL keeps its compiled kernels. PoCL ends the process if it cannot write a
 * kernel there or load it again, so the folder is checked before PoCL uses it. Thread-safe.
 */
#ifndef CLP_DEVICE_POCL_CACHE_H
#define CLP_DEVICE_POCL_CACHE_H

#include "base/settings.h"
#include "device/device.h"

/*
 * Call before PoCL starts. The first call of a process points POCL_CACHE_DIR at a private folder if
 * PoCL's own is unusable. Returns NULL, or a static text that says why no folder will do.
 */
const char *clp_pocl_cache_choose(const clp_settings *settings);

/* The next four accept any device, and act only on PoCL's. */

/* Locks the folder, so that clearing it from any process removes only damaged files. */
void clp_pocl_cache_mark_in_use(const clp_device *device);

/* Fails if the disk has filled up, so that a build would end the process. */
clplace_status clp_pocl_cache_check_room(const clp_device *device);

/* Removes the damaged files of all programs, once in a process. Call before a build from source. */
clplace_status clp_pocl_cache_repair_all(const clp_device *device);

/* Removes the damaged files of the program that this binary names, which is much quicker. */
clplace_status clp_pocl_cache_repair_program(const clp_device *device, const unsigned char *binary,
                                             size_t size);

/*
 * Removes the programs from each folder that PoCL may be given, or only the damaged files if the
 * folder is in use. Calls no driver.
 */
clplace_status clp_pocl_cache_clear(const clp_settings *settings);

#endif
