#include "ops/registry.h"
#include "ops/window/filter.h"

static const clp_workload workloads[] = {
    {"weights", "3,3", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_WEIGHTS},
    {"weights", "9,9", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_WEIGHTS},
    {"weights", "1,151", .tuning = "long_separable", .needs_zero = true},
    {"weights", "151,1", .tuning = "long_separable", .needs_zero = true},
};

const clp_descriptor clp_operation_correlate = {
    .name = "correlate",
    .help = "sum of the window times weights",
    .example = "--weights kernel.npy",
    CLP_STEP_PARAMETERS(CLP_STEP(WEIGHTS)),
    CLP_WORKLOADS(workloads),
    CLP_FILTER(.fold = CLP_FOLD_SUM),
};
