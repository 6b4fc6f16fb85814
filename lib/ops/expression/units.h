/*
 * Tells whether a formula's result is still in the unit of the heights. A choice, a sum or a
 * mean of heights is. A multiple of them is not known to be, since it may be a conversion.
 */
#ifndef CLP_OPS_EXPRESSION_UNITS_H
#define CLP_OPS_EXPRESSION_UNITS_H

#include "ops/expression/functions.h"

clp_term_unit clp_unit_of_variable(const clp_variable *variable);

/* Returns the unit of what the function gives for these arguments, unless that is a truth value. */
clp_term_unit clp_unit_of_call(const clp_function *function, const clp_expression_term *arguments);

/* Returns the unit of a whole formula, whose last term is `result`. */
clplace_unit clp_unit_of_result(clp_expression_term result);

#endif
