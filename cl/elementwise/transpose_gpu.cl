/*
 * The GPU's replacement for strided.cl when source and target are contiguous along different axes.
 * A square tile passes through local memory, so that items read along the source and write along
 * the target. Its rows have one cell of padding, which spreads a column over all banks.
 *
 * Required options: CPU_SCHEDULE (item.clh), which must be 0.
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/elementwise/walk.clh"

#define SIDE CLP_TRANSPOSED_SIDE

INLINE ulong read_element(__global const uchar *elements, long i, int size)
{
    return size == 1   ? elements[i]
           : size == 2 ? AS(const ushort, elements)[i]
           : size == 4 ? AS(const uint, elements)[i]
                       : AS(const ulong, elements)[i];
}

INLINE void write_element(__global uchar *elements, long i, int size, ulong value)
{
    if (size == 1)
        elements[i] = value;
    else if (size == 2)
        AS(ushort, elements)[i] = value;
    else if (size == 4)
        AS(uint, elements)[i] = value;
    else
        AS(ulong, elements)[i] = value;
}

__kernel void transpose(const clp_transposition job, const int size, __global const uchar *source,
                        __global uchar *target GUARD_PARAMETERS)
{
    __local ulong tile[SIDE][SIDE + 1];
    const long index = get_group_id(0);
    const run corner = run_at(&job.corners, index, index + 1);
    const long across = (job.columns + SIDE - 1) / SIDE, down = (job.rows + SIDE - 1) / SIDE;
    const int columns = min(job.columns - index % across * SIDE, (long)SIDE);
    const int rows = min(job.rows - index / across % down * SIDE, (long)SIDE);

    for (int i = ITEM; i < columns * SIDE; i += ITEMS) {
        const int row = i % SIDE, column = i / SIDE;
        const long from = corner.source + row * job.source_down + column * job.source_across;
        if (row < rows)
            tile[row][column] = read_element(source, from, size);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = ITEM; i < rows * SIDE; i += ITEMS) {
        const int row = i / SIDE, column = i % SIDE;
        const long to = corner.target + row * job.target_down + column * job.target_across;
        if (column < columns)
            write_element(target, to, size, tile[row][column]);
    }
    GUARD_LOOPS();
}
