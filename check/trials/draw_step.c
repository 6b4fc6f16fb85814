#include "check/trials/draw.h"

#include "check/reference/element.h"
#include "check/reference/window.h"

#include <math.h>

/* A Gaussian costs the device its length in every cell. */
#define MOST_GAUSSIAN_TAPS INT64_C(400000000)

/*
 * These bound the array's cells times the window's, for filters where the device or the reference
 * pays for every tap.
 */
#define MOST_TAPS_FOR_STAGES INT64_C(3000000)
#define MOST_TAPS_FOR_RANKS INT64_C(20000000)
#define MOST_TAPS_FOR_SUMS INT64_C(100000000)

/* The window's extent along each filtered axis. */
typedef struct extents {
    int count;
    int64_t lengths[CLPLACE_MAX_RANK];
} extents;

static extents draw_axes(const drawing *from, clplace_step *step)
{
    const int rank = from->drawn->job.rank;
    int axes[CLPLACE_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    extents window = {.count = rank};
    if (random_chance(from->random, 0.25)) {
        random_order(from->random, axes, rank);
        window.count = (int)random_between(from->random, 1, rank);
        step->axes.count = window.count;
    }
    for (int i = 0; i < window.count; i++) {
        const trial_range range =
            axes[i] == from->main_axis ? from->family->window : from->family->other_window;
        window.lengths[i] = range.high > 50 ? random_scale(from->random, range.low, range.high)
                                            : random_between(from->random, range.low, range.high);
        if (step->axes.count)
            step->axes.values[i] = axes[i] - (random_chance(from->random, 0.3) ? rank : 0);
    }
    return window;
}

/* Sometimes makes every extent the smallest of them. Returns how many values to pass. */
static int draw_value_count(random_source *random, extents *window, int64_t shortest_allowed)
{
    int64_t shortest = window->lengths[0];
    for (int i = 1; i < window->count; i++)
        shortest = window->lengths[i] < shortest ? window->lengths[i] : shortest;
    if (shortest < shortest_allowed || !random_chance(random, 0.35))
        return window->count;
    for (int i = 0; i < window->count; i++)
        window->lengths[i] = shortest;
    return 1;
}

static void draw_gaussian(const drawing *from, clplace_step *step, extents *window)
{
    const ref_job *job = &from->drawn->job;
    const int64_t longest = MOST_GAUSSIAN_TAPS / ref_cell_count(job->rank, job->shape);
    step->sigma.count = draw_value_count(from->random, window, from->family->window.low);
    if (random_chance(from->random, 0.25))
        step->radius.count = step->sigma.count;
    else if (random_chance(from->random, 0.3))
        step->truncate = 1 + 5 * random_fraction(from->random);

    /* The jitter is less than half a cell, so that the radius comes out as drawn. */
    const double jitter = 0.9 * (random_fraction(from->random) - 0.5);
    const double sigmas =
        step->radius.count ? 0.5 + 5 * random_fraction(from->random) : step->truncate;
    for (int i = 0; i < window->count; i++) {
        const int64_t radius = (window->lengths[i] < longest ? window->lengths[i] : longest) / 2;
        window->lengths[i] = 2 * radius + 1;
        if (i < step->sigma.count)
            step->sigma.values[i] = fmax(0, ((double)radius + jitter) / sigmas);
        if (i < step->radius.count)
            step->radius.values[i] = radius;
    }
}

/* A derivative can amplify only with a sigma below 1 or a high order. */
static void draw_orders(const drawing *from, clplace_step *step, const extents *window,
                        bool may_amplify)
{
    static const int64_t orders[] = {0, 0, 1, 1, 1, 2, 2, 3, 4, 7};
    step->order.count =
        step->sigma.count == 1 && random_chance(from->random, 0.4) ? 1 : window->count;
    for (int i = 0; i < step->order.count; i++) {
        const int64_t order = RANDOM_PICK(from->random, orders);
        const double sigma = step->sigma.values[step->sigma.count == 1 ? 0 : i];
        step->order.values[i] = may_amplify || (sigma > 1.1 && order <= 2) ? order : 0;
    }
}

/* The most cells that the window's box may have; INT64_MAX if it has no limit. */
static int64_t most_window_cells(const drawing *from, clplace_op op, bool is_box)
{
    const int64_t most = from->family->most_footprint_cells;
    if (op == CLPLACE_OP_UNIFORM || op == CLPLACE_OP_MINIMUM || op == CLPLACE_OP_MAXIMUM)
        return is_box ? INT64_MAX : most;
    const ref_job *job = &from->drawn->job;
    const int64_t taps = ref_stage_count(op) > 1               ? MOST_TAPS_FOR_STAGES
                         : ref_stage_kind(op, 0) == REF_RANKED ? MOST_TAPS_FOR_RANKS
                                                               : MOST_TAPS_FOR_SUMS;
    const int64_t affordable = 1 + taps / ref_cell_count(job->rank, job->shape);
    return affordable < most ? affordable : most;
}

static void shrink(random_source *random, extents *window, int64_t most_cells)
{
    while (ref_cell_count(window->count, window->lengths) > most_cells) {
        int64_t *length = &window->lengths[random_between(random, 0, window->count - 1)];
        *length = (*length + 1) / 2;
    }
}

static void draw_box(const drawing *from, clplace_step *step, extents *window)
{
    shrink(from->random, window, most_window_cells(from, step->op, true));
    step->size.count = draw_value_count(from->random, window, from->family->window.low);
    for (int i = 0; i < step->size.count; i++)
        step->size.values[i] = window->lengths[i];
}

static void draw_ball(const drawing *from, clplace_step *step, extents *window)
{
    const double widest =
        pow((double)most_window_cells(from, step->op, false), 1.0 / window->count);
    const int64_t radius = (int64_t)fmin((double)window->lengths[0], widest - 1) / 2;
    *(random_chance(from->random, 0.6) ? &step->disk : &step->diamond) = radius;
    for (int i = 0; i < window->count; i++)
        window->lengths[i] = 2 * radius + 1;
}

static bool is_in_annulus(const extents *window, int64_t cell)
{
    double squares = 0;
    for (int i = 0; i < window->count; i++) {
        const int64_t length = window->lengths[i];
        const int64_t stride = ref_cell_count(window->count - i - 1, window->lengths + i + 1);
        squares += pow((2 * (double)(cell / stride % length) + 1) / (double)length - 1, 2);
    }
    return squares > 0.3 && squares <= 1;
}

/* Draws an annulus, or runs of cells that range from salt and pepper to long chords. */
static void draw_cells(random_source *random, const extents *window, uint8_t *cells, int64_t count)
{
    static const double chances_to_switch[] = {0.5, 0.5, 0.15, 0.02, 0.002};
    const double chance_to_switch = RANDOM_PICK(random, chances_to_switch);
    const bool is_annulus = random_chance(random, 0.25);
    bool is_set = random_chance(random, 0.5);
    bool has_any = false;
    for (int64_t cell = 0; cell < count; cell++) {
        is_set ^= random_chance(random, chance_to_switch);
        cells[cell] = is_annulus ? is_in_annulus(window, cell) : is_set;
        has_any |= cells[cell];
    }
    if (!has_any)
        cells[random_between(random, 0, count - 1)] = 1;
}

/* Sometimes adds to each plane its own cells, upside down. */
static void draw_symmetry(random_source *random, const extents *window, uint8_t *cells)
{
    if (window->count < 2 || !random_chance(random, 0.25))
        return;
    const int64_t width = window->lengths[window->count - 1];
    const int64_t height = window->lengths[window->count - 2];
    for (int64_t cell = 0; cell < ref_cell_count(window->count, window->lengths); cell++) {
        const int64_t image = cell + (height - 1 - 2 * (cell / width % height)) * width;
        cells[cell] = cells[image] = cells[cell] | cells[image];
    }
}

/* Fixes the shape of a footprint or of weights, and allocates their cells. */
static void *draw_shape(const drawing *from, size_t index, extents *window, clplace_type type)
{
    ref_job *job = &from->drawn->job;
    shrink(from->random, window, most_window_cells(from, job->steps[index].op, false));
    for (int i = 0; i < window->count; i++)
        job->footprints[index].shape[i] = window->lengths[i];
    return draw_alloc(from, ref_cell_count(window->count, window->lengths), type);
}

static bool draw_footprint(const drawing *from, size_t index, extents *window)
{
    uint8_t *cells = draw_shape(from, index, window, CLPLACE_UINT8);
    if (!cells)
        return false;
    draw_cells(from->random, window, cells, ref_cell_count(window->count, window->lengths));
    draw_symmetry(from->random, window, cells);
    from->drawn->job.footprints[index].cells = cells;
    return true;
}

/* Weights are of one sign or both, alike or far apart in size, and may be zero. */
typedef struct weight_style {
    double zero_chance, negative_chance, decades;
} weight_style;

static weight_style draw_weight_style(random_source *random)
{
    static const double zero_chances[] = {0, 0, 0, 0, 0, 0.1, 0.1, 0.4, 0.4, 0.9};
    static const double decades[] = {0, 1, 1, 1, 6, 50};
    weight_style style = {.zero_chance = RANDOM_PICK(random, zero_chances)};
    style.decades = RANDOM_PICK(random, decades);
    style.negative_chance = random_chance(random, 0.5) ? 0 : random_fraction(random);
    return style;
}

static double draw_weight(random_source *random, const weight_style *style)
{
    const double size = pow(10, -style->decades * random_fraction(random));
    if (random_chance(random, style->zero_chance))
        return 0;
    return random_chance(random, style->negative_chance) ? -size : size;
}

/* Draws runs of equal weights, which may be single cells. */
static void draw_runs(random_source *random, const weight_style *style, double *weights,
                      int64_t count)
{
    static const double chances_to_switch[] = {1, 1, 1, 0.2, 0.02};
    const double chance_to_switch = RANDOM_PICK(random, chances_to_switch);
    for (int64_t i = 0; i < count; i++)
        weights[i] = i == 0 || random_chance(random, chance_to_switch) ? draw_weight(random, style)
                                                                       : weights[i - 1];
}

/* Gives one weight to a box, an annulus or scattered cells. */
static void draw_flat(random_source *random, const weight_style *style, const extents *window,
                      double *weights)
{
    const double weight = random_chance(random, style->negative_chance) ? -1 : 1;
    const bool is_annulus = random_chance(random, 0.4);
    for (int64_t i = 0; i < ref_cell_count(window->count, window->lengths); i++) {
        const bool is_set =
            is_annulus ? is_in_annulus(window, i) : !random_chance(random, style->zero_chance);
        weights[i] = is_set ? weight : 0;
    }
}

/* Multiplies a list of weights for each axis, from the last one on. */
static void draw_product(random_source *random, weight_style style, const extents *window,
                         double *weights)
{
    style.decades /= window->count;
    style.zero_chance /= window->count;
    weights[0] = 1;
    int64_t done = 1;
    for (int axis = window->count - 1; axis >= 0; done *= window->lengths[axis--]) {
        for (int64_t i = window->lengths[axis] - 1; i >= 0; i--) {
            const double factor = draw_weight(random, &style);
            for (int64_t k = 0; k < done; k++)
                weights[i * done + k] = factor * weights[k];
        }
    }
}

/* Returns the sum of the weights' magnitudes. */
static double draw_weight_values(random_source *random, const extents *window, double *weights)
{
    const int64_t count = ref_cell_count(window->count, window->lengths);
    const weight_style style = draw_weight_style(random);
    const double kind = random_fraction(random);
    if (kind < 0.2)
        draw_flat(random, &style, window, weights);
    else if (kind < 0.4)
        draw_product(random, style, window, weights);
    else
        draw_runs(random, &style, weights, count);
    double magnitude = 0;
    for (int64_t i = 0; i < count; i++)
        magnitude += fabs(weights[i]);
    return magnitude;
}

static bool draw_weights(const drawing *from, size_t index, extents *window, bool may_amplify)
{
    static const double gains[] = {1,    1,    1,     1,    1,     8,     8,     300,
                                   1e-4, 1e15, 1e-15, 1e30, 1e-45, 1e250, 1e-250};
    double *weights = draw_shape(from, index, window, CLPLACE_FLOAT64);
    if (!weights)
        return false;
    const int64_t count = ref_cell_count(window->count, window->lengths);
    const double magnitude = draw_weight_values(from->random, window, weights);
    const double gain = may_amplify ? RANDOM_PICK(from->random, gains) : 0.9;
    for (int64_t i = 0; i < count && magnitude > 0; i++)
        weights[i] = weights[i] / magnitude * gain;
    from->drawn->job.footprints[index].weights = weights;
    return true;
}

static bool draw_rank(const drawing *from, size_t index)
{
    ref_job *job = &from->drawn->job;
    clplace_step *step = &job->steps[index];
    if (step->op == CLPLACE_OP_PERCENTILE) {
        const double choices[] = {0,
                                  100,
                                  100 * random_fraction(from->random),
                                  -100 * random_fraction(from->random),
                                  5 * (double)random_between(from->random, 1, 19),
                                  10 * (double)random_between(from->random, 1, 9)};
        step->percentile = RANDOM_PICK(from->random, choices);
    }
    if (step->op != CLPLACE_OP_RANK)
        return true;
    ref_window window;
    const bool has_window = ref_window_init(&window, step, &job->footprints[index], job->rank);
    if (has_window)
        step->rank = random_between(from->random, 0, window.passes[0].tap_count - 1);
    ref_window_clear(&window);
    return has_window;
}

/*
 * A filter that only selects cells gets a cval that the input's type holds. One that computes may
 * get any.
 */
static double draw_cval(const drawing *from, const clplace_step *step)
{
    const double choices[] = {0, NAN, (double)random_between(from->random, -800, 800) / 4, 7};
    const double cval = RANDOM_PICK(from->random, choices);
    const ref_kind kind = ref_stage_kind(step->op, 0);
    const bool picks = kind != REF_SUM && kind != REF_DEVIATION;
    const clplace_type type = from->drawn->job.input_type;
    if ((!picks || ref_type_is_float(type)) && random_chance(from->random, 0.05))
        return -INFINITY;
    return picks ? (double)ref_round(type, cval) : cval;
}

static void draw_border(const drawing *from, clplace_step *step, const extents *window)
{
    if (random_chance(from->random, 0.85))
        step->mode.count = random_chance(from->random, 0.5) ? 1 : window->count;
    for (int i = 0; i < step->mode.count; i++)
        step->mode.values[i] = random_between(from->random, 0, CLPLACE_MODE_CONSTANT);
    step->cval = draw_cval(from, step);

    if (random_chance(from->random, 0.4))
        step->origin.count = window->count;
    for (int i = 0; i < step->origin.count; i++) {
        const int64_t lowest = -(window->lengths[i] / 2);
        const int64_t highest = (window->lengths[i] - 1) / 2;
        const int64_t choices[] = {lowest, highest, random_between(from->random, lowest, highest)};
        step->origin.values[i] = RANDOM_PICK(from->random, choices);
    }
}

static bool draw_window(const drawing *from, size_t index, extents *window)
{
    ref_job *job = &from->drawn->job;
    clplace_step *step = &job->steps[index];
    /* Whether a result between steps overflows depends on the type that the device works in. */
    const bool may_amplify = index + 1 == job->step_count && !job->residual;
    if (step->op == CLPLACE_OP_CORRELATE || step->op == CLPLACE_OP_CONVOLVE)
        return draw_weights(from, index, window, may_amplify);
    if (step->op == CLPLACE_OP_GAUSSIAN) {
        draw_gaussian(from, step, window);
        if (random_chance(from->random, 0.35))
            draw_orders(from, step, window, may_amplify);
    } else if (random_chance(from->random, 0.5)) {
        draw_box(from, step, window);
    } else if (random_chance(from->random, 0.35)) {
        draw_ball(from, step, window);
    } else {
        return draw_footprint(from, index, window);
    }
    return true;
}

bool draw_step(const drawing *from, size_t index)
{
    /* Filters with more paths through the kernels come up more often. */
    static const clplace_op ops[] = {
        CLPLACE_OP_GAUSSIAN, CLPLACE_OP_GAUSSIAN,   CLPLACE_OP_GAUSSIAN,  CLPLACE_OP_GAUSSIAN,
        CLPLACE_OP_UNIFORM,  CLPLACE_OP_UNIFORM,    CLPLACE_OP_UNIFORM,   CLPLACE_OP_MINIMUM,
        CLPLACE_OP_MINIMUM,  CLPLACE_OP_MAXIMUM,    CLPLACE_OP_MAXIMUM,   CLPLACE_OP_MEDIAN,
        CLPLACE_OP_RANK,     CLPLACE_OP_PERCENTILE, CLPLACE_OP_STD,       CLPLACE_OP_STD,
        CLPLACE_OP_OPENING,  CLPLACE_OP_CLOSING,    CLPLACE_OP_CORRELATE, CLPLACE_OP_CONVOLVE};
    static const clplace_op ranks[] = {CLPLACE_OP_MEDIAN, CLPLACE_OP_RANK, CLPLACE_OP_PERCENTILE};
    clplace_step *step = &from->drawn->job.steps[index];
    *step = clplace_step_default(from->family->has_only_ranks ? RANDOM_PICK(from->random, ranks)
                                                              : RANDOM_PICK(from->random, ops));
    extents window = draw_axes(from, step);
    if (!draw_window(from, index, &window))
        return false;
    draw_border(from, step, &window);
    return draw_rank(from, index);
}
