/*
 * Tells a gain from noise. Two schedules run the same jobs by turns, and each round gives one
 * speedup per job. A sign test over the rounds needs no assumption about how the noise is spread.
 */
#ifndef CLI_TUNE_SCORES_H
#define CLI_TUNE_SCORES_H

#include <stdbool.h>

enum {
    CLI_SCORES_ROUNDS = 15,
    CLI_SCORES_JOBS = 12
};

/* Start it with only its counts set. */
typedef struct cli_scores {
    int job_count;
    int scored_count; /* the first jobs; the others only must not get slower */
    int rounds;
    double speedups[CLI_SCORES_ROUNDS]
                   [CLI_SCORES_JOBS]; /* the holder's time over the candidate's */
} cli_scores;

/* Whether more rounds could still end in a win. */
bool cli_scores_is_open(const cli_scores *tally);

bool cli_scores_is_won(const cli_scores *tally);

/* The median over the rounds of the scored jobs' geometric mean. There is at least one round. */
double cli_scores_speedup(const cli_scores *tally);

#endif
