#include "ops/registry.h"
#include "ops/window/filter.h"

static const clp_workload workloads[] = {
    {"sigma", "1", .uses = CLP_FOR_BENCH | CLP_FOR_CALIBRATION, .family = CLP_FAMILY_SEPARABLE},
    {"sigma", "2", .uses = CLP_FOR_WARM, .tuning = "group,strips,separable"},
    {"sigma", "2", .uses = CLP_FOR_WARM, .type = CLPLACE_INT16},
    {"sigma", "4", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_SEPARABLE},
    {"sigma", "5", .uses = CLP_FOR_BENCH},
    {"sigma", "6", .tuning = "separable"},
    {"sigma", "6", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_SEPARABLE},
    {"sigma", "15", .uses = CLP_FOR_BENCH},
    {"sigma", "25", .tuning = "smooth"},
    {"sigma", "40", .tuning = "group,strips"},
    {"sigma", "45", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_SMOOTH},
    {"sigma", "50", .uses = CLP_FOR_BENCH},
    {"sigma", "60", .tuning = "smooth"},
    {"sigma", "100", .uses = CLP_FOR_CALIBRATION, .family = CLP_FAMILY_SMOOTH},
};

const clp_descriptor clp_operation_gaussian = {
    .name = "gaussian",
    .help = "Gaussian blur, or its derivatives",
    .example = "--sigma 5",
    CLP_STEP_PARAMETERS(CLP_STEP(SIGMA), CLP_STEP(TRUNCATE), CLP_STEP(RADIUS), CLP_STEP(ORDER),
                        CLP_STEP(ZERO_SUM)),
    CLP_WORKLOADS(workloads),
    CLP_FILTER(.fold = CLP_FOLD_SUM),
};
