/*
 * A matrix times a vector. Each cell of the matrix is used once, so packing would only add traffic:
 * the matrix is read where it lies, in the order in which it is stored, CLP_MATVEC_ROWS rows side
 * by side. The host passes the vector as A's one row and the matrix as B.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/matmul/gemm.clh"

#if CPU_SCHEDULE
#include "cl/matmul/matvec_cpu.clh"
#else
#include "cl/matmul/matvec_gpu.clh"
#endif

#define RUNS CLP_MATVEC_ROWS

INLINE cell sum_of(cells vector)
{
    cell lanes[VECTOR], sum = 0;
    STORE(vector, lanes);
    FOR_UNROLLED (i, VECTOR, 1)
        sum += lanes[i];
    return sum;
}

/* Scratch has a row for each line, with a cell for each item. The padding avoids bank conflicts. */
#define PITCH (CPU_SCHEDULE ? 1 : ITEMS + CLP_MATVEC_PADDING)
#define PARTIAL_SUMS max(ITEMS / RUNS, 1)

INLINE cell add_up(__local const cell *row, int first, int end, int step)
{
    cell total = row[first];
    for (int i = first + step; i < end; i += step)
        total += row[i];
    return total;
}

/* Leaves each line's total in the first PARTIAL_SUMS cells of its row. */
INLINE void gather_sums(__local cell *scratch)
{
#if !CPU_SCHEDULE
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int share = ITEM; share < RUNS * PARTIAL_SUMS; share += ITEMS) {
        __local cell *row = scratch + share % RUNS * PITCH;
        row[share / RUNS] = add_up(row, share / RUNS, ITEMS, PARTIAL_SUMS);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

/* Computes an item's part of RUNS dot products. Lines beyond the last one repeat the last one. */
INLINE void dot_lines(__local cell *totals, const unit *work, int first)
{
    __global const cell *lines[RUNS];
    cells sums[RUNS];
    FOR_UNROLLED (i, RUNS, 1) {
        lines[i] = work->b.first + min(first + i, work->b.count - 1) * work->b.step;
        sums[i] = 0;
    }
    const long whole = work->depth / VECTOR * VECTOR;
    for (long k = ITEM * VECTOR; k < whole; k += ITEMS * VECTOR) {
        FOR_UNROLLED (i, RUNS, 1)
            sums[i] += LOAD(work->a.first + k) * LOAD(lines[i] + k);
    }
    FOR_UNROLLED (i, RUNS, 1) {
        cell total = sum_of(sums[i]);
        for (long k = whole + ITEM; k < work->depth; k += ITEMS)
            total += work->a.first[k] * lines[i][k];
        totals[i * PITCH] = total;
    }
}

/* Multiplies when the terms of each sum are contiguous in the matrix. */
INLINE void take_dots(const unit *work, __local cell *scratch)
{
    for (int first = 0; first < work->b.count; first += RUNS) {
        dot_lines(scratch + ITEM, work, first);
        gather_sums(scratch);
        for (int i = ITEM; i < min(work->b.count - first, RUNS); i += ITEMS)
            write_cell(work->c, first + i, add_up(scratch + i * PITCH, 0, PARTIAL_SUMS, 1));
#if !CPU_SCHEDULE
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
}

__kernel void matvec(GEMM_PARAMETERS GUARD_PARAMETERS)
{
    const unit work = FIND_UNIT();
    if (work.b.depth_step == 1)
        take_dots(&work, (__local cell *)scratch);
    else
        sum_rows(&work, (__local cell *)scratch);
    GUARD_LOOPS();
}
