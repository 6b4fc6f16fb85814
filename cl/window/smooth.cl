/*
 * Applies a long Gaussian along x if ALONG_X, else along y, at a cost that hardly grows with its
 * window.
 *
 * The axis is cut into blocks over which the Gaussian is a polynomial, to within rounding. So a
 * block of input acts as NODES values at interpolation nodes, and a block of output is interpolated
 * from NODES values. Only blocks that lie wholly within the windows go that way. The two ends of
 * each window are summed cell by cell, so a cell outside it leaves no trace. The whole blocks lie
 * symmetrically about their output block, so that mirrored nodes share a multiplication.
 *
 * The ring has one row for each position along the axis, and one column (lane) for each line that
 * is filtered. A stretch of `pass.blocks_at_once` blocks comes in, and the results replace the
 * oldest blocks and go out. With ALONG_X, lines are rows of the array, and are transposed both
 * ways. A second ring holds the nodes of the whole blocks, and a last row counts down the output
 * blocks that still meet an infinity, which interpolation would turn into NaN.
 *
 *   table:  the window's weights
 *           block x NODES: each cell's share in each node, divided by the block's length
 *           NODES x block: each node's share in each cell
 *           half the whole blocks' nodes x NODES: the weights of a mirrored pair's sum in the sums
 *             of output pairs, then those of its difference in their differences
 *
 * Required options: NODES and ALONG_X; and CELL_BITS, VECTOR, CPU_SCHEDULE, FOLD, LONG_SUMS, LINES,
 * UNROLL, SPILLS, CONSTANT_TABLE and CONVERTS, which march.clh explains.
 * Optional: GUARDS_LOOPS, and the options of a conversion (access.clh).
 */
#ifndef NODES
#error "missing option -DNODES"
#endif
#ifndef ALONG_X
#error "missing option -DALONG_X"
#endif

#include "cl/window/smooth_blocks.clh"

#if CPU_SCHEDULE
#include "cl/window/smooth_cpu.clh"
#else
#include "cl/window/smooth_gpu.clh"
#endif

#define PAIRS (NODES / 2)
#define FOR_PAIRS(k) _Pragma("unroll") for (int k = 0; k < PAIRS; k++)

/* Where one block's work is in the two rings, as rows. */
typedef struct {
    int output, last_whole; /* positions */
    int oldest_nodes, newest_nodes;
} slots;

/* Adds the next `count` rows to the sums. Row i has weights[i * down + t * across] in sum t. */
INLINE void weigh(terms *sums, cursor *rows, int count, TABLE cell *weights, int down, int across)
{
#pragma unroll 1
    for (int i = 0; i < count; i++, weights += down) {
        const terms value = advance(rows, true);
        FOR_TILE (t)
            sums[t] += weights[t * across] * value;
    }
}

INLINE void clear_tile(terms *sums)
{
    FOR_TILE (t)
        sums[t] = NOTHING;
}

/* A tile never wraps around its ring. */
INLINE void store_tile(const terms *sums, const ring *rows, int row, int lane)
{
    FOR_TILE (t)
        STORE(sums[t], row_of(rows, row) + t * rows->pitch + lane);
}

/* Returns whether a whole block of the next output block holds an infinity, in any lane. */
INLINE bool reduce_block(const block_layout *p, const slots *at, int lane)
{
    terms largest = NOTHING;
    cursor rows = cursor_at(&p->positions, at->last_whole, lane);
#pragma unroll 4
    for (int i = 0; i < p->block; i++) {
        const terms size = fabs(advance(&rows, false));
        largest = size > largest ? size : largest;
    }
#pragma unroll 1
    for (int k = 0; k < NODES; k += TILE) {
        terms sums[TILE];
        clear_tile(sums);
        rows = cursor_at(&p->positions, at->last_whole, lane);
        weigh(sums, &rows, p->block, p->to_nodes + k, NODES, 1);
        store_tile(sums, &p->nodes, at->newest_nodes + k, lane);
    }
    const terms left = largest > CELL_MAX ? (terms)p->whole : LOAD(p->countdown + lane) - 1;
    STORE(left, p->countdown + lane);
    return ANY(left > 0);
}

/* Does half of the transfer from input to output nodes: the pairs' sums, or their differences. */
INLINE void weigh_pairs(const block_layout *p, const slots *at, int lane, bool adds, terms *sums)
{
    cursor early = cursor_at(&p->nodes, at->oldest_nodes, lane);
    cursor late = reversed(cursor_at(&p->nodes, at->newest_nodes + NODES - 1, lane));
    TABLE cell *weights = p->transfer + (adds ? 0 : PAIRS);
    FOR_PAIRS (k)
        sums[k] = NOTHING;
#pragma unroll 1
    for (int block = 0; block < p->whole; block++) {
#pragma unroll 2
        for (int i = 0; i < PAIRS; i++, weights += NODES) {
            const terms a = advance(&early, false), b = advance(&late, false);
            const terms value = adds ? a + b : a - b;
            FOR_PAIRS (k)
                sums[k] += weights[k] * value;
        }
        wrap(&early);
        wrap(&late);
    }
}

INLINE void transfer_nodes(const block_layout *p, const slots *at, int lane, terms *nodes)
{
    terms sums[PAIRS];
    weigh_pairs(p, at, lane, true, sums);
    FOR_PAIRS (k)
        nodes[k] = sums[k];
    weigh_pairs(p, at, lane, false, sums);
    FOR_PAIRS (k) {
        nodes[NODES - 1 - k] = nodes[k] - sums[k];
        nodes[k] += sums[k];
    }
}

/* Adds the whole blocks' contribution to the tile that starts at cell `first` of its block. */
INLINE void interpolate(const block_layout *p, const terms *nodes, int first, terms *sums)
{
    TABLE cell *shares = p->from_nodes + first;
#pragma unroll 2
    for (int k = 0; k < NODES; k++, shares += p->block) {
        FOR_TILE (t)
            sums[t] += shares[t] * nodes[k];
    }
}

/* Replaces interpolate() near an infinity. Each block has its own sum, to keep rounding small. */
INLINE void sum_whole_blocks(const block_layout *p, const slots *at, int lane, int first,
                             terms *sums)
{
    cursor rows = cursor_at(&p->positions, at->output + p->near, lane);
    TABLE cell *weights = p->weights + p->near - p->skip - first;
    for (int block = 0; block < p->whole; block++, weights += p->block) {
        terms part[TILE];
        clear_tile(part);
        weigh(part, &rows, p->block, weights, 1, -1);
        FOR_TILE (t)
            sums[t] += part[t];
    }
}

/*
 * Adds the cells before and after the whole blocks. Each of the tile's windows starts one cell
 * later than the last.
 */
INLINE void sum_ends(const block_layout *p, const slots *at, int lane, int first, terms *sums)
{
    cursor rows = cursor_at(&p->positions, at->output + p->skip + first, lane);
    FOR_TILE (i) {
        const terms value = advance(&rows, true);
        FOR_TILE (t)
            sums[t] = t <= i ? sums[t] + p->weights[i - t] * value : sums[t];
    }
    const int before = p->near - p->skip - first;
    weigh(sums, &rows, before - TILE, p->weights + TILE, 1, -1);

    const int tap = before + p->whole * p->block;
    rows = cursor_at(&p->positions, at->last_whole + p->block, lane);
    weigh(sums, &rows, p->window - tap, p->weights + tap, 1, -1);
#pragma unroll
    for (int i = 0; i < TILE - 1; i++) {
        const terms value = advance(&rows, true);
        FOR_TILE (t)
            sums[t] = t > i ? sums[t] + p->weights[p->window + i - t] * value : sums[t];
    }
}

/* Each result replaces a cell at or before its window's start, which no later one needs. */
INLINE void filter_block(const march *m, const block_layout *p, int block, int ahead)
{
    const int last_whole = block * p->block + p->near + (p->whole - 1) * p->block;
    const int newest = (block + p->whole) % p->whole;
    const slots at = {.output = max(block, 0) * p->block % p->positions.rows,
                      .last_whole = last_whole % p->positions.rows,
                      .oldest_nodes = (newest + 1) * NODES,
                      .newest_nodes = newest * NODES};
    FOR_COLUMNS (lane, p->lanes, 1) {
        const bool has_infinity = reduce_block(p, &at, lane);
        terms nodes[NODES];
        if (block >= 0)
            transfer_nodes(p, &at, lane, nodes);
        for (int first = 0; first < p->block; first += TILE) {
            prefetch_input(m, ahead + first, lane);
            if (block < 0)
                continue;
            FOR_TILE (t) {
                if (!ALONG_X)
                    prefetch_for_results(m, (block * p->block + first + t) * m->x.extent + lane, 1);
            }
            terms sums[TILE];
            clear_tile(sums);
            if (has_infinity)
                sum_whole_blocks(p, &at, lane, first, sums);
            else
                interpolate(p, nodes, first, sums);
            sum_ends(p, &at, lane, first, sums);
            store_tile(sums, &p->positions, at.output + first, lane);
        }
    }
}

INLINE block_layout lay_out_blocks(const march *m, const clp_pass *pass, TABLE cell *table)
{
    block_layout p;
    p.window = ALONG_X ? m->x.window : m->y.window;
    p.block = pass->block;
    p.whole = p.window / p.block - 1;
    const int margin = p.window % p.block / 2;
    p.near = margin > 0 ? 2 * p.block : p.block;
    p.skip = p.near - p.block - margin;
    p.lead = (p.skip + p.window + p.block - 2) / p.block;
    p.outputs = ALONG_X ? m->columns : m->rows;
    p.lanes = ALONG_X ? m->rows : m->columns;
    p.positions = (ring){m->ring, m->ring_pitch, (p.lead + pass->blocks_at_once) * p.block};
    p.nodes = (ring){m->ring + p.positions.rows * m->ring_pitch, m->ring_pitch, p.whole * NODES};
    p.countdown = p.nodes.first + p.nodes.rows * m->ring_pitch;
    p.weights = table;
    p.to_nodes = p.weights + p.window;
    p.from_nodes = p.to_nodes + p.block * NODES;
    p.transfer = p.from_nodes + p.block * NODES;
    return p;
}

MARCH_KERNEL(smooth, cell)
{
    march m = MARCH_BEGIN();
    const block_layout p = lay_out_blocks(&m, &pass, table);
    const int blocks = (p.outputs + p.block - 1) / p.block;
    m.x.before += ALONG_X ? p.skip : 0;
    m.y.before += ALONG_X ? 0 : p.skip;
    clear(&m, p.countdown, p.lanes);

    /* Output blocks below 0 only prepare nodes. */
    for (int first = -p.lead; first < blocks; first += pass.blocks_at_once) {
        const int end = min(first + (int)pass.blocks_at_once, blocks);
        synchronise();
        load_positions(&m, &p, (first + p.lead) * p.block, (end - first) * p.block);
        synchronise();
        for (int block = max(first, 1 - p.whole); block < end; block++)
            filter_block(&m, &p, block, (block + p.lead + pass.blocks_at_once) * p.block);
        synchronise();
        const int start = max(first, 0) * p.block;
        store_positions(&m, &p, start, min(end * p.block, p.outputs) - start);
    }
}
