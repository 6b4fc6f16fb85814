/*
 * What the filter kernels share: a work-group marches down a strip of columns.
 *
 * It loads each input row of the strip, with its halo, into a line of scratch. Borders are resolved
 * there, so no inner loop has a branch. The kernel filters the line into a ring of rows, from which
 * output rows come. The array is read once and written once.
 *
 * A group of several items loads LINES rows at a time, so that each item has that many loads in
 * flight and the rows share their barriers.
 *
 * Scratch is local memory, or with SPILLS a slice of a buffer, for windows too large for that.
 */
#include "fold.cl"

#include "access.cl"
#include "kept.cl"

#if SPILLS
#define SCRATCH __global
#define SCRATCH_FENCE CLK_GLOBAL_MEM_FENCE
#else
#define SCRATCH __local
#define SCRATCH_FENCE CLK_LOCAL_MEM_FENCE
#endif

/* All items of a group read the same entry of a table, which is what constant memory is for. */
#if CONSTANT_TABLE
#define TABLE __constant
#else
#define TABLE __global const
#endif

/* PoCL generates a kernel's code three times over, but that of a function which it calls once. */
#if IS_NATIVE && LONE_ITEM
#define KERNEL_BODY OUTLINED
#define BODY_RESTRICT restrict
#else
#define KERNEL_BODY INLINE
/* Inlined, a restrict parameter leaves an intrinsic behind that Oclgrind cannot run. */
#define BODY_RESTRICT
#endif

/* A pass that converts to integers may have to count the results that it clips: see results.cl. */
#if COUNTS_CLIPPED
typedef struct {
    clp_kept_box kept;
    ulong count;
} clipping;
#define CLIP_PARAMETERS , const clp_kept_box kept, __global uint *clipped
#define CLIP_BEGIN() clipping own = {kept, 0}, *const clips = &own
#define CLIP_END() add_to_counter(clipped, own.count)
#else
typedef void clipping;
#define CLIP_PARAMETERS
#define CLIP_BEGIN() clipping *const clips = 0
#define CLIP_END()
#endif

/* Every filter kernel has these parameters. `table` holds its weights or chords. */
#define MARCH_PARAMETERS(table_type, qualifier)                                   \
    const clp_pass pass, const cell border, const cell scale, const cell divisor, \
        __global const source_element *source, __global target_element *target,   \
        __global const source_element *original, __global const cell *dividend,   \
        TABLE table_type *qualifier table, SCRATCH term *scratch

/* Defines a kernel that runs the block which follows. That block starts with MARCH_BEGIN(). */
#define MARCH_KERNEL(name, table_type)                                                          \
    KERNEL_BODY void name##_unit(long group, clipping *clips,                                   \
                                 MARCH_PARAMETERS(table_type, BODY_RESTRICT));                  \
    __kernel void name(MARCH_PARAMETERS(table_type, restrict) CLIP_PARAMETERS GUARD_PARAMETERS) \
    {                                                                                           \
        CLIP_BEGIN();                                                                           \
        name##_unit(get_group_id(0), clips, pass, border, scale, divisor, source, target,       \
                    original, dividend, table, scratch);                                        \
        CLIP_END();                                                                             \
        GUARD_LOOPS();                                                                          \
    }                                                                                           \
    KERNEL_BODY void name##_unit(long group, clipping *clips,                                   \
                                 MARCH_PARAMETERS(table_type, BODY_RESTRICT))

#define MARCH_BEGIN()                                                                     \
    march_begin(group, clips, &pass, (constants){border, scale, divisor}, source, target, \
                original, dividend, scratch)

/* An item's share of `count` columns, `vectors` vectors at a time. */
#define FOR_COLUMNS(x, count, vectors) \
    for (int x = ITEM * VECTOR * (vectors); x < (count); x += ITEMS * VECTOR * (vectors))

#define FOR_VECTORS(u, count) _Pragma("unroll") for (int u = 0; u < UNROLL; u++) if (u < (count))

/* The numbers that a pass needs in its own cell type. */
typedef struct {
    cell border;  /* beyond the edge in mode constant */
    cell scale;   /* a power of two that keeps a window's sum from overflowing */
    cell divisor; /* turns the sum into the result */
    cell source_nodata, target_nodata;
} constants;

typedef struct {
    clp_pass_axis x, y;
    constants numbers;
    int take, pivot;
    bool is_maximum, is_mean, divides_target, keeps_holes, bypasses_cache;

    long plane, left, top; /* the unit's place */
    int columns, rows;     /* and size */
    __global const source_element *source;
    __global target_element *target;         /* at the unit's first cell */
    __global const source_element *original; /* likewise */
    __global const cell *dividend;           /* likewise */
    long first_cell;
    clipping *clips;

    SCRATCH term *lines; /* LINES of them, each with its levels */
    SCRATCH term *line;  /* the present one */
    SCRATCH term *ring;
    int line_pitch, line_spacing;
    long ring_pitch;
    long part_pitch; /* between the parts of a term that has several */
} march;

INLINE void synchronise(void)
{
#if !LONE_ITEM
    barrier(SCRATCH_FENCE);
#endif
}

#if FOLD == SPREADS
#define PARTS 4

INLINE terms peek(const march *m, SCRATCH const term *place)
{
    return (terms){LOAD(place), LOAD(place + m->part_pitch), LOAD(place + 2 * m->part_pitch),
                   LOAD(place + 3 * m->part_pitch)};
}

INLINE void poke(const march *m, SCRATCH term *place, terms value)
{
    STORE(value.count, place);
    STORE(value.pivot, place + m->part_pitch);
    STORE(value.mean, place + 2 * m->part_pitch);
    STORE(value.deviation, place + 3 * m->part_pitch);
}
#else
#define PARTS 1

INLINE terms peek(const march *m, SCRATCH const term *place)
{
    return LOAD(place);
}

INLINE void poke(const march *m, SCRATCH term *place, terms value)
{
    STORE(value, place);
}
#endif

INLINE void clear(const march *m, SCRATCH term *row, int count)
{
    FOR_COLUMNS (x, count, 1)
        poke(m, row + x, NOTHING);
}

INLINE march march_begin(long group, clipping *clips, const clp_pass *pass, constants numbers,
                         __global const source_element *source, __global target_element *target,
                         __global const source_element *original, __global const cell *dividend,
                         SCRATCH term *scratch)
{
    const long strips = (pass->x.extent + pass->strip - 1) / pass->strip;
    const long bands = (pass->y.extent + pass->band - 1) / pass->band;
    const long unit = pass->first_unit + group;

    march m;
    m.x = pass->x;
    m.y = pass->y;
    m.numbers = numbers;
#if CONVERTS
    m.numbers.source_nodata = as_float((int)pass->source_nodata);
    m.numbers.target_nodata = as_float((int)pass->target_nodata);
#endif
    m.take = pass->take;
    m.pivot = pass->pivot;
    m.is_maximum = pass->is_maximum;
    m.is_mean = pass->is_mean;
    m.divides_target = pass->divides_target;
    m.keeps_holes = pass->keeps_holes;
    m.bypasses_cache = pass->bypasses_cache;
    m.plane = unit / (strips * bands);
    m.top = unit / strips % bands * pass->band;
    m.left = unit % strips * pass->strip;
    m.rows = min(pass->band, m.y.extent - m.top);
    m.columns = min(pass->strip, m.x.extent - m.left);

    const long first_cell = (m.plane * m.y.extent + m.top) * m.x.extent + m.left;
    m.first_cell = first_cell;
    m.clips = clips;
    m.source = source;
    m.target = target + first_cell;
    m.original = original + first_cell;
    m.dividend = dividend + first_cell;
    m.line = m.lines = scratch + (SPILLS ? group * pass->scratch_cells : 0);
    m.line_spacing = pass->levels * pass->line_pitch;
    m.ring = m.lines + LINES * m.line_spacing;
    m.line_pitch = pass->line_pitch;
    m.ring_pitch = pass->ring_pitch;
    m.part_pitch = pass->scratch_cells / PARTS;

    /* Whole vectors run past a ragged edge. What they read there is unused, but must be defined. */
    clear(&m, m.lines, LINES * m.line_spacing);
    return m;
}

/* The cell that stands at `index` on an axis with borders, or -1 for the constant. */
INLINE long resolve(long index, long extent, int mode)
{
    if (index >= 0 && index < extent)
        return index;
    if (mode == CLP_CONSTANT)
        return -1;
    if (mode == CLP_NEAREST || extent == 1)
        return index < 0 ? 0 : extent - 1;

    const long period = mode == CLP_WRAP     ? extent
                        : mode == CLP_MIRROR ? 2 * extent - 2
                                             : 2 * extent;
    long phase = index < 0 ? index + period : index;
    if (phase < 0 || phase >= period)
        phase = (phase % period + period) % period;
    return phase < extent ? phase : period - phase - (mode == CLP_REFLECT);
}

/* The plane at `offsets` from the unit's own, or -1 if it is all the constant. */
INLINE long find_plane(const clp_pass *pass, long own, TABLE int *offsets)
{
    long plane = 0;
    long stride = 1;
    for (int axis = pass->outer_rank - 1; axis >= 0; axis--) {
        const long extent = pass->outer_extent[axis];
        const long index =
            resolve(own / stride % extent + offsets[axis], extent, pass->outer_mode[axis]);
        if (index < 0)
            return -1;
        plane += index * stride;
        stride *= extent;
    }
    return plane;
}

/* Where the unit's input row `i` starts in the source, or -1 if it is all the constant. */
INLINE long find_row(const march *m, long plane, int i)
{
    const long y = resolve(m->top - m->y.before + i, m->y.extent, m->y.mode);
    return plane < 0 || y < 0 ? -1 : (plane * m->y.extent + y) * m->x.extent;
}

INLINE cell source_cell(const march *m, long index)
{
    return read_cell(m->source + index, m->numbers.source_nodata);
}

INLINE cells source_cells(const march *m, long index)
{
    return read_cells(m->source + index, m->numbers.source_nodata);
}

/* A vector that is not wholly within the array. Most are one run of cells, or one cell repeated. */
INLINE cells gather_border(const march *m, long row, long first)
{
#if VECTOR > 1
    const long head = resolve(first, m->x.extent, m->x.mode);
    const long tail = resolve(first + VECTOR - 1, m->x.extent, m->x.mode);
    const bool is_beyond = first + VECTOR <= 0 || first >= m->x.extent;
    if (row < 0 || (is_beyond && head < 0))
        return m->numbers.border;
    if (is_beyond && m->x.mode == CLP_NEAREST)
        return source_cell(m, row + head);
    if (is_beyond && (m->x.mode == CLP_WRAP ? tail - head : abs(tail - head)) == VECTOR - 1) {
        const cells run = source_cells(m, row + min(head, tail));
        return head < tail ? run : run.PASTE(REVERSED_, VECTOR);
    }
#endif
    cell lanes[VECTOR];
#pragma unroll 1
    for (int lane = 0; lane < VECTOR; lane++) {
        const long x = row < 0 ? -1 : resolve(first + lane, m->x.extent, m->x.mode);
        lanes[lane] = x < 0 ? m->numbers.border : source_cell(m, row + x);
    }
    return LOAD(lanes);
}

/* Asks for `vectors` vectors of a row's line, from column `x` on. */
INLINE void look_ahead(const march *m, long row, int x, int vectors)
{
    const size_t size = sizeof(source_element);
    ask_for((size_t)m->source + (row + m->left - m->x.before + x) * size, vectors * VECTOR * size);
}

INLINE void store_terms(const march *m, int x, cells value)
{
    poke(m, m->line + x, to_terms(value, m->take, m->is_maximum, m->numbers.scale));
}

/*
 * Fills the line with the terms of a row from find_row(). The kernel looks ahead to the row after
 * it as it goes along its columns, which leaves the halo to be asked for here.
 */
INLINE void load_line(const march *m, long row, long next_row)
{
    const long start = m->left - m->x.before;
    const int count = m->columns + m->x.window - 1;
    const int inside_start = clamp(-start, 0L, (long)count);
    const int inside_end = row < 0 ? 0 : clamp(m->x.extent - VECTOR + 1 - start, 0L, (long)count);
    synchronise();
    for (int x = ITEM * VECTOR; x < count;) {
        if (x < inside_start || x >= inside_end) {
            store_terms(m, x, gather_border(m, row, start + x));
            x += ITEMS * VECTOR;
            continue;
        }
        for (; UNROLL > 1 && x + (UNROLL - 1) * ITEMS * VECTOR < inside_end;
             x += UNROLL * ITEMS * VECTOR) {
            FOR_VECTORS (u, UNROLL)
                store_terms(m, x + u * ITEMS * VECTOR,
                            source_cells(m, row + start + x + u * ITEMS * VECTOR));
        }
        for (; x < inside_end; x += ITEMS * VECTOR)
            store_terms(m, x, source_cells(m, row + start + x));
    }
    for (int x = m->columns; HAS_CACHE_HINTS && x < count + VECTOR; x += VECTOR)
        look_ahead(m, next_row, x, 1);
    synchronise();
}

/* Fills the first `count` lines with the unit's input rows from `first` on. */
INLINE void load_lines(const march *m, long plane, int first, int count)
{
#if LINES > 1 && VECTOR == 1
    long rows[LINES];
#pragma unroll
    for (int k = 0; k < LINES; k++)
        rows[k] = k < count ? find_row(m, plane, first + k) : -1;
    FOR_COLUMNS (x, m->columns + m->x.window - 1, 1) {
        const long column = resolve(m->left - m->x.before + x, m->x.extent, m->x.mode);
        cell held[LINES];
#pragma unroll
        for (int k = 0; k < LINES; k++)
            held[k] =
                rows[k] < 0 || column < 0 ? m->numbers.border : source_cell(m, rows[k] + column);
#pragma unroll
        for (int k = 0; k < LINES; k++)
            poke(m, m->lines + k * m->line_spacing + x,
                 to_terms(held[k], m->take, m->is_maximum, m->numbers.scale));
    }
    synchronise();
#else
    march part = *m;
#pragma unroll 1
    for (int k = 0; k < count; k++) {
        part.line = m->lines + k * m->line_spacing;
        load_line(&part, find_row(m, plane, first + k), find_row(m, plane, first + LINES + k));
    }
#endif
}

/* Folds `next` into a running total. With LONG_SUMS its excess is kept at `excess`. */
INLINE terms fold_onto(const march *m, terms total, SCRATCH term *excess, terms next)
{
    terms error = LONG_SUMS ? peek(m, excess) : NOTHING;
    const terms folded = fold_running(total, &error, next);
    if (LONG_SUMS)
        poke(m, excess, error);
    return folded;
}

/* The same for a total that is kept at `total`. */
INLINE terms fold_in_place(const march *m, SCRATCH term *total, SCRATCH term *excess, terms next)
{
    const terms folded = fold_onto(m, peek(m, total), excess, next);
    poke(m, total, folded);
    return folded;
}

#include "results.cl"
