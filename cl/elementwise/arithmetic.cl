/*
 * Arithmetic and conversion on dense arrays. NUMBER_BITS picks what it computes in: 32 for floats,
 * 64 for doubles, 0 for exact integers.
 *
 * A work-item loads a block of each term, applies the operation, and stores the block. Each of the
 * three is a short loop that is chosen at run time, so one program serves every operation and every
 * mix of types, and the output may be one of the inputs.
 *
 * Required options: NUMBER_BITS, and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#ifndef NUMBER_BITS
#error "missing option -DNUMBER_BITS"
#endif

#include "cl/common/item.clh"
#include "cl/elementwise/element_jobs.h"

#if NUMBER_BITS
#include "cl/elementwise/number_real.clh"
#else
#include "cl/elementwise/number_integer.clh"
#endif

/* On a GPU, a block is indexed only by constants, so that it stays in registers. */
#if CPU_SCHEDULE
#define BLOCK 512
#define FOR_BLOCK(k, length) for (int k = 0; k < (length); k++)
#else
#define BLOCK 4
#define FOR_BLOCK(k, length) _Pragma("unroll") for (int k = 0; k < BLOCK; k++) if (k < (length))
#endif

/* Element k of a block is element `first + k * ITEMS` of an array. */
#define EACH(statement)                                                 \
    FOR_BLOCK (k, length) {                                             \
        __attribute__((unused)) const long i = first + (long)k * ITEMS; \
        statement;                                                      \
    }                                                                   \
    break

INLINE void load(clp_term term, __global const uchar *array, long first, int length,
                 number *RESTRICT block)
{
    switch (term.type) {
    case CLP_INT8:
        EACH(block[k] = FROM_SIGNED(AS(const char, array)[i]));
    case CLP_UINT8:
        EACH(block[k] = FROM_UNSIGNED(array[i]));
    case CLP_INT16:
        EACH(block[k] = FROM_SIGNED(AS(const short, array)[i]));
    case CLP_UINT16:
        EACH(block[k] = FROM_UNSIGNED(AS(const ushort, array)[i]));
    case CLP_INT32:
        EACH(block[k] = FROM_SIGNED(AS(const int, array)[i]));
    case CLP_UINT32:
        EACH(block[k] = FROM_UNSIGNED(AS(const uint, array)[i]));
    case CLP_INT64:
        EACH(block[k] = FROM_SIGNED(AS(const long, array)[i]));
    case CLP_UINT64:
        EACH(block[k] = FROM_UNSIGNED(AS(const ulong, array)[i]));
#if NUMBER_BITS
    case CLP_FLOAT32:
        EACH(block[k] = AS(const float, array)[i]);
    case CLP_FLOAT64:
        EACH(block[k] = from_float64(AS(const ulong, array)[i]));
#endif
    default:
        EACH(block[k] = FROM_TERM(term));
    }
}

/*
 * Mesa 25 with LLVM 19 never finishes compiling the rounding of floats straight to 8 or 16 bits. So
 * on a GPU they are rounded to an int within the type's range, which the store then narrows.
 */
#if CPU_SCHEDULE
#define NARROW(type) type
#else
#define NARROW(type) int
#endif

INLINE void store(int type, __global uchar *array, long first, int length,
                  const number *RESTRICT block)
{
    switch (type) {
    case CLP_INT8:
        EACH(AS(char, array)[i] = TO_INTEGER(NARROW(char), block[k], CHAR_MIN, CHAR_MAX));
    case CLP_UINT8:
        EACH(array[i] = TO_INTEGER(NARROW(uchar), block[k], 0, UCHAR_MAX));
    case CLP_INT16:
        EACH(AS(short, array)[i] = TO_INTEGER(NARROW(short), block[k], SHRT_MIN, SHRT_MAX));
    case CLP_UINT16:
        EACH(AS(ushort, array)[i] = TO_INTEGER(NARROW(ushort), block[k], 0, USHRT_MAX));
    case CLP_INT32:
        EACH(AS(int, array)[i] = TO_INTEGER(int, block[k], INT_MIN, INT_MAX));
    case CLP_UINT32:
        EACH(AS(uint, array)[i] = TO_INTEGER(uint, block[k], 0, UINT_MAX));
    case CLP_INT64:
        EACH(AS(long, array)[i] = TO_INTEGER(long, block[k], LONG_MIN, LONG_MAX));
    case CLP_UINT64:
        EACH(AS(ulong, array)[i] = TO_INTEGER(ulong, block[k], 0, ULONG_MAX));
#if NUMBER_BITS
    case CLP_FLOAT32:
        EACH(AS(float, array)[i] = block[k]);
    default:
        EACH(AS(number, array)[i] = block[k]);
#endif
    }
}

INLINE void combine(int op, int length, number *RESTRICT left, const number *RESTRICT right)
{
#pragma unroll
    for (int known = CLP_ADD; known <= CLP_DIVIDE_BY_INTEGER; known++) {
        if (known == op) {
            FOR_BLOCK (k, length)
                left[k] = apply(known, left[k], right[k]);
        }
    }
}

__kernel void arithmetic(const clp_arithmetic_job job, __global const uchar *left,
                         __global const uchar *right, __global uchar *target GUARD_PARAMETERS)
{
    number blocks[2][BLOCK];
    const long end = GROUP_END(job);
    for (long first = GROUP_START(job) + ITEM; first < end; first += BLOCK * ITEMS) {
        const int length = min((end - first + ITEMS - 1) / ITEMS, (long)BLOCK);
#if CPU_SCHEDULE
#pragma unroll 1
#else
#pragma unroll
#endif
        for (int side = 0; side < 2; side++)
            load(job.terms[side], side ? right : left, first, length, blocks[side]);
        combine(job.op, length, blocks[0], blocks[1]);
        store(job.output_type, target, first, length, blocks[0]);
    }
    GUARD_LOOPS();
}
