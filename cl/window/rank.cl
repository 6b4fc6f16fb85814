/*
 * The cell of a given rank in any footprint: medians and percentiles.
 *
 * The ring holds input rows with their halos, as keys, one for each row of each layer of the
 * footprint. After it come a row of the lowest key and a row of the highest.
 *
 * With NETWORK above 0, those two rows pad the window to that many cells, so that the wanted rank
 * is the middle one, and a sorting network finds it. With NETWORK 0, each cell searches for the key
 * that has the wanted number of keys below it, in about a dozen passes over its window.
 *
 *   table:  number of layers, of chords and of cells; layer..., chord..., rank...
 *   layer:  an offset along each outer axis
 *   chord:  layer, row, start, length
 *   rank:   one for each number of valid cells from 0 on; -1 if the result is then missing
 */
#include "cl/window/march.clh"

#if CELL_BITS == 128
typedef int counts; /* Mesa 22.3 finds no int negative that was widened to a long */
#define LOWEST MISSING
/* A plain < of the low halves becomes a vector comparison, whose true Oclgrind counts as 255. */
#define LESS(a, b) ((a).x < (b).x || ((a).x == (b).x && sub_sat((ulong)(b).y, (ulong)(a).y) != 0))
#else
typedef words counts;
#define LOWEST ((terms)WORD_MIN)
#define LESS(a, b) ((a) < (b))
#endif

/* A comparison of vectors gives -1 for true, and one of scalars 1. */
#if VECTOR == 1
#define ONE_IF(condition) ((counts)(condition))
#else
#define ONE_IF(condition) (-(condition))
#endif

typedef struct {
    TABLE int *chords;
    TABLE int *ranks;
    int chord_count, cell_count;
    int oldest;    /* the ring's slot for the window's first row */
    bool may_miss; /* false only if no row in the ring has a missing cell */
} window;

INLINE terms larger(terms a, terms b)
{
    return LESS(a, b) ? b : a;
}

INLINE SCRATCH term *ring_row(const march *m, int layer, int slot)
{
    const int slots = m->y.window;
    return m->ring + ((long)layer * slots + (slot < slots ? slot : slot - slots)) * m->ring_pitch;
}

INLINE SCRATCH const term *chord_start(const march *m, const window *w, int index)
{
    TABLE int *chord = w->chords + 4 * index;
    return ring_row(m, chord[0], w->oldest + chord[1]) + chord[2];
}

INLINE int chord_length(const window *w, int index)
{
    return w->chords[4 * index + 3];
}

INLINE counts rank_among(const window *w, counts valid)
{
#if VECTOR == 1
    return w->ranks[valid];
#else
    word lanes[VECTOR];
    STORE(valid, lanes);
#pragma unroll 1
    for (int lane = 0; lane < VECTOR; lane++)
        lanes[lane] = w->ranks[lanes[lane]];
    return LOAD(lanes);
#endif
}

/* An item sees only its own columns, so only a lone one can vouch for the line. */
INLINE bool line_may_miss(const march *m)
{
    terms highest = LOWEST;
    for (int x = 0; CPU_SCHEDULE && x < m->columns + m->x.window - 1; x += VECTOR)
        highest = larger(highest, peek(m, m->line + x));
    return !CPU_SCHEDULE || ANY(!LESS(highest, NOTHING));
}

#if NETWORK
#include "cl/window/rank_network.clh"
#else
#include "cl/window/rank_search.clh"
#endif

MARCH_KERNEL(rank, int)
{
    march m = MARCH_BEGIN();
    const int layers = table[0];
    const int slots = m.y.window;
    TABLE int *offsets = table + 3;
    TABLE int *chords = offsets + layers * pass.outer_rank;
    window w = {chords, chords + 4 * table[1], table[1], table[2], 0, true};

    SCRATCH term *padding = ring_row(&m, layers, 0);
    for (long row = 0; row < (long)layers * slots + 2; row++)
        clear(&m, m.ring + row * m.ring_pitch, m.ring_pitch);
    FOR_COLUMNS (x, m.columns, 1)
        poke(&m, padding + x, LOWEST);

    for (int i = 0, last_missing = -slots; i < m.rows + slots - 1; i++) {
        long next_row = -1;
        for (int layer = 0; layer < layers; layer++) {
            const long plane = find_plane(&pass, m.plane, offsets + layer * pass.outer_rank);
            next_row = find_row(&m, plane, i + 1);
            m.line = ring_row(&m, layer, w.oldest);
            load_line(&m, find_row(&m, plane, i), next_row);
            if (NETWORK && line_may_miss(&m))
                last_missing = i;
        }
        w.may_miss = i - last_missing < slots;
        w.oldest = w.oldest + 1 < slots ? w.oldest + 1 : 0;
        if (i >= slots - 1)
            select_row(&m, &w, padding, i - (slots - 1), next_row);
    }
}
