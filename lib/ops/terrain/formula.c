#include "ops/terrain/formula.h"

#include "ops/expression/evaluate.h"
#include "ops/registry.h"

#include <string.h>

enum {
    MOST_ARGUMENTS = 8
};

clplace_status clp_add_with_texts(clplace_graph *graph, const clp_descriptor *descriptor,
                                  const clp_node *x, const char *const *texts,
                                  const clp_node **node)
{
    clplace_argument arguments[MOST_ARGUMENTS] = {clplace_argument_node("x", x->index + 1)};
    size_t count = 1;
    for (; *texts && count < MOST_ARGUMENTS; texts += 2)
        arguments[count++] = clplace_argument_text(texts[0], texts[1]);
    return clp_graph_add_arguments(graph, descriptor, arguments, count, node);
}

/* The functions of `calc` read only the first field. */
typedef struct parameters {
    clp_expression_parameters expression;
    clp_formula formula;
} parameters;

static const parameters defaults = {.expression.rules = CLP_RULES_CELLS};

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    const clp_formula *formula = &((const parameters *)clp_node_parameters(node))->formula;
    CLP_TRY(clp_operation_calc.check(graph, node));
    clp_node_gives_values(node, formula->meaning, CLPLACE_FLOAT32);
    node->result.info.is_signed = formula->is_signed;
    node->result.info.lightest = formula->lightest;
    return CLPLACE_OK;
}

static const clp_descriptor descriptor_of_formula = {
    .name = "formula",
    CLP_PARAMETERS(defaults, &clp_expression_text),
    .names_inputs = true,
    .check = check,
    .enqueue = clp_expression_enqueue,
};

clplace_status clp_add_formula(clplace_graph *graph, clp_formula formula,
                               const clp_named_node *inputs, int input_count, const clp_node **node)
{
    const size_t size = strlen(formula.text) + 1;
    char *text = clp_graph_allocate(graph, size);
    if (!text)
        return clp_fail_host_memory();
    formula.text = memcpy(text, formula.text, size);
    const parameters given = {{text, CLP_RULES_CELLS}, formula};
    return clp_graph_add(graph, &descriptor_of_formula, &given, inputs, input_count, node);
}
