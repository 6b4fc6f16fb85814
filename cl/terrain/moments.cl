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

/*
 * `z` is a height minus the mean, and the fields from `spread` on are weighted sums. A stored part
 * without cells is all zeros, so that it adds nothing.
 */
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
    SUM_ROWS, /* It is all that a line needs of the next. */
    SUM_PLACES
};

INLINE int field_count(int kind)
{
    return kind == CLP_PART_LINE ? CLP_LINE_FIELDS : CLP_AREA_FIELDS;
}

INLINE moments_of_cells load_part(int kind, __global const cell *first, long width)
{
    if (kind == CLP_PART_CELL)
        return (moments_of_cells){LOAD(first), 1};
    moments_of_cells part = {LOAD(first),
                             LOAD(first + width),
                             LOAD(first + 2 * width),
                             LOAD(first + 3 * width),
                             LOAD(first + 4 * width),
                             LOAD(first + 5 * width),
                             LOAD(first + 6 * width)};
    if (kind == CLP_PART_AREA) {
        part.x = LOAD(first + 7 * width);
        part.xx = LOAD(first + 8 * width);
        part.xy = LOAD(first + 9 * width);
        part.xz = LOAD(first + 10 * width);
    }
    return part;
}

INLINE void store_part(const moments_of_cells *part, int kind, __global cell *first, long width)
{
    const words has_cells = part->weight > 0;
    STORE(has_cells ? part->pivot : (cells)0, first);
    STORE(has_cells ? part->weight : (cells)0, first + width);
    STORE(has_cells ? part->mean : (cells)0, first + 2 * width);
    STORE(has_cells ? part->spread : (cells)0, first + 3 * width);
    STORE(has_cells ? part->y : (cells)0, first + 4 * width);
    STORE(has_cells ? part->yy : (cells)0, first + 5 * width);
    STORE(has_cells ? part->yz : (cells)0, first + 6 * width);
    if (kind == CLP_PART_AREA) {
        STORE(has_cells ? part->x : (cells)0, first + 7 * width);
        STORE(has_cells ? part->xx : (cells)0, first + 8 * width);
        STORE(has_cells ? part->xy : (cells)0, first + 9 * width);
        STORE(has_cells ? part->xz : (cells)0, first + 10 * width);
    }
}

/* `gap` is the part's mean minus the window's, and `weight` has the tap's factor in it. */
INLINE void add_places(moments_of_cells *all, const moments_of_cells *part, int step, int kind,
                       tap offset, cells weight, cells gap)
{
    const cell down = offset.down, right = offset.right;
    cells y = weight * down, x = weight * right;
    if (kind != CLP_PART_CELL) {
        const cells own_y = offset.factor * part->y;
        y += own_y;
        all->yy += offset.factor * part->yy + own_y * down;
        all->yz += offset.factor * part->yz;
    }
    all->y += y;
    all->yy += y * down;
    all->yz += y * gap;
    if (step == SUM_ROWS)
        return;
    if (kind == CLP_PART_AREA) {
        const cells own_x = offset.factor * part->x;
        x += own_x;
        all->xx += offset.factor * part->xx + own_x * right;
        all->xy += offset.factor * part->xy + own_x * down;
        all->xz += offset.factor * part->xz;
    }
    all->x += x;
    all->xx += x * right;
    all->xy += y * right;
    all->xz += x * gap;
}

/* Adds a part whose lanes are all finite. The same sums in the same order give the same bits. */
INLINE void add_part(moments_of_cells *all, const moments_of_cells *part, int step, int kind,
                     tap offset)
{
    const bool is_cell = kind == CLP_PART_CELL;
    const cells weight = offset.factor * part->weight;
    const cells rise = is_cell ? part->pivot - all->pivot : part->pivot - all->pivot + part->mean;
    const cells gap = rise - all->mean;
    if (step == FIND_PIVOT) {
        all->pivot = IS_MISSING(all->pivot) && part->weight > 0 ? part->pivot : all->pivot;
    } else if (step == SUM_HEIGHTS) {
        all->weight += weight;
        all->mean += weight * rise;
    } else if (step == SUM_SPREAD) {
        all->spread += weight * gap * gap;
        if (!is_cell)
            all->spread += offset.factor * part->spread;
    } else {
        add_places(all, part, step, kind, offset, weight, gap);
    }
}

/* Adds the single cells to one vector of the block, and leaves out those that are missing. */
INLINE void add_valid_cells(const window *here, int step, int vector, moments_of_cells *all)
{
    const clp_moments_source *source = &here->job->sources[CLP_PART_CELL];
    __global const cell *plane = here->heights + here->plane * source->height * source->width;
    moments_of_cells sums = *all;
    for (int k = source->first_tap; k < source->end_tap; k++) {
        if (step == FIND_PIVOT && !ANY(IS_MISSING(sums.pivot)))
            break;
        const tap offset = here->taps[k];
        const cells height =
            load_or_miss(plane, source->width, source->height, here->y + offset.down,
                         here->x + vector * VECTOR + offset.right);
        const words is_valid = fabs(height) <= CELL_MAX;
        const moments_of_cells part = {is_valid ? height : (cells)0,
                                       is_valid ? (cells)1 : (cells)0};
        add_part(&sums, &part, step, CLP_PART_CELL, offset);
    }
    *all = sums;
}

INLINE bool lacks_a_pivot(const moments_of_cells *all)
{
    words lacks = 0;
    FOR_EACH_VECTOR (i)
        lacks |= IS_MISSING(all[i].pivot);
    return ANY(lacks);
}

/* Adds parts to the whole block. Stored ones have a block of padding, and no cells beyond that. */
INLINE void add_parts(const window *here, int step, int kind, moments_of_cells *all)
{
    const clp_moments_source source = here->job->sources[kind];
    const long top = here->y - source.top, left = here->x - source.left;
    const long pitch = kind == CLP_PART_CELL ? source.width : field_count(kind) * source.width;
    __global const cell *plane = (kind == CLP_PART_CELL   ? here->heights
                                  : kind == CLP_PART_LINE ? here->lines
                                                          : here->areas) +
                                 here->plane * source.height * pitch;
    moments_of_cells sums[BLOCK];
    FOR_EACH_VECTOR (i)
        sums[i] = all[i];
    for (int k = source.first_tap; k < source.end_tap; k++) {
        if (step == FIND_PIVOT && !lacks_a_pivot(sums))
            break;
        const tap offset = here->taps[k];
        const long y = top + offset.down, x = left + offset.right;
        if (kind != CLP_PART_CELL &&
            (y < 0 || y >= source.height || x < 0 || x + BLOCK * VECTOR > source.width))
            continue;
        FOR_EACH_VECTOR (i) {
            const moments_of_cells part =
                load_part(kind, plane + y * pitch + x + i * VECTOR, source.width);
            add_part(&sums[i], &part, step, kind, offset);
        }
    }
    FOR_EACH_VECTOR (i)
        all[i] = sums[i];
}

/* Sums the heights of the single cells without looking at each. Fails if one was not valid. */
INLINE bool add_all_cells(const window *here, moments_of_cells *all)
{
    const clp_moments_job *job = here->job;
    const clp_moments_source *source = &job->sources[CLP_PART_CELL];
    if (!CPU_SCHEDULE || source->end_tap == 0 || here->y < job->reach_up ||
        here->y + job->reach_down >= source->height || here->x < job->reach_aside ||
        here->x + BLOCK * VECTOR + job->reach_aside > source->width)
        return false;
    add_parts(here, SUM_HEIGHTS, CLP_PART_CELL, all);
    cells nothing = 0;
    FOR_EACH_VECTOR (i)
        nothing += all[i].mean - all[i].mean;
    if (!ANY(IS_MISSING(nothing)))
        return true;
    FOR_EACH_VECTOR (i)
        all[i].weight = all[i].mean = 0;
    return false;
}

/* Areas are never stored again, and so need only the steps that give a result. */
INLINE void add_window(const window *here, int step, bool has_all_cells, moments_of_cells *all)
{
    const clp_moments_source *sources = here->job->sources;
    if (has_all_cells && (step == SUM_SPREAD || step == SUM_ROWS)) {
        add_parts(here, step, CLP_PART_CELL, all);
    } else if (sources[CLP_PART_CELL].end_tap > 0 && !(has_all_cells && step == SUM_HEIGHTS)) {
        FOR_VECTORS (i)
            add_valid_cells(here, step, i, &all[i]);
    }
    if (sources[CLP_PART_LINE].end_tap > sources[CLP_PART_LINE].first_tap)
        add_parts(here, step, CLP_PART_LINE, all);
    if (step != FIND_PIVOT && step != SUM_ROWS)
        add_parts(here, step, CLP_PART_AREA, all);
}

/* Whether any cell of the block has a pivot, and a window of less than this weight. */
INLINE bool has_less_than(const moments_of_cells *all, cell weight)
{
    words has = 0;
    FOR_EACH_VECTOR (i)
        has |= all[i].weight < weight && !IS_MISSING(all[i].pivot);
    return ANY(has);
}

/* Fills in all but the pivots. Only a window that lacks cells needs their places. */
INLINE void gather(const window *here, cell least_whole, moments_of_cells *all)
{
    if (!has_less_than(all, INFINITY))
        return;
    const bool has_all_cells = add_all_cells(here, all);
    add_window(here, SUM_HEIGHTS, has_all_cells, all);
    FOR_EACH_VECTOR (i)
        all[i].mean = all[i].weight > 0 ? all[i].mean / all[i].weight : (cells)0;
    if (here->job->needs_spread)
        add_window(here, SUM_SPREAD, has_all_cells, all);
    if (here->job->gives == CLP_PART_LINE)
        add_window(here, SUM_ROWS, has_all_cells, all);
    else if (has_less_than(all, least_whole))
        add_window(here, SUM_PLACES, has_all_cells, all);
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

/* The pivot is the middle cell. */
INLINE cells result_of(const moments_of_cells *all, cells earlier, int gives,
                       const moments_factors *factors)
{
    const cells share = all->weight > 0 ? 1 / all->weight : (cells)0;
    cells relief = 0 - all->mean;
    if (ANY(all->weight < factors->least_whole))
        relief = all->weight < factors->least_whole ? relief + tilt_of(all, share) : relief;
    if (gives == CLP_GIVES_RELIEF)
        return relief * factors->scale;
    const cells deviation = relief / (sqrt(all->spread * share) + factors->millimetre);
    if (gives == CLP_GIVES_DEVIATION)
        return factors->scale < 0 ? -deviation : deviation;
    const cells largest = larger(fabs(deviation), earlier);
    return gives == CLP_GIVES_BRIGHTNESS ? 1 - exp(-factors->lightness * largest) : largest;
}

INLINE void do_block(const window *here, const moments_factors *factors, __global cell *target)
{
    const clp_moments_job *job = here->job;
    const long width = job->units.width, height = job->units.height;
    const long y = here->y - job->top, x = here->x - job->left;
    const long plane = here->plane * height * width;
    const bool gives_parts = job->gives < CLP_PART_KINDS;
    cells middle[BLOCK];
    FOR_EACH_VECTOR (i)
        middle[i] = MISSING;
    if (!gives_parts)
        load_block_or_miss(here->heights + plane, width, height, y, x, false, middle);
    moments_of_cells all[BLOCK];
    FOR_EACH_VECTOR (i)
        all[i] = (moments_of_cells){where_valid(middle[i], middle[i])};
    if (gives_parts)
        add_window(here, FIND_PIVOT, false, all);
    gather(here, factors->least_whole, all);
    if (gives_parts) {
        __global cell *first = target + (plane + y * width) * field_count(job->gives) + x;
        FOR_EACH_VECTOR (i)
            store_part(&all[i], job->gives, first + i * VECTOR, width);
        return;
    }
    FOR_EACH_VECTOR (i) {
        const long own = x + i * VECTOR;
        const cells earlier =
            job->has_earlier ? load_or_miss(target + plane, width, height, y, own) : (cells)0;
        store_at(where_valid(all[i].pivot, result_of(&all[i], earlier, job->gives, factors)),
                 target + plane + y * width, own, width);
    }
}

__kernel void moments(const clp_moments_job job, const moments_factors factors,
                      __global const tap *restrict taps, __global const cell *heights,
                      __global const cell *lines, __global const cell *areas,
                      __global cell *target GUARD_PARAMETERS)
{
    const work_unit unit = own_unit(&job.units);
    for (long first = unit.top; first < min(unit.top + job.row_step, unit.bottom); first++) {
        for (long y = first; y < unit.bottom; y += job.row_step) {
            for (long x = unit.left + ITEM * BLOCK * VECTOR; x < unit.right;
                 x += ITEMS * BLOCK * VECTOR) {
                const window here = {&job,  taps,       heights,     lines,
                                     areas, unit.plane, job.top + y, job.left + x};
                do_block(&here, &factors, target);
            }
        }
    }
    GUARD_LOOPS();
}
