/* Counts the cells that steps such as fill-holes leave missing. */
#ifndef CLI_RASTER_UNFILLED_H
#define CLI_RASTER_UNFILLED_H

#include "raster/steps.h"

/* The chain's steps that fill holes each have an entry, in their order. */
typedef struct cli_unfilled {
    int64_t cells[CLI_MAX_ARRAYS];
} cli_unfilled;

/* `step` is a place in the chain. */
void cli_unfilled_count(cli_unfilled *unfilled, const cli_chain *chain, size_t step, int64_t cells);

void cli_unfilled_add(cli_unfilled *total, const cli_unfilled *more);

/* Prints a note for each step that has left any. */
void cli_unfilled_tell(const cli_unfilled *unfilled, const cli_chain *chain);

#endif
