/* The child process of an A/B test, which checks both schedules and then times them by turns. */
#ifndef CLI_TUNE_AB_CHILD_H
#define CLI_TUNE_AB_CHILD_H

#include "measure/ab_runtime.h"
#include "tune/ab_test.h"
#include "tune/scores.h"

/*
 * `announce` is called whenever the schedule that would be to blame for a failure changes.
 */
clplace_status cli_ab_child_run(const cli_ab_test *test, clp_ab_runtime *ab,
                                void (*announce)(bool is_candidate), cli_scores *scores);

#endif
