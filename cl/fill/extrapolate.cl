/*
 * Copies an array, and continues its ground into the holes, so that weights of both signs can
 * filter it. A missing cell within reach of a valid one gets the height of a plane through the
 * cells around the nearest of those. The deeper it lies in its hole, the wider they are spaced, so
 * the slope is measured on the scale over which it is carried, at a fixed cost.
 *
 * The first phase copies, and notes which work-items have met a hole. Only those take part in the
 * others, of which there is one for each axis.
 *
 * Required options: AXES (plane.clh), CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/fill/plane.clh"

/* A missing cell, and the nearest valid one. */
typedef struct {
    long origin; /* See sum_lattice(). */
    long place[AXES];
    int way[AXES];
    cell height;
    bool is_adjacent;
} anchor;

INLINE void find_anchor(const field *f, const clp_extrapolation_job *job, long index, cell distance,
                        anchor *found)
{
    found->origin = index;
    found->is_adjacent = true;
    FOR_AXES (i) {
        found->place[i] = index / job->axes[i].stride % job->axes[i].extent;
        found->way[i] = 0;
        found->origin -= found->place[i] * job->axes[i].stride;
    }
    for (int level = job->axis_count - 1; level >= 0; level--) {
        /* Mesa 22.3 does not unroll a loop around another, and crashes on an indexed argument. */
        clp_fill_axis axis = {0};
        long place = 0;
        FOR_AXES (i) {
            if (i == level) {
                axis = job->axes[i];
                place = found->place[i];
            }
        }
        const int step = trace_step(f, &axis, level, place, &index, &distance);
        FOR_AXES (i)
            found->way[i] = i == level ? step : found->way[i];
        found->is_adjacent &= abs(step) <= 1;
    }
    found->height = f->source[index];
}

/* The first lattice whose valid cells span every axis is used, or else the last one. */
INLINE cell extrapolated(const field *f, const clp_extrapolation_job *job, long index,
                         cell distance)
{
    anchor nearest;
    find_anchor(f, job, index, distance, &nearest);
    cell rise = 0;
    for (int attempt = !nearest.is_adjacent; attempt < CLP_LATTICE_COUNT; attempt++) {
        lattice grid;
        cell at[AXES];
        grid.radius = AXES > CLP_MOST_WIDE_AXES ? 1 : attempt + 1;
        FOR_AXES (i) {
            const int way = attempt > 0 ? nearest.way[i] : 0;
            grid.centre[i] = nearest.place[i] + way;
            grid.spacing[i] = attempt == 1 && way ? (abs(way) - 1) / CLP_WAY_IN_SPACINGS + 1 : 1;
            at[i] = (cell)-way / grid.spacing[i];
        }
        moments sums;
        sum_lattice(f, job, &grid, nearest.origin, nearest.height, &sums);
        if (solve_plane(&sums, at, &rise) == job->axis_count)
            break;
    }
    /* Beside an infinity the ground goes on level, since a NaN would make the hole grow. */
    const cell height = nearest.height + rise;
    return fabs(height) <= CELL_MAX ? height : nearest.height;
}

INLINE void fill_lanes(const field *f, const clp_extrapolation_job *job, long index,
                       cells distances, __global cell *target)
{
#if VECTOR == 1
    target[index] = extrapolated(f, job, index, distances);
#else
    cell lanes[VECTOR];
    STORE(distances, lanes);
    for (int i = 0; i < VECTOR; i++) {
        if (lanes[i] > 0 && lanes[i] < INFINITY)
            target[index + i] = extrapolated(f, job, index + i, lanes[i]);
    }
#endif
}

INLINE void search_at(const field *f, const clp_extrapolation_job *job, long row, long x,
                      words is_missing, __global cell *target)
{
    const int level = job->phase - 1;
    const cells distances = find_distances(f, &job->along, level, row, x, is_missing);
    if (job->phase < job->axis_count)
        store_in_row(distances, f->distances + level * f->count + row, x, f->width);
    else if (ANY((distances > 0) & (distances < (cell)INFINITY)))
        fill_lanes(f, job, row + x, distances, target);
}

__kernel void extrapolate(const clp_extrapolation_job job, __global const cell *source,
                          __global cell *target, __global cell *distances,
                          __global uchar *notes GUARD_PARAMETERS)
{
    field f;
    f.width = job.width;
    f.count = job.width * job.height;
    f.source = source;
    f.distances = distances;
    const long strips = (job.width + job.strip - 1) / job.strip;
    const long unit = job.first_unit + get_group_id(0);
    const long top = unit / strips * job.band, left = unit % strips * job.strip;
    const long end = min(top + job.band, job.height) * job.width;
    const long right = min(left + job.strip, job.width);
    __global uchar *has_hole = notes + unit * ITEMS + ITEM;
    if (job.phase == 0) {
        words missing = 0;
        for (long row = top * job.width; row < end; row += job.width) {
            for (long x = left + ITEM * VECTOR; x < right; x += ITEMS * VECTOR) {
                const cells own = load_in_row(source + row, x, job.width, 0);
                store_in_row(own, target + row, x, job.width);
                missing |= IS_MISSING(own);
            }
        }
        *has_hole = ANY(missing);
    } else if (*has_hole) {
        for (long row = top * job.width; row < end; row += job.width) {
            for (long x = left + ITEM * VECTOR; x < right; x += ITEMS * VECTOR) {
                const cells own = load_in_row(source + row, x, job.width, 0);
                if (ANY(IS_MISSING(own)))
                    search_at(&f, &job, row, x, IS_MISSING(own), target);
            }
        }
    }
    GUARD_LOOPS();
}
