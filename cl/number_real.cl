/* Numbers for arithmetic.cl as floats or doubles. */

#if NUMBER_BITS == 32
typedef float number;
#define FROM_TERM(term) as_float((int)(term).bits)
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double number;
#define FROM_TERM(term) as_double((term).bits)
#endif

#define FROM_SIGNED(value) ((number)(value))
#define FROM_UNSIGNED(value) ((number)(value))

INLINE number from_float64(ulong bits)
{
#if NUMBER_BITS == 64
    return as_double(bits);
#else
    /* Rounds with integers, so that a device without doubles can take them in. */
    const int exponent = (int)(bits >> 52 & 0x7FF) - 1023 + 127;
    const ulong fraction = bits & ((1UL << 52) - 1);
    const ulong digits = fraction | 1UL << 52;
    const int dropped = min(29 + max(1 - exponent, 0), 63);
    const uint rounded = (digits + (1UL << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
    const uint finite = ((uint)max(exponent - 1, 0) << 23) + rounded;
    const bool is_nan = bits << 1 > 0x7FFUL << 53;
    const uint magnitude = is_nan ? 0x7FC00000 : exponent >= 255 ? 0x7F800000 : finite;
    return as_float((uint)(bits >> 63) << 31 | magnitude);
#endif
}

/* The cast takes only values within range. A limit that rounds does so outward, to a power of 2. */
#define TO_INTEGER(type, value, lowest, highest)       \
    ((value) >= (number)(highest)  ? (type)(highest)   \
     : (value) <= (number)(lowest) ? (type)(lowest)    \
     : (value) == (value)          ? (type)rint(value) \
                                   : (type)0)

/*
 * Operands far from 1 are scaled by a power of two, which changes no digit. Unlike the built-in
 * hypot(), this is vectorised, and keeps a NaN beside an infinity.
 */
INLINE number hypotenuse(number a, number b)
{
#if NUMBER_BITS == 32
    const number limit = 0x1p50f, step = 0x1p100f;
#else
    const number limit = 0x1p400, step = 0x1p700;
#endif
    const number size = fabs(a) + fabs(b);
    const number scale = size > limit ? 1 / step : size < 1 / limit ? step : 1;
    const number inverse = size > limit ? step : size < 1 / limit ? 1 / step : 1;
    const number first = (a * scale) * (a * scale);
    const number second = (b * scale) * (b * scale);
    return sqrt(first + second) * inverse;
}

INLINE number apply(int op, number a, number b)
{
    switch (op) {
    case CLP_ADD:
        return a + b;
    case CLP_SUBTRACT:
        return a - b;
    case CLP_MULTIPLY:
        return a * b;
    case CLP_DIVIDE:
        return a / b;
    case CLP_DIVIDE_BY_INTEGER:
        return b == 0 ? 0 : a / b;
    case CLP_MINIMUM:
        return a < b || a != a ? a : b;
    case CLP_MAXIMUM:
        return a > b || a != a ? a : b;
    case CLP_HYPOT:
        return hypotenuse(a, b);
    case CLP_ABS:
        return fabs(a);
    case CLP_SQRT:
        return sqrt(a);
    default:
        return a;
    }
}
