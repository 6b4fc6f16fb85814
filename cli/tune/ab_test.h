/*
 * A candidate schedule against the one that holds the title, in a child process. The child has no
 * cache folder, so a build that fails, a crash or a hang leaves no record against the device.
 */
#ifndef CLI_TUNE_AB_TEST_H
#define CLI_TUNE_AB_TEST_H

#include "base/settings.h"
#include "program/schedule.h"

/* The program is run as: PROGRAM tune-child -- JSON */
#define CLI_DUEL_COMMAND "tune-child"

typedef struct cli_duel {
    const char *section;
    int64_t side;    /* of the rasters */
    bool is_rematch; /* float64 must be right too, and no slower */
    clp_schedule holder, candidate;
} cli_duel;

typedef enum cli_verdict {
    CLI_KEPT,
    CLI_NO_FASTER,
    CLI_FAILED, /* it did not build, was wrong, crashed or hung */
    CLI_OUT_OF_TIME,
    CLI_HOLDER_FAILED /* in one of those ways, so nothing is known of the candidate */
} cli_verdict;

typedef struct cli_outcome {
    cli_verdict verdict;
    double speedup;                /* NaN unless it was timed */
    char reason[CLP_MESSAGE_SIZE]; /* why it failed */
} cli_outcome;

/* Fails if the child cannot run, or cannot use the device. */
clplace_status cli_duel_fight(const cli_duel *duel, const clp_device *device,
                              const clp_settings *settings, double seconds, cli_outcome *outcome);

/* The child's end. */
clplace_status cli_duel_serve(const char *request);

#endif
