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

/* The caller sets the two counts, and leaves the rest zero. */
typedef struct cli_scores {
    int job_count;
    int scored_count; /* Only the first jobs are scored. The others must just not get slower. */
    int rounds;
    double speedups[CLI_SCORES_ROUNDS]
                   [CLI_SCORES_JOBS]; /* the baseline's time over the candidate's */
} cli_scores;

/* Whether more rounds could still end in a win. */
bool cli_scores_is_open(const cli_scores *scores);

bool cli_scores_is_won(const cli_scores *scores);

/* The median over the rounds of the scored jobs' geometric mean. There is at least one round. */
double cli_scores_speedup(const cli_scores *scores);

#endif
