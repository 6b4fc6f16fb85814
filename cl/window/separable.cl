/*
 * Correlation with one list of weights along x and another along y, which follows it in `table`.
 *
 * Both directions slide a window of vectors through registers, so that one load feeds several
 * sums: UNROLL neighbouring vectors along x, and ROWS rows along y. The ring has window + ROWS - 1
 * rows. A zero weight is outside the window and must not let a NaN in, so lists are never padded,
 * and with HAS_ZEROS each weight is tested.
 *
 * PIVOT may name an axis whose weights sum to 0. Along it, the cell at tap `pass.pivot` is first
 * subtracted from each cell of its window. So equal cells give exactly 0, and rounding errors grow
 * with the differences within a window instead of with its height.
 */
#include "cl/window/ring.clh"

#define X_AXIS 1
#define Y_AXIS 2
#ifndef PIVOT
#define PIVOT 0
#endif

#define MOST_SUMS (UNROLL > ROWS ? UNROLL : ROWS)

/* With LONG_SUMS, this many products are added plainly between compensated additions. */
#define PLAIN_TAPS 64

typedef struct {
    terms sum[MOST_SUMS];
    terms excess[MOST_SUMS];
    terms pivot[MOST_SUMS];
} totals;

INLINE void clear_totals(totals *all)
{
#pragma unroll
    for (int i = 0; i < MOST_SUMS; i++)
        all->sum[i] = all->excess[i] = all->pivot[i] = NOTHING;
}

/* Reads the pivots of `count` sums. One that is not finite is left out, and spoils as any cell. */
INLINE void find_pivots(totals *all, int count, cursor at, bool wraps)
{
#pragma unroll
    for (int i = 0; i < MOST_SUMS; i++) {
        const terms value = i < count ? advance(&at, wraps) : NOTHING;
        all->pivot[i] = fabs(value) <= CELL_MAX ? value : NOTHING;
    }
}

/* Adds weight k times vector k + i to sum i, for `count` sums and every k below `taps`. */
INLINE void slide(totals *all, int count, cursor at, int axis, TABLE cell *weights, int weight_step,
                  int taps)
{
    const bool wraps = axis == Y_AXIS;
    terms window[MOST_SUMS];
#pragma unroll
    for (int i = 1; i < MOST_SUMS; i++)
        window[i] = i < count ? advance(&at, wraps) : NOTHING;

    do {
        const int run = LONG_SUMS ? min(taps, PLAIN_TAPS) : taps;
        terms part[MOST_SUMS];
#pragma unroll
        for (int i = 0; i < MOST_SUMS; i++)
            part[i] = LONG_SUMS ? NOTHING : all->sum[i];

#pragma unroll 1
        for (int k = 0; k < run; k++, weights += weight_step) {
#pragma unroll
            for (int i = 0; i < MOST_SUMS; i++) {
                if (i < count) {
                    window[i] = i + 1 < count ? window[i + 1] : advance(&at, wraps);
                    if (!HAS_ZEROS || *weights != 0)
                        part[i] +=
                            *weights * (axis == PIVOT ? window[i] - all->pivot[i] : window[i]);
                }
            }
        }

#pragma unroll
        for (int i = 0; i < MOST_SUMS; i++)
            all->sum[i] = LONG_SUMS ? fold_running(all->sum[i], &all->excess[i], part[i]) : part[i];
        taps -= run;
    } while (LONG_SUMS && taps > 0);
}

/* The ROWS sums down the ring at column `x`, whose first window starts at slot `oldest`. */
INLINE void slide_down(totals *all, const march *m, TABLE cell *weights, const ring *rows,
                       int oldest, int x)
{
    clear_totals(all);
    if (PIVOT == Y_AXIS)
        find_pivots(all, ROWS, cursor_at(rows, oldest + m->pivot, x), true);
    slide(all, ROWS, cursor_at(rows, oldest, x), Y_AXIS, weights, 1, m->y.window);
}

#if LINES > 1
#include "cl/window/separable_gpu.clh"
#else

/* Taps a whole vector apart see the same vectors, so each such set is one slide. */
INLINE void filter_line(const march *m, TABLE cell *weights, SCRATCH term *row, long next_row)
{
    const int window = m->x.window;
    FOR_COLUMNS (x, m->columns, UNROLL) {
        look_ahead(m, next_row, x, UNROLL);
        totals all;
        clear_totals(&all);
        if (PIVOT == X_AXIS)
            find_pivots(&all, UNROLL, (cursor){.next = m->line + x + m->pivot, .step = VECTOR},
                        false);
#pragma unroll 1
        for (int first = 0; first < min(window, VECTOR); first++) {
            const cursor at = {.next = m->line + x + first, .step = VECTOR};
            slide(&all, UNROLL, at, X_AXIS, weights + first, VECTOR,
                  (window - first + VECTOR - 1) / VECTOR);
        }
#pragma unroll
        for (int u = 0; u < UNROLL; u++)
            STORE(all.sum[u], row + x + u * VECTOR);
    }
}

/* Filters down the ring from slot `oldest`. The ROWS results replace the rows no longer needed. */
INLINE void filter_ring(const march *m, TABLE cell *weights, const ring *rows, int oldest)
{
    FOR_COLUMNS (x, m->columns, 1) {
        totals all;
        slide_down(&all, m, weights, rows, oldest, x);
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            STORE(all.sum[r], row_of(rows, oldest + r) + x);
    }
}

MARCH_KERNEL(separable, cell)
{
    const march m = MARCH_BEGIN();
    const int slots = m.y.window + ROWS - 1;
    const ring rows = {m.ring, m.ring_pitch, slots};
    const int input_rows = m.rows + m.y.window - 1;
    for (int slot = input_rows; slot < slots; slot++)
        clear(&m, row_of(&rows, slot), m.columns);

    for (int i = 0, y = 0; i < input_rows; i++) {
        const long next_row = find_row(&m, m.plane, i + 1);
        load_line(&m, find_row(&m, m.plane, i), next_row);
        filter_line(&m, table, row_of(&rows, i % slots), next_row);
        synchronise();
        if (i + 1 < min(y + slots, input_rows))
            continue;

        const int oldest = y % slots;
        filter_ring(&m, table + m.x.window, &rows, oldest);
        for (int r = 0; r < ROWS && y < m.rows; r++, y++) {
            SCRATCH const term *row = row_of(&rows, oldest + r);
            FOR_COLUMNS (x, m.columns, UNROLL) {
                terms sums[UNROLL];
                FOR_VECTORS (u, UNROLL)
                    sums[u] = LOAD(row + x + u * VECTOR);
                store_results(&m, y, x, sums);
            }
        }
    }
}

#endif
