/*
 * Where an output keeps the record of how it was made, a JSON object. A GeoTIFF has it inside.
 * A COG, like any other file, has it in a hidden sidecar, with a digest that ties the two together.
 */
#ifndef CLI_FORMATS_RECORD_H
#define CLI_FORMATS_RECORD_H

#include "formats/staging.h"

#include <jansson.h>

/* The version rises when a reader of one version would misjudge a record of the other. */
enum {
    CLI_RECORD_VERSION = 2
};

/* The record on one line, to free(); NULL when memory is short or `record` is NULL. */
char *cli_record_text(const json_t *record);

/*
 * Adds the sidecars of a finished output to its record, and stores that. `text` may be NULL.
 * `is_inside` says that the output is a TIFF that has got the record already.
 */
clplace_status cli_record_stage(cli_staging *staging, const char *text, bool is_inside);

/*
 * NULL if `output` has no record, or is no longer the file that its record was written for. *flaw
 * then says so. It also tells if the output is cut off or lacks a sidecar, and is else NULL.
 */
json_t *cli_record_load(const char *output, const char **flaw);

#endif
