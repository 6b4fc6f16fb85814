/* The reports of several library calls as one, and that as JSON. */
#ifndef CLI_RASTER_REPORT_H
#define CLI_RASTER_REPORT_H

#include "base/report.h"

#include <jansson.h>

/* The report of no work, to add to. */
clplace_report cli_report_empty(void);

/* NULL when memory is short. */
json_t *cli_report_json(const clplace_report *report);

/* A list such as "gpu:0,cpu" as an array; NULL when memory is short. */
json_t *cli_devices_json(const char *list);

#endif
