/* Arithmetic on what cells measure. Missing cells stay missing, unless the formula asks for them.
 */
#include "ops/expression/evaluate.h"
#include "ops/registry.h"

static const clp_expression_parameters defaults = {.rules = CLP_RULES_CELLS};

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    (void)graph;
    clp_expression_program program;
    CLP_TRY(clp_expression_check(node, &program));
    clp_result *result = &node->result;
    result->fits_float = !program.needs_doubles;
    for (int i = 0; i < node->input_count; i++)
        result->fits_float &= node->inputs[i]->result.fits_float;
    result->may_miss = true;
    clp_node_gives_values(node, CLPLACE_MEANING_NUMBER, clp_real_type(result));
    result->info.is_boolean = program.is_boolean;
    result->info.unit = program.unit;
    return CLPLACE_OK;
}

static clplace_status fit(const clp_job_shape *job, clp_fitted_node *fitted)
{
    (void)job;
    fitted->makes_holes = true;
    return CLPLACE_OK;
}

const clp_descriptor clp_operation_calc = {
    .name = "calc",
    .help = "arithmetic: x is the step before, and input the chain's input",
    .example = "--expr 'where(x > 0, x, nan)'",
    CLP_PARAMETERS(defaults, &clp_expression_text),
    .names_inputs = true,
    .check = check,
    .fit = fit,
    .enqueue = clp_expression_enqueue,
};
