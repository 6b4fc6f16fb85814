#include "ops/registry.h"
#include "ops/terrain/horizon.h"

static const clp_parameter negative = {
    "negative", NULL, "look down instead of up, which brings out hollows", CLP_PARAMETER_FLAG,
    .offset = offsetof(clp_horizon_parameters, is_negative)};

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    const clp_horizon_parameters *given = clp_node_parameters(node);
    CLP_TRY(clp_horizon_check(graph, node, CLPLACE_MEANING_ANGLE));
    node->result.info.darkest = given->is_negative ? 95 : 60;
    node->result.info.lightest = given->is_negative ? 60 : 95;
    return CLPLACE_OK;
}

const clp_descriptor clp_operation_openness = {
    .name = "openness",
    .help = "mean angle from the zenith to the horizon, in degrees",
    .example = "--negative",
    CLP_HORIZON(&negative),
    .check = check,
};
