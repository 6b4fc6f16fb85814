/* Compiles an expression in NumPy's notation into instructions for cl/expression/evaluate.cl. */
#ifndef CLP_OPS_EXPRESSION_PROGRAM_H
#define CLP_OPS_EXPRESSION_PROGRAM_H

#include "base/number.h"
#include "cl/expression/instructions.h"

#include <clplace/graph.h>

enum {
    CLP_MAX_EXPRESSION_LENGTH = 4096,
    CLP_MAX_EXPRESSION_DEPTH = 64,
    CLP_MAX_INSTRUCTIONS = 256,
    /* With 8 bytes for each of 128 items, this many fit the local memory that every GPU has. */
    CLP_MAX_REGISTERS = 24,
    /* Storing may take this much more, so that the output's type never breaks a limit. */
    CLP_STORE_INSTRUCTIONS = 4,
    CLP_STORE_REGISTERS = 1
};

typedef enum clp_expression_rules {
    CLP_RULES_WRAP,     /* Types and results are those of NumPy 2. */
    CLP_RULES_SATURATE, /* Likewise, but integers saturate, and reals round to the nearest one. */
    CLP_RULES_CELLS     /* Every number is a cell, and missing cells give missing results. */
} clp_expression_rules;

typedef struct clp_variable {
    const char *name;
    clplace_type type;
    bool is_boolean;
    double scale, offset; /* Only CLP_RULES_CELLS applies these. */
    clplace_unit unit;
} clp_variable;

typedef struct clp_expression_source {
    const char *text;
    clp_expression_rules rules;
    const clp_variable *variables;
    int variable_count;
    clplace_type output; /* If it is 0, the result keeps its own type. */
} clp_expression_source;

typedef struct clp_expression_program {
    clplace_type type; /* It is the result's own, and uint8 for a boolean. */
    bool is_boolean;
    clplace_unit unit;
    unsigned variables_used;
    bool needs_doubles;
    bool has_functions;
    int real_registers, integer_registers;
    int count;
    /* Real constants are doubles. */
    clp_instruction instructions[CLP_MAX_INSTRUCTIONS + CLP_STORE_INSTRUCTIONS];
} clp_expression_program;

/* An error names the place in the text. */
clplace_status clp_expression_compile(const clp_expression_source *source,
                                      clp_expression_program *program);

#endif
