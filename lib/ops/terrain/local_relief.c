#include "ops/registry.h"
#include "ops/terrain/moments.h"
#include "ops/terrain/trial.h"

/* A length with a count of 0 is not given. */
typedef struct parameters {
    clp_lengths radius, sigma;
} parameters;

static const parameters defaults = {0};

static const clp_parameter radius = CLP_LENGTH_PARAMETER(
    "radius", "R", "a square that reaches R cells, or metres such as 20m (default 20)",
    offsetof(parameters, radius));

static const clp_parameter sigma = CLP_LENGTH_PARAMETER(
    "sigma", "S", "a Gaussian of S cells or metres instead", offsetof(parameters, sigma));

static clp_mean_window window_of(const clp_node *node)
{
    const parameters *given = clp_node_parameters(node);
    if (given->sigma.count)
        return (clp_mean_window){CLP_MEAN_GAUSSIAN, .size = given->sigma};
    return (clp_mean_window){
        CLP_MEAN_SQUARE, .size = given->radius.count ? given->radius : (clp_lengths)CLP_CELLS(20)};
}

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    const parameters *given = clp_node_parameters(node);
    if (given->radius.count && given->sigma.count)
        return clp_fail_argument("both a radius and a sigma are given; choose one");
    const clp_mean_window window = window_of(node);
    return clp_mean_check(graph, node, &window, CLPLACE_MEANING_DIFFERENCE);
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    const clp_mean_window window = window_of(fitted->node);
    return clp_mean_enqueue(fitted->node, tile, &window,
                            (clp_mean_result){.gives = CLP_GIVES_RELIEF});
}

const clp_descriptor clp_operation_local_relief = {
    .name = "local-relief",
    .help = "height above the mean of a square or a Gaussian",
    .example = "--radius 20m",
    CLP_PARAMETERS(defaults, &radius, &sigma),
    .pins_axes = true,
    .check = check,
    .enqueue = enqueue,
};

clplace_status clp_add_relief(clplace_graph *graph, const clp_node *heights, clp_mean_shape shape,
                              const clp_lengths *size, const clp_node **node)
{
    parameters given = defaults;
    *(shape == CLP_MEAN_GAUSSIAN ? &given.sigma : &given.radius) = *size;
    return clp_graph_apply(graph, &clp_operation_local_relief, &given, heights, node);
}

static double beside_peak(int rows, int columns)
{
    const double lift = rows <= 1 && columns <= 1 ? CLP_TRIAL_PEAK / 9.0 : 0;
    return (rows + columns == 0 ? CLP_TRIAL_PEAK : 0) - lift;
}

/* At the borders, what is added to the variances of so few cells moves the fit by up to 0.014. */
clplace_status clp_short_window_trial(clp_trial *trial)
{
    const parameters square = {.radius = CLP_CELLS(1)};
    return clp_peak_trial(trial, &clp_operation_local_relief, &square, beside_peak, 0.015);
}
