#include "ops/registry.h"
#include "ops/terrain/horizon.h"

static const clp_parameter azimuth = {"azimuth",
                                      "A",
                                      "make the sky brightest A degrees clockwise from north",
                                      CLP_PARAMETER_REAL,
                                      offsetof(clp_horizon_parameters, azimuth),
                                      .lowest = -360,
                                      .highest = 360};

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    CLP_TRY(clp_horizon_check(graph, node, CLPLACE_MEANING_NUMBER));
    node->result.info.darkest = 0.64;
    node->result.info.lightest = 1;
    return CLPLACE_OK;
}

static const clp_workload workloads[] = {{.uses = CLP_FOR_BENCH}};

const clp_descriptor clp_operation_sky_view = {
    .name = "sky-view",
    .help = "share of the sky that a cell sees, from 0 to 1",
    .example = "--radius 10m",
    CLP_HORIZON(&azimuth),
    CLP_WORKLOADS(workloads),
    .check = check,
};
