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

INLINE void add_rise(cells *sum, cells rise, cell weight, cell per_rise)
{
    *sum += weight * larger(1 - rise * per_rise, 0);
}

/* Fails, and adds nothing, if one of the samples is missing. */
INLINE bool add_quickly(const block *here, __global const tap *samples, int count, cell per_rise,
                        cells *sum)
{
    cells total = 0, added = *sum;
#pragma unroll 4
    for (int k = 0; k < count; k++)
        add_rise(&added, quick_rise(here, samples[k], &total), samples[k].factor, per_rise);
    if (ANY(IS_MISSING(total)))
        return false;
    *sum = added;
    return true;
}

INLINE void add_sample(const block *here, tap sample, cell per_rise, cells *sums, words *lost)
{
    cells rises[BLOCK];
    if (sample_rises(here, sample, rises)) {
        FOR_EACH_VECTOR (i)
            lost[i] += IS_MISSING(rises[i]) ? (words)(word)sample.factor : (words)0;
    }
    FOR_EACH_VECTOR (i)
        add_rise(&sums[i], rises[i], sample.factor, per_rise);
}

INLINE void add_samples(const block *here, __global const tap *samples, int count, cell per_rise,
                        cells *sums, words *lost)
{
    /* A hole sends only the samples of its batch the slow way. */
    const int batch = CPU_SCHEDULE ? count : 16;
    for (int first = 0; first < count; first += batch) {
        const int end = min(first + batch, count);
        if (here->is_quick && add_quickly(here, samples + first, end - first, per_rise, sums))
            continue;
        for (int k = first; k < end; k++)
            add_sample(here, samples[k], per_rise, sums, lost);
    }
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
        if (start_block(&here))
            add_samples(&here, table, job.count, per_rise, sums, lost);
        FOR_EACH_VECTOR (i) {
            const cells weight = PASTE(convert_, VECTOR_OF(CELL))((word)job.total_weight - lost[i]);
            sums[i] = weight > 0 ? sums[i] / weight : (cells)1;
        }
        store_block(&here, sums, target);
    }
    GUARD_LOOPS();
}
