#include "cl/sources.h"
#include "ops/registry.h"
#include "ops/terrain/neighbours.h"

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    clp_neighbours_check(graph, node, CLPLACE_MEANING_DIFFERENCE);
    return CLPLACE_OK;
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    const clp_neighbours_kernel kernel = {"roughness", clp_source_roughness, .operations = 35};
    return clp_neighbours_enqueue(fitted, tile, &kernel);
}

const clp_descriptor clp_operation_roughness = {
    .name = "roughness",
    .help = "highest minus lowest of a cell and its eight neighbours",
    .example = "",
    .pins_axes = true,
    .check = check,
    .enqueue = enqueue,
};

clplace_status clp_trial_roughness(clp_trial *trial)
{
    return clp_plane_trial(trial, &clp_operation_roughness, NULL,
                           2 * (CLP_TRIAL_RISE_EAST + CLP_TRIAL_RISE_NORTH));
}
