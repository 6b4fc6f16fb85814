/* The tuning of one device, from its stored schedule to a new one. */
#ifndef CLI_TUNE_SESSION_H
#define CLI_TUNE_SESSION_H

#include "common.h"
#include "measure/tuner.h"

#include <jansson.h>

typedef struct cli_tune_options {
    double seconds;
    int64_t size;
    const char *only; /* names of sections between commas; NULL: all */
    bool forgets;
} cli_tune_options;

/*
 * Stores each winner as soon as it is found. Adds "candidates", "finished" and "tuning" to
 * `result`, and sets *has_changed, also when it fails part of the way.
 */
clplace_status cli_tune_device(clp_tuner *tuner, const cli_tune_options *options,
                               const cli_common *common, json_t *result, bool *has_changed);

#endif
