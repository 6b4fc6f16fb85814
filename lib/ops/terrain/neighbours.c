#include "ops/terrain/neighbours.h"

#include "ops/terrain/launch.h"

enum {
    /* Three rows of this many cells stay in a CPU's first cache. */
    CPU_STRIP = 2048,
    CPU_BAND = 32
};

const clp_parameter clp_gradient_method = {
    "method", "M", "the gradient: horn (default) or zevenbergen-thorne", CLP_PARAMETER_CHOICE,
    .choices = (const clp_choice[]){
        {"horn", CLP_HORN}, {"zevenbergen-thorne", CLP_ZEVENBERGEN_THORNE}, {NULL, 0}}};

void clp_neighbours_check(const clplace_graph *graph, clp_node *node, clplace_meaning meaning)
{
    if (graph->rank > 0)
        node->halo[graph->geometry.row_axis] = node->halo[graph->geometry.column_axis] = 1;
    clp_node_gives_values(node, meaning, CLPLACE_FLOAT32);
}

clplace_status clp_neighbours_enqueue(const clp_fitted_node *fitted, const clp_node_tile *tile,
                                      const clp_neighbours_kernel *kernel)
{
    const clp_geometry *geometry = &tile->job->graph->geometry;
    const double metres = clp_metres_per_element(geometry, fitted->node);
    const double east = metres / geometry->column_step;
    const double north = metres / geometry->row_step;
    const double scale = fitted->node->inputs[0]->result.scale;
    const bool is_upright = clp_axis_across(tile) == geometry->column_axis;
    /* These are the kernel's neighbours_factors. */
    const double factors[] = {is_upright ? 0 : east,
                              is_upright ? east : 0,
                              is_upright ? north : 0,
                              is_upright ? 0 : north,
                              scale,
                              kernel->factors[0],
                              kernel->factors[1],
                              kernel->factors[2]};
    double cells[CLP_COUNT(factors)];
    clp_neighbours_job job = {clp_units_of_tile(tile), {kernel->choices[0], kernel->choices[1]}};
    const clp_argument arguments[] = {
        CLP_ARGUMENT(job), clp_cells_argument(tile, factors, CLP_COUNT(factors), cells),
        CLP_BUFFER_ARGUMENT(tile->inputs[0].memory), CLP_BUFFER_ARGUMENT(tile->output.memory)};
    const clp_terrain_kernel launched = {kernel->name, kernel->source, kernel->operations,
                                         .planes = 2,  CPU_STRIP,      CPU_BAND};
    return clp_terrain_launch(tile, &launched, &job.units, arguments, CLP_COUNT(arguments));
}
