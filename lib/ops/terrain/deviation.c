#include "ops/registry.h"
#include "ops/terrain/moments.h"
#include "ops/terrain/trial.h"

static const clp_mean_window defaults = {CLP_MEAN_SQUARE, .size = CLP_CELLS(10)};

static const clp_parameter radius = CLP_LENGTH_PARAMETER(
    "radius", "R", "a square that reaches R cells, or metres such as 10m (default 10)",
    offsetof(clp_mean_window, size));

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    node->result.info.uses_z_factor = true;
    return clp_mean_check(graph, node, clp_node_parameters(node), CLPLACE_MEANING_NUMBER);
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    return clp_mean_enqueue(fitted->node, tile, clp_node_parameters(fitted->node),
                            (clp_mean_result){.gives = CLP_GIVES_DEVIATION});
}

const clp_descriptor clp_operation_deviation = {
    .name = "deviation",
    .help = "height above the mean of a square, in standard deviations",
    .example = "--radius 25",
    CLP_PARAMETERS(defaults, &radius),
    .pins_axes = true,
    .check = check,
    .enqueue = enqueue,
};

/* The variance along an axis of the trial's plane. */
static double variance(double rise, double cells)
{
    return rise * rise * (cells * cells - 1) / 12;
}

/* Every window holds the whole ground, so the peak lifts its plane without tilting it. */
static double beside_peak(int rows, int columns)
{
    const double lift = (double)CLP_TRIAL_PEAK / (CLP_TRIAL_ROWS * CLP_TRIAL_COLUMNS);
    const double spread =
        sqrt(variance(CLP_TRIAL_RISE_NORTH, CLP_TRIAL_ROWS) +
             variance(CLP_TRIAL_RISE_EAST, CLP_TRIAL_COLUMNS) + lift * (CLP_TRIAL_PEAK - lift));
    return ((rows + columns == 0 ? CLP_TRIAL_PEAK : 0) - lift) / spread;
}

clplace_status clp_trial_moments(clp_trial *trial)
{
    CLP_TRY(clp_short_window_trial(trial));
    const clp_mean_window everything = {CLP_MEAN_SQUARE, .size = CLP_CELLS(CLP_TRIAL_COLUMNS)};
    return clp_peak_trial(trial, &clp_operation_deviation, &everything, beside_peak, 5e-5);
}
