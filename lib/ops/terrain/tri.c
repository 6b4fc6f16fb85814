#include "cl/sources.h"
#include "ops/registry.h"
#include "ops/terrain/neighbours.h"

#include <math.h>

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    clp_neighbours_check(graph, node, CLPLACE_MEANING_DIFFERENCE);
    return CLPLACE_OK;
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    return clp_neighbours_enqueue(
        fitted, tile, &(clp_neighbours_kernel){"tri", clp_source_tri, .operations = 40});
}

const clp_descriptor clp_operation_tri = {
    .name = "tri",
    .help = "terrain ruggedness index, from the rises to a cell's eight neighbours",
    .example = "",
    .pins_axes = true,
    .check = check,
    .enqueue = enqueue,
};

clplace_status clp_trial_tri(clp_trial *trial)
{
    return clp_plane_trial(trial, &clp_operation_tri, NULL,
                           sqrt(6) * hypot(CLP_TRIAL_RISE_EAST, CLP_TRIAL_RISE_NORTH));
}
