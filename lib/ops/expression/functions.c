#include "ops/expression/functions.h"

#include "base/type.h"

#include <math.h>
#include <string.h>

typedef clp_expression_term term;

static clplace_status call(clp_emitter *emitter, const char *name, term *terms)
{
    const clp_function *function = clp_function_find(name, strlen(name));
    return function->apply(emitter, function, terms);
}

/* NumPy starts from the widest type, so that int16, uint16 and float32 give float32. */
static int common_type(const clp_emitter *emitter, const term *terms, int count)
{
    int type = terms[0].type;
    for (int i = 1; i < count; i++) {
        const int other = terms[i].type;
        type = other < CLP_TERM_BOOL && (other > type || type >= CLP_TERM_BOOL) ? other : type;
    }
    for (int i = 0; i < count; i++)
        type = clp_term_promote(emitter, type, terms[i].type);
    return type;
}

static clplace_status emit_as(clp_emitter *emitter, int op, int type, term *terms, int count)
{
    for (int i = 0; i < count; i++)
        CLP_TRY(clp_term_cast(emitter, &terms[i], type));
    return clp_emit(emitter, op, type, terms, count);
}

static clplace_status refuse_type(const clp_function *function, int type)
{
    return clp_fail_argument("%s is not defined for %s", function->name, clp_term_type_name(type));
}

static clplace_status arithmetic(clp_emitter *emitter, const clp_function *function, term *terms)
{
    int type = common_type(emitter, terms, 2);
    if (type == CLP_TERM_BOOL && clp_emitter_uses_cells(emitter))
        type = CLPLACE_FLOAT64;
    if (type == CLP_TERM_BOOL && function->real_op == CLP_REAL_SUBTRACT)
        return refuse_type(function, type);
    if (type == CLP_TERM_BOOL && !function->bool_op)
        type = CLPLACE_INT8;
    const int op = type == CLP_TERM_BOOL       ? function->bool_op
                   : clp_term_is_integer(type) ? function->integer_op
                                               : function->real_op;
    return emit_as(emitter, op, type, terms, 2);
}

static clplace_status divide(clp_emitter *emitter, const clp_function *function, term *terms)
{
    const bool is_single = common_type(emitter, terms, 2) == CLPLACE_FLOAT32;
    return emit_as(emitter, function->real_op, is_single ? CLPLACE_FLOAT32 : CLPLACE_FLOAT64, terms,
                   2);
}

/* Where NumPy would give float16, this gives float32. Each argument counts by itself. */
static int real_type(const clp_emitter *emitter, const term *terms, int count)
{
    const int common = common_type(emitter, terms, count);
    bool is_single = common != CLPLACE_FLOAT64 && common != CLPLACE_INT64;
    for (int i = 0; i < count; i++) {
        is_single &=
            terms[i].type >= CLP_TERM_BOOL || clp_type_fits_float((clplace_type)terms[i].type);
    }
    return is_single && !clp_emitter_uses_cells(emitter) ? CLPLACE_FLOAT32 : CLPLACE_FLOAT64;
}

static clplace_status real_function(clp_emitter *emitter, const clp_function *function, term *terms)
{
    const int count = function->argument_count;
    return emit_as(emitter, function->real_op, real_type(emitter, terms, count), terms, count);
}

static clplace_status convert_angle(clp_emitter *emitter, const clp_function *function, term *terms)
{
    terms[1] =
        clp_term_constant(CLP_TERM_REAL_LITERAL, function->real_op ? 180 / M_PI : M_PI / 180);
    return emit_as(emitter, CLP_REAL_MULTIPLY, real_type(emitter, terms, 1), terms, 2);
}

static clplace_status square(clp_emitter *emitter, const clp_function *function, term *terms)
{
    terms[1] = clp_term_copy(emitter, terms[0]);
    return arithmetic(emitter, function, terms);
}

/* As in NumPy, the two commonest powers of a real are exact. Other small ones are quick too. */
static clplace_status power(clp_emitter *emitter, const clp_function *function, term *terms)
{
    const int type = common_type(emitter, terms, 2);
    const clp_number exponent = terms[1].place == CLP_IN_CONSTANT ? terms[1].constant : NAN;
    if (clp_term_is_integer(type) && exponent < 0)
        return clp_fail_argument("an integer has no negative powers");
    if (!clp_type_is_float((clplace_type)type) || !(fabsl(exponent) <= CLP_MOST_SMALL_EXPONENT))
        return arithmetic(emitter, function, terms);
    /* A program in floats rounds the exponent, which may make it whole. */
    const float halves = 2 * (float)exponent;
    if (halves != floorf(halves))
        return emit_as(emitter, CLP_REAL_FRACTIONAL_POWER, type, terms, 2);
    if (halves != 2 * exponent)
        return arithmetic(emitter, function, terms);
    if (exponent != 2 && exponent != 0.5)
        return emit_as(emitter, CLP_REAL_SMALL_POWER, type, terms, 2);
    CLP_TRY(clp_term_cast(emitter, &terms[0], type));
    return call(emitter, exponent == 2 ? "square" : "sqrt", terms);
}

/* Makes the only term a number with a type of its own. Under NumPy's rules a boolean stays one. */
static clplace_status settle_type(clp_emitter *emitter, term *terms)
{
    return clp_term_cast(emitter, terms,
                         clp_emitter_uses_cells(emitter) ? CLPLACE_FLOAT64
                                                         : common_type(emitter, terms, 1));
}

static clplace_status rounding(clp_emitter *emitter, const clp_function *function, term *terms)
{
    CLP_TRY(settle_type(emitter, terms));
    if (!clp_type_is_float((clplace_type)terms[0].type))
        return CLPLACE_OK;
    return clp_emit(emitter, function->real_op, terms[0].type, terms, 1);
}

/* Unlike floor() and its kin, NumPy's round() makes a real of a boolean. */
static clplace_status round_whole(clp_emitter *emitter, const clp_function *function, term *terms)
{
    return (terms[0].type == CLP_TERM_BOOL ? real_function : rounding)(emitter, function, terms);
}

static clplace_status plus_or_minus(clp_emitter *emitter, const clp_function *function, term *terms)
{
    CLP_TRY(settle_type(emitter, terms));
    const int type = terms[0].type;
    if (type == CLP_TERM_BOOL)
        return refuse_type(function, type);
    if (!function->real_op)
        return CLPLACE_OK;
    if (!clp_term_is_integer(type))
        return clp_emit(emitter, function->real_op, type, terms, 1);
    terms[1] = terms[0];
    terms[0] = clp_term_constant(type, 0);
    return clp_emit(emitter, CLP_INTEGER_SUBTRACT, type, terms, 2);
}

static clplace_status absolute(clp_emitter *emitter, const clp_function *function, term *terms)
{
    CLP_TRY(rounding(emitter, function, terms));
    if (!clp_term_is_integer(terms[0].type) || !clp_type_is_signed((clplace_type)terms[0].type))
        return CLPLACE_OK;
    terms[1] = clp_term_copy(emitter, terms[0]);
    CLP_TRY(call(emitter, "negative", &terms[1]));
    return call(emitter, "maximum", terms);
}

/* As in NumPy, a literal bound beyond an integer type is no error where it clips nothing. */
static void loosen_bounds(clplace_type type, term *low, term *high)
{
    const bool is_signed = clp_type_is_signed(type);
    const clp_number end = ldexpl(1, 8 * (int)clplace_type_size(type) - is_signed);
    if (low->type == CLP_TERM_INTEGER_LITERAL)
        low->constant = fmaxl(low->constant, is_signed ? -end : 0);
    if (high->type == CLP_TERM_INTEGER_LITERAL)
        high->constant = fminl(high->constant, end - 1);
}

static clplace_status clip(clp_emitter *emitter, const clp_function *function, term *terms)
{
    (void)function;
    const int type = common_type(emitter, terms, 3);
    if (clp_term_is_integer(type))
        loosen_bounds((clplace_type)type, &terms[1], &terms[2]);
    for (int i = 0; i < 3; i++)
        CLP_TRY(clp_term_cast(emitter, &terms[i], type));
    CLP_TRY(call(emitter, "maximum", terms));
    terms[1] = terms[2];
    return call(emitter, "minimum", terms);
}

static clplace_status sign(clp_emitter *emitter, const clp_function *function, term *terms)
{
    CLP_TRY(rounding(emitter, function, terms));
    const int type = terms[0].type;
    if (!clp_term_is_integer(type))
        return type == CLP_TERM_BOOL ? refuse_type(function, type) : CLPLACE_OK;
    terms[1] = clp_term_constant(type, clp_type_is_signed((clplace_type)type) ? -1 : 0);
    terms[2] = clp_term_constant(type, 1);
    return clip(emitter, function, terms);
}

static bool is_whole(int type)
{
    return clp_term_is_integer(type) || type == CLP_TERM_BOOL;
}

static bool compare_numbers(int op, clp_number a, clp_number b)
{
    if (op == CLP_REAL_LESS || op == CLP_REAL_LESS_EQUAL)
        return op == CLP_REAL_LESS ? a < b : a <= b;
    return (a == b) == (op == CLP_REAL_EQUAL);
}

static bool is_beyond_64_bits(term given)
{
    return given.type == CLP_TERM_INTEGER_LITERAL &&
           (given.constant < INT64_MIN || given.constant > UINT64_MAX);
}

/* Integers are compared exactly, whatever their types. */
static clplace_status compare_integers(clp_emitter *emitter, const clp_function *function,
                                       term *terms)
{
    /* Such a literal compares as an infinity does, since every integer is a finite float32. */
    const bool uses_infinity = is_beyond_64_bits(terms[0]) || is_beyond_64_bits(terms[1]);
    for (term *next = terms; next < terms + 2; next++) {
        const bool is_unsigned = next->type == CLPLACE_UINT64 ||
                                 (clp_term_is_literal(next->type) && next->constant > INT64_MAX);
        const int type = is_unsigned ? CLPLACE_UINT64 : CLPLACE_INT64;
        if (is_beyond_64_bits(*next))
            next->constant *= INFINITY;
        CLP_TRY(clp_term_cast(emitter, next, uses_infinity ? CLPLACE_FLOAT32 : type));
    }
    return clp_emit(emitter, uses_infinity ? function->real_op : function->integer_op,
                    CLP_TERM_BOOL, terms, 2);
}

static clplace_status compare(clp_emitter *emitter, const clp_function *function, term *terms)
{
    const term a = terms[0];
    const term b = terms[1];
    if (clp_term_is_literal(a.type) && clp_term_is_literal(b.type) &&
        !clp_term_is_missing(emitter, a) && !clp_term_is_missing(emitter, b)) {
        terms[0] = clp_term_constant(CLP_TERM_BOOL,
                                     compare_numbers(function->real_op, a.constant, b.constant));
        return CLPLACE_OK;
    }
    if (!clp_emitter_uses_cells(emitter) && is_whole(a.type) && is_whole(b.type))
        return compare_integers(emitter, function, terms);
    const int type = common_type(emitter, terms, 2);
    CLP_TRY(clp_term_cast(emitter, &terms[0], type));
    CLP_TRY(clp_term_cast(emitter, &terms[1], type));
    return clp_emit(emitter, function->real_op, CLP_TERM_BOOL, terms, 2);
}

static clplace_status compare_swapped(clp_emitter *emitter, const clp_function *function,
                                      term *terms)
{
    const term first = terms[0];
    terms[0] = terms[1];
    terms[1] = first;
    return compare(emitter, function, terms);
}

/* Any integer is a finite float32, and that needs no doubles. */
static clplace_status classify(clp_emitter *emitter, const clp_function *function, term *terms)
{
    CLP_TRY(settle_type(emitter, terms));
    if (clp_term_is_integer(terms[0].type))
        CLP_TRY(clp_term_cast(emitter, terms, CLPLACE_FLOAT32));
    return clp_emit(emitter, function->real_op, CLP_TERM_BOOL, terms, 1);
}

static clplace_status logical(clp_emitter *emitter, const clp_function *function, term *terms)
{
    return emit_as(emitter, function->real_op, CLP_TERM_BOOL, terms, function->argument_count);
}

static clplace_status bitwise(clp_emitter *emitter, const clp_function *function, term *terms)
{
    const int type = common_type(emitter, terms, 2);
    if (is_whole(type) && !clp_emitter_uses_cells(emitter))
        return arithmetic(emitter, function, terms);
    if (clp_emitter_uses_cells(emitter) && !function->bool_op)
        return clp_fail_argument("every number is a real here, so there is no %s", function->name);
    if (type == CLP_TERM_BOOL)
        return clp_emit(emitter, function->bool_op, type, terms, 2);
    return clp_fail_argument(
        "%s needs %s; write comparisons in parentheses, as in (a > 0) & (b > 0)", function->name,
        clp_emitter_uses_cells(emitter) ? "truth values" : "integers or booleans");
}

static clplace_status invert(clp_emitter *emitter, const clp_function *function, term *terms)
{
    const int type = common_type(emitter, terms, 1);
    if (type == CLP_TERM_BOOL)
        return clp_emit(emitter, function->bool_op, type, terms, 1);
    if (!clp_term_is_integer(type))
        return refuse_type(function, type);
    terms[1] = clp_term_constant(type, -1);
    return emit_as(emitter, function->integer_op, type, terms, 2);
}

static clplace_status where(clp_emitter *emitter, const clp_function *function, term *terms)
{
    (void)function;
    const int type = common_type(emitter, terms + 1, 2);
    CLP_TRY(clp_term_cast(emitter, &terms[0], CLP_TERM_BOOL));
    CLP_TRY(clp_term_cast(emitter, &terms[1], type));
    CLP_TRY(clp_term_cast(emitter, &terms[2], type));
    return clp_emit(emitter, clp_term_is_integer(type) ? CLP_INTEGER_WHERE : CLP_REAL_WHERE, type,
                    terms, 3);
}

static clplace_status cast(clp_emitter *emitter, const clp_function *function, term *terms)
{
    const int type = function->real_op;
    if (clp_emitter_uses_cells(emitter) && type != CLP_TERM_BOOL)
        return clp_fail_argument("every number is a real here, so there is no %s(); round with "
                                 "rint(), floor() or trunc()",
                                 function->name);
    const bool rounds = emitter->source->rules == CLP_RULES_SATURATE;
    if (terms[0].type == CLP_TERM_REAL_LITERAL && clp_term_is_integer(type))
        terms[0].constant = rounds ? rintl(terms[0].constant) : truncl(terms[0].constant);
    return clp_term_cast(emitter, terms, type);
}

static const clp_function functions[] = {
    {"add", 2, arithmetic, CLP_REAL_ADD, CLP_INTEGER_ADD, CLP_REAL_OR},
    {"subtract", 2, arithmetic, CLP_REAL_SUBTRACT, CLP_INTEGER_SUBTRACT, 0},
    {"multiply", 2, arithmetic, CLP_REAL_MULTIPLY, CLP_INTEGER_MULTIPLY, CLP_REAL_AND},
    {"divide", 2, divide, CLP_REAL_DIVIDE, 0, 0},
    {"true_divide", 2, divide, CLP_REAL_DIVIDE, 0, 0},
    {"floor_divide", 2, arithmetic, CLP_REAL_FLOOR_DIVIDE, CLP_INTEGER_FLOOR_DIVIDE, 0},
    {"remainder", 2, arithmetic, CLP_REAL_REMAINDER, CLP_INTEGER_REMAINDER, 0},
    {"mod", 2, arithmetic, CLP_REAL_REMAINDER, CLP_INTEGER_REMAINDER, 0},
    {"power", 2, power, CLP_REAL_POWER, CLP_INTEGER_POWER, 0},
    {"minimum", 2, arithmetic, CLP_REAL_MINIMUM, CLP_INTEGER_MINIMUM, CLP_REAL_AND},
    {"fmin", 2, arithmetic, CLP_REAL_FMIN, CLP_INTEGER_MINIMUM, CLP_REAL_AND},
    {"maximum", 2, arithmetic, CLP_REAL_MAXIMUM, CLP_INTEGER_MAXIMUM, CLP_REAL_OR},
    {"fmax", 2, arithmetic, CLP_REAL_FMAX, CLP_INTEGER_MAXIMUM, CLP_REAL_OR},
    {"negative", 1, plus_or_minus, CLP_REAL_NEGATIVE, 0, 0},
    {"positive", 1, plus_or_minus, 0, 0, 0},
    {"abs", 1, absolute, CLP_REAL_ABS, 0, 0},
    {"absolute", 1, absolute, CLP_REAL_ABS, 0, 0},
    {"sign", 1, sign, CLP_REAL_SIGN, 0, 0},
    {"square", 1, square, CLP_REAL_MULTIPLY, CLP_INTEGER_MULTIPLY, 0},
    {"floor", 1, rounding, CLP_REAL_FLOOR, 0, 0},
    {"ceil", 1, rounding, CLP_REAL_CEIL, 0, 0},
    {"trunc", 1, rounding, CLP_REAL_TRUNC, 0, 0},
    {"round", 1, round_whole, CLP_REAL_RINT, 0, 0},
    {"rint", 1, real_function, CLP_REAL_RINT, 0, 0},
    {"fabs", 1, real_function, CLP_REAL_ABS, 0, 0},
    {"sqrt", 1, real_function, CLP_REAL_SQRT, 0, 0},
    {"cbrt", 1, real_function, CLP_REAL_CBRT, 0, 0},
    {"exp", 1, real_function, CLP_REAL_EXP, 0, 0},
    {"exp2", 1, real_function, CLP_REAL_EXP2, 0, 0},
    {"expm1", 1, real_function, CLP_REAL_EXPM1, 0, 0},
    {"log", 1, real_function, CLP_REAL_LOG, 0, 0},
    {"log2", 1, real_function, CLP_REAL_LOG2, 0, 0},
    {"log10", 1, real_function, CLP_REAL_LOG10, 0, 0},
    {"log1p", 1, real_function, CLP_REAL_LOG1P, 0, 0},
    {"sin", 1, real_function, CLP_REAL_SIN, 0, 0},
    {"cos", 1, real_function, CLP_REAL_COS, 0, 0},
    {"tan", 1, real_function, CLP_REAL_TAN, 0, 0},
    {"arcsin", 1, real_function, CLP_REAL_ARCSIN, 0, 0},
    {"arccos", 1, real_function, CLP_REAL_ARCCOS, 0, 0},
    {"arctan", 1, real_function, CLP_REAL_ARCTAN, 0, 0},
    {"sinh", 1, real_function, CLP_REAL_SINH, 0, 0},
    {"cosh", 1, real_function, CLP_REAL_COSH, 0, 0},
    {"tanh", 1, real_function, CLP_REAL_TANH, 0, 0},
    {"arcsinh", 1, real_function, CLP_REAL_ARCSINH, 0, 0},
    {"arccosh", 1, real_function, CLP_REAL_ARCCOSH, 0, 0},
    {"arctanh", 1, real_function, CLP_REAL_ARCTANH, 0, 0},
    {"hypot", 2, real_function, CLP_REAL_HYPOT, 0, 0},
    {"arctan2", 2, real_function, CLP_REAL_ARCTAN2, 0, 0},
    {"copysign", 2, real_function, CLP_REAL_COPYSIGN, 0, 0},
    {"degrees", 1, convert_angle, true, 0, 0},
    {"rad2deg", 1, convert_angle, true, 0, 0},
    {"radians", 1, convert_angle, false, 0, 0},
    {"deg2rad", 1, convert_angle, false, 0, 0},
    {"less", 2, compare, CLP_REAL_LESS, CLP_INTEGER_LESS, 0},
    {"less_equal", 2, compare, CLP_REAL_LESS_EQUAL, CLP_INTEGER_LESS_EQUAL, 0},
    {"greater", 2, compare_swapped, CLP_REAL_LESS, CLP_INTEGER_LESS, 0},
    {"greater_equal", 2, compare_swapped, CLP_REAL_LESS_EQUAL, CLP_INTEGER_LESS_EQUAL, 0},
    {"equal", 2, compare, CLP_REAL_EQUAL, CLP_INTEGER_EQUAL, 0},
    {"not_equal", 2, compare, CLP_REAL_NOT_EQUAL, CLP_INTEGER_NOT_EQUAL, 0},
    {"isnan", 1, classify, CLP_REAL_IS_NAN, 0, 0},
    {"isinf", 1, classify, CLP_REAL_IS_INF, 0, 0},
    {"isfinite", 1, classify, CLP_REAL_IS_FINITE, 0, 0},
    {"logical_and", 2, logical, CLP_REAL_AND, 0, 0},
    {"bitwise_and", 2, bitwise, 0, CLP_INTEGER_AND, CLP_REAL_AND},
    {"logical_or", 2, logical, CLP_REAL_OR, 0, 0},
    {"bitwise_or", 2, bitwise, 0, CLP_INTEGER_OR, CLP_REAL_OR},
    {"logical_xor", 2, logical, CLP_REAL_XOR, 0, 0},
    {"bitwise_xor", 2, bitwise, 0, CLP_INTEGER_XOR, CLP_REAL_XOR},
    {"logical_not", 1, logical, CLP_REAL_NOT, 0, 0},
    {"invert", 1, invert, 0, CLP_INTEGER_XOR, CLP_REAL_NOT},
    {"left_shift", 2, bitwise, 0, CLP_INTEGER_SHIFT_LEFT, 0},
    {"right_shift", 2, bitwise, 0, CLP_INTEGER_SHIFT_RIGHT, 0},
    {"where", 3, where, 0, 0, 0},
    {"clip", 3, clip, 0, 0, 0},
    {"bool", 1, cast, CLP_TERM_BOOL, 0, 0},
    {"int8", 1, cast, CLPLACE_INT8, 0, 0},
    {"uint8", 1, cast, CLPLACE_UINT8, 0, 0},
    {"int16", 1, cast, CLPLACE_INT16, 0, 0},
    {"uint16", 1, cast, CLPLACE_UINT16, 0, 0},
    {"int32", 1, cast, CLPLACE_INT32, 0, 0},
    {"uint32", 1, cast, CLPLACE_UINT32, 0, 0},
    {"int64", 1, cast, CLPLACE_INT64, 0, 0},
    {"uint64", 1, cast, CLPLACE_UINT64, 0, 0},
    {"float32", 1, cast, CLPLACE_FLOAT32, 0, 0},
    {"float64", 1, cast, CLPLACE_FLOAT64, 0, 0},
};

const clp_function *clp_function_find(const char *name, size_t length)
{
    for (size_t i = 0; i < CLP_COUNT(functions); i++) {
        if (strncmp(functions[i].name, name, length) == 0 && !functions[i].name[length])
            return &functions[i];
    }
    return NULL;
}
