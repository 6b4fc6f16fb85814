#include "ops/registry.h"
#include "ops/window/filter.h"

static int64_t rank_among(const clp_step *step, int64_t valid, int64_t cells)
{
    return step->rank * valid / cells;
}

const clp_descriptor clp_operation_rank = {
    .name = "rank",
    .help = "cell of a rank in the window",
    .example = "--rank 1 --size 3",
    CLP_STEP_PARAMETERS(CLP_STEP(RANK), CLP_STEP_WINDOW),
    CLP_FILTER(CLP_FOLD_RANK, .rank_among = rank_among),
};
