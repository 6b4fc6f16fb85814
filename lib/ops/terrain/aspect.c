#include "cl/sources.h"
#include "ops/registry.h"
#include "ops/terrain/neighbours.h"

#include <math.h>

static const int64_t default_method = CLP_HORN;

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    clp_neighbours_check(graph, node, CLPLACE_MEANING_ANGLE);
    node->result.may_miss = true;
    node->result.info.uses_geometry = node->result.info.uses_z_factor = true;
    node->result.info.lightest = 360;
    return CLPLACE_OK;
}

/* Flat ground has no aspect. */
static clplace_status fit(const clp_job_shape *job, clp_fitted_node *fitted)
{
    (void)job;
    fitted->makes_holes = true;
    return CLPLACE_OK;
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    const int64_t *method = clp_node_parameters(fitted->node);
    const clp_neighbours_kernel kernel = {"aspect", clp_source_aspect, .operations = 65,
                                          .choices = {*method}};
    return clp_neighbours_enqueue(fitted, tile, &kernel);
}

const clp_descriptor clp_operation_aspect = {
    .name = "aspect",
    .help = "direction in which the ground falls, in degrees clockwise from north",
    .example = "",
    CLP_PARAMETERS(default_method, &clp_gradient_method),
    .pins_axes = true,
    .check = check,
    .fit = fit,
    .enqueue = enqueue,
};

clplace_status clp_trial_aspect(clp_trial *trial)
{
    return clp_plane_trial(trial, &clp_operation_aspect, NULL,
                           180 + atan2(CLP_TRIAL_RISE_EAST, CLP_TRIAL_RISE_NORTH) * 180 / M_PI);
}
