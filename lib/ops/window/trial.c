/*
 * The trials of the marching kernels. Each picks a small window that reaches the program on trial,
 * and folds two planes with it. The first plane has a hole.
 */
#include "compute/trial.h"

#include "ops/window/pass.h"

#include <math.h>
#include <stdlib.h>

enum {
    WIDTH = 132, /* This is more than one strip of a GPU, and whole pixels of up to 4 channels. */
    HEIGHT = 9,
    PLANES = 2,
    COUNT = PLANES * HEIGHT * WIDTH,
    HOLE = 4 * WIDTH + 20,
    FOOTPRINT_ROWS = 3,
    MOST_TAPS = 255
};

#define SCALE 0.0625
#define TOLERANCE 0.01 /* of results from 1 to 100 that are rounded */

static double weight_of(const clp_window *window, int64_t tap)
{
    return window->weights ? window->weights[tap] : 1;
}

/* Gives 0 outside the window. */
static double tap_weight(const clp_pass_shape *shape, int64_t row, int64_t column)
{
    const clp_footprint *footprint = shape->footprint;
    if (!footprint)
        return weight_of(&shape->y, row) * weight_of(&shape->x, column);
    for (int64_t i = 0; i < footprint->chord_count; i++) {
        const clp_chord *chord = &footprint->chords[i];
        const int64_t cell = column - chord->start;
        if (chord->row == row && cell >= 0 && cell < chord->length)
            return footprint->weights ? footprint->weights[chord->first_cell + cell] : 1;
    }
    return 0;
}

static int64_t nearest(int64_t index, int64_t extent)
{
    return clp_max(0, clp_min(index, extent - 1));
}

/* Lists the cells of one window, each times its weight, and returns how many there are. */
static int list_terms(const clp_pass_shape *shape, const double *cells, int64_t index,
                      double terms[MOST_TAPS])
{
    const int64_t height = shape->height;
    const double *plane = cells + index - index % (WIDTH * height);
    const int64_t channels = clp_tap_spacing(shape);
    int count = 0;
    for (int64_t row = 0; row < shape->y.size; row++) {
        const int64_t y = nearest(index / WIDTH % height + row - shape->y.before, height);
        for (int64_t column = 0; column < shape->x.size; column++) {
            const int64_t pixel = index % WIDTH / channels + column - shape->x.before;
            const int64_t x = nearest(pixel, WIDTH / channels) * channels + index % channels;
            const double weight = tap_weight(shape, row, column);
            if (weight != 0)
                terms[count++] = weight * plane[y * WIDTH + x];
        }
    }
    return count;
}

static int compare_terms(const void *one, const void *other)
{
    const double a = *(const double *)one;
    const double b = *(const double *)other;
    return (a > b) - (a < b);
}

static double fold(const clp_pass_shape *shape, double *terms, int count)
{
    double sum = 0;
    double squares = 0;
    for (int i = 0; i < count; i++) {
        sum += terms[i];
        squares += terms[i] * terms[i];
    }
    if (shape->fold == CLP_FOLD_SUM || isnan(sum))
        return sum;
    if (shape->fold == CLP_FOLD_MOMENTS)
        return sqrt(count * squares - sum * sum) / count;
    qsort(terms, (size_t)count, sizeof *terms, compare_terms);
    return terms[shape->fold == CLP_FOLD_RANK      ? shape->ranks[count]
                 : shape->fold == CLP_FOLD_MINIMUM ? 0
                                                   : count - 1];
}

static double fold_window(const clp_pass_shape *shape, const double *cells, int64_t index)
{
    double terms[MOST_TAPS];
    const int count = list_terms(shape, cells, index, terms);
    return fold(shape, terms, count);
}

static void make_cells(double *cells)
{
    for (int i = 0; i < COUNT; i++)
        cells[i] = i == HOLE ? NAN : clp_trial_number(i);
}

/* Sums each window without the hole, and the weights of the cells that are left. */
static void fold_valid(const clp_pass_shape *shape, const double *cells, double *sums,
                       double *weights)
{
    double valid[COUNT];
    double validity[COUNT];
    for (int i = 0; i < COUNT; i++) {
        valid[i] = i == HOLE ? 0 : cells[i];
        validity[i] = i != HOLE;
    }
    for (int i = 0; i < COUNT; i++) {
        sums[i] = fold_window(shape, valid, i);
        weights[i] = fold_window(shape, validity, i);
    }
}

static void find_wanted(const clp_pass_shape *shape, const double *cells, bool is_paired,
                        double *wanted)
{
    double weights[COUNT];
    if (is_paired)
        fold_valid(shape, cells, wanted, weights);
    for (int i = 0; i < COUNT; i++)
        wanted[i] = is_paired ? wanted[i] / weights[i] : fold_window(shape, cells, i);
}

/*
 * The job's own window may be smaller than the trial's, and fit local memory where that does not.
 * Narrow strips and smaller groups need less of it, and run the same program.
 */
static clplace_status enqueue(clp_trial *trial, const clp_pass_shape *shape,
                              const clp_pass_data *data)
{
    clp_engine *engine = trial->batch.engine;
    clp_engine narrow = {engine->device,
                         engine->settings,
                         engine->programs,
                         engine->pool,
                         .schedule = engine->schedule,
                         engine->loop_limit};
    clp_idle_planes idle;
    clp_planes planes = clp_trial_planes(trial, &idle, COUNT);
    narrow.schedule.streaming_bytes = 0;
    trial->batch.engine = &narrow;
    while (!shape->forces_spill && narrow.schedule.group_size > 2 &&
           clp_pass_spills(&planes, shape))
        narrow.schedule.group_size /= 2;
    const clplace_status status = clp_pass_enqueue(&planes, shape, data);
    trial->batch.engine = engine;
    return status;
}

static clplace_status try_pass(clp_trial *trial, const clp_pass_shape *shape)
{
    double cells[COUNT];
    make_cells(cells);
    clp_trial_array source = {clp_trial_cell_elements(trial), COUNT, NULL};
    clp_trial_array target = source;
    CLP_TRY(clp_trial_input(trial, &source, cells));
    CLP_TRY(clp_trial_output(trial, &target));
    const bool rounds = shape->fold == CLP_FOLD_SUM || shape->fold == CLP_FOLD_MOMENTS;
    const bool is_paired = clp_trial_option(trial, "PAIRED");
    const clp_pass_data data = {source.memory,
                                target.memory,
                                source.memory,
                                source.memory,
                                .take = is_paired      ? CLP_TAKE_PAIR
                                        : shape->ranks ? CLP_TAKE_VALID
                                                       : CLP_TAKE_ALL,
                                .scale = rounds ? SCALE : 1,
                                .divisor = shape->fold == CLP_FOLD_SUM && !is_paired ? SCALE : 1};
    CLP_TRY(enqueue(trial, shape, &data));
    double wanted[COUNT];
    find_wanted(shape, cells, is_paired, wanted);
    return clp_trial_expect(trial, &target, wanted, rounds ? TOLERANCE : 0);
}

/* The first pass of a mean along two axes gives the hole's weight a minus sign. */
static clplace_status try_writing_pairs(clp_trial *trial, const clp_pass_shape *shape)
{
    double cells[COUNT];
    double sums[COUNT];
    double weights[COUNT];
    make_cells(cells);
    fold_valid(shape, cells, sums, weights);
    weights[HOLE] = -weights[HOLE];
    clp_trial_array source = {CLPLACE_FLOAT32, COUNT, NULL};
    clp_trial_array target = source;
    clp_trial_array dividend = source;
    CLP_TRY(clp_trial_input(trial, &source, cells));
    CLP_TRY(clp_trial_output(trial, &target));
    CLP_TRY(clp_trial_output(trial, &dividend));
    const clp_pass_data data = {source.memory,   target.memory,         source.memory,
                                dividend.memory, .take = CLP_TAKE_PAIR, .scale = 1};
    CLP_TRY(enqueue(trial, shape, &data));
    CLP_TRY(clp_trial_expect(trial, &dividend, sums, TOLERANCE));
    return clp_trial_expect(trial, &target, weights, TOLERANCE / 100);
}

/* The hole's weight is a negative zero, as in a column that has no valid cell. */
static clplace_status try_reading_pairs(clp_trial *trial, const clp_pass_shape *shape)
{
    double sums[COUNT];
    double weights[COUNT];
    double wanted[COUNT];
    for (int i = 0; i < COUNT; i++) {
        sums[i] = clp_trial_number(i);
        weights[i] = i == HOLE ? 0 : 0.5 + i % 3;
    }
    for (int i = 0; i < COUNT; i++)
        wanted[i] = i == HOLE ? NAN : fold_window(shape, sums, i) / fold_window(shape, weights, i);
    weights[HOLE] = -weights[HOLE];
    clp_trial_array source = {CLPLACE_FLOAT32, COUNT, NULL};
    clp_trial_array target = source;
    clp_trial_array dividend = source;
    CLP_TRY(clp_trial_input(trial, &source, weights));
    CLP_TRY(clp_trial_input(trial, &dividend, sums));
    CLP_TRY(clp_trial_output(trial, &target));
    const clp_pass_data data = {source.memory,       target.memory,  source.memory, dividend.memory,
                                .keeps_holes = true, .scale = SCALE, .divisor = 1};
    CLP_TRY(enqueue(trial, shape, &data));
    return clp_trial_expect(trial, &target, wanted, TOLERANCE);
}

static clp_window window_of(int64_t size)
{
    return (clp_window){.size = size, .before = size / 2, .mode = CLPLACE_MODE_NEAREST};
}

/* A stencil's trial needs a window of more taps than an item holds at once. */
static bool is_stencil(const clp_trial *trial)
{
    return clp_trial_option(trial, "STRIP") > 0;
}

/* A stencil gets one tall plane, so that some of its rounds meet no border. */
static clp_pass_shape shape_of(const clp_trial *trial, int64_t columns, int64_t rows)
{
    const clp_fold kind = clp_trial_has_option(trial, "FOLD", "SUMS")      ? CLP_FOLD_SUM
                          : clp_trial_has_option(trial, "FOLD", "MOMENTS") ? CLP_FOLD_MOMENTS
                                                                           : CLP_FOLD_MINIMUM;
    return (clp_pass_shape){kind,
                            window_of(columns),
                            window_of(rows),
                            WIDTH,
                            is_stencil(trial) ? PLANES * HEIGHT : HEIGHT,
                            is_stencil(trial) ? 1 : PLANES,
                            .forces_long_sums = clp_trial_option(trial, "LONG_SUMS"),
                            .forces_spill = clp_trial_option(trial, "SPILLS"),
                            .forces_global_table = !clp_trial_option(trial, "CONSTANT_TABLE"),
                            .is_trial = true,
                            .forced_strip = clp_trial_option(trial, "STRIP"),
                            .channels = clp_trial_option(trial, "CHANNELS")};
}

/* One program takes both the minimum and the maximum. */
static clplace_status try_each_fold(clp_trial *trial, clp_pass_shape shape)
{
    CLP_TRY(try_pass(trial, &shape));
    if (shape.fold != CLP_FOLD_MINIMUM)
        return CLPLACE_OK;
    shape.fold = CLP_FOLD_MAXIMUM;
    return try_pass(trial, &shape);
}

/* A row this long is folded in more than one level. */
clplace_status clp_trial_box(clp_trial *trial)
{
    if (is_stencil(trial)) {
        CLP_TRY(try_each_fold(trial, shape_of(trial, 5, 5)));
        return try_each_fold(trial,
                             shape_of(trial, CLP_STENCIL_TRIAL_COLUMNS, CLP_STENCIL_TRIAL_ROWS));
    }
    /* Moments take levels only for a longer one. */
    if (clp_trial_has_option(trial, "FOLD", "MOMENTS"))
        CLP_TRY(try_each_fold(trial, shape_of(trial, MOST_TAPS / 3, 3)));
    return try_each_fold(trial, shape_of(trial, 19, 3));
}

clplace_status clp_trial_separable(clp_trial *trial)
{
    const int64_t columns = is_stencil(trial) ? 11 : 5;
    const int64_t rows = is_stencil(trial) ? CLP_STENCIL_TRIAL_ROWS : 5;
    const bool pivots_x = clp_trial_has_option(trial, "PIVOT", "X");
    const bool pivots_y = clp_trial_has_option(trial, "PIVOT", "Y");
    const bool has_zeros = clp_trial_option(trial, "HAS_ZEROS");
    /* The first 5, 9 or 11 sum to 0, as those with a pivot must, and those of a pair must not. */
    double weights[] = {1, has_zeros ? 0 : 2, 3, has_zeros ? -6 : -8, 2, 4, -1, -5, 2, 3, -3};
    for (size_t i = 0; clp_trial_option(trial, "PAIRED") && i < CLP_COUNT(weights); i++)
        weights[i] = fabs(weights[i]);
    clp_pass_shape shape = shape_of(trial, pivots_y ? 1 : columns, pivots_x ? 1 : rows);
    shape.x.weights = pivots_y ? NULL : weights;
    shape.y.weights = pivots_x ? NULL : weights;
    shape.x.has_pivot = pivots_x;
    shape.y.has_pivot = pivots_y;
    return try_pass(trial, &shape);
}

/* A GPU's program is made for one length of block, and sums a short window without its nodes. */
static bool reaches_smooth(const clp_trial *trial, const clp_window *window, clp_cell_type type)
{
    const int64_t block = clp_smooth_block(window, type, &trial->batch.engine->schedule);
    const int wanted = clp_trial_option(trial, "BLOCK");
    return wanted ? block == wanted && window->size > 6 * block : block > 0;
}

static clplace_status try_smooth_pass(clp_trial *trial, clp_pass_shape shape)
{
    shape.reads_pairs = clp_trial_option(trial, "READS_PAIRS");
    if (shape.reads_pairs)
        return try_reading_pairs(trial, &shape);
    return clp_trial_option(trial, "PAIRED") ? try_writing_pairs(trial, &shape)
                                             : try_pass(trial, &shape);
}

/* This takes the shortest window that reaches the program, which is the top of a wide Gaussian. */
clplace_status clp_trial_smooth(clp_trial *trial)
{
    const clp_cell_type type = (clp_cell_type)clplace_type_size(clp_trial_cell_elements(trial));
    clp_window window = window_of(1);
    for (int64_t size = 3; size <= MOST_TAPS && !reaches_smooth(trial, &window, type); size += 2) {
        free(window.weights);
        window = window_of(size);
        CLP_TRY(clp_window_weigh_gaussian(&window, (double)size, 0));
    }
    clp_pass_shape shape = shape_of(trial, 1, 1);
    *(clp_trial_option(trial, "ALONG_X") ? &shape.x : &shape.y) = window;
    const clplace_status status = try_smooth_pass(trial, shape);
    free(window.weights);
    return status;
}

/* Makes a box that lacks its first `gap` cells. */
static clp_footprint footprint_of(int32_t columns, int32_t gap, clp_chord chords[FOOTPRINT_ROWS])
{
    chords[0] = (clp_chord){.length = columns - gap, .start = gap};
    for (int32_t row = 1; row < FOOTPRINT_ROWS; row++)
        chords[row] = (clp_chord){.length = columns, .row = row, .first_cell = row * columns - gap};
    return (clp_footprint){chords, .chord_count = FOOTPRINT_ROWS,
                           .cell_count = FOOTPRINT_ROWS * columns - gap};
}

/* A footprint's kernel finds its planes along the outer axes. */
static void set_footprint(clp_pass_shape *shape, const clp_footprint *footprint)
{
    static const clp_window one_plane = {.size = 1};
    static const int64_t planes = PLANES;
    shape->footprint = footprint;
    shape->outer_rank = 1;
    shape->outer = &one_plane;
    shape->outer_extents = &planes;
}

/* Each row of the diamond is `slope` cells shorter at either end than the one before. */
static clplace_status try_diamond(clp_trial *trial, int32_t columns, int32_t rows, int32_t slope)
{
    clp_chord chords[CLP_STENCIL_TRIAL_ROWS];
    clp_footprint footprint = {chords, .chord_count = rows};
    for (int32_t row = 0; row < rows; row++) {
        const int32_t start = slope * abs(row - rows / 2);
        chords[row] =
            (clp_chord){0, columns - 2 * start, start, row, (int32_t)footprint.cell_count};
        footprint.cell_count += chords[row].length;
    }
    double weights[MOST_TAPS];
    for (int i = 0; i < MOST_TAPS; i++)
        weights[i] = 1 + i % 4;
    footprint.weights = clp_trial_option(trial, "WEIGHTED") ? weights : NULL;
    clp_pass_shape shape = shape_of(trial, columns, rows);
    set_footprint(&shape, &footprint);
    return try_each_fold(trial, shape);
}

/* A diamond has chords that grow, mirror images, and stacks of several heights. */
clplace_status clp_trial_footprint(clp_trial *trial)
{
    return is_stencil(trial) ? try_diamond(trial, 9, CLP_STENCIL_TRIAL_ROWS, 1)
                             : try_diamond(trial, 19, 5, 3);
}

static clplace_status try_median(clp_trial *trial, int32_t columns, int32_t gap)
{
    clp_chord chords[FOOTPRINT_ROWS];
    const clp_footprint footprint = footprint_of(columns, gap, chords);
    int32_t ranks[MOST_TAPS];
    for (int32_t valid = 0; valid < MOST_TAPS; valid++)
        ranks[valid] = valid < footprint.cell_count ? -1 : valid / 2;
    clp_pass_shape shape = shape_of(trial, columns, FOOTPRINT_ROWS);
    shape.fold = CLP_FOLD_RANK;
    set_footprint(&shape, &footprint);
    shape.ranks = ranks;
    return try_pass(trial, &shape);
}

/* The median of 8 or 23 cells takes one of the networks, and that of 32 is searched for. */
clplace_status clp_trial_rank(clp_trial *trial)
{
    const int network = clp_trial_option(trial, "NETWORK");
    if (is_stencil(trial) && network == 9)
        CLP_TRY(try_median(trial, 3, 0));
    return try_median(trial, network ? network / FOOTPRINT_ROWS : 11, 1);
}
