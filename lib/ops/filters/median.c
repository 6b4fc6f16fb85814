#include "ops/registry.h"
#include "ops/window/filter.h"

static int64_t rank_among(const clp_step *step, int64_t valid, int64_t cells)
{
    (void)step;
    (void)cells;
    return valid / 2;
}

static const clp_workload workloads[] = {
    {"size", "3", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_RANK_NETWORK,
     .tuning = "group,network"},
    {"size", "5", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_RANK_NETWORK,
     .tuning = "network"},
    {"size", "7", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_RANK_SEARCH},
    {"size", "121", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_RANK_SEARCH},
};

const clp_descriptor clp_operation_median = {
    .name = "median",
    .help = "middle cell of the window",
    .example = "--size 5",
    CLP_STEP_PARAMETERS(CLP_STEP_WINDOW),
    CLP_WORKLOADS(workloads),
    CLP_FILTER(CLP_FOLD_RANK, .rank_among = rank_among),
};
