/*
 * The rules of clplace/elementwise.h. `types` are those of the two operands and of the output; a
 * small integer scalar, or no operand, counts as int8. Results are not yet rounded to the output.
 */
#ifndef CHECK_REFERENCE_ARITHMETIC_H
#define CHECK_REFERENCE_ARITHMETIC_H

#include <clplace/elementwise.h>

#include <stdbool.h>

/* Whether a float holds every value of the type. */
bool ref_fits_float(clplace_type type);

bool ref_are_integers(const clplace_type types[3]);
bool ref_computes_in_float(const clplace_type types[3]);

long double ref_binary(clplace_binary_op op, const clplace_type types[3], long double a,
                       long double b);
long double ref_unary(clplace_unary_op op, const clplace_type types[3], long double a);

#endif
