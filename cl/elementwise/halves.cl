/*
 * Converts dense arrays among float16, bfloat16 and float32. It works on their bits, so it needs no
 * extension, and subnormals, ties and NaN come out the same on every device.
 *
 * Required options: CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/common/item.clh"
#include "cl/elementwise/element_jobs.h"

#define FLOAT_INFINITY 0x7F800000U
#define HALF_INFINITY 0x7C00U
#define HALF_LEAST_NORMAL 0x400U
#define BIAS_GAP (127 - 15)
#define DIGIT_GAP (23 - 10)

/* Shifts right, and rounds to nearest with ties to even. */
INLINE uint shift_rounded(uint digits, int dropped)
{
    return (digits + (1U << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
}

INLINE uint from_float16(uint bits)
{
    const uint size = bits & 0x7FFF;
    const uint magnitude = size < HALF_LEAST_NORMAL ? as_uint((float)(int)size * 0x1p-24F)
                           : size < HALF_INFINITY   ? (size << DIGIT_GAP) + (BIAS_GAP << 23)
                                                    : size << DIGIT_GAP | FLOAT_INFINITY;
    return (bits & 0x8000) << 16 | magnitude;
}

INLINE uint to_float16(uint bits)
{
    const uint size = bits & INT_MAX;
    const uint fraction = size & 0x7FFFFF;
    const int exponent = (int)(size >> 23) - BIAS_GAP;
    const int dropped = min(DIGIT_GAP + max(1 - exponent, 0), 31);
    /* The leading digit, and any carry out of the fraction, add to the exponent. */
    const uint rounded =
        ((uint)max(exponent - 1, 0) << 10) + shift_rounded(fraction | 0x800000, dropped);
    const uint nan = 0x7E00 | fraction >> DIGIT_GAP;
    return (bits >> 16 & 0x8000) | (size > FLOAT_INFINITY ? nan : min(rounded, HALF_INFINITY));
}

INLINE uint to_bfloat16(uint bits)
{
    return (bits & INT_MAX) > FLOAT_INFINITY ? bits >> 16 | 0x40 : shift_rounded(bits, 16);
}

/* Widening is exact, so going through a float's bits rounds only once. */
INLINE uint load(int type, __global const uchar *array, long i)
{
    if (type == CLP_FLOAT32)
        return AS(const uint, array)[i];
    const uint bits = AS(const ushort, array)[i];
    return type == CLP_FLOAT16 ? from_float16(bits) : bits << 16;
}

INLINE void store(int type, __global uchar *array, long i, uint bits)
{
    if (type == CLP_FLOAT32)
        AS(uint, array)[i] = bits;
    else
        AS(ushort, array)[i] = type == CLP_FLOAT16 ? to_float16(bits) : to_bfloat16(bits);
}

/* With constant types, the compiler makes a loop of its own for each pair. */
INLINE void convert_if_asked(int from, int to, const clp_halves_job *job,
                             __global const uchar *source, __global uchar *target)
{
    if (from != job->source_type || to != job->target_type)
        return;
    const long end = GROUP_END(*job);
    for (long i = GROUP_START(*job) + ITEM; i < end; i += ITEMS)
        store(to, target, i, load(from, source, i));
}

__kernel void halves(const clp_halves_job job, __global const uchar *restrict source,
                     __global uchar *restrict target GUARD_PARAMETERS)
{
    convert_if_asked(CLP_FLOAT16, CLP_FLOAT32, &job, source, target);
    convert_if_asked(CLP_FLOAT16, CLP_BFLOAT16, &job, source, target);
    convert_if_asked(CLP_BFLOAT16, CLP_FLOAT32, &job, source, target);
    convert_if_asked(CLP_BFLOAT16, CLP_FLOAT16, &job, source, target);
    convert_if_asked(CLP_FLOAT32, CLP_FLOAT16, &job, source, target);
    convert_if_asked(CLP_FLOAT32, CLP_BFLOAT16, &job, source, target);
    GUARD_LOOPS();
}
