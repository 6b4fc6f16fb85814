/* Arithmetic on elements as they are stored, with the types and the results of NumPy 2. */
#include "base/type.h"
#include "ops/expression/evaluate.h"
#include "ops/registry.h"

#include <math.h>

static const clp_expression_parameters defaults = {.rules = CLP_RULES_WRAP};

static const clp_parameter overflow = {
    "overflow",
    "RULE",
    "integers beyond their type: wrap (default) or saturate",
    CLP_PARAMETER_CHOICE,
    offsetof(clp_expression_parameters, rules),
    .choices = (const clp_choice[]){
        {"wrap", CLP_RULES_WRAP}, {"saturate", CLP_RULES_SATURATE}, {NULL, 0}}};

static clplace_status check_input(const clp_node *input, const char *name)
{
    const bool marks_holes = !input->descriptor && (input->has_mask || !isnan(input->nodata));
    if (!marks_holes && input->result.scale == 1 && input->result.offset == 0)
        return CLPLACE_OK;
    return clp_fail_argument(
        "expression reads elements as they are stored, and would ignore the %s "
        "of %s; use calc",
        marks_holes ? "nodata or the mask" : "scale and the offset", name);
}

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    (void)graph;
    clp_expression_program program;
    CLP_TRY(clp_expression_check(node, &program));
    for (int i = 0; i < node->input_count; i++)
        CLP_TRY(check_input(node->inputs[i], node->input_names[i]));
    clp_node_gives_values(node, CLPLACE_MEANING_NUMBER, program.type);
    node->result.fits_float = clp_type_fits_float(program.type);
    node->result.may_miss = clp_type_is_float(program.type);
    node->result.info.is_boolean = program.is_boolean;
    node->result.info.unit = program.unit;
    return CLPLACE_OK;
}

const clp_descriptor clp_operation_expression = {
    .name = "expression",
    .help = "arithmetic with NumPy's types and broadcasting",
    CLP_PARAMETERS(defaults, &clp_expression_text, &overflow),
    .names_inputs = true,
    .takes_elements = true,
    .takes_strides = true,
    .check = check,
    .enqueue = clp_expression_enqueue,
};
