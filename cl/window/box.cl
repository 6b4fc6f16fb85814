/*
 * Folds a rectangular window into its sum, extreme or moments (fold.clh), at nearly the same cost
 * for any size.
 *
 * Along x the window is one chord (chords.clh); `table` holds the number of its places, then the
 * places. Along y, rows are cut into blocks as tall as the window, so a window is the tail of one
 * block and the head of the next (van Herk; Gil and Werman). Nothing is subtracted, so a cell
 * outside a window leaves no trace in it.
 *
 * The ring has window + 1 rows. Those above the current one hold this block's rows, and those below
 * it the tails of the last block, ending in an empty one. Two more rows hold the running head and
 * its Kahan compensation.
 *
 * Required options: CELL_BITS, VECTOR, CPU_SCHEDULE, FOLD, LONG_SUMS, LINES, UNROLL, SPILLS,
 * CONSTANT_TABLE and CONVERTS, which march.clh explains.
 * Optional: STRIP, with ROWS and WEIGHTED (stencil_gpu.clh); GUARDS_LOOPS, and the options of a
 * conversion (access.clh).
 */
#include "cl/window/chords.clh"

#if FOLD == MOMENTS
#include "cl/window/box_moments.clh"
#elif defined(STRIP)
#include "cl/window/stencil_axes_gpu.clh"
#endif

/* Folds UNROLL vectors from column `x` on, so that they share the cost of reading `table`. */
INLINE void fold_chord(const march *m, TABLE int *table, int x, terms *folded)
{
#if FOLD == MOMENTS
    if (m->line_spacing == m->line_pitch) { /* The line has no further levels. */
        fold_cells(m, table, x, folded);
        return;
    }
#endif
    SCRATCH const term *line = m->line + x;
    FOR_VECTORS (u, UNROLL)
        folded[u] = peek(m, line + table[1] + u * VECTOR);
#pragma unroll 1
    for (int i = 2; i <= table[0]; i++) {
        FOR_VECTORS (u, UNROLL)
            folded[u] = fold(folded[u], peek(m, line + table[i] + u * VECTOR));
    }
}

/* Replaces each row of a finished block, but the first, by its fold with those below it. */
INLINE void fold_tails(const march *m, SCRATCH term *excess)
{
    clear(m, excess, LONG_SUMS ? m->columns : 0);
    for (int slot = m->y.window - 2; slot > 0; slot--) {
        SCRATCH term *row = m->ring + slot * m->ring_pitch;
        FOR_COLUMNS (first, m->columns, UNROLL) {
            FOR_VECTORS (u, UNROLL) {
                const int x = first + u * VECTOR;
                const terms below = peek(m, row + m->ring_pitch + x);
                poke(m, row + x, fold_onto(m, below, excess + x, peek(m, row + x)));
            }
        }
    }
}

#ifndef STRIP
MARCH_KERNEL(box, int)
{
    march m = MARCH_BEGIN();
    const int window = m.y.window;
    const bool needs_ring = window > 1;
    SCRATCH term *head = m.ring + (window + 1) * m.ring_pitch;
    SCRATCH term *excess = head + m.ring_pitch;
    clear(&m, m.ring + window * m.ring_pitch, m.columns);

    for (int i = 0, slot = 0; i < m.rows + window - 1; i++) {
        const long next_row = find_row(&m, m.plane, i + 1);
        reach_row(&m, pass.levels, i, next_row);
        if (needs_ring && slot == 0) {
            clear(&m, head, m.columns);
            clear(&m, excess, LONG_SUMS ? m.columns : 0);
        }

        const int y = i - (window - 1);
        SCRATCH term *row = m.ring + slot * m.ring_pitch;
        FOR_COLUMNS (x, m.columns, UNROLL) {
            look_ahead(&m, next_row, x, UNROLL);
            terms folded[UNROLL];
            fold_chord(&m, table, x, folded);
            if (needs_ring) {
                FOR_VECTORS (u, UNROLL) {
                    const int column = x + u * VECTOR;
                    poke(&m, row + column, folded[u]);
                    folded[u] = fold_in_place(&m, head + column, excess + column, folded[u]);
                }
                if (y < 0)
                    continue;
                FOR_VECTORS (u, UNROLL)
                    folded[u] = fold(peek(&m, row + m.ring_pitch + x + u * VECTOR), folded[u]);
            }
            store_results(&m, y, x, folded);
        }

        if (++slot == window) {
            fold_tails(&m, excess);
            slot = 0;
        }
    }
}
#endif
