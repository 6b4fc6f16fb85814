#include "ops/registry.h"
#include "ops/window/filter.h"

const clp_descriptor clp_operation_convolve = {
    .name = "convolve",
    .help = "the same with the weights reversed",
    .example = "--weights kernel.npy",
    CLP_STEP_PARAMETERS(CLP_STEP(WEIGHTS)),
    CLP_FILTER(CLP_FOLD_SUM, .is_reversed = true),
};
