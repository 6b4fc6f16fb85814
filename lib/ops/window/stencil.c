/* The host's side of cl/window/stencil_gpu.clh. */
#include "base/text.h"
#include "cl/window/stencil_sizes.h"
#include "ops/window/table.h"

#include <string.h>

enum {
    NARROWEST_STRIP = 32, /* A warp's loads then still lie side by side. */
    WIDEST_STRIP = 128,
    NETWORK_ROWS = 4, /* The schedule's own are for a network that takes one row at a time. */
    /* Beyond this, the chords and blocks of cl/window/footprint.cl take fewer instructions. */
    MOST_FOOTPRINT_CELLS = 128
};

/* The results that an item makes at once. */
static int share_of(const clp_kernel *kernel)
{
    return 2 * kernel->blocking.rows;
}

static int64_t block_pitch(const clp_kernel *kernel)
{
    return kernel->strip + CLP_STENCIL_MARGIN + 1;
}

static int64_t offset_of(const clp_kernel *kernel, int64_t row, int64_t column)
{
    return row * block_pitch(kernel) + column * clp_tap_spacing(kernel->shape);
}

/* A box needs no table, but a buffer cannot be empty. */
static void write_nothing(const clp_kernel *kernel, const clp_layout *layout, void *table)
{
    (void)layout;
    memset(table, 0, (size_t)kernel->table_bytes);
}

/* Returns the index of a footprint's cell among its weights, or -1 if it has none there. */
static int64_t find_cell(const clp_footprint *footprint, int64_t row, int64_t column)
{
    for (int64_t i = 0; i < footprint->chord_count; i++) {
        const clp_chord *chord = &footprint->chords[i];
        if (chord->row == row && column >= chord->start && column < chord->start + chord->length)
            return chord->first_cell + column - chord->start;
    }
    return -1;
}

static void write_runs(const clp_kernel *kernel, const clp_layout *layout, void *table)
{
    (void)layout;
    const clp_pass_shape *shape = kernel->shape;
    const clp_footprint *footprint = shape->footprint;
    int32_t *entries = memset(table, 0, (size_t)kernel->table_bytes);
    int64_t length = 1;
    int64_t weight = kernel->weights_offset;
    for (int64_t column = 0; column < shape->x.size; column++) {
        for (int64_t row = 0; row < shape->y.size; row++) {
            const int64_t cell = find_cell(footprint, row, column);
            if (cell < 0)
                continue;
            if (find_cell(footprint, row - 1, column) < 0) {
                entries[0]++;
                clp_table_append(entries, &length, offset_of(kernel, row, column));
                clp_table_append(entries, &length, 0);
            }
            entries[length - 1]++;
            if (footprint->weights)
                clp_cell_set_weight(table, weight++, kernel->type, footprint->weights[cell]);
        }
    }
}

/* Enough of the padding is low for the wanted rank to be the network's middle. */
static void write_keys(const clp_kernel *kernel, const clp_layout *layout, void *table)
{
    (void)layout;
    const clp_pass_shape *shape = kernel->shape;
    const clp_footprint *footprint = shape->footprint;
    const int64_t cells = footprint->cell_count;
    int64_t length = 0;
    clp_table_append(table, &length, cells);
    for (int64_t i = 0; i < footprint->chord_count; i++) {
        const clp_chord *chord = &footprint->chords[i];
        for (int64_t column = chord->start; column < chord->start + chord->length; column++)
            clp_table_append(table, &length, offset_of(kernel, chord->row, column));
    }
    const int64_t padding = offset_of(kernel, kernel->scratch.ring_rows - 1, 0);
    const int64_t lows = kernel->network / 2 - shape->ranks[cells];
    for (int64_t i = 0; i < kernel->network - cells; i++)
        clp_table_append(table, &length, padding + (i >= lows));
    for (int64_t valid = 0; valid <= cells; valid++)
        clp_table_append(table, &length, shape->ranks[valid]);
}

/* The program's trial must fit too, and its window may be the larger one. */
static int64_t scratch_bytes(const clp_kernel *kernel)
{
    const clp_scratch_need *need = &kernel->scratch;
    const int64_t lines = need->lines * kernel->lines_at_once;
    const int64_t columns = clp_max(kernel->shape->x.size, CLP_STENCIL_TRIAL_COLUMNS);
    const int64_t trial_rows =
        clp_round_up(CLP_STENCIL_TRIAL_ROWS - 1 + kernel->lines_at_once, share_of(kernel));
    const int64_t line_pitch = (kernel->strip + columns) | 1;
    const int64_t ring_pitch = kernel->strip + need->ring_margin + 1;
    return (1 + need->extra_parts) * kernel->type *
           (lines * line_pitch + clp_max(need->ring_rows, trial_rows) * ring_pitch);
}

/* A narrower strip has more lines for the same items, and a smaller ring. */
static bool fit_axes(clp_kernel *kernel, const clp_schedule *schedule, int64_t room)
{
    const clp_pass_shape *shape = kernel->shape;
    if (clp_tap_spacing(shape) > 1)
        return false;
    if (kernel->family != CLP_FAMILY_SEPARABLE) {
        kernel->table_bytes = kernel->type;
        kernel->write_table = write_nothing;
    }
    const int rows = share_of(kernel);
    kernel->scratch.lines = 1;
    kernel->strip = clp_min(schedule->group_size, WIDEST_STRIP);
    /* A halo may at most double the loads. */
    for (; kernel->strip >= clp_max(NARROWEST_STRIP, shape->x.size - 1); kernel->strip /= 2) {
        kernel->lines_at_once = rows * schedule->group_size / (int)kernel->strip;
        kernel->scratch.ring_rows = clp_round_up(shape->y.size - 1 + kernel->lines_at_once, rows);
        if (shape->forced_strip ? kernel->strip == shape->forced_strip
                                : scratch_bytes(kernel) <= room)
            return true;
    }
    return false;
}

static bool stays_in_its_plane(const clp_pass_shape *shape)
{
    for (int axis = 0; axis < shape->outer_rank; axis++) {
        if (shape->outer[axis].size > 1 || shape->outer[axis].before != 0)
            return false;
    }
    return true;
}

static bool fit_footprint(clp_kernel *kernel, const clp_schedule *schedule, int64_t room)
{
    const clp_pass_shape *shape = kernel->shape;
    const int64_t cells = shape->footprint->cell_count;
    if (!stays_in_its_plane(shape) || cells == 0 || cells > MOST_FOOTPRINT_CELLS ||
        (shape->x.size - 1) * clp_tap_spacing(shape) > CLP_STENCIL_MARGIN)
        return false;
    kernel->strip = schedule->group_size;
    kernel->lines_at_once = share_of(kernel);
    kernel->scratch.ring_margin = CLP_STENCIL_MARGIN;
    kernel->scratch.ring_rows = shape->y.size - 1 + share_of(kernel) + (kernel->network > 0);
    if (kernel->network) {
        kernel->table_bytes = (int64_t)sizeof(int32_t) * (1 + kernel->network + cells + 1);
        kernel->write_table = write_keys;
    } else {
        /* At worst, each cell is a run. */
        kernel->weights_offset =
            clp_divide_up((int64_t)sizeof(int32_t) * (1 + 2 * cells), kernel->type);
        kernel->table_bytes = (kernel->weights_offset + cells) * kernel->type;
        kernel->write_table = write_runs;
    }
    return shape->forced_strip || scratch_bytes(kernel) <= room;
}

static bool may_serve(const clp_kernel *kernel, const clp_schedule *schedule)
{
    const clp_pass_shape *shape = kernel->shape;
    const bool is_trial_of_another = shape->is_trial && !shape->forced_strip;
    return schedule->group_size >= NARROWEST_STRIP && shape->height >= share_of(kernel) &&
           !is_trial_of_another && !kernel->long_sums &&
           (kernel->type == CLP_CELL_FLOAT || kernel->type == CLP_CELL_DOUBLE) &&
           shape->fold != CLP_FOLD_MOMENTS && kernel->family != CLP_FAMILY_SMOOTH &&
           kernel->family != CLP_FAMILY_RANK_SEARCH;
}

void clp_prefer_stencil(clp_kernel *kernel, const clp_schedule *schedule, int64_t room)
{
    clp_kernel stencil = *kernel;
    if (kernel->network)
        stencil.blocking.rows = NETWORK_ROWS;
    stencil.scratch =
        (clp_scratch_need){.has_odd_pitches = true, .extra_parts = kernel->scratch.extra_parts};
    if (!may_serve(&stencil, schedule) ||
        !(kernel->shape->footprint ? fit_footprint : fit_axes)(&stencil, schedule, room))
        return;
    clp_text_append(stencil.defines, sizeof stencil.defines, " -DSTRIP=%d", (int)stencil.strip);
    *kernel = stencil;
}
