/* The trial of evaluate.cl, with instructions on reals and on integers. */
#include "graph/node_trial.h"
#include "ops/expression/evaluate.h"
#include "ops/registry.h"

#include <math.h>

enum {
    COUNT = 1100
};

#define ARITHMETIC "where(x > 50, x * x - 7, minimum(x + 3, 40))"

static double arithmetic(double x)
{
    return x > 50 ? x * x - 7 : fmin(x + 3, 40);
}

static double functions(double x)
{
    return sin(x) + log(x) + exp(x / 64) + atan2(x, 9);
}

static clplace_status try_formula(clp_trial *trial, clplace_type input, const char *text,
                                  double (*formula)(double))
{
    double cells[COUNT];
    for (int i = 0; i < COUNT; i++)
        cells[i] = clp_trial_number(i);
    const clp_expression_parameters parameters = {text, CLP_RULES_WRAP};
    clp_node_trial node = {&clp_operation_expression,
                           &parameters,
                           {1, COUNT},
                           {input, COUNT, NULL},
                           {clp_trial_cell_elements(trial), COUNT, NULL}};
    CLP_TRY(clp_trial_input(trial, &node.input, cells));
    CLP_TRY(clp_trial_output(trial, &node.output));
    CLP_TRY(clp_node_trial_enqueue(trial, &node));
    for (int i = 0; i < COUNT; i++)
        cells[i] = formula(cells[i]);
    return clp_trial_expect(trial, &node.output, cells, formula == functions ? 1e-4 : 0);
}

clplace_status clp_trial_evaluate(clp_trial *trial)
{
    const clplace_type real = clp_trial_cell_elements(trial);
    if (clp_trial_option(trial, "FUNCTIONS"))
        return try_formula(trial, real, "sin(x) + log(x) + exp(x / 64) + arctan2(x, 9)", functions);
    CLP_TRY(try_formula(trial, real, ARITHMETIC, arithmetic));
    return try_formula(trial, CLPLACE_INT16, ARITHMETIC, arithmetic);
}
