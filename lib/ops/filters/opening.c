#include "ops/registry.h"
#include "ops/window/filter.h"

static clplace_status expand(clplace_graph *graph, const clp_node *node, const clp_node **result)
{
    return clp_filter_expand(graph, node, &clp_operation_minimum, &clp_dilation, result);
}

const clp_descriptor clp_operation_opening = {
    .name = "opening",
    .help = "minimum, then maximum: removes narrow peaks",
    .example = "--disk 10",
    CLP_STEP_PARAMETERS(CLP_STEP_WINDOW),
    CLP_FILTER(.fold = CLP_FOLD_MINIMUM),
    .expand = expand,
};
