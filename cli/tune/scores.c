#include "tune/scores.h"

#include <math.h>

/* Two equally fast schedules give so few lost rounds out of 15 only once in 270 tests. */
enum {
    MOST_LOST_ROUNDS = 2
};

#define LEAST_SPEEDUP 1.02
#define LEAST_SPEEDUP_OF_A_JOB 0.95

static double round_speedup(const cli_scores *scores, int round)
{
    double logarithms = 0;
    for (int job = 0; job < scores->scored_count; job++)
        logarithms += log(scores->speedups[round][job]);
    return exp(logarithms / scores->scored_count);
}

static int rounds_below(const cli_scores *scores, double speedup)
{
    int count = 0;
    for (int round = 0; round < scores->rounds; round++)
        count += !(round_speedup(scores, round) >= speedup);
    return count;
}

static bool is_mostly_slower(const cli_scores *scores, int job)
{
    int count = 0;
    for (int round = 0; round < scores->rounds; round++)
        count += !(scores->speedups[round][job] >= LEAST_SPEEDUP_OF_A_JOB);
    return count > CLI_SCORES_ROUNDS / 2;
}

static bool is_lost(const cli_scores *scores)
{
    for (int job = 0; job < scores->job_count; job++) {
        if (is_mostly_slower(scores, job))
            return true;
    }
    return rounds_below(scores, 1) > MOST_LOST_ROUNDS ||
           rounds_below(scores, LEAST_SPEEDUP) > CLI_SCORES_ROUNDS / 2;
}

bool cli_scores_is_open(const cli_scores *scores)
{
    return scores->rounds < CLI_SCORES_ROUNDS && !is_lost(scores);
}

bool cli_scores_is_won(const cli_scores *scores)
{
    return scores->rounds == CLI_SCORES_ROUNDS && !is_lost(scores);
}

double cli_scores_speedup(const cli_scores *scores)
{
    double median = 0;
    for (int round = 0; round < scores->rounds; round++) {
        const double speedup = round_speedup(scores, round);
        if (rounds_below(scores, speedup) <= (scores->rounds - 1) / 2)
            median = fmax(median, speedup);
    }
    return median;
}
