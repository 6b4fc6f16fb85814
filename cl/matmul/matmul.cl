/*
 * Matrix products. Blocks of A and B are packed into local memory, where neither their layout nor
 * their ragged edges show, and each item multiplies them into a tile of ROWS by UNROLL vectors that
 * it holds in registers. The schedule also gives DEPTH, the terms of the sum in a block.
 *
 * A lone item has a cache to itself, and makes many tiles from a deep block (see pack.clh). It
 * reads a row-major A in place where it can. A group of ACROSS by DOWN items makes one tile each,
 * from shallow blocks that they load together.
 */
#include "cl/matmul/gemm.clh"

#define SPACING (ACROSS * VECTOR) /* from one of an item's vectors to the next */
#define WIDTH (UNROLL * SPACING)

#if CPU_SCHEDULE
#define A_STEP (DEPTH + 16) /* rows that do not share cache sets */
#define A_DEPTH_STEP 1
#define B_PITCH WIDTH
#define PANELS_START (PACKED_ROWS * A_STEP)
#define PANEL_BYTES_AHEAD 512
#else
/* One vector of padding keeps rows aligned, and spreads a transposed store over all banks. */
#define HEIGHT (ROWS * DOWN)
#define A_STEP 1
#define A_DEPTH_STEP (HEIGHT + VECTOR)
#define B_PITCH (WIDTH + VECTOR)
#endif

typedef struct {
    cells at[ROWS][UNROLL];
} tile;

INLINE void clear(tile *sums)
{
    FOR_UNROLLED (i, ROWS * UNROLL, 1)
        sums->at[i / UNROLL][i % UNROLL] = 0;
}

/* `vectors` is a constant. */
INLINE void add_to_row(tile *sums, int row, cell a, __local const cell *b, int vectors)
{
    FOR_UNROLLED (vector, UNROLL, 1) {
        if (vector < vectors)
            sums->at[row][vector] += a * *(__local const cells *)(b + vector * SPACING);
    }
}

/* A panel of B comes from the second-level cache. */
INLINE void prefetch_panel(__local const cell *b)
{
#if IS_NATIVE && CPU_SCHEDULE
    FOR_UNROLLED (byte, WIDTH * (int)sizeof(cell), 64)
        __builtin_prefetch((__global const char *)((size_t)b + PANEL_BYTES_AHEAD + byte), 0, 3);
#endif
}

/* `rows` and `vectors` are constants, and say how much of the tile is wanted. */
INLINE void accumulate(tile *sums, __local const cell *a, __local const cell *b, int depth,
                       int rows, int vectors)
{
#pragma unroll 4
    for (int k = 0; k < depth; k++, a += A_DEPTH_STEP, b += B_PITCH) {
        prefetch_panel(b);
        FOR_UNROLLED (row, ROWS, 1) {
            if (row < rows)
                add_to_row(sums, row, a[row * A_STEP], b, vectors);
        }
    }
}

/* All loads come first: one that follows a store a multiple of 4 KiB away would wait for it. */
INLINE void write_whole(tile *sums, const result *c)
{
    const result place = *c;
    FOR_UNROLLED (i, ROWS * UNROLL, 1)
        sums->at[i / UNROLL][i % UNROLL] *= place.alpha;
    if (place.beta != 0) {
        FOR_UNROLLED (i, ROWS * UNROLL, 1)
            sums->at[i / UNROLL][i % UNROLL] +=
                place.beta * LOAD(place.addend + i / UNROLL * place.pitch + i % UNROLL * SPACING);
    }
    FOR_UNROLLED (i, ROWS * UNROLL, 1)
        STORE(sums->at[i / UNROLL][i % UNROLL],
              place.target + i / UNROLL * place.pitch + i % UNROLL * SPACING);
}

/* The unit has `rows` and `columns` left from the tile's first cell on. */
INLINE void write_ragged(const tile *sums, const result *c, int rows, int columns)
{
    const result place = *c;
    for (int row = 0; row < min(rows, ROWS); row++) {
        FOR_UNROLLED (vector, UNROLL, 1) {
            const long at = row * place.pitch + vector * SPACING;
            const int count = columns - vector * SPACING;
            if (count >= VECTOR) {
                write_vector(place, at, sums->at[row][vector]);
                continue;
            }
#pragma unroll 1
            for (int i = 0; i < count; i++)
                write_cell(place, at + i, ((const cell *)&sums->at[row][vector])[i]);
        }
    }
}

INLINE bool is_whole(int rows, int columns)
{
    return rows >= ROWS && columns >= WIDTH - SPACING + VECTOR;
}

#if CPU_SCHEDULE
#include "cl/matmul/pack.clh"

INLINE void prefetch_tile(const result *c)
{
    FOR_UNROLLED (row, ROWS, 1) {
        FOR_UNROLLED (x, WIDTH, LINE_CELLS)
            prefetch_line(c->target + row * c->pitch + x);
        prefetch_line(c->target + row * c->pitch + WIDTH - 1);
    }
}

/* A tile leaves hardly a register spare. Inlined, its loop would share them with its callers. */
OUTLINED void make_whole_tile(__local const cell *a, __local const cell *b, int depth,
                              const result *c)
{
    prefetch_tile(c);
    tile sums;
    clear(&sums);
    accumulate(&sums, a, b, depth, ROWS, UNROLL);
    write_whole(&sums, c);
}

/* Given a step instead, the compiler would walk from row to row for every term. */
typedef struct {
    __global const cell *at[ROWS];
} row_starts;

/* The same from rows of a row-major A where they lie, which saves packing them. */
OUTLINED void make_tile_in_place(const row_starts *a, __local const cell *b, int depth,
                                 const result *c)
{
    prefetch_tile(c);
    tile sums;
    clear(&sums);
#pragma unroll 4
    for (int k = 0; k < depth; k++, b += B_PITCH) {
        prefetch_panel(b);
        FOR_UNROLLED (row, ROWS, 1)
            add_to_row(&sums, row, a->at[row][k], b, UNROLL);
    }
    write_whole(&sums, c);
}

INLINE void sum_part(tile *stored, __local const cell *a, __local const cell *b, int depth,
                     int rows, int vectors)
{
    tile sums;
    clear(&sums);
    accumulate(&sums, a, b, depth, rows, vectors);
    FOR_UNROLLED (i, rows * vectors, 1)
        stored->at[i / vectors][i % vectors] = sums.at[i / vectors][i % vectors];
}

OUTLINED void sum_ragged(tile *sums, __local const cell *a, __local const cell *b, int depth,
                         int rows, int columns)
{
    if (columns <= WIDTH / 2)
        sum_part(sums, a, b, depth, ROWS, UNROLL / 2);
    else if (rows <= ROWS / 3)
        sum_part(sums, a, b, depth, ROWS / 3, UNROLL);
    else if (rows <= ROWS * 2 / 3)
        sum_part(sums, a, b, depth, ROWS * 2 / 3, UNROLL);
    else
        sum_part(sums, a, b, depth, ROWS, UNROLL);
}

INLINE void make_tile(__local const cell *a, __local const cell *b, int depth, result c, int rows,
                      int columns)
{
    if (is_whole(rows, columns)) {
        make_whole_tile(a, b, depth, &c);
        return;
    }
    tile sums;
    sum_ragged(&sums, a, b, depth, rows, columns);
    write_ragged(&sums, &c, rows, columns);
}

/* Rows about a multiple of 4 KiB apart push each other out of the first-level cache. */
INLINE bool is_worth_packing(factor rows, int columns)
{
    const bool share_sets = (rows.step * sizeof(cell) + 16) % 4096 <= 32 && rows.step > 16;
    return rows.depth_step != 1 || (share_sets && columns > 4 * WIDTH);
}

/* Up to PACKED_ROWS rows of A times the `columns` of B that `scratch` holds. */
INLINE void multiply_rows(factor rows, int columns, int depth, result c, lookahead next,
                          __local cell *scratch)
{
    __local const cell *panels = scratch + PANELS_START;
    row_starts starts;
    FOR_UNROLLED (row, ROWS, 1)
        starts.at[row] = rows.first + row * rows.step;
    int first = 0;
    for (; !is_worth_packing(rows, columns) && is_whole(rows.count, columns - first);
         first += WIDTH) {
        prefetch_share(&next);
        const result place = result_at(c, 0, first);
        make_tile_in_place(&starts, panels + panel_start(first, depth), depth, &place);
    }
    if (first == columns)
        return;
    pack_rows(scratch, rows, depth);
    for (int row = 0; row < rows.count; row += ROWS) {
        for (int left = first; left < columns; left += WIDTH) {
            prefetch_share(&next);
            make_tile(scratch + row * A_STEP, panels + panel_start(left, depth), depth,
                      result_at(c, row, left), rows.count - row, columns - left);
        }
    }
}

/* B's block stays in the second-level cache, and A passes through the first in a few rows. */
INLINE void multiply_block(factor a, factor b, int depth, result c, __local cell *scratch)
{
    pack_columns(scratch + PANELS_START, b, depth);
    const int height = a.depth_step == 1 ? ROWS : PACKED_ROWS;
    const int tiles = height / ROWS * ((b.count + WIDTH - 1) / WIDTH);
    for (int top = 0; top < a.count; top += height)
        multiply_rows(some_lines(a, top, height), b.count, depth, result_at(c, top, 0),
                      look_ahead(some_lines(a, top + height, height), depth, tiles), scratch);
}

INLINE void multiply(unit work, __local cell *scratch)
{
    /* Blocks are of nearly even depth. Without terms there is still one, since beta applies. */
    const long blocks = max((work.depth + DEPTH - 1) / DEPTH, 1L);
    const long even_depth = round_up((int)((work.depth + blocks - 1) / blocks), VECTOR);
    do {
        const int terms = (int)min(even_depth, work.depth);
        multiply_block(work.a, work.b, terms, work.c, scratch);
        work.a.first += terms * work.a.depth_step;
        work.b.first += terms * work.b.depth_step;
        work.depth -= terms;
        work.c.addend = work.c.target;
        work.c.beta = 1;
    } while (work.depth > 0);
}

#else

#define GROUP (ACROSS * DOWN)

/* The (line, term) of an item's i-th cell of a block. Neighbours get neighbours in memory. */
INLINE int2 place_in_block(factor source, int lines, int i)
{
    const int index = i * GROUP + ITEM;
    return source.depth_step == 1 ? (int2)(index / DEPTH, index % DEPTH)
                                  : (int2)(index % lines, index / lines);
}

INLINE void fetch(cell *held, factor source, int lines, long first_term, long depth)
{
    FOR_UNROLLED (i, lines * DEPTH / GROUP, 1) {
        const int2 place = place_in_block(source, lines, i);
        const long term = first_term + place.y;
        held[i] = place.x < source.count && term < depth
                      ? source.first[place.x * source.step + term * source.depth_step]
                      : 0;
    }
}

INLINE void share(__local cell *block, const cell *held, factor source, int lines)
{
    FOR_UNROLLED (i, lines * DEPTH / GROUP, 1) {
        const int2 place = place_in_block(source, lines, i);
        block[place.y * (lines + VECTOR) + place.x] = held[i];
    }
}

/* The next block travels to registers while the present one is multiplied. */
INLINE void multiply(unit work, __local cell *scratch)
{
    __local cell *a_block = scratch;
    __local cell *b_block = scratch + DEPTH * A_DEPTH_STEP;
    const int top = ITEM / ACROSS * ROWS, left = ITEM % ACROSS * VECTOR;
    cell a_held[HEIGHT * DEPTH / GROUP], b_held[WIDTH * DEPTH / GROUP];
    tile sums;
    clear(&sums);
    fetch(a_held, work.a, HEIGHT, 0, work.depth);
    fetch(b_held, work.b, WIDTH, 0, work.depth);
    for (long term = 0; term < work.depth; term += DEPTH) {
        share(a_block, a_held, work.a, HEIGHT);
        share(b_block, b_held, work.b, WIDTH);
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch(a_held, work.a, HEIGHT, term + DEPTH, work.depth);
        fetch(b_held, work.b, WIDTH, term + DEPTH, work.depth);
        accumulate(&sums, a_block + top, b_block + left, DEPTH, ROWS, UNROLL);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    const result c = result_at(work.c, top, left);
    if (is_whole(work.a.count - top, work.b.count - left)) {
        write_whole(&sums, &c);
        return;
    }
    const tile stored = sums; /* a tile that is indexed by variables cannot stay in registers */
    write_ragged(&stored, &c, work.a.count - top, work.b.count - left);
}

#endif

__kernel __attribute__((reqd_work_group_size(ACROSS * DOWN, 1, 1))) void
matmul(GEMM_PARAMETERS GUARD_PARAMETERS)
{
    multiply(FIND_UNIT(), (__local cell *)scratch);
    GUARD_LOOPS();
}
