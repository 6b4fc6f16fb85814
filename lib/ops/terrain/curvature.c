#include "cl/sources.h"
#include "ops/registry.h"
#include "ops/terrain/formula.h"
#include "ops/terrain/moments.h"
#include "ops/terrain/neighbours.h"

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    clp_neighbours_check(graph, node, CLPLACE_MEANING_NUMBER);
    node->result.info.uses_geometry = node->result.info.uses_z_factor = true;
    node->result.info.is_signed = true;
    return CLPLACE_OK;
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    const clp_geometry *geometry = &tile->job->graph->geometry;
    const double metres = clp_metres_per_element(geometry, fitted->node);
    const double down = clp_cell_size(geometry, clp_axis_down(tile));
    const double across = clp_cell_size(geometry, clp_axis_across(tile));
    const clp_neighbours_kernel kernel = {
        "curvature", clp_source_curvature, .operations = 20,
        .factors = {metres / (down * down), metres / (across * across)}};
    return clp_neighbours_enqueue(fitted, tile, &kernel);
}

static const clp_descriptor unsmoothed = {
    .name = "curvature",
    .pins_axes = true,
    .check = check,
    .enqueue = enqueue,
};

/*
 * The mean is the height minus the relief, and curvature is linear. A mean that was stored at its
 * altitude would have lost the digits that its curvature is made of.
 */
static clplace_status expand(clplace_graph *graph, const clp_node *node, const clp_node **result)
{
    const clp_lengths *sigma = clp_node_parameters(node);
    CLP_TRY(clp_graph_apply(graph, &unsmoothed, NULL, node->inputs[0], result));
    if (sigma->values[0] == 0)
        return CLPLACE_OK;
    clp_named_node terms[] = {{"ground", *result}, {"relief", NULL}};
    CLP_TRY(clp_add_relief(graph, node->inputs[0], CLP_MEAN_GAUSSIAN, sigma, &terms[1].node));
    CLP_TRY(clp_graph_apply(graph, &unsmoothed, NULL, terms[1].node, &terms[1].node));
    const clp_formula difference = {"ground - relief", CLPLACE_MEANING_NUMBER, .is_signed = true};
    return clp_add_formula(graph, difference, terms, CLP_COUNT(terms), result);
}

static const clp_lengths default_sigma = CLP_CELLS(0);

static const clp_parameter smoothing = CLP_LENGTH_PARAMETER(
    "sigma", "S", "take it of a Gaussian mean of S cells, or metres such as 2m (default 0)", 0);

const clp_descriptor clp_operation_curvature = {
    .name = "curvature",
    .help = "how the ground bends, per metre: ridges are positive",
    .example = "--sigma 2",
    CLP_PARAMETERS(default_sigma, &smoothing),
    .pins_axes = true,
    .expand = expand,
};

static double beside_peak(int rows, int columns)
{
    return rows + columns == 0 ? 4 * CLP_TRIAL_PEAK : rows + columns == 1 ? -CLP_TRIAL_PEAK : 0;
}

clplace_status clp_trial_curvature(clp_trial *trial)
{
    return clp_peak_trial(trial, &unsmoothed, NULL, beside_peak, 0);
}
