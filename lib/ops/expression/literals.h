/* Operators on literals give literals, so that -1 and 1 << 63 have no type yet, as in Python. */
#ifndef CLP_OPS_EXPRESSION_LITERALS_H
#define CLP_OPS_EXPRESSION_LITERALS_H

#include "ops/expression/functions.h"

/* An integer is exact up to 2^64 in magnitude. A larger one is a real. */
clplace_status clp_literal_scan(const char *text, const char **end, clp_expression_term *term);

/* Replaces terms[0] by the result of an operator, or gives false and leaves that to the device. */
bool clp_literals_combine(const clp_emitter *emitter, const clp_function *function,
                          clp_expression_term *terms);

#endif
