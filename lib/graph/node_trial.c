#include "graph/node_trial.h"

#include <math.h>

static clplace_status enqueue(clp_trial *trial, const clp_node_trial *wanted, clplace_graph *graph)
{
    const clp_descriptor *descriptor = wanted->descriptor;
    const clp_node *node;
    CLP_TRY(clp_graph_init(graph, 2, NULL));
    CLP_TRY(clp_graph_input(graph, &(clp_input){wanted->input.type, NAN, .scale = 1}, &node));
    CLP_TRY(clp_graph_apply(graph, descriptor,
                            wanted->parameters ? wanted->parameters : descriptor->defaults, node,
                            &node));
    const clp_job_shape job = {graph, clp_region_whole(2, wanted->shape), .order = {0, 1}};
    clp_idle_planes idle;
    clp_node_tile tile = {.job = &job,
                          .shape = wanted->shape,
                          .kept = job.whole,
                          .sharers = {1, {node}, {wanted->output.memory}},
                          .planes = clp_trial_planes(trial, &idle, wanted->input.count),
                          .may_miss = true,
                          .inputs = {{wanted->input.memory, wanted->input.type, 0}},
                          .output = {wanted->output.memory, wanted->output.type, 0}};
    clp_fitted_node fitted = {node, .halo = {node->halo[0], node->halo[1]}, .border = NAN};
    clplace_status status = descriptor->fit ? descriptor->fit(&job, &fitted) : CLPLACE_OK;
    if (status == CLPLACE_OK)
        status = descriptor->enqueue(&fitted, &tile);
    if (fitted.state)
        descriptor->release(fitted.state);
    return status;
}

clplace_status clp_node_trial_enqueue(clp_trial *trial, const clp_node_trial *node)
{
    clplace_graph graph;
    const clplace_status status = enqueue(trial, node, &graph);
    clp_graph_clear(&graph);
    return status;
}
