/*
 * Random numbers from Philox4x32-10, as floats or doubles (REAL_BITS). Number i of a sequence comes
 * from block i / PER_BLOCK alone, so tiles and schedules cannot change it.
 *
 * Required options: REAL_BITS, and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#ifndef REAL_BITS
#error "missing option -DREAL_BITS"
#endif

#include "cl/elementwise/walk.clh"

/* A fused multiply-add would round differently from device to device. */
#pragma OPENCL FP_CONTRACT OFF

#if REAL_BITS == 32
typedef float real;
#define PER_BLOCK 4
#define FROM_FIELD(bits) as_float((int)(bits))
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#define PER_BLOCK 2
#define FROM_FIELD(bits) as_double(bits)
#endif

INLINE uint4 philox(ulong block, ulong stream, ulong seed)
{
    uint4 x = (uint4)((uint)block, (uint)(block >> 32), (uint)stream, (uint)(stream >> 32));
    uint2 key = (uint2)((uint)seed, (uint)(seed >> 32));
#pragma unroll
    for (int round = 0; round < 10; round++) {
        const ulong first = (ulong)x.s0 * 0xD2511F53U;
        const ulong second = (ulong)x.s2 * 0xCD9E8D57U;
        x = (uint4)((uint)(second >> 32) ^ x.s1 ^ key.s0, (uint)second,
                    (uint)(first >> 32) ^ x.s3 ^ key.s1, (uint)first);
        key += (uint2)(0x9E3779B9U, 0xBB67AE85U);
    }
    return x;
}

/* Turns a block's bits into numbers in [0, 1). Every step is exact. */
INLINE void to_fractions(uint4 x, real *numbers)
{
#if REAL_BITS == 32
    vstore4(convert_float4(x >> 8) * 0x1p-24f, 0, numbers);
#else
    numbers[0] = (upsample(x.s1, x.s0) >> 11) * 0x1p-53;
    numbers[1] = (upsample(x.s3, x.s2) >> 11) * 0x1p-53;
#endif
}

/* Applies the Box-Muller transform to each pair of numbers. */
INLINE void to_normal(real *numbers)
{
    for (int i = 0; i < PER_BLOCK; i += 2) {
        const real radius = sqrt(-2 * log(1 - numbers[i]));
        numbers[i] = radius * cospi(2 * numbers[i + 1]);
        numbers[i + 1] = radius * sinpi(2 * numbers[i + 1]);
    }
}

__kernel void random(const clp_random_job job, __global real *target GUARD_PARAMETERS)
{
    const long end = GROUP_END(job.walk);
    real numbers[PER_BLOCK];
    long held_block = -1;
    for (long index = GROUP_START(job.walk) + ITEM; index < end;) {
        const run part = run_at(&job.walk, index, end);
        for (int i = 0; i < part.length; i++) {
            const long place = part.source + i * part.source_step;
            if (place / PER_BLOCK != held_block) {
                held_block = place / PER_BLOCK;
                to_fractions(philox(held_block, job.stream, job.seed), numbers);
                if (job.is_normal)
                    to_normal(numbers);
            }
            const real scaled = FROM_FIELD(job.scale) * numbers[place % PER_BLOCK];
            target[part.target + i * part.target_step] =
                fmin(FROM_FIELD(job.shift) + scaled, FROM_FIELD(job.ceiling));
        }
        index += part.length * ITEMS;
    }
    GUARD_LOOPS();
}
