#include "ops/registry.h"
#include "ops/window/filter.h"

static int64_t rank_among(const clp_step *step, int64_t valid, int64_t cells)
{
    (void)cells;
    const double percentile = step->percentile < 0 ? step->percentile + 100 : step->percentile;
    return clp_min((int64_t)((double)valid * percentile / 100), valid - 1);
}

const clp_descriptor clp_operation_percentile = {
    .name = "percentile",
    .help = "cell at a percentile of the window",
    .example = "--percentile 10 --disk 5",
    CLP_STEP_PARAMETERS(CLP_STEP(PERCENTILE), CLP_STEP_WINDOW),
    CLP_FILTER(CLP_FOLD_RANK, .rank_among = rank_among),
};
