#include "ops/registry.h"
#include "ops/window/filter.h"

static clplace_status expand(clplace_graph *graph, const clp_node *node, const clp_node **result)
{
    return clp_filter_expand(graph, node, &clp_dilation, &clp_operation_minimum, result);
}

const clp_descriptor clp_operation_closing = {
    .name = "closing",
    .help = "maximum, then minimum: fills narrow pits",
    .example = "--disk 10",
    CLP_STEP_PARAMETERS(CLP_STEP_WINDOW),
    CLP_FILTER(.fold = CLP_FOLD_MAXIMUM),
    .expand = expand,
};
