#include "ops/registry.h"
#include "ops/window/filter.h"

static const clp_workload workloads[] = {
    {"size", "75", .tuning = "box"},
    {"disk", "12", .tuning = "footprint"},
};

const clp_descriptor clp_operation_maximum = {
    .name = "maximum",
    .help = "highest cell of the window",
    .example = "--size 3,7",
    CLP_STEP_PARAMETERS(CLP_STEP_WINDOW),
    CLP_WORKLOADS(workloads),
    CLP_FILTER(.fold = CLP_FOLD_MAXIMUM),
};
