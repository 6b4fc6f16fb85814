/*
 * Finds the highest and the lowest tangent along each ray, and from them the sky-view factor under
 * two sets of weights and both opennesses.
 *
 * In the table, each ray has two entries whose factors are its weights in the two skies. The first
 * one's `down` counts the samples that follow. A sample's factor turns its rise into a tangent.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/terrain/arctangent.clh"
#include "cl/terrain/samples.clh"

#define WANTS(job, result) ((job)->wanted >> (result)&1)

typedef struct {
    cells hidden[BLOCK], other_hidden[BLOCK];
    angle_sum highest[BLOCK], lowest[BLOCK];
} horizon_sums;

/* A ray without a sample is level. */
INLINE cells level_if_unseen(cells tangent, cell unseen)
{
    return tangent == unseen ? (cells)0 : within(tangent, STEEPEST);
}

/* Fails if a sample is missing. The others have then been counted, which does no harm. */
INLINE bool scan_quickly(const block *here, __global const tap *samples, int count,
                         bool wants_lowest, cells *highest, cells *lowest)
{
    cells total = 0;
#pragma unroll 4
    for (int k = 0; k < count; k++) {
        const cells tangent = quick_rise(here, samples[k], &total) * samples[k].factor;
        *highest = larger(tangent, *highest);
        if (wants_lowest)
            *lowest = smaller(tangent, *lowest);
    }
    return !ANY(IS_MISSING(total));
}

INLINE void scan_ray(const block *here, __global const tap *samples, int count, bool has_all,
                     bool wants_lowest, cells *highest, cells *lowest)
{
    FOR_EACH_VECTOR (i) {
        highest[i] = -INFINITY;
        lowest[i] = INFINITY;
    }
    if (here->is_quick && scan_quickly(here, samples, count, wants_lowest, highest, lowest))
        return;
    for (int k = 0; k < count; k++) {
        const tap sample = samples[k];
        cells rises[BLOCK];
        if (has_all)
            plain_rises(here, sample, rises);
        else
            sample_rises(here, sample, rises);
        FOR_EACH_VECTOR (i) {
            highest[i] = larger(rises[i] * sample.factor, highest[i]);
            if (wants_lowest)
                lowest[i] = smaller(rises[i] * sample.factor, lowest[i]);
        }
    }
}

INLINE void add_ray(const clp_samples_job *job, const block *here, __global const tap *ray,
                    bool has_all, horizon_sums *sums)
{
    cells highest[BLOCK], lowest[BLOCK];
    if (WANTS(job, CLP_HORIZON_BELOW)) {
        scan_ray(here, ray + 2, ray->down, has_all, true, highest, lowest);
        FOR_EACH_VECTOR (i)
            add_angle(&sums->lowest[i], level_if_unseen(lowest[i], INFINITY));
    } else {
        scan_ray(here, ray + 2, ray->down, has_all, false, highest, lowest);
    }
    if (WANTS(job, CLP_HORIZON_ABOVE)) {
        FOR_EACH_VECTOR (i)
            add_angle(&sums->highest[i], level_if_unseen(highest[i], -INFINITY));
    }
    if (WANTS(job, CLP_HORIZON_SKY)) {
        FOR_EACH_VECTOR (i) {
            const cells tangent = smaller(larger(highest[i], 0), STEEPEST);
            const cells sine = tangent / sqrt(1 + tangent * tangent);
            sums->hidden[i] += sine * ray[0].factor;
            sums->other_hidden[i] += sine * ray[1].factor;
        }
    }
}

INLINE void add_rays(const clp_samples_job *job, const block *here, __global const tap *ray,
                     bool has_all, horizon_sums *sums)
{
    for (int left = job->count; left > 0; left--, ray += 2 + ray->down)
        add_ray(job, here, ray, has_all, sums);
}

INLINE void store_openness(const block *here, const angle_sum *sums, cell factor,
                           __global cell *target)
{
    cells openness[BLOCK];
    FOR_EACH_VECTOR (i)
        openness[i] = 90 + radians_of(&sums[i]) * factor;
    store_block(here, openness, target);
}

__kernel void horizon(const clp_samples_job job, __global const tap *restrict table,
                      __global const cell *restrict source, __global cell *sky,
                      __global cell *other_sky, __global cell *above,
                      __global cell *below GUARD_PARAMETERS)
{
    const work_unit unit = own_unit(&job.units);
    const cell mean_degrees = DEGREES_IN_A_RADIAN / (int)job.count;
    seen_rows seen = {0, -1};
    FOR_EACH_BLOCK (unit, y, x) {
        block here = block_at(&job, source, unit.plane, y, x);
        horizon_sums sums;
        FOR_EACH_VECTOR (i) {
            sums.hidden[i] = sums.other_hidden[i] = 0;
            sums.highest[i].tangent = sums.highest[i].half_turns = 0;
            sums.lowest[i].tangent = sums.lowest[i].half_turns = 0;
        }
        const bool has_valid = start_block(&here);
        if (has_all_samples(&job, &here, &unit, &seen))
            add_rays(&job, &here, table, true, &sums);
        else if (has_valid)
            add_rays(&job, &here, table, false, &sums);
        FOR_EACH_VECTOR (i) {
            sums.hidden[i] = larger(1 - sums.hidden[i], 0);
            sums.other_hidden[i] = larger(1 - sums.other_hidden[i], 0);
        }
        if (WANTS(&job, CLP_HORIZON_SKY))
            store_block(&here, sums.hidden, sky);
        if (WANTS(&job, CLP_HORIZON_OTHER_SKY))
            store_block(&here, sums.other_hidden, other_sky);
        if (WANTS(&job, CLP_HORIZON_ABOVE))
            store_openness(&here, sums.highest, -mean_degrees, above);
        if (WANTS(&job, CLP_HORIZON_BELOW))
            store_openness(&here, sums.lowest, mean_degrees, below);
    }
    GUARD_LOOPS();
}
