/*
 * How a group of several items marches for separable.cl: ROWS rows at a time (LINES is the same
 * number), with two barriers for them all. Along either axis an item makes ROWS neighbouring sums.
 *
 * Along x, neighbouring items take the same columns of different rows. Pitches are odd and the ring
 * has a multiple of ROWS rows, so their cells lie in different banks.
 */

/* Filters the first `count` lines into the ring, from slot `first` on. */
INLINE void filter_lines(const march *m, TABLE cell *weights, int count, const ring *rows,
                         int first)
{
    const int shares = (m->columns + ROWS - 1) / ROWS * ROWS;
    for (int share = ITEM; share < shares; share += ITEMS) {
        const int line = share % ROWS, x = share - line;
        if (line >= count)
            continue;
        const cursor at = {.next = m->lines + line * m->line_spacing + x, .step = 1};
        totals all;
        clear_totals(&all);
        if (PIVOT == X_AXIS)
            find_pivots(&all, ROWS, (cursor){.next = at.next + m->pivot, .step = 1}, false);
        slide(&all, ROWS, at, X_AXIS, weights, 1, m->x.window);
        SCRATCH term *row = row_of(rows, first + line);
#pragma unroll
        for (int i = 0; i < ROWS; i++)
            row[x + i] = all.sum[i];
    }
    synchronise();
}

/* Makes up to ROWS output rows from `y` on, whose windows start at slot `oldest`. */
INLINE void filter_columns(const march *m, TABLE cell *weights, int y, const ring *rows, int oldest)
{
    FOR_COLUMNS (x, m->columns, 1) {
        totals all;
        slide_down(&all, m, weights, rows, oldest, x);
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            if (y + r < m->rows)
                store_result(m, y + r, x, all.sum[r]);
        }
    }
}

MARCH_KERNEL(separable, cell)
{
    const march m = MARCH_BEGIN();
    const int halo = m.y.window - 1;
    const int slots = (halo + 2 * ROWS - 1) / ROWS * ROWS;
    const ring rows = {m.ring, m.ring_pitch, slots};
    const int input_rows = m.rows + halo;
    for (int slot = input_rows; slot < slots; slot++)
        clear(&m, row_of(&rows, slot), m.columns);
    synchronise();

    /* The first round is the short one, so that each later one completes ROWS windows. */
    int first = 0, slot = 0;
    for (int end = halo % ROWS ? halo % ROWS : ROWS; first < input_rows; first = end, end += ROWS) {
        const int count = min(end, input_rows) - first;
        load_lines(&m, m.plane, first, count);
        filter_lines(&m, table, count, &rows, slot);
        slot += slot + count < slots ? count : count - slots;
        const int y = end - ROWS - halo;
        if (y >= 0)
            filter_columns(&m, table + m.x.window, y, &rows, y % slots);
    }
}
