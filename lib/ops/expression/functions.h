/* The functions and operators of expressions, with the types that NumPy 2 gives their results. */
#ifndef CLP_OPS_EXPRESSION_FUNCTIONS_H
#define CLP_OPS_EXPRESSION_FUNCTIONS_H

#include "ops/expression/emit.h"

#include <stddef.h>

enum {
    CLP_MAX_FUNCTION_ARGUMENTS = 3
};

typedef struct clp_function clp_function;

struct clp_function {
    const char *name;
    int argument_count;
    /* The result replaces terms[0]. */
    clplace_status (*apply)(clp_emitter *emitter, const clp_function *function,
                            clp_expression_term *terms);
    int real_op, integer_op; /* Some functions keep a type or a flag in these instead. */
    int bool_op;             /* Without one, booleans count as int8. */
};

/* Finds a function by the first `length` characters of a name, or gives NULL. */
const clp_function *clp_function_find(const char *name, size_t length);

#endif
