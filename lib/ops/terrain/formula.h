/* The parts of which composite terrain operations are made. */
#ifndef CLP_OPS_TERRAIN_FORMULA_H
#define CLP_OPS_TERRAIN_FORMULA_H

#include "graph/graph.h"

/* Adds an operation whose input is `x`. Parameters' names and texts alternate, up to a NULL. */
clplace_status clp_add_with_texts(clplace_graph *graph, const clp_descriptor *descriptor,
                                  const clp_node *x, const char *const *texts,
                                  const clp_node **node);

/* It is a formula of `calc` that gives float32, and knows what that measures. */
typedef struct clp_formula {
    const char *text;
    clplace_meaning meaning;
    bool is_signed;
    double lightest;
} clp_formula;

/* The text is copied, and the inputs' names must outlast the graph. */
clplace_status clp_add_formula(clplace_graph *graph, clp_formula formula,
                               const clp_named_node *inputs, int input_count,
                               const clp_node **node);

#endif
