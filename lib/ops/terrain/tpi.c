#include "ops/registry.h"
#include "ops/terrain/moments.h"

static const clp_mean_window defaults = {CLP_MEAN_ANNULUS, CLP_CELLS(10), CLP_CELLS(0)};

static const clp_parameter radius = CLP_LENGTH_PARAMETER(
    "radius", "R", "take the cells up to R cells away, or metres such as 30m (default 10)",
    offsetof(clp_mean_window, size));

static const clp_parameter inner = CLP_LENGTH_PARAMETER(
    "inner", "R0", "leave out those up to R0 away (default 0)", offsetof(clp_mean_window, inner));

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    return clp_mean_check(graph, node, clp_node_parameters(node), CLPLACE_MEANING_DIFFERENCE);
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    return clp_mean_enqueue(fitted->node, tile, clp_node_parameters(fitted->node),
                            (clp_mean_result){.gives = CLP_GIVES_RELIEF});
}

const clp_descriptor clp_operation_tpi = {
    .name = "tpi",
    .help = "topographic position index: height above the mean of a disk or a ring",
    .example = "--radius 30m",
    CLP_PARAMETERS(defaults, &radius, &inner),
    .pins_axes = true,
    .check = check,
    .enqueue = enqueue,
};
