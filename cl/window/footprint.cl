/*
 * Folds a footprint of any shape (fold.clh), or multiplies it by weights.
 *
 * LINES input rows are loaded at a time, and each piece of the footprint folds them into a ring of
 * totals. A piece is a chain of chords (footprint_chains.clh), or when WEIGHTED a block of weights
 * (footprint_weights.clh). The ring has window + LINES - 1 rows, and with LONG_SUMS as many again
 * for their Kahan compensation.
 *
 *   table:  number of layers, layer...
 *   layer:  length of the rest, an offset along each outer axis, piece...
 *   piece:  length of the rest, ...
 *
 * Pieces list places, which are offsets into a line's levels (chords.clh). Weights are cells, and
 * start `weights_offset` of those into the table.
 *
 * Required options: WEIGHTED; and CELL_BITS, VECTOR, CPU_SCHEDULE, FOLD, LONG_SUMS, LINES, UNROLL,
 * SPILLS, CONSTANT_TABLE and CONVERTS, which march.clh explains.
 * Optional: ACROSS and BLOCK_ROWS, which weights need; STRIP and ROWS, for stencil_gpu.clh;
 * GUARDS_LOOPS, and the options of a conversion (access.clh).
 */
#ifndef WEIGHTED
#error "missing option -DWEIGHTED"
#endif

#include "cl/window/footprint_batch.clh"

#ifdef STRIP
#include "cl/window/stencil_runs_gpu.clh"
#elif WEIGHTED
#include "cl/window/footprint_weights.clh"
#else
#include "cl/window/footprint_chains.clh"
#endif

#ifndef STRIP
/* Lines past the unit's last input row are stale, but they reach only rows that are not written. */
INLINE void fold_layer(const march *m, const batch *b, long plane, TABLE int *first, TABLE int *end)
{
    synchronise();
    load_lines(m, plane, b->first, b->count);
    build_levels(m, b->levels, b->count);
    long next_rows[LINES];
#pragma unroll 1
    for (int k = 0; HAS_CACHE_HINTS && k < LINES; k++)
        next_rows[k] = find_row(m, plane, b->first + LINES + k);

    FOR_COLUMNS (x, m->columns, ACROSS) {
        for (int k = 0; HAS_CACHE_HINTS && k < LINES; k++)
            look_ahead(m, next_rows[k], x, ACROSS);
        for (TABLE int *piece = first; piece < end; piece += 1 + piece[0])
            fold_piece(m, b, piece, x);
    }
}

/* Writes output row `y`, if the unit has it, and clears its totals for a later one. */
INLINE void finish_row(const march *m, const batch *b, int y, SCRATCH term *row)
{
    FOR_COLUMNS (x, m->columns, UNROLL) {
        terms folded[UNROLL];
        FOR_VECTORS (u, UNROLL) {
            SCRATCH term *total = row + x + u * VECTOR;
            folded[u] = peek(m, total);
            poke(m, total, NOTHING);
            if (LONG_SUMS)
                poke(m, total + b->totals.rows * m->ring_pitch, NOTHING);
        }
        if (y >= 0 && y < m->rows)
            store_results(m, y, x, folded);
    }
}

MARCH_KERNEL(footprint, int)
{
    march m = MARCH_BEGIN();
#if WEIGHTED
    /* Levels are summed before they are weighted, and must not overflow. */
    for (int level = 1; level < pass.levels; level++)
        m.numbers.scale *= (cell)1 / CLP_LEVEL_RADIX;
#endif
    const int halo = m.y.window - 1;
    batch b = {.weights = (TABLE cell *)table + pass.weights_offset,
               .totals = {m.ring, m.ring_pitch, halo + LINES},
               .levels = pass.levels};
    for (int slot = 0; slot < b.totals.rows * (1 + LONG_SUMS); slot++)
        clear(&m, m.ring + slot * m.ring_pitch, pass.strip);

    for (; b.first < m.rows + halo; b.first += LINES) {
        b.count = min(LINES, m.rows + halo - b.first);
        TABLE int *layer = table + 1;
        for (int remaining = table[0]; remaining > 0; remaining--) {
            TABLE int *end = layer + 1 + layer[0];
            fold_layer(&m, &b, find_plane(&pass, m.plane, layer + 1), layer + 1 + pass.outer_rank,
                       end);
            layer = end;
        }

        /* The oldest rows are complete, and their slots go to the next outputs. */
        b.slot = (b.slot + LINES) % b.totals.rows;
#pragma unroll 1
        for (int k = 0; k < LINES; k++)
            finish_row(&m, &b, b.first + k - halo, row_of(&b.totals, b.slot + k));
    }
}
#endif
