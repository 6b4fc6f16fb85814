#include "ops/registry.h"
#include "ops/window/filter.h"

static const clp_workload workloads[] = {
    {"size", "3", .uses = CLP_FOR_BENCH | CLP_FOR_CALIBRATION, .family = CLP_FAMILY_BOX_EXTREME},
    {"size", "3", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_CONVERT, .type = CLPLACE_INT16},
    {"size", "3", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_CONVERT, .type = CLPLACE_UINT8},
    {"size", "5", .uses = CLP_FOR_WARM},
    {"size", "7", .tuning = "strips,box"},
    {"size", "13", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_BOX_EXTREME},
    {"size", "15", .uses = CLP_FOR_BENCH},
    {"size", "61", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_BOX_EXTREME},
    {"size", "101", .uses = CLP_FOR_BENCH},
    {"disk", "3", .uses = CLP_FOR_BENCH},
    {"disk", "4", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_FOOTPRINT,
     .tuning = "footprint"},
    {"disk", "5", .uses = CLP_FOR_WARM, .tuning = "group"},
    {"disk", "8", .tuning = "strips"},
    {"disk", "10", .uses = CLP_FOR_BENCH},
    {"disk", "16", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_FOOTPRINT},
    {"disk", "25", .uses = CLP_FOR_BENCH},
};

const clp_descriptor clp_operation_minimum = {
    .name = "minimum",
    .help = "lowest cell of the window",
    .example = "--disk 10",
    CLP_STEP_PARAMETERS(CLP_STEP_WINDOW),
    CLP_WORKLOADS(workloads),
    CLP_FILTER(.fold = CLP_FOLD_MINIMUM),
};
