/*
 * The program that evaluate.cl interprets. Both compilers read this file.
 *
 * There are two banks of registers. Reals are cells, and include truth values: 1, 0, or NaN for
 * "unknown". Integers have 64 bits, and the host narrows them after each operation.
 */
#ifndef CLP_CL_INSTRUCTIONS_H
#define CLP_CL_INSTRUCTIONS_H

#include "cl/common/arguments.h"

enum {
    CLP_DO_NOTHING,

    /* These work on reals. SINGLE rounds a double to a float. */
    CLP_REAL_ADD,
    CLP_REAL_SUBTRACT,
    CLP_REAL_MULTIPLY,
    CLP_REAL_DIVIDE,
    CLP_REAL_HYPOT,
    CLP_REAL_MINIMUM,
    CLP_REAL_MAXIMUM,
    CLP_REAL_FMIN,
    CLP_REAL_FMAX,
    CLP_REAL_SMALL_POWER, /* b is a constant: see CLP_MOST_SMALL_EXPONENT. */
    CLP_REAL_COPYSIGN,
    CLP_REAL_NEGATIVE,
    CLP_REAL_ABS,
    CLP_REAL_SIGN,
    CLP_REAL_SQRT,
    CLP_REAL_FLOOR,
    CLP_REAL_CEIL,
    CLP_REAL_TRUNC,
    CLP_REAL_RINT,
    CLP_REAL_IS_NAN,
    CLP_REAL_IS_INF,
    CLP_REAL_IS_FINITE,
    CLP_REAL_LESS,
    CLP_REAL_LESS_EQUAL,
    CLP_REAL_EQUAL,
    CLP_REAL_NOT_EQUAL,
    CLP_REAL_AND,
    CLP_REAL_OR,
    CLP_REAL_XOR,
    CLP_REAL_NOT,
    CLP_REAL_WHERE,
    CLP_REAL_SINGLE,
    CLP_REAL_CONSTANT,

    /* These do too, and are only in a program that is built with FUNCTIONS. */
    CLP_FIRST_FUNCTION,
    CLP_REAL_FLOOR_DIVIDE = CLP_FIRST_FUNCTION,
    CLP_REAL_REMAINDER,
    CLP_REAL_POWER,
    CLP_REAL_FRACTIONAL_POWER, /* b is no whole number, and at most CLP_MOST_SMALL_EXPONENT. */
    CLP_REAL_ARCTAN2,
    CLP_REAL_CBRT,
    CLP_REAL_EXP,
    CLP_REAL_EXP2,
    CLP_REAL_EXPM1,
    CLP_REAL_LOG,
    CLP_REAL_LOG2,
    CLP_REAL_LOG10,
    CLP_REAL_LOG1P,
    CLP_REAL_SIN,
    CLP_REAL_COS,
    CLP_REAL_TAN,
    CLP_REAL_ARCSIN,
    CLP_REAL_ARCCOS,
    CLP_REAL_ARCTAN,
    CLP_REAL_SINH,
    CLP_REAL_COSH,
    CLP_REAL_TANH,
    CLP_REAL_ARCSINH,
    CLP_REAL_ARCCOSH,
    CLP_REAL_ARCTANH,

    /* These work on integers. NARROW brings one into the range of `type`. */
    CLP_FIRST_INTEGER,
    CLP_INTEGER_ADD = CLP_FIRST_INTEGER,
    CLP_INTEGER_SUBTRACT,
    CLP_INTEGER_MULTIPLY,
    CLP_INTEGER_FLOOR_DIVIDE,
    CLP_INTEGER_REMAINDER,
    CLP_INTEGER_POWER,
    CLP_INTEGER_MINIMUM,
    CLP_INTEGER_MAXIMUM,
    CLP_INTEGER_AND,
    CLP_INTEGER_OR,
    CLP_INTEGER_XOR,
    CLP_INTEGER_SHIFT_LEFT,
    CLP_INTEGER_SHIFT_RIGHT,
    CLP_INTEGER_NARROW,
    CLP_INTEGER_CONSTANT,

    /* These go from one bank to the other, or between a bank and a buffer of `type`. */
    CLP_FIRST_TRANSFER,
    CLP_INTEGER_LESS = CLP_FIRST_TRANSFER,
    CLP_INTEGER_LESS_EQUAL,
    CLP_INTEGER_EQUAL,
    CLP_INTEGER_NOT_EQUAL,
    CLP_INTEGER_WHERE,
    CLP_INTEGER_TO_REAL,
    CLP_REAL_TO_INTEGER,
    CLP_REAL_LOAD,
    CLP_INTEGER_LOAD,
    CLP_REAL_STORE,
    CLP_INTEGER_STORE
};

enum {
    CLP_A_IS_UNSIGNED = 1, /* The register's 64 bits are a uint64. */
    CLP_B_IS_UNSIGNED = 2,
    CLP_SATURATES = 4,
    CLP_KEEPS_MISSING = 8,  /* NaN gives NaN also where NumPy gives a number, as in nan < 0. */
    CLP_B_IS_CONSTANT = 16, /* `bits` holds b, for a real instruction from ADD to COPYSIGN. */
    CLP_BYPASSES_CACHE = 32 /* A store's buffer will have left the cache before it is read. */
};

/* A power with a multiple of a half up to this, of either sign, is made of products and a root. */
enum {
    CLP_MOST_SMALL_EXPONENT = 8
};

typedef struct clp_instruction {
    clp_field op;
    /* These are registers. But a load's `a` is an input, and a buffer's elements start at `c`. */
    clp_field target, a, b, c;
    clp_field type;
    clp_field flags;
    /*
     * They are a constant's. For a buffer that is not dense they give a place past the program's
     * end, which holds its step along each axis instead of an instruction. The last is 0 or 1.
     */
    clp_field bits;
} clp_instruction;

typedef struct clp_evaluation {
    clp_field count, per_unit, first_unit;
    clp_field block; /* A register holds so many elements. */
    clp_field instruction_count;
    clp_field rank;
    clp_field extent[CLP_MAX_OUTER_AXES + 1];
} clp_evaluation;

#endif
