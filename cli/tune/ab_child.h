/* The child process of an A/B test, which checks both schedules and then times them by turns. */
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
clplace_status cli_ab_child_run(const cli_ab_test *test, clplace_runtime *runtime,
                                clp_engine *engine, void (*announce)(bool is_candidate),
                                cli_scores *scores);

#endif
