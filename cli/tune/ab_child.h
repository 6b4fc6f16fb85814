/* What happens in a duel's process: both schedules are checked, and then timed by turns. */
#ifndef CLI_TUNE_AB_CHILD_H
#define CLI_TUNE_AB_CHILD_H

#include "compute/engine.h"
#include "tune/ab_test.h"
#include "tune/scores.h"

#include <clplace/runtime.h>

/*
 * The engine is that of the runtime's only device. `announce` is called whenever the schedule that
 * would be to blame for a failure changes.
 */
clplace_status cli_referee(const cli_duel *duel, clplace_runtime *runtime, clp_engine *engine,
                           void (*announce)(bool is_candidate), cli_scores *tally);

#endif
