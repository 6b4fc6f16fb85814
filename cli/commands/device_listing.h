/* Devices as a table or as JSON, for the commands `devices` and `warm`. */
#ifndef CLI_COMMANDS_DEVICE_LISTING_H
#define CLI_COMMANDS_DEVICE_LISTING_H

#include <clplace/device.h>

#include <stdbool.h>

/* Prints the devices with these indices on standard output. An empty table is left out. */
clplace_status cli_list_devices(clplace_runtime *runtime, const int *indices, int count, bool json);

/* Lists all `count` devices, and then the drivers and cards that are missing from them. */
clplace_status cli_list_machine(clplace_runtime *runtime, int count, bool json);

#endif
