/*
 * Gathers the moments of a window's valid cells from those of its parts, and either stores them as
 * a part of larger windows, or compares the middle cell with the least-squares plane through them.
 *
 * Heights are kept relative to a pivot, which is a cell of the window, so altitude costs no
 * accuracy. Nothing is ever subtracted from a sum, so a cell outside the window leaves no trace.
 * Places count from the cell to which the moments belong. A tap's factor is its part's weight.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/terrain/units.clh"

/* This is added to the variances of the places, so that cells in one line still give a plane. */
#define RIDGE ((cell)1 / 1000)

/* `z` is a height minus the mean. The fields from `spread` on are weighted sums. */
typedef struct {
    cells pivot, weight, mean;
    cells spread; /* It sums z * z. */
    cells y, yy, yz;
    cells x, xx, xy, xz; /* These are 0 in a line. */
} moments_of_cells;

typedef struct {
    cell scale;       /* It turns a rise into the unit of the input's heights. */
    cell millimetre;  /* It is in the unit of a rise. */
    cell least_whole; /* A window of this weight has no missing cell. */
    cell lightness;
} moments_factors;

typedef struct {
    const clp_moments_job *job;
    __global const tap *taps;
    __global const cell *heights, *lines, *areas;
    long plane, y, x; /* The place counts from the tile's first cell. */
} window;

/* The taps are gone through once for each of these, since each needs the results before it. */
enum {
    FIND_PIVOT,
    SUM_HEIGHTS,
    SUM_SPREAD,
    SUM_PLACES
};

INLINE int field_count(int kind)
{
    return kind == CLP_PART_LINE ? CLP_LINE_FIELDS : CLP_AREA_FIELDS;
}

/* Returns false if the part lies outside its source. Stored parts have a vector of padding. */
INLINE bool load_part(const window *here, int kind, tap offset, moments_of_cells *part)
{
    const clp_moments_source *source = &here->job->sources[kind];
    const long width = source->width, height = source->height;
    const long y = here->y + offset.down - source->top, x = here->x + offset.right - source->left;
    *part = (moments_of_cells){0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    if (kind == CLP_PART_CELL) {
        part->pivot =
            load_or_miss(here->heights + here->plane * height * width, width, height, y, x);
        part->weight = part->pivot - part->pivot == 0 ? (cells)1 : (cells)0;
        return true;
    }
    if (y < 0 || y >= height || x < 0 || x + VECTOR > width)
        return false;
    __global const cell *first = (kind == CLP_PART_LINE ? here->lines : here->areas) +
                                 (here->plane * height + y) * field_count(kind) * width + x;
    part->pivot = LOAD(first);
    part->weight = LOAD(first + width);
    part->mean = LOAD(first + 2 * width);
    part->y = LOAD(first + 3 * width);
    part->yy = LOAD(first + 4 * width);
    part->yz = LOAD(first + 5 * width);
    if (kind == CLP_PART_AREA) {
        part->x = LOAD(first + 7 * width);
        part->xx = LOAD(first + 8 * width);
        part->xy = LOAD(first + 9 * width);
        part->xz = LOAD(first + 10 * width);
    }
    if (here->job->needs_spread)
        part->spread = LOAD(first + 6 * width);
    return true;
}

INLINE void store_part(const moments_of_cells *part, const clp_moments_job *job,
                       __global cell *first)
{
    const long width = job->units.width;
    STORE(part->pivot, first);
    STORE(part->weight, first + width);
    STORE(part->mean, first + 2 * width);
    STORE(part->y, first + 3 * width);
    STORE(part->yy, first + 4 * width);
    STORE(part->yz, first + 5 * width);
    if (job->needs_spread)
        STORE(part->spread, first + 6 * width);
    if (job->gives == CLP_PART_AREA) {
        STORE(part->x, first + 7 * width);
        STORE(part->xx, first + 8 * width);
        STORE(part->xy, first + 9 * width);
        STORE(part->xz, first + 10 * width);
    }
}

/* `gap` is the part's mean minus the window's, and `weight` has the tap's factor in it. */
INLINE void add_places(moments_of_cells *all, const moments_of_cells *part, int kind, tap offset,
                       cells weight, cells gap)
{
    const cell down = offset.down, right = offset.right;
    cells y = weight * down, x = weight * right;
    if (kind != CLP_PART_CELL) {
        const cells own_y = offset.factor * part->y;
        y += own_y;
        all->yy += offset.factor * part->yy + own_y * down;
        all->yz += offset.factor * part->yz;
    }
    if (kind == CLP_PART_AREA) {
        const cells own_x = offset.factor * part->x;
        x += own_x;
        all->xx += offset.factor * part->xx + own_x * right;
        all->xy += offset.factor * part->xy + own_x * down;
        all->xz += offset.factor * part->xz;
    }
    all->y += y;
    all->yy += y * down;
    all->yz += y * gap;
    all->x += x;
    all->xx += x * right;
    all->xy += y * right;
    all->xz += x * gap;
}

INLINE void add_parts(const window *here, int step, int kind, moments_of_cells *all)
{
    const clp_moments_source *source = &here->job->sources[kind];
    for (int k = source->first_tap; k < source->end_tap; k++) {
        if (step == FIND_PIVOT && !ANY(IS_MISSING(all->pivot)))
            return;
        const tap offset = here->taps[k];
        moments_of_cells part;
        if (!load_part(here, kind, offset, &part))
            continue;
        const cells weight = offset.factor * part.weight;
        const cells rise =
            kind == CLP_PART_CELL ? part.pivot - all->pivot : part.pivot - all->pivot + part.mean;
        const cells gap =
            part.weight > 0 ? (step == SUM_HEIGHTS ? rise : rise - all->mean) : (cells)0;
        if (step == FIND_PIVOT) {
            all->pivot = IS_MISSING(all->pivot) && part.weight > 0 ? part.pivot : all->pivot;
        } else if (step == SUM_HEIGHTS) {
            all->weight += weight;
            all->mean += weight * gap;
        } else if (step == SUM_SPREAD) {
            all->spread += offset.factor * part.spread + weight * gap * gap;
        } else {
            add_places(all, &part, kind, offset, weight, gap);
        }
    }
}

INLINE void add_window(const window *here, int step, moments_of_cells *all)
{
    add_parts(here, step, CLP_PART_CELL, all);
    add_parts(here, step, CLP_PART_LINE, all);
    add_parts(here, step, CLP_PART_AREA, all);
}

/*
 * How much higher the plane is at the valid cells' centre than at the window's. Eliminating one
 * slope, unlike a determinant, stays accurate when those cells lie in a line.
 */
INLINE cells tilt_of(const moments_of_cells *all, cells share)
{
    const cells x = all->x * share, y = all->y * share;
    const cells across = larger(all->xx * share - x * x, 0) + RIDGE;
    const cells both = all->xy * share - x * y;
    const cells lean = both / across;
    const cells down = larger(all->yy * share - y * y - lean * both, 0) + RIDGE;
    return share * (all->xz / across * x + (all->yz - lean * all->xz) / down * (y - lean * x));
}

/* Fills in all but the pivot. Returns the inverse of the weight, or 0 for an empty window. */
INLINE cells gather(const window *here, cell least_whole, moments_of_cells *all)
{
    if (!ANY(!IS_MISSING(all->pivot)))
        return 0;
    add_window(here, SUM_HEIGHTS, all);
    const cells share = all->weight > 0 ? 1 / all->weight : (cells)0;
    all->mean *= share;
    if (here->job->needs_spread)
        add_window(here, SUM_SPREAD, all);
    if (ANY(all->weight < least_whole && !IS_MISSING(all->pivot)))
        add_window(here, SUM_PLACES, all);
    return share;
}

/* The pivot is the middle cell. */
INLINE cells result_of(const moments_of_cells *all, cells share, cells earlier,
                       const clp_moments_job *job, const moments_factors *factors)
{
    const cells relief =
        (all->weight < factors->least_whole ? tilt_of(all, share) : (cells)0) - all->mean;
    if (job->gives == CLP_GIVES_RELIEF)
        return relief * factors->scale;
    const cells deviation = relief / (sqrt(all->spread * share) + factors->millimetre);
    if (job->gives == CLP_GIVES_DEVIATION)
        return factors->scale < 0 ? -deviation : deviation;
    const cells largest = larger(fabs(deviation), earlier);
    return job->gives == CLP_GIVES_BRIGHTNESS ? 1 - exp(-factors->lightness * largest) : largest;
}

__kernel void moments(const clp_moments_job job, const moments_factors factors,
                      __global const tap *restrict taps, __global const cell *heights,
                      __global const cell *lines, __global const cell *areas,
                      __global cell *target GUARD_PARAMETERS)
{
    const clp_terrain_units *size = &job.units;
    const work_unit unit = own_unit(size);
    const bool gives_part = job.gives < CLP_PART_KINDS;
    const long plane = unit.plane * size->height * size->width;
    for (long y = unit.top; y < unit.bottom; y++) {
        for (long x = unit.left + ITEM * VECTOR; x < unit.right; x += ITEMS * VECTOR) {
            const window here = {&job,  taps,       heights,     lines,
                                 areas, unit.plane, job.top + y, job.left + x};
            moments_of_cells all = {MISSING, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
            if (gives_part) {
                add_window(&here, FIND_PIVOT, &all);
            } else {
                const cells middle = load_at(heights + plane, size, y, x, false);
                all.pivot = where_valid(middle, middle);
            }
            const cells share = gather(&here, factors.least_whole, &all);
            if (gives_part) {
                store_part(&all, &job,
                           target + (plane + y * size->width) * field_count(job.gives) + x);
                continue;
            }
            const cells earlier =
                job.has_earlier ? load_at(target + plane, size, y, x, false) : (cells)0;
            store_at(where_valid(all.pivot, result_of(&all, share, earlier, &job, &factors)),
                     target + plane + y * size->width, x, size->width);
        }
    }
    GUARD_LOOPS();
}
