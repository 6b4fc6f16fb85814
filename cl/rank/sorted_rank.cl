/*
 * Selects the cell of a given rank in a large window, after Weiss (2025, arXiv 2505.22938).
 *
 * A group sorts a tile once, which gives each cell an ordinal. A window keeps a pivot, and the
 * count of its cells whose ordinals are below that. When it moves by one cell, only its edges
 * change the count, and the new answer is found by walking from the pivot. Missing cells sort last.
 *
 *   METHOD      how windows move (rank_job.h): as in runs.clh, or in columns_cpu.clh
 *   PLACE_BITS  16 or 32: the size of an ordinal
 *   IS_DEEP     1 if columns have a window of several layers
 *   VECTOR      always 1
 *
 *   table:  chord..., edge..., rank..., map
 *   chord:  offset from the window's position, length
 *   edge:   the offsets of a cell that has just entered the window, and of one that has left it
 *   rank:   one for each number of valid cells from 0 on; -1 if the result is then missing
 *   map:    only for a GPU: a bit for each offset, set if the window has that cell
 *
 * Required options: METHOD, PLACE_BITS, IS_DEEP, CELL_BITS, VECTOR, CPU_SCHEDULE.
 * Optional: GUARDS_LOOPS.
 */
#include "cl/rank/sort.clh"

#if METHOD == CLP_RANK_RUNS
#include "cl/rank/runs.clh"
#else
#include "cl/rank/columns_cpu.clh"
#endif

__kernel void sorted_rank(const clp_rank_job job, const cell border, __global const cell *source,
                          __global cell *target, __global const int *table, __global uchar *scratch,
                          __local survey *reports, __local uint *counts GUARD_PARAMETERS)
{
    const long group = get_group_id(0);
    const long groups = get_num_groups(0);
    const long first = job.first_tile + group * job.tile_count / groups;
    /* A GPU's launch has a group for each tile. */
    const long count =
        CPU_SCHEDULE ? job.first_tile + (group + 1) * job.tile_count / groups - first : 1;
    for (long i = 0; i < count; i++) {
        tile t = find_tile(&job, first + i, target, table, scratch + group * job.scratch_bytes);
        load_tile(&job, &t, source, border);
        sort_tile(&t, job.digit_bits, reports, counts);
        select_tile(&job, &t);
    }
    GUARD_LOOPS();
}
