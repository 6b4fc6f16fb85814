/* Makes the records of a run's outputs, and judges those that earlier runs have left. */
#ifndef CLI_FOLDER_LEDGER_H
#define CLI_FOLDER_LEDGER_H

#include "commands/filter_input.h"
#include "formats/identity.h"

typedef struct cli_ledger {
    const cli_filter_request *request;
    json_t *parameters;
    json_t *stamps;          /* see cli_context_stamp() */
    cli_identity context_v1; /* see cli_record_v1_judge() */
} cli_ledger;

/* After a failure too, `ledger` is released with cli_ledger_clear(). */
clplace_status cli_ledger_open(cli_ledger *ledger, const cli_filter_request *request);
void cli_ledger_clear(cli_ledger *ledger);

typedef struct cli_decision {
    char *record; /* to write the output with, and to free(); NULL if that is finished already */
    bool may_overwrite;
} cli_decision;

/* Opens the input if it has to. Fails if a file is in the way that may not be replaced. */
clplace_status cli_ledger_consult(cli_ledger *ledger, cli_filter_input *input, const char *output,
                                  cli_decision *decision);

#endif
