/*
 * Makes the record of each output, and decides from an earlier run's record whether it is up to
 * date.
 */
#ifndef CLI_FOLDER_PROVENANCE_H
#define CLI_FOLDER_PROVENANCE_H

#include "formats/identity.h"
#include "raster/input.h"

typedef struct cli_provenance {
    const cli_filter_request *request;
    json_t *parameters[CLI_MAX_BRANCHES];
    json_t *stamps;          /* see cli_context_stamp() */
    cli_identity context_v1; /* see cli_record_v1_judge() */
} cli_provenance;

/* After a failure too, `provenance` is released with cli_provenance_clear(). */
clplace_status cli_provenance_open(cli_provenance *provenance, const cli_filter_request *request);
void cli_provenance_clear(cli_provenance *provenance);

typedef struct cli_decision {
    char *record; /* for the new output, to free(); NULL if the old one is up to date */
    bool may_overwrite;
} cli_decision;

/*
 * Makes a decision for each output. Opens the input if it has to. Fails if a file is in the way
 * that may not be replaced. `decisions` start as zeros, and may hold records after a failure too.
 */
clplace_status cli_provenance_consult(cli_provenance *provenance, cli_filter_input *input,
                                      char *const *outputs, const cli_range *ranges,
                                      cli_decision *decisions);

#endif
