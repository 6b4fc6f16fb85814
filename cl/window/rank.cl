/*
 * Selects the cell of a given rank in a footprint of any shape, for medians and percentiles.
 *
 * The ring holds input rows with their halos, as integer keys (fold_keys.clh), one for each row of
 * each layer of the footprint. After it come a row of the lowest key and a row of the highest.
 *
 * With NETWORK above 0, those two rows pad the window to that many cells, so that the wanted rank
 * is the middle one, and a sorting network finds it. With NETWORK 0, each cell searches for the key
 * that has the wanted number of keys below it, in about a dozen passes over its window.
 *
 *   table:  number of layers, of chords and of cells; layer..., chord..., rank...
 *   layer:  an offset along each outer axis
 *   chord:  layer, row, start, length
 *   rank:   one for each number of valid cells from 0 on; -1 if the result is then missing
 *
 * Required options: NETWORK; and CELL_BITS, VECTOR, CPU_SCHEDULE, FOLD, LONG_SUMS, LINES, UNROLL,
 * SPILLS, CONSTANT_TABLE and CONVERTS, which march.clh explains.
 * Optional: STRIP, with ROWS (stencil_gpu.clh); GUARDS_LOOPS, and the options of a conversion
 * (access.clh).
 */
#ifndef NETWORK
#error "missing option -DNETWORK"
#endif

#include "cl/window/rank_window.clh"

#ifdef STRIP
#include "cl/window/stencil_ranks_gpu.clh"
#elif NETWORK
#include "cl/window/rank_network.clh"
#else
#include "cl/window/rank_search.clh"
#endif

#ifndef STRIP
/*
 * Whether the line may hold a missing cell. On a GPU an item sees only its own columns, so it must
 * assume so.
 */
INLINE bool line_may_miss(const march *m)
{
    terms highest = LOWEST;
    for (int x = 0; CPU_SCHEDULE && x < m->columns + m->x.window - 1; x += VECTOR)
        highest = larger(highest, peek(m, m->line + x));
    return !CPU_SCHEDULE || ANY(!LESS(highest, NOTHING));
}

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
            if (NETWORK && !IS_NARROW && line_may_miss(&m))
                last_missing = i;
        }
        w.may_miss = i - last_missing < slots;
        w.oldest = w.oldest + 1 < slots ? w.oldest + 1 : 0;
        if (i >= slots - 1)
            select_row(&m, &w, padding, i - (slots - 1), next_row);
    }
}
#endif
