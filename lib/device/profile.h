/*
 * What has been measured on one device, kept in the cache folder. A change of driver invalidates
 * it, but a new release of the library does not. Each part is one JSON object with its own
 * "format".
 */
#ifndef CLP_DEVICE_PROFILE_H
#define CLP_DEVICE_PROFILE_H

#include "base/settings.h"
#include "device/device.h"

#include <jansson.h>

/* Returns NULL if the part is missing, damaged, or of a format above `newest_format`. */
json_t *clp_profile_read(const clp_device *device, const clp_settings *settings, const char *part,
                         int newest_format);

/* Adds "format", "device" and "driver" to `contents`, and replaces the part with it. */
clplace_status clp_profile_write(const clp_device *device, const clp_settings *settings,
                                 const char *part, int format, json_t *contents);

/* Fails as writing a part would, before time is spent on measuring it. */
clplace_status clp_profile_check_writable(const clp_device *device, const clp_settings *settings);

/* Returns the part's path, to free(), or NULL if there is no cache folder or memory is short. */
char *clp_profile_path(const clp_device *device, const clp_settings *settings, const char *part);

#endif
