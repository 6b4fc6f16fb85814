/*
 * Folds a footprint of any shape (fold.clh), at a cost that grows with its outline, not its area.
 *
 * LINES input rows are loaded at a time. For each row of the footprint, an item folds that row's
 * chords in all of the lines, growing them in registers from the last row's where it can. The
 * results belong to LINES neighbouring output rows, and those of the footprint's next row to the
 * same ones shifted by one. So along a chain of neighbouring rows they are carried in registers,
 * and each step folds only one of them into the ring.
 *
 * The ring has window + LINES - 1 rows, and with LONG_SUMS as many again for their Kahan
 * compensation.
 *
 *   table:  number of layers, layer...
 *   layer:  length of the rest, an offset along each outer axis, chain...
 *   chain:  its first row, 1 or -1 to the next, number of links, link...
 *   link:   whether it extends the last one, number of places, place...
 *
 * A link is one row of the footprint, and a place is an offset into a line's levels (chords.clh).
 * When WEIGHTED, every cell is a place. Its weight stands at the same index in a list of cells that
 * starts `weights_offset` cells into the table.
 *
 * Required options: WEIGHTED; and CELL_BITS, VECTOR, CPU_SCHEDULE, FOLD, LONG_SUMS, LINES, UNROLL,
 * SPILLS, CONSTANT_TABLE and CONVERTS, which march.clh explains.
 * Optional: GUARDS_LOOPS, and the options of a conversion (access.clh).
 */
#ifndef WEIGHTED
#error "missing option -DWEIGHTED"
#endif

#include "cl/window/chords.clh"
#include "cl/window/ring.clh"

#define FOR_LINES(k) _Pragma("unroll") for (int k = 0; k < LINES; k++)

typedef struct {
    TABLE int *table;
    TABLE cell *weights;
    ring totals;
    int levels;
    int first; /* the unit's input row that is in the first line */
    int slot;  /* the ring's row for the last output that it reaches */
} batch;

INLINE terms grow(terms sum, terms value, const batch *b, TABLE int *place)
{
#if WEIGHTED
    return sum + value * b->weights[place - b->table];
#else
    return fold(sum, value);
#endif
}

/* Folds a link's places in lines that are `spacing` apart, and returns the next link. */
INLINE TABLE int *fold_link(const march *m, const batch *b, TABLE int *link,
                            SCRATCH const term *line, long spacing, terms *grown)
{
    TABLE int *place = link + 2;
    TABLE int *end = place + link[1];
    if (!link[0]) {
        FOR_LINES (k)
            grown[k] = NOTHING;
    }
#pragma unroll 1
    for (; place < end; place++) {
        FOR_LINES (k)
            grown[k] = grow(grown[k], peek(m, line + k * spacing + *place), b, place);
    }
    return end;
}

INLINE void add_to_total(const march *m, const batch *b, cursor *totals, terms value)
{
    SCRATCH term *total = take_step(totals, true);
    fold_in_place(m, total, total + b->totals.rows * m->ring_pitch, value);
}

/* Folds one chain at column `x` into the ring, and returns the next chain. */
INLINE TABLE int *fold_chain(const march *m, const batch *b, TABLE int *chain, int x)
{
    /*
     * Going down the footprint goes up the output, and the last line's result is then done first.
     */
    const bool descends = chain[1] > 0;
    const int leading = descends ? LINES - 1 : 0;
    const long spacing = descends ? -m->line_spacing : m->line_spacing;
    const int slot = b->slot + leading - chain[0];
    const cursor start = cursor_at(&b->totals, slot < 0 ? slot + b->totals.rows : slot, x);
    cursor totals = descends ? reversed(start) : start;

    terms grown[LINES], carried[LINES];
    FOR_LINES (k)
        grown[k] = carried[k] = NOTHING;
    TABLE int *link = chain + 3;
#pragma unroll 1
    for (int remaining = chain[2]; remaining > 0; remaining--) {
        link = fold_link(m, b, link, m->lines + leading * m->line_spacing + x, spacing, grown);
        add_to_total(m, b, &totals, LINES > 1 ? fold(carried[1 % LINES], grown[0]) : grown[0]);
#pragma unroll
        for (int k = 1; k < LINES; k++)
            carried[k] = k + 1 < LINES ? fold(carried[k + 1], grown[k]) : grown[k];
    }
#pragma unroll
    for (int k = 1; k < LINES; k++)
        add_to_total(m, b, &totals, carried[k]);
    return link;
}

/* Lines past the unit's last input row are stale, but they reach only rows that are not written. */
INLINE void fold_layer(const march *m, const batch *b, long plane, TABLE int *first, TABLE int *end)
{
    const int count = min(LINES, m->rows + (int)m->y.window - 1 - b->first);
    synchronise();
    load_lines(m, plane, b->first, count);
    build_levels(m, b->levels, count);
    long next_rows[LINES];
#pragma unroll 1
    for (int k = 0; HAS_CACHE_HINTS && k < LINES; k++)
        next_rows[k] = find_row(m, plane, b->first + LINES + k);

    FOR_COLUMNS (x, m->columns, 1) {
        for (int k = 0; HAS_CACHE_HINTS && k < LINES; k++)
            look_ahead(m, next_rows[k], x, 1);
        for (TABLE int *chain = first; chain < end;)
            chain = fold_chain(m, b, chain, x);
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
    const march m = MARCH_BEGIN();
    const int halo = m.y.window - 1;
    batch b = {.table = table,
               .weights = (TABLE cell *)table + pass.weights_offset,
               .totals = {m.ring, m.ring_pitch, halo + LINES},
               .levels = pass.levels};
    for (int slot = 0; slot < b.totals.rows * (1 + LONG_SUMS); slot++)
        clear(&m, m.ring + slot * m.ring_pitch, pass.strip);

    for (; b.first < m.rows + halo; b.first += LINES) {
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
