#include "cl/sources.h"
#include "ops/registry.h"
#include "ops/terrain/neighbours.h"

#include <math.h>

enum {
    DEGREES,
    PERCENT,
    RADIANS
};

typedef struct parameters {
    int64_t method;
    int64_t units;
} parameters;

static const parameters defaults = {CLP_HORN, DEGREES};

static const clp_parameter units = {
    "units",
    "U",
    "degrees (default), percent or radians",
    CLP_PARAMETER_CHOICE,
    offsetof(parameters, units),
    .choices = (const clp_choice[]){
        {"degrees", DEGREES}, {"percent", PERCENT}, {"radians", RADIANS}, {NULL, 0}}};

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    const parameters *given = clp_node_parameters(node);
    clp_neighbours_check(graph, node,
                         given->units == PERCENT ? CLPLACE_MEANING_NUMBER : CLPLACE_MEANING_ANGLE);
    node->result.info.uses_geometry = node->result.info.uses_z_factor = true;
    node->result.info.darkest = given->units == DEGREES ? 51 : 0;
    return CLPLACE_OK;
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    static const double scales[] = {[DEGREES] = 180 / M_PI, [PERCENT] = 100, [RADIANS] = 1};
    const parameters *given = clp_node_parameters(fitted->node);
    const clp_neighbours_kernel kernel = {"slope", clp_source_slope, .operations = 60,
                                          .choices = {given->method, given->units != PERCENT},
                                          .factors = {scales[given->units]}};
    return clp_neighbours_enqueue(fitted, tile, &kernel);
}

static const clp_workload workloads[] = {{.uses = CLP_FOR_BENCH}};

const clp_descriptor clp_operation_slope = {
    .name = "slope",
    .help = "steepness of the ground",
    .example = "--units percent",
    CLP_PARAMETERS(defaults, &units, &clp_gradient_method),
    CLP_WORKLOADS(workloads),
    .pins_axes = true,
    .check = check,
    .enqueue = enqueue,
};

clplace_status clp_trial_slope(clp_trial *trial)
{
    const double tangent = hypot(CLP_TRIAL_RISE_EAST, CLP_TRIAL_RISE_NORTH);
    return clp_plane_trial(trial, &clp_operation_slope, NULL, atan(tangent) * 180 / M_PI);
}
