/*
 * The host's side of cl/window/footprint_weights.clh, whose opening comment explains blocks and
 * stacks.
 */
#include "base/text.h"
#include "cl/common/arguments.h"
#include "cl/sources.h"
#include "ops/window/table.h"

#include <string.h>

enum {
    MOST_BLOCK_ROWS = 4,
    BLOCK_TERMS = 128,   /* These are added plainly, so their rounding must stay small. */
    BLOCKS_SHARE = 8,    /* That leaves an eighth as many plain additions for a window's blocks. */
    LONGEST_SPAN = 1024, /* Cells are divided by the longest span, and must not underflow. */
    /* Costs count multiply-adds. */
    LOAD_COST = 2,
    BLOCK_COST = 4,
    LINE_COST = LOAD_COST * CLP_LEVEL_RADIX
};

/* Goes along the places of one row of the footprint. */
typedef struct row_reader {
    const clp_chord *chord, *end; /* The row has no more places once these are equal. */
    int32_t cell;                 /* The present place starts at this cell of the chord. */
    int32_t run_end;              /* The weights are equal up to this one. */
    int32_t level, span;
} row_reader;

typedef struct stack {
    int64_t place;
    int top, height;
    double weights[MOST_BLOCK_ROWS];
} stack;

/* Writes the kernel's table. With a NULL table it only counts. */
typedef struct writer {
    const clp_kernel *kernel;
    int64_t levels;
    int64_t line_pitch;
    int32_t *table;
    int64_t length, weight_count, block_count, cost, longest_run;

    /* These describe the block that is being gathered. */
    int32_t row;
    stack stacks[BLOCK_TERMS];
    int stack_count, terms;
} writer;

static const double *weights_of(const writer *out, const row_reader *row)
{
    return out->kernel->shape->footprint->weights + row->chord->first_cell;
}

static int64_t column_of(const row_reader *row)
{
    return row->chord < row->end ? row->chord->start + row->cell : INT64_MAX;
}

/* Moves on to the next place, which is the longest span that has a single weight. */
static void advance(writer *out, row_reader *row)
{
    row->cell += row->span;
    if (row->chord < row->end && row->cell == row->chord->length)
        *row = (row_reader){row->chord + 1, .end = row->end};
    if (row->chord == row->end)
        return;
    const double *weights = weights_of(out, row);
    while (row->run_end < row->chord->length && weights[row->run_end] == weights[row->cell])
        row->run_end++;
    const int32_t run = row->run_end - row->cell;
    out->longest_run = clp_max(out->longest_run, run);
    row->span = 1;
    for (row->level = 0; row->level + 1 < out->levels && row->span * CLP_LEVEL_RADIX <= run;
         row->level++)
        row->span *= CLP_LEVEL_RADIX;
}

static int64_t append(writer *out, int64_t value)
{
    return clp_table_append(out->table, &out->length, value);
}

/* The kernel divides the cells by the longest span, and the weights make up for that. */
static void append_weights(writer *out, const stack *next)
{
    const clp_kernel *kernel = out->kernel;
    double longest_span = 1;
    for (int64_t level = 1; level < out->levels; level++)
        longest_span *= CLP_LEVEL_RADIX;
    for (int r = 0; out->table && r < next->height; r++)
        clp_cell_set_weight(out->table, kernel->weights_offset + out->weight_count + r,
                            kernel->type, next->weights[r] * longest_span);
    out->weight_count += next->height;
}

static void append_list(writer *out, int top, int height)
{
    const int64_t header = append(out, 0);
    for (const stack *next = out->stacks; next < out->stacks + out->stack_count; next++) {
        if (next->top != top || next->height != height)
            continue;
        append(out, next->place);
        append_weights(out, next);
        out->cost += clp_max(height, LOAD_COST);
    }
    clp_table_close(out->table, header, out->length);
}

static void append_block(writer *out)
{
    const int rows = out->kernel->block_rows;
    const int64_t header = append(out, 0);
    append(out, out->row);
    append(out, out->weight_count);
    for (int top = 0; top < rows; top++) {
        for (int height = 1; top + height <= rows; height++)
            append_list(out, top, height);
    }
    clp_table_close(out->table, header, out->length);
    out->stack_count = out->terms = 0;
    out->block_count++;
    out->cost += BLOCK_COST;
}

/* Takes the next place of row `top`, and of the rows right below it that have the same one. */
static void take_stack(writer *out, row_reader *rows, int top)
{
    const row_reader first = rows[top];
    const int64_t column = column_of(&first);
    stack next = {first.level * out->line_pitch + column * clp_tap_spacing(out->kernel->shape),
                  .top = top};
    for (row_reader *row = rows + top; row < rows + out->kernel->block_rows; row++) {
        if (column_of(row) != column || row->level != first.level)
            break;
        next.weights[next.height++] = weights_of(out, row)[row->cell];
        advance(out, row);
    }
    if (out->terms + next.height > BLOCK_TERMS)
        append_block(out);
    out->stacks[out->stack_count++] = next;
    out->terms += next.height;
}

/* Appends the blocks that start at the row of `first`, and returns the chord after them. */
static const clp_chord *append_rows(writer *out, const clp_chord *first, const clp_chord *end)
{
    const int count = out->kernel->block_rows;
    row_reader rows[MOST_BLOCK_ROWS] = {0};
    out->row = first->row;
    for (int r = 0; r < count; r++) {
        rows[r].chord = first;
        while (first < end && first->row == out->row + r)
            first++;
        rows[r].end = first;
        advance(out, &rows[r]);
    }
    for (;;) {
        int leftmost = 0;
        for (int r = 1; r < count; r++)
            leftmost = column_of(&rows[r]) < column_of(&rows[leftmost]) ? r : leftmost;
        if (column_of(&rows[leftmost]) == INT64_MAX)
            break;
        take_stack(out, rows, leftmost);
    }
    append_block(out);
    return first;
}

static void append_all(writer *out)
{
    const clp_pass_shape *shape = out->kernel->shape;
    const clp_footprint *footprint = shape->footprint;
    append(out, clp_footprint_layer_count(footprint));
    for (const clp_chord *first = footprint->chords;
         first < footprint->chords + footprint->chord_count;) {
        const clp_chord *end = clp_footprint_layer_end(footprint, first);
        const int64_t header = clp_table_open_layer(out->table, &out->length, shape, first->layer);
        while (first < end)
            first = append_rows(out, first, end);
        clp_table_close(out->table, header, out->length);
        out->cost += out->levels * LINE_COST;
    }
}

static void write_table(const clp_kernel *kernel, const clp_layout *layout, void *table)
{
    memset(table, 0, (size_t)kernel->table_bytes);
    writer out = {kernel, kernel->scratch.lines, layout->line_pitch, .table = table};
    append_all(&out);
}

/* Tries each number of levels that a run of equal weights can use, and counts the cheapest. */
static writer count_cheapest(const clp_kernel *kernel)
{
    writer best = {.kernel = kernel, .levels = 1};
    append_all(&best);
    const int64_t longest = clp_min(best.longest_run, LONGEST_SPAN);
    int64_t levels = 2;
    for (int64_t span = CLP_LEVEL_RADIX; span <= longest; span *= CLP_LEVEL_RADIX, levels++) {
        writer counter = {.kernel = kernel, .levels = levels};
        append_all(&counter);
        if (counter.cost < best.cost)
            best = counter;
    }
    return best;
}

void clp_fit_blocks(clp_kernel *kernel, const clp_schedule *schedule)
{
    const clp_weights_schedule *wanted = &schedule->weights;
    kernel->name = "footprint";
    kernel->source = clp_source_footprint;
    kernel->blocking = wanted->lines;
    kernel->block_rows = (int)clp_min(wanted->block_rows, MOST_BLOCK_ROWS);
    clp_text_append(kernel->defines, sizeof kernel->defines,
                    "-DWEIGHTED=1 -DACROSS=%d -DBLOCK_ROWS=%d", wanted->across, kernel->block_rows);

    const writer counted = count_cheapest(kernel);
    kernel->long_sums = clp_is_long_sum(kernel, BLOCKS_SHARE * counted.block_count);
    const int64_t slots = kernel->shape->y.size + clp_lines_at_once(kernel, schedule) - 1;
    kernel->scratch = (clp_scratch_need){.lines = counted.levels,
                                         .ring_rows = slots * (kernel->long_sums ? 2 : 1)};
    kernel->family = CLP_FAMILY_WEIGHTS;
    kernel->cost = (clp_cell_cost){counted.cost, 1};
    kernel->weights_offset = clp_divide_up(counted.length * (int64_t)sizeof(int32_t), kernel->type);
    kernel->table_bytes = (kernel->weights_offset + counted.weight_count) * kernel->type;
    kernel->write_table = write_table;
}
