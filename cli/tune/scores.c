#include "tune/scores.h"

#include <math.h>

/* Chance loses so few of 15 rounds once in 270 times. */
enum {
    MOST_LOST_ROUNDS = 2
};

#define LEAST_SPEEDUP 1.02
#define LEAST_SPEEDUP_OF_A_JOB 0.95

static double round_speedup(const cli_scores *tally, int round)
{
    double logarithms = 0;
    for (int job = 0; job < tally->scored_count; job++)
        logarithms += log(tally->speedups[round][job]);
    return exp(logarithms / tally->scored_count);
}

static int rounds_below(const cli_scores *tally, double speedup)
{
    int count = 0;
    for (int round = 0; round < tally->rounds; round++)
        count += !(round_speedup(tally, round) >= speedup);
    return count;
}

static bool is_mostly_slower(const cli_scores *tally, int job)
{
    int count = 0;
    for (int round = 0; round < tally->rounds; round++)
        count += !(tally->speedups[round][job] >= LEAST_SPEEDUP_OF_A_JOB);
    return count > CLI_SCORES_ROUNDS / 2;
}

static bool is_lost(const cli_scores *tally)
{
    for (int job = 0; job < tally->job_count; job++) {
        if (is_mostly_slower(tally, job))
            return true;
    }
    return rounds_below(tally, 1) > MOST_LOST_ROUNDS ||
           rounds_below(tally, LEAST_SPEEDUP) > CLI_SCORES_ROUNDS / 2;
}

bool cli_scores_is_open(const cli_scores *tally)
{
    return tally->rounds < CLI_SCORES_ROUNDS && !is_lost(tally);
}

bool cli_scores_is_won(const cli_scores *tally)
{
    return tally->rounds == CLI_SCORES_ROUNDS && !is_lost(tally);
}

double cli_scores_speedup(const cli_scores *tally)
{
    double median = 0;
    for (int round = 0; round < tally->rounds; round++) {
        const double speedup = round_speedup(tally, round);
        if (rounds_below(tally, speedup) <= (tally->rounds - 1) / 2)
            median = fmax(median, speedup);
    }
    return median;
}
