/* The functions that the descriptors of all the filters share. */
#ifndef CLP_OPS_WINDOW_FILTER_H
#define CLP_OPS_WINDOW_FILTER_H

#include "ops/window/parts.h"
#include "ops/window/route.h"

clplace_status clp_filter_check(const clplace_graph *graph, clp_node *node);
clplace_status clp_filter_fit(const clp_job_shape *job, clp_fitted_node *fitted);
void clp_filter_release(void *state);
clplace_status clp_filter_enqueue(const clp_fitted_node *fitted, clp_node_tile *tile);
bool clp_filter_converts(const clp_fitted_node *fitted, const clp_node_tile *tile);

/* Completes a filter's descriptor from the fields of a clp_filter_kind. */
#define CLP_FILTER(...)                                                                  \
    .constants = &(const clp_filter_kind){__VA_ARGS__}, .check = clp_filter_check,       \
    .fit = clp_filter_fit, .release = clp_filter_release, .enqueue = clp_filter_enqueue, \
    .converts = clp_filter_converts, .enqueue_part = clp_filter_enqueue_part

/* A maximum whose window is reversed. It is the other half of an opening and of a closing. */
extern const clp_descriptor clp_dilation;

/* For a composite filter: adds two filters in a row, which both have the node's parameters. */
clplace_status clp_filter_expand(clplace_graph *graph, const clp_node *node,
                                 const clp_descriptor *first, const clp_descriptor *second,
                                 const clp_node **result);

#endif
