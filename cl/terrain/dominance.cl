/*
 * Local dominance: the weighted mean of how far an observer's eyes are above the samples, in units
 * of the observer's height. A sample's factor is its weight, and `per_rise` turns a rise into those
 * units.
 *
 * Weights are whole numbers, so that those of missing samples come off their total exactly.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/terrain/samples.clh"

INLINE void add_sample(const block *here, tap sample, cell per_rise, cells *sums, words *lost)
{
    cells rises[BLOCK];
    if (sample_rises(here, sample, rises)) {
        FOR_EACH_VECTOR (i)
            lost[i] += IS_MISSING(rises[i]) ? (words)(word)sample.factor : (words)0;
    }
    FOR_EACH_VECTOR (i)
        sums[i] += sample.factor * larger(1 - rises[i] * per_rise, 0);
}

__kernel void dominance(const clp_samples_job job, __global const tap *restrict table,
                        __global const cell *restrict source, __global cell *restrict target,
                        const cell per_rise GUARD_PARAMETERS)
{
    const work_unit unit = own_unit(&job.units);
    FOR_EACH_BLOCK (unit, y, x) {
        block here = block_at(&job, source, unit.plane, y, x);
        cells sums[BLOCK];
        words lost[BLOCK];
        FOR_EACH_VECTOR (i) {
            sums[i] = 0;
            lost[i] = 0;
        }
        const int count = start_block(&here) ? job.count : 0;
        for (int k = 0; k < count; k++)
            add_sample(&here, table[k], per_rise, sums, lost);
        FOR_EACH_VECTOR (i) {
            const cells weight = PASTE(convert_, VECTOR_OF(CELL))((word)job.total_weight - lost[i]);
            sums[i] = weight > 0 ? sums[i] / weight : (cells)1;
        }
        store_block(&here, sums, target);
    }
    GUARD_LOOPS();
}
