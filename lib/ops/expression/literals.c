#include "ops/expression/literals.h"

#include <math.h>

__extension__ typedef __int128 wide;

static const wide largest = (wide)1 << 64;

static clp_expression_term real_literal(double value)
{
    return clp_term_constant(CLP_TERM_REAL_LITERAL, value);
}

static clp_expression_term integer_literal(wide value)
{
    return value > largest || value < -largest
               ? real_literal((double)value)
               : clp_term_constant(CLP_TERM_INTEGER_LITERAL, (clp_number)value);
}

clplace_status clp_literal_scan(const char *text, const char **end, clp_expression_term *term)
{
    clp_number value;
    bool is_integer;
    CLP_TRY(clp_number_scan(text, end, &value, &is_integer));
    *term = real_literal((double)value);
    if (!is_integer || value > 0x1p64L)
        return CLPLACE_OK;
    /* A long double may have rounded 2^64 + 1 down, so the digits are read again. */
    wide exact = 0;
    for (const char *digit = text; digit < *end; digit++)
        exact = 10 * exact + (*digit - '0');
    *term = integer_literal(exact);
    return CLPLACE_OK;
}

static bool integer_power(wide base, wide exponent, wide *result)
{
    if (exponent < 0)
        return false;
    if (base >= -1 && base <= 1 && exponent > 2)
        exponent = 2 - exponent % 2;
    for (*result = 1; exponent > 0; exponent--) {
        if (__builtin_mul_overflow(*result, base, result))
            return false;
    }
    return true;
}

static bool integer_division(int op, wide a, wide b, wide *result)
{
    if (b == 0)
        return false;
    const wide quotient = a / b - (a % b != 0 && (a < 0) != (b < 0));
    *result = op == CLP_INTEGER_REMAINDER ? a - quotient * b : quotient;
    return true;
}

/* Gives false if the result is no integer, or is far beyond 64 bits. */
static bool combine_integers(int op, wide a, wide b, wide *result)
{
    wide factor;
    switch (op) {
    case CLP_INTEGER_ADD:
    case CLP_INTEGER_SUBTRACT:
        *result = op == CLP_INTEGER_ADD ? a + b : a - b;
        return true;
    case CLP_INTEGER_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case CLP_INTEGER_FLOOR_DIVIDE:
    case CLP_INTEGER_REMAINDER:
        return integer_division(op, a, b, result);
    case CLP_INTEGER_POWER:
        return integer_power(a, b, result);
    case CLP_INTEGER_AND:
    case CLP_INTEGER_OR:
    case CLP_INTEGER_XOR:
        *result = op == CLP_INTEGER_AND ? a & b : op == CLP_INTEGER_OR ? a | b : a ^ b;
        return true;
    case CLP_INTEGER_SHIFT_LEFT:
        return integer_power(2, b, &factor) && !__builtin_mul_overflow(a, factor, result);
    case CLP_INTEGER_SHIFT_RIGHT:
        return integer_power(2, b < 65 ? b : 65, &factor) &&
               integer_division(CLP_INTEGER_FLOOR_DIVIDE, a, factor, result);
    default:
        return false;
    }
}

/* As in Python, a remainder has the sign of its divisor, and the quotient goes with it. */
static double real_division(int op, double a, double b)
{
    const double rest = fmod(a, b);
    const bool has_wrong_sign = rest != 0 && (rest < 0) != (b < 0);
    if (op == CLP_REAL_REMAINDER)
        return has_wrong_sign ? rest + b : copysign(rest, b);
    return b == 0 ? a / b : copysign(round((a - rest) / b) - has_wrong_sign, a / b);
}

static bool combine_reals(int op, double a, double b, double *result)
{
    switch (op) {
    case CLP_REAL_ADD:
    case CLP_REAL_SUBTRACT:
        *result = op == CLP_REAL_ADD ? a + b : a - b;
        return true;
    case CLP_REAL_MULTIPLY:
    case CLP_REAL_DIVIDE:
        *result = op == CLP_REAL_MULTIPLY ? a * b : a / b;
        return true;
    case CLP_REAL_FLOOR_DIVIDE:
    case CLP_REAL_REMAINDER:
        *result = real_division(op, a, b);
        return true;
    case CLP_REAL_POWER:
        *result = pow(a, b);
        return true;
    default:
        return false;
    }
}

static bool apply_unary(const clp_function *function, clp_expression_term *term)
{
    const bool is_integer = clp_term_is_integer(term->type);
    if (function->real_op == CLP_REAL_NEGATIVE)
        term->constant = is_integer ? 0 - term->constant : -term->constant;
    if (function->integer_op != CLP_INTEGER_XOR)
        return function->real_op != CLP_REAL_NOT;
    if (is_integer)
        *term = integer_literal(~(wide)term->constant);
    return is_integer;
}

bool clp_literals_combine(const clp_emitter *emitter, const clp_function *function,
                          clp_expression_term *terms)
{
    const clp_expression_term a = terms[0];
    const clp_expression_term b = terms[function->argument_count - 1];
    if (!clp_term_is_literal(a.type) || !clp_term_is_literal(b.type))
        return false;
    if (function->argument_count == 1)
        return apply_unary(function, terms);
    wide whole;
    if (clp_term_is_integer(a.type) && clp_term_is_integer(b.type) &&
        combine_integers(function->integer_op, (wide)a.constant, (wide)b.constant, &whole)) {
        terms[0] = integer_literal(whole);
        return true;
    }
    double real;
    if (!combine_reals(function->real_op, (double)a.constant, (double)b.constant, &real))
        return false;
    const bool is_missing = clp_term_is_missing(emitter, a) || clp_term_is_missing(emitter, b);
    terms[0] = real_literal(is_missing ? NAN : real);
    return true;
}
