/*
 * An A/B test compares a candidate schedule with the baseline, the best so far, in a child process.
 * The child has no cache folder, so a failed build, a crash or a hang leaves no record against the
 * device.
 */
#ifndef CLI_TUNE_AB_TEST_H
#define CLI_TUNE_AB_TEST_H

#include "base/error.h"
#include "measure/tuner.h"

/* The program is run as: PROGRAM tune-child -- JSON */
#define CLI_AB_CHILD_COMMAND "tune-child"

typedef struct cli_ab_test {
    const char *section;
    int64_t side;         /* of the rasters */
    bool is_confirmation; /* A confirming run also requires float64 to be right, and no slower. */
} cli_ab_test;

typedef enum cli_verdict {
    CLI_KEPT,
    CLI_NO_FASTER,
    CLI_FAILED, /* it did not build, was wrong, crashed or hung */
    CLI_OUT_OF_TIME,
    CLI_BASELINE_FAILED /* The baseline failed, so nothing is known of the candidate. */
} cli_verdict;

typedef struct cli_ab_result {
    cli_verdict verdict;
    double speedup;                /* NaN unless it was timed */
    char reason[CLP_MESSAGE_SIZE]; /* why it failed */
} cli_ab_result;

/*
 * Tests the tuner's candidate against the schedule `baseline`, in a run of `program`. Fails if that
 * child cannot run, or cannot use the device.
 */
clplace_status cli_ab_test_run(const cli_ab_test *test, const clp_tuner *tuner,
                               clp_tuner_role baseline, const char *program, double seconds,
                               cli_ab_result *result);

/* Runs the test that `request` describes, in the child, and replies to the parent. */
clplace_status cli_ab_test_serve(const char *request);

#endif
