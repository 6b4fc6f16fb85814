#include "ops/registry.h"
#include "ops/window/filter.h"

static const clp_workload workloads[] = {
    {"size", "3", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_MOMENTS},
    {"size", "7", .tuning = "network"},
    {"size", "21", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_MOMENTS},
};

const clp_descriptor clp_operation_std = {
    .name = "std",
    .help = "standard deviation of the window",
    .example = "--size 9",
    CLP_STEP_PARAMETERS(CLP_STEP_WINDOW),
    CLP_WORKLOADS(workloads),
    CLP_FILTER(.fold = CLP_FOLD_MOMENTS),
};
