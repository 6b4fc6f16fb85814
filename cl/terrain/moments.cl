/*
 * Gathers the moments of a window's valid cells from those of its parts, and either stores them as
 * a part of larger windows, or compares the middle cell with the least-squares plane through them.
 * On a CPU, a short square or Gaussian needs no stored parts (short_windows_cpu.clh).
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/terrain/moments.clh"

#if CPU_SCHEDULE
#include "cl/terrain/short_windows_cpu.clh"
#endif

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

INLINE bool lacks_a_pivot(const moments_of_cells *all)
{
    words lacks = 0;
    FOR_EACH_VECTOR (i)
        lacks |= IS_MISSING(all[i].pivot);
    return ANY(lacks);
}

INLINE long pitch_of(const window *here, int kind)
{
    const long width = here->job->sources[kind].width;
    return kind == CLP_PART_CELL ? width : field_count(kind) * width;
}

INLINE __global const cell *plane_of(const window *here, int kind)
{
    return (kind == CLP_PART_CELL   ? here->heights
            : kind == CLP_PART_LINE ? here->lines
                                    : here->areas) +
           here->plane * here->job->sources[kind].height * pitch_of(here, kind);
}

/* On a GPU, adds the parts without testing their places, unless one may lie beyond its source. */
INLINE bool add_inner_parts(const window *here, int step, int kind, moments_of_cells *all)
{
    const clp_moments_source source = here->job->sources[kind];
    const long top = here->y - source.top, left = here->x - source.left,
               pitch = pitch_of(here, kind);
    if (CPU_SCHEDULE || step == FIND_PIVOT || top < source.reach_down ||
        top + source.reach_down >= source.height || left < source.reach_right ||
        left + source.reach_right >= source.width || !has_short_offsets(source.reach_down, pitch))
        return false;
    __global const cell *own = plane_of(here, kind) + top * pitch + left;
#pragma unroll 1
    for (int k = source.first_tap; k < (int)source.end_tap; k++) {
        const tap offset = here->taps[k];
        __global const cell *first = own + short_offset(offset, pitch);
        const moments_of_cells part = kind == CLP_PART_CELL ? part_if_valid(LOAD(first))
                                                            : load_part(kind, first, source.width);
        add_part(all, &part, step, kind, offset);
    }
    return true;
}

/* Adds parts to the whole block. Stored ones have a block of padding, and no cells beyond that. */
INLINE void add_parts(const window *here, int step, int kind, moments_of_cells *all)
{
    const clp_moments_source source = here->job->sources[kind];
    const long top = here->y - source.top, left = here->x - source.left;
    const long pitch = pitch_of(here, kind);
    __global const cell *plane = plane_of(here, kind);
    if (add_inner_parts(here, step, kind, all))
        return;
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
    } else if (sources[CLP_PART_CELL].end_tap > 0 && !(has_all_cells && step == SUM_HEIGHTS) &&
               !add_inner_parts(here, step, CLP_PART_CELL, all)) {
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
        take_mean(&all[i]);
    if (here->job->needs_spread)
        add_window(here, SUM_SPREAD, has_all_cells, all);
    if (here->job->gives == CLP_PART_LINE)
        add_window(here, SUM_ROWS, has_all_cells, all);
    else if (has_less_than(all, least_whole))
        add_window(here, SUM_PLACES, has_all_cells, all);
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
        const cells earlier = earlier_at(job, target + plane, y, own);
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
#if CPU_SCHEDULE
    if (job.is_short) {
        do_short_windows(&job, &factors, taps, heights, &unit, target);
        GUARD_LOOPS();
        return;
    }
#endif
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
