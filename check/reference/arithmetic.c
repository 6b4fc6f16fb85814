#include "check/reference/arithmetic.h"

#include "check/reference/element.h"

#include <math.h>

bool ref_fits_float(clplace_type type)
{
    return type == CLPLACE_FLOAT32 || clplace_type_size(type) <= 2;
}

bool ref_are_integers(const clplace_type types[3])
{
    return !ref_type_is_float(types[0]) && !ref_type_is_float(types[1]) &&
           !ref_type_is_float(types[2]);
}

bool ref_computes_in_float(const clplace_type types[3])
{
    return ref_fits_float(types[0]) && ref_fits_float(types[1]) && ref_fits_float(types[2]);
}

/* A long double quotient can land on a false tie, so the remainder decides. */
static long double integer_quotient(long double a, long double b)
{
    const uint64_t divisor = (uint64_t)fabsl(b);
    const uint64_t whole = (uint64_t)fabsl(a) / divisor;
    const long double twice_rest = 2 * (long double)((uint64_t)fabsl(a) % divisor);
    const bool rises = twice_rest > divisor || (twice_rest == divisor && whole % 2);
    return copysignl((long double)whole + rises, a * b);
}

#define APPLY(op, a, b)                     \
    ((op) == CLPLACE_ADD        ? (a) + (b) \
     : (op) == CLPLACE_SUBTRACT ? (a) - (b) \
     : (op) == CLPLACE_MULTIPLY ? (a) * (b) \
                                : (a) / (b))

long double ref_binary(clplace_binary_op op, const clplace_type types[3], long double a,
                       long double b)
{
    const bool is_exact = ref_are_integers(types);
    if (!is_exact) {
        a = (double)a;
        b = (double)b;
    }
    if (op >= CLPLACE_MINIMUM)
        return isnan(a) || isnan(b) ? NAN : op == CLPLACE_MINIMUM ? fminl(a, b) : fmaxl(a, b);
    if (op == CLPLACE_DIVIDE && b == 0 && !ref_type_is_float(types[1]))
        return 0;
    if (is_exact)
        return op == CLPLACE_DIVIDE ? integer_quotient(a, b) : APPLY(op, a, b);
    if (ref_computes_in_float(types))
        return APPLY(op, (float)a, (float)b);
    return APPLY(op, (double)a, (double)b);
}

long double ref_unary(clplace_unary_op op, const clplace_type types[3], long double a)
{
    if (op == CLPLACE_ABS)
        return ref_are_integers(types) ? fabsl(a) : fabs((double)a);
    return ref_computes_in_float(types) ? sqrtf((float)a) : sqrt((double)a);
}
