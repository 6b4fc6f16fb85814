/* What the operations `calc` and `expression` share. */
#ifndef CLP_OPS_EXPRESSION_EVALUATE_H
#define CLP_OPS_EXPRESSION_EVALUATE_H

#include "graph/graph.h"
#include "ops/expression/program.h"

typedef struct clp_expression_parameters {
    const char *text;
    int64_t rules; /* It is a clp_expression_rules. */
} clp_expression_parameters;

extern const clp_parameter clp_expression_text;

/* Compiles the node's expression. With a tile it reads and writes that tile's buffers. */
clplace_status clp_expression_of_node(const clp_node *node, const clp_node_tile *tile,
                                      clp_expression_program *program);

/* For a `check`: compiles the expression, and drops the inputs that it does not name. */
clplace_status clp_expression_check(clp_node *node, clp_expression_program *program);

clplace_status clp_expression_enqueue(const clp_fitted_node *fitted, clp_node_tile *tile);

#endif
