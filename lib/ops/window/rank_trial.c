/*
 * The trial of cl/rank/sorted_rank.cl: medians of a volume with a hole, in tiles with ragged edges.
 */
#include "compute/trial.h"
#include "ops/window/rank_sorted.h"

#include <math.h>

enum {
    WIDTH = 37,
    HEIGHT = 7,
    DEPTH = 3,
    COUNT = WIDTH * HEIGHT * DEPTH,
    HOLE = 4 * WIDTH + 20,
    RADIUS = 2,
    SIDE = 2 * RADIUS + 1,
    MOST_CELLS = SIDE * SIDE * SIDE
};

/* Gives a box or a ball, which has one layer or all. */
static clp_footprint footprint_of(bool is_box, int32_t layers, clp_chord chords[SIDE * SIDE])
{
    clp_footprint footprint = {chords, .outer_rank = 1, .is_box = is_box};
    for (int32_t line = 0; line < layers * SIDE; line++) {
        const int32_t z = line / SIDE - layers / 2;
        const int32_t y = line % SIDE - RADIUS;
        const int32_t room = RADIUS * RADIUS - z * z - y * y;
        if (!is_box && room < 0)
            continue;
        const int32_t reach = is_box ? RADIUS : (int32_t)sqrt(room);
        chords[footprint.chord_count++] =
            (clp_chord){line / SIDE, 2 * reach + 1, RADIUS - reach, .row = line % SIDE};
        footprint.cell_count += 2 * reach + 1;
    }
    return footprint;
}

/* Keeps the valid cells in order as it meets them. Every axis wraps. */
static double median_at(const clp_stage *stage, const double *cells, int index)
{
    double sorted[MOST_CELLS] = {0};
    int count = 0;
    for (int64_t i = 0; i < stage->footprint.chord_count; i++) {
        const clp_chord *chord = &stage->footprint.chords[i];
        const int64_t z = index / (WIDTH * HEIGHT) + chord->layer - stage->windows[0].before;
        const int64_t y = index / WIDTH + chord->row - RADIUS;
        const double *line = cells + ((z + DEPTH) % DEPTH * HEIGHT + (y + HEIGHT) % HEIGHT) * WIDTH;
        for (int k = 0; k < chord->length; k++) {
            const double value = line[(index + chord->start + k - RADIUS + WIDTH) % WIDTH];
            if (isnan(value))
                continue;
            int place = count++;
            for (; place > 0 && sorted[place - 1] > value; place--)
                sorted[place] = sorted[place - 1];
            sorted[place] = value;
        }
    }
    return sorted[count / 2];
}

static clplace_status enqueue(clp_trial *trial, const clp_stage *stage, cl_mem source,
                              cl_mem target)
{
    clp_idle_planes idle;
    clp_planes planes = clp_trial_planes(trial, &idle, COUNT);
    clp_sorted_rank sorted = {.plan = {clp_trial_option(trial, "METHOD"),
                                       clp_trial_option(trial, "PLACE_BITS"), CLP_RANK_Y,
                                       .outputs = {34, 5, 1 + clp_trial_option(trial, "IS_DEEP")}}};
    (void)clp_rank_outline_find(&sorted.outline, stage, (const int64_t[]){DEPTH, HEIGHT, WIDTH});
    clp_rank_plan_complete(&sorted.plan, &sorted.outline, &planes);
    return clp_sorted_rank_enqueue(&sorted, &planes, source, target, true);
}

static clp_window window_of(int64_t size)
{
    return (clp_window){size, size / 2, .mode = CLPLACE_MODE_WRAP};
}

clplace_status clp_trial_sorted_rank(clp_trial *trial)
{
    const bool is_box = clp_trial_option(trial, "METHOD") == CLP_RANK_BOX_COLUMNS;
    const int32_t layers = clp_trial_option(trial, "IS_DEEP") ? SIDE : 1;
    clp_chord chords[SIDE * SIDE];
    int32_t ranks[MOST_CELLS + 1];
    for (int32_t valid = 0; valid <= MOST_CELLS; valid++)
        ranks[valid] = valid > 0 ? valid / 2 : -1;
    const clp_stage stage = {.rank = 3,
                             .windows = {window_of(layers), window_of(SIDE), window_of(SIDE)},
                             .footprint = footprint_of(is_box, layers, chords),
                             .ranks = ranks};

    /* Long numbers of both signs take the sort several passes. Integer cells have no fractions. */
    const double unit = clp_trial_cell_elements(trial) ? 1.0 / 128 : 1;
    double cells[COUNT];
    for (int i = 0; i < COUNT; i++)
        cells[i] = i == HOLE
                       ? NAN
                       : (128 * (clp_trial_number(i) - 40) + clp_trial_number(COUNT + i)) * unit;
    clp_trial_array source = {clp_trial_cell_elements(trial), COUNT, NULL};
    clp_trial_array target = source;
    CLP_TRY(clp_trial_input(trial, &source, cells));
    CLP_TRY(clp_trial_output(trial, &target));
    CLP_TRY(enqueue(trial, &stage, source.memory, target.memory));
    double wanted[COUNT];
    for (int i = 0; i < COUNT; i++)
        wanted[i] = i == HOLE ? NAN : median_at(&stage, cells, i);
    return clp_trial_expect(trial, &target, wanted, 0);
}
