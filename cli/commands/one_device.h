/* For commands whose result is about one device, and would mislead if another did the work. */
#ifndef CLI_COMMANDS_ONE_DEVICE_H
#define CLI_COMMANDS_ONE_DEVICE_H

#include "common.h"

#include <clplace/clplace.h>

#include <jansson.h>

typedef struct cli_one_device {
    clplace_runtime *runtime; /* uses that device alone */
    json_t *description;      /* an object of strings */
} cli_one_device;

/* Takes the first device selected. After a failure too, release with cli_one_device_close(). */
clplace_status cli_one_device_open(const cli_common *common, cli_one_device *one);
void cli_one_device_close(cli_one_device *one);

/* The library's version and the description, a line each. */
void cli_one_device_print(const cli_one_device *one);

#endif
