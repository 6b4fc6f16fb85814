#include "raster/unfilled.h"

#include "message.h"

#include <inttypes.h>

static size_t entry_of(const cli_chain *chain, size_t step)
{
    size_t entry = 0;
    for (size_t i = 0; i < step; i++)
        entry += chain->steps[i].alone.fills_holes != 0;
    return entry;
}

void cli_unfilled_count(cli_unfilled *unfilled, const cli_chain *chain, size_t step, int64_t cells)
{
    const size_t entry = entry_of(chain, step);
    if (entry < CLP_COUNT(unfilled->cells))
        unfilled->cells[entry] += cells;
}

void cli_unfilled_add(cli_unfilled *total, const cli_unfilled *more)
{
    for (size_t i = 0; i < CLP_COUNT(total->cells); i++)
        total->cells[i] += more->cells[i];
}

void cli_unfilled_tell(const cli_unfilled *unfilled, const cli_chain *chain)
{
    for (size_t i = 0; i < chain->step_count; i++) {
        const cli_step *step = &chain->steps[i];
        const size_t entry = entry_of(chain, i);
        const int64_t cells = entry < CLP_COUNT(unfilled->cells) ? unfilled->cells[entry] : 0;
        if (step->alone.fills_holes && cells > 0)
            cli_message("note: %" PRId64 " %s missing after %s, which fills only cells that are "
                        "enclosed within its --distance",
                        cells, cells == 1 ? "cell stays" : "cells stay", cli_step_name(step));
    }
}
