/*
 * Summarises the valid cells in short runs, which the host merges. A block is one run for each lane
 * of each item, and the runs interleave, so that loads are contiguous and no barrier is needed.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/common/cell.clh"
#include "cl/reduction/statistics_job.h"

/* Cells past the end are missing. */
INLINE cells load_cells(__global const cell *source, long index, long count)
{
    if (index + VECTOR <= count)
        return LOAD(source + index);
#if VECTOR == 1
    return MISSING;
#else
    cell lanes[VECTOR];
    for (int i = 0; i < VECTOR; i++)
        lanes[i] = index + i < count ? source[index + i] : MISSING;
    return LOAD(lanes);
#endif
}

#define FOR_RUN(index, first)                                          \
    for (long index = (first), left = CLP_CELLS_PER_SUMMARY; left > 0; \
         left--, index += ITEMS * VECTOR)

/* The power of two at or below a magnitude, within the range where its inverse is normal too. */
INLINE cells power_below(cells magnitude)
{
    const cells bounded = clamp(magnitude, (cell)CELL_MIN, (cell)(CELL_MAX / 8));
    return as_cells(as_words(bounded) & as_words((cells)INFINITY));
}

INLINE void summarize(const clp_statistics_job *job, __global const cell *source, long first,
                      __global cell *summary)
{
    cells count = 0, lowest = INFINITY, highest = -INFINITY;
    FOR_RUN (index, first) {
        const cells value = load_cells(source, index, job->count);
        count += IS_MISSING(value) ? (cells)0 : (cells)1;
        lowest = value < lowest ? value : lowest;
        highest = value > highest ? value : highest;
    }
    /* From the point of the range that is nearest 0, no cell's magnitude grows. */
    const cells origin = lowest > 0 ? lowest : highest < 0 ? highest : (cells)0;
    const cells unit = power_below(fmax(highest - origin, origin - lowest));
    /* A GPU's quotient may be inexact. The inverse of a power of two has its exponent negated. */
    const cells inverse = as_cells(2 * as_words((cells)1) - as_words(unit));
    cells sum = 0, squares = 0;
    FOR_RUN (index, first) {
        const cells value = load_cells(source, index, job->count);
        sum += IS_MISSING(value) ? (cells)0 : (value - origin) * inverse;
    }
    const cells mean = sum / count;
    FOR_RUN (index, first) {
        const cells value = load_cells(source, index, job->count);
        const cells deviation = (value - origin) * inverse - mean;
        squares += IS_MISSING(value) ? (cells)0 : deviation * deviation;
    }
    STORE(count, summary + CLP_SUMMARY_COUNT * job->summaries);
    STORE(lowest, summary + CLP_SUMMARY_MINIMUM * job->summaries);
    STORE(highest, summary + CLP_SUMMARY_MAXIMUM * job->summaries);
    STORE(origin, summary + CLP_SUMMARY_ORIGIN * job->summaries);
    STORE(unit, summary + CLP_SUMMARY_UNIT * job->summaries);
    STORE(sum, summary + CLP_SUMMARY_SUM * job->summaries);
    STORE(squares, summary + CLP_SUMMARY_SQUARES * job->summaries);
}

__kernel void statistics(const clp_statistics_job job, __global const cell *restrict source,
                         __global cell *restrict summaries GUARD_PARAMETERS)
{
    const long start = (job.first_unit + get_group_id(0)) * job.summaries_per_unit;
    const long end = min(start + job.summaries_per_unit, job.summaries);
    for (long block = start; block < end; block += ITEMS * VECTOR)
        summarize(&job, source, block * CLP_CELLS_PER_SUMMARY + ITEM * VECTOR,
                  summaries + block + ITEM * VECTOR);
    GUARD_LOOPS();
}
