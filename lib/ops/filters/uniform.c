#include "ops/registry.h"
#include "ops/window/filter.h"

static const clp_workload workloads[] = {
    {"size", "3", .uses = CLP_FOR_BENCH | CLP_FOR_CALIBRATION, .family = CLP_FAMILY_BOX_SUM},
    {"size", "5", .uses = CLP_FOR_WARM},
    {"size", "13", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_BOX_SUM},
    {"size", "15", .uses = CLP_FOR_BENCH, .tuning = "group"},
    {"size", "25", .tuning = "box"},
    {"size", "61", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_BOX_SUM},
    {"size", "75", .tuning = "strips"},
    {"size", "101", .uses = CLP_FOR_BENCH},
};

const clp_descriptor clp_operation_uniform = {
    .name = "uniform",
    .help = "mean of the window",
    .example = "--size 15",
    CLP_STEP_PARAMETERS(CLP_STEP_WINDOW),
    CLP_WORKLOADS(workloads),
    CLP_FILTER(.fold = CLP_FOLD_SUM),
};
