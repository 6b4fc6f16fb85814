/* The last part of march.cl: from folded windows to the target. */

/* Turns folded windows into results, for `vectors` vectors from the unit's cell `index` on. */
INLINE void find_results(const march *m, long index, int vectors, int count, const terms *folded,
                         cells *results)
{
#if FOLD == SUMS
    const cell divisor = m->numbers.divisor;
    const cell ceiling = m->is_mean ? CELL_MAX : INFINITY;
    if (m->divides_target) {
        __global const cell *sums = m->dividend + index;
        ask_for((size_t)sums + m->x.extent * sizeof(cell), vectors * sizeof(cells));
        FOR_VECTORS (u, vectors)
            results[u] = mean(load_some(sums + u * VECTOR, count), folded[u] * divisor, ceiling);
    } else {
        FOR_VECTORS (u, vectors)
            results[u] = mean(folded[u], (cells)divisor, ceiling);
    }
#elif FOLD == KEYS
    FOR_VECTORS (u, vectors)
        results[u] = extreme(folded[u], m->is_maximum);
#else
    FOR_VECTORS (u, vectors)
        results[u] = folded[u].count > 0 ? folded[u].deviation / m->numbers.scale : (cells)MISSING;
#endif
}

#if COUNTS_CLIPPED
/* Counts among `count` results, which belong at the target's cell `first` and on. */
KERNEL_BODY void count_kept(clipping *clips, long first, const cell *results, int count)
{
    for (int i = 0; i < count;) {
        const cell_run run = find_run(&clips->kept, first + i);
        const int end = min(run.end - first, (long)count);
        int found = 0;
        for (; i < end; i++)
            found += ROUNDS_BEYOND(results[i], TARGET_LOWEST, TARGET_HIGHEST);
        clips->count += run.is_kept ? found : 0;
    }
}

/* Results that are all in range cost a minimum and a maximum each, and one test together. */
INLINE void count_clipped(const march *m, long index, int vectors, int count, const cells *results)
{
    cells least = 0, most = 0;
    FOR_VECTORS (u, vectors) {
        least = results[u] < least ? results[u] : least;
        most = results[u] > most ? results[u] : most;
    }
    const cells below = TARGET_LOWEST - least, above = most - TARGET_HIGHEST;
    if (!ANY((below > above ? below : above) >= 0.5f))
        return;
    cell lanes[UNROLL * VECTOR];
    FOR_VECTORS (u, vectors)
        STORE(results[u], lanes + u * VECTOR);
    count_kept(m->clips, m->first_cell + index, lanes, vectors * min(count, VECTOR));
}
#endif

/* `vectors` is a constant up to UNROLL, and `count` the cells that each one has. */
INLINE void store_vectors(const march *m, long index, int vectors, int count, const terms *folded)
{
    cells results[UNROLL];
    find_results(m, index, vectors, count, folded, results);
    if (m->keeps_holes) {
        FOR_VECTORS (u, vectors) {
            const cells centre =
                read_some(m->original + index + u * VECTOR, count, m->numbers.source_nodata);
            results[u] = IS_MISSING(centre) ? (cells)MISSING : results[u];
        }
    }
    FOR_VECTORS (u, vectors)
        store_some(to_elements(results[u], m->numbers.target_nodata),
                   m->target + index + u * VECTOR, count, m->bypasses_cache);
#if COUNTS_CLIPPED
    count_clipped(m, index, vectors, count, results);
#endif
}

/* Writes the folded windows of one vector at column `x` of the unit's output row `y`. */
INLINE void store_result(const march *m, int y, int x, terms folded)
{
    store_vectors(m, y * m->x.extent + x, 1, m->columns - x, &folded);
}

/* The same for UNROLL neighbouring vectors, which share the tests unless the edge cuts them. */
INLINE void store_results(const march *m, int y, int x, const terms *folded)
{
    if (UNROLL > 1 && x + UNROLL * VECTOR <= m->columns) {
        store_vectors(m, y * m->x.extent + x, UNROLL, VECTOR, folded);
        return;
    }
    terms held[UNROLL]; /* a copy, so that the loop does not keep `folded` out of registers */
    FOR_VECTORS (u, UNROLL)
        held[u] = folded[u];
#pragma unroll 1
    for (int u = 0; u < UNROLL && x + u * VECTOR < m->columns; u++)
        store_result(m, y, x + u * VECTOR, held[u]);
}
