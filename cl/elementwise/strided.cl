/*
 * Copies elements of 1, 2, 4 or 8 bytes from one layout to another, bit for bit. A work-item finds
 * where a run of elements lies in both layouts (walk.clh), and then steps along it.
 *
 * Required options: CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/elementwise/walk.clh"

INLINE void copy_run(run part, int size, __global const uchar *RESTRICT source,
                     __global uchar *RESTRICT target)
{
    for (int i = 0; i < part.length; i++) {
        const long from = part.source + i * part.source_step;
        const long to = part.target + i * part.target_step;
        if (size == 1)
            target[to] = source[from];
        else if (size == 2)
            AS(ushort, target)[to] = AS(const ushort, source)[from];
        else if (size == 4)
            AS(uint, target)[to] = AS(const uint, source)[from];
        else
            AS(ulong, target)[to] = AS(const ulong, source)[from];
    }
}

__kernel void strided(const clp_walk walk, const int size, __global const uchar *source,
                      __global uchar *target GUARD_PARAMETERS)
{
    const long end = GROUP_END(walk);
    for (long index = GROUP_START(walk) + ITEM; index < end;) {
        const run part = run_at(&walk, index, end);
        if (size == 1)
            copy_run(part, 1, source, target);
        else if (size == 2)
            copy_run(part, 2, source, target);
        else if (size == 4)
            copy_run(part, 4, source, target);
        else
            copy_run(part, 8, source, target);
        index += part.length * ITEMS;
    }
    GUARD_LOOPS();
}
