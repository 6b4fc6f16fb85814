/* The plans of a command's calls, added up into one table. */
#ifndef CLI_COMMANDS_CANDIDATES_H
#define CLI_COMMANDS_CANDIDATES_H

#include "options.h"

#include <clplace/plan.h>

/* A row's is_chosen counts the calls that chose it. Starts as zeros; `rows` is to free(). */
typedef struct cli_candidates {
    clplace_candidate *rows;
    int count;
} cli_candidates;

/*
 * Adds times and tiles. The row keeps its devices and shares, and counts set-up once, since
 * programs are shared.
 */
void cli_candidate_add(clplace_candidate *row, const clplace_candidate *more);

/* Releases the plan. */
clplace_status cli_candidates_add_plan(cli_candidates *table, clplace_plan *plan);

/* Adds to the row of the same split, or for one device alone to the row of that device. */
clplace_status cli_candidates_add(cli_candidates *table, const clplace_candidate *candidate);

clplace_status cli_candidates_print(const cli_candidates *table, bool as_json);

clplace_status cli_read_split(const char *text, void *field); /* clplace_split */

#define CLI_SPLIT_OPTION(offset)                                                             \
    {                                                                                        \
        "split", "STRATEGY", "auto (default), none, data, halo, tensor, pipeline or routed", \
            cli_read_split, offset                                                           \
    }

#endif
