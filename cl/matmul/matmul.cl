/*
 * Matrix products. Blocks of A and B are packed into local memory, which hides their layouts and
 * their ragged edges. Each item multiplies the blocks into a tile that it holds in registers.
 *
 *   ROWS, UNROLL  a tile's rows, and the vectors in each row
 *   DEPTH         the terms of the sum in a block
 *   ACROSS, DOWN  the items of a group, side by side and one below another; both are 1 on a CPU
 *   PACKED_ROWS   the rows of A that a CPU packs at a time
 *
 * Required options: ROWS, UNROLL, DEPTH, ACROSS, DOWN, PACKED_ROWS, CELL_BITS and VECTOR
 * (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#ifndef ROWS
#error "missing option -DROWS"
#endif
#ifndef UNROLL
#error "missing option -DUNROLL"
#endif
#ifndef DEPTH
#error "missing option -DDEPTH"
#endif
#ifndef ACROSS
#error "missing option -DACROSS"
#endif
#ifndef DOWN
#error "missing option -DDOWN"
#endif
#ifndef PACKED_ROWS
#error "missing option -DPACKED_ROWS"
#endif

#include "cl/matmul/tile.clh"

#if CPU_SCHEDULE
#include "cl/matmul/matmul_cpu.clh"
#else
#include "cl/matmul/matmul_gpu.clh"
#endif

__kernel __attribute__((reqd_work_group_size(ACROSS * DOWN, 1, 1))) void
matmul(GEMM_PARAMETERS GUARD_PARAMETERS)
{
    multiply(FIND_UNIT(), (__local cell *)scratch);
    GUARD_LOOPS();
}
