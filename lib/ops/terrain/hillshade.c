#include "cl/sources.h"
#include "ops/registry.h"
#include "ops/terrain/neighbours.h"

#include <math.h>

#define USUAL_AZIMUTH 315

typedef struct parameters {
    int64_t method;
    double azimuth; /* It is NaN unless it is given. */
    double altitude;
    bool is_multidirectional;
} parameters;

static const parameters defaults = {CLP_HORN, NAN, 45, false};

static const clp_parameter azimuth = {
    "azimuth",
    "A",
    "where the light comes from, in degrees clockwise from north (default 315)",
    CLP_PARAMETER_REAL,
    offsetof(parameters, azimuth),
    .lowest = -360,
    .highest = 360};

static const clp_parameter altitude = {"altitude",
                                       "H",
                                       "the light's degrees above the horizon (default 45)",
                                       CLP_PARAMETER_REAL,
                                       offsetof(parameters, altitude),
                                       .highest = 90};

static const clp_parameter multidirectional = {
    "multidirectional", NULL, "mix four lights, from 225 to 360 degrees", CLP_PARAMETER_FLAG,
    .offset = offsetof(parameters, is_multidirectional)};

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    const parameters *given = clp_node_parameters(node);
    if (given->is_multidirectional && !isnan(given->azimuth))
        return clp_fail_argument("a multidirectional hillshade has four lights of its own, and "
                                 "takes no azimuth");
    clp_neighbours_check(graph, node, CLPLACE_MEANING_NUMBER);
    node->result.info.uses_geometry = node->result.info.uses_z_factor = true;
    node->result.info.lightest = 1;
    return CLPLACE_OK;
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    const parameters *given = clp_node_parameters(fitted->node);
    const double degrees = isnan(given->azimuth) ? USUAL_AZIMUTH : given->azimuth;
    const double around = given->is_multidirectional ? 0 : degrees * M_PI / 180;
    const double up = given->altitude * M_PI / 180;
    const clp_neighbours_kernel kernel = {
        "hillshade", clp_source_hillshade, .operations = given->is_multidirectional ? 75 : 55,
        .choices = {given->method, given->is_multidirectional},
        .factors = {sin(up), cos(up) * sin(around), cos(up) * cos(around)}};
    return clp_neighbours_enqueue(fitted, tile, &kernel);
}

const clp_descriptor clp_operation_hillshade = {
    .name = "hillshade",
    .help = "the ground under a distant light, from 0 to 1",
    .example = "--azimuth 300 --altitude 35",
    CLP_PARAMETERS(defaults, &azimuth, &altitude, &multidirectional, &clp_gradient_method),
    .pins_axes = true,
    .check = check,
    .enqueue = enqueue,
};

clplace_status clp_trial_hillshade(clp_trial *trial)
{
    const parameters from_the_south = {CLP_HORN, 180, 30, false};
    const double light = sin(M_PI / 6) + cos(M_PI / 6) * CLP_TRIAL_RISE_NORTH;
    return clp_plane_trial(trial, &clp_operation_hillshade, &from_the_south,
                           light / hypot(1, hypot(CLP_TRIAL_RISE_EAST, CLP_TRIAL_RISE_NORTH)));
}
