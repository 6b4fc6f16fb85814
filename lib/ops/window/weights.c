#include "ops/window/weights.h"

#include <math.h>
#include <stdlib.h>

/*
 * A product of factors may differ from its weight by this share of it, which is a tenth of the
 * error that is promised for doubles. That allows for the rounding in a sampled Gaussian.
 */
#define FACTOR_TOLERANCE 1e-13

/* Factors become whole numbers if they then stay below this, so that a float holds them. */
#define LARGEST_WHOLE_FACTOR 0x1p24

static bool is_flat(const clp_footprint *footprint)
{
    for (int64_t i = 1; i < footprint->cell_count; i++) {
        if (footprint->weights[i] != footprint->weights[0])
            return false;
    }
    return footprint->cell_count > 1;
}

static void drop_weights(clp_footprint *footprint)
{
    free(footprint->weights);
    footprint->weights = NULL;
}

static void flatten(clp_stage *stage)
{
    clp_footprint *footprint = &stage->footprint;
    const double cells = (double)footprint->cell_count;
    int exponent;
    stage->flat_weight = frexp(footprint->weights[0], &exponent);
    stage->flat_cells = ldexp(cells, -ilogb(cells));
    stage->exponent = exponent + ilogb(cells);
    drop_weights(footprint);
}

/* A nonzero weight, and its index in the window along each axis. */
typedef struct tap {
    double weight;
    int64_t index[CLPLACE_MAX_RANK];
} tap;

static tap tap_at(const clp_stage *stage, const clp_chord *chord, int32_t cell)
{
    const clp_footprint *footprint = &stage->footprint;
    tap found = {footprint->weights[chord->first_cell + cell], {0}};
    found.index[stage->rank - 1] = chord->start + cell;
    if (footprint->outer_rank < stage->rank - 1)
        found.index[stage->rank - 2] = chord->row;
    int64_t layer = chord->layer;
    for (int axis = footprint->outer_rank - 1; axis >= 0; axis--) {
        found.index[axis] = layer % stage->windows[axis].size;
        layer /= stage->windows[axis].size;
    }
    return found;
}

typedef struct tap_reader {
    int64_t chord;
    int32_t cell;
    tap present;
} tap_reader;

/* Moves a reader that starts as zeros to each tap in turn, and returns false after the last. */
static bool read_tap(const clp_stage *stage, tap_reader *reader)
{
    if (reader->chord == stage->footprint.chord_count)
        return false;
    const clp_chord *chord = &stage->footprint.chords[reader->chord];
    reader->present = tap_at(stage, chord, reader->cell);
    if (++reader->cell == chord->length) {
        reader->cell = 0;
        reader->chord++;
    }
    return true;
}

static tap find_largest(const clp_stage *stage)
{
    tap largest = {0};
    for (tap_reader reader = {0}; read_tap(stage, &reader);) {
        if (fabs(reader.present.weight) > fabs(largest.weight))
            largest = reader.present;
    }
    return largest;
}

/* Gives each long window the weights on the line along its axis that passes through `centre`. */
static clplace_status read_lines(clp_stage *stage, const tap *centre)
{
    clp_window *windows = stage->windows;
    for (int axis = 0; axis < stage->rank; axis++) {
        if (windows[axis].size == 1)
            continue;
        windows[axis].weights = calloc((size_t)windows[axis].size, sizeof(double));
        if (!windows[axis].weights)
            return clp_fail_host_memory();
    }
    for (tap_reader reader = {0}; read_tap(stage, &reader);) {
        const int64_t *index = reader.present.index;
        int others = 0;
        for (int axis = 0; axis < stage->rank; axis++)
            others += index[axis] != centre->index[axis];
        for (int axis = 0; axis < stage->rank; axis++) {
            if (windows[axis].weights && others == (index[axis] != centre->index[axis]))
                windows[axis].weights[index[axis]] = reader.present.weight;
        }
    }
    return CLPLACE_OK;
}

/* Returns the weights' greatest common divisor, or `largest` if that is too small to be of use. */
static double common_divisor(const clp_window *window, double largest)
{
    double divisor = largest;
    for (int64_t i = 0; i < window->size; i++) {
        for (double other = fabs(window->weights[i]); other > 0;) {
            if (largest / other >= LARGEST_WHOLE_FACTOR)
                return largest;
            const double rest = fmod(divisor, other);
            divisor = other;
            other = rest;
        }
    }
    return divisor;
}

static void divide(clp_window *window, double divisor)
{
    for (int64_t i = 0; i < window->size; i++)
        window->weights[i] /= divisor;
}

/*
 * Scales the lines so that their product at `centre` is its weight. All but the last become whole
 * numbers where they can, so that weights such as the binomial ones still give exact results.
 */
static void scale_lines(clp_stage *stage, const tap *centre)
{
    int last = stage->rank - 1;
    while (!stage->windows[last].weights)
        last--;
    for (int axis = 0; axis < last; axis++) {
        clp_window *window = &stage->windows[axis];
        if (!window->weights)
            continue;
        divide(window, common_divisor(window, fabs(centre->weight)));
        divide(&stage->windows[last], window->weights[centre->index[axis]]);
    }
}

/* The number of cells at which no window's weight is zero. */
static int64_t count_product_cells(const clp_stage *stage)
{
    int64_t cells = 1;
    for (const clp_window *window = stage->windows; window < stage->windows + stage->rank;
         window++) {
        int64_t along = !window->weights;
        for (int64_t i = 0; window->weights && i < window->size; i++)
            along += window->weights[i] != 0;
        cells *= along;
    }
    return cells;
}

/* Each weight must be close to its own product, since under `omit` a result may rest on any. */
static bool is_product(const clp_stage *stage)
{
    for (tap_reader reader = {0}; read_tap(stage, &reader);) {
        const tap *next = &reader.present;
        long double product = 1;
        for (int axis = 0; axis < stage->rank; axis++) {
            const double *factors = stage->windows[axis].weights;
            product *= factors ? factors[next->index[axis]] : 1;
        }
        if (!(fabsl(product / next->weight - 1) <= FACTOR_TOLERANCE))
            return false;
    }
    return count_product_cells(stage) == stage->footprint.cell_count;
}

/* Under `omit`, the stage chooses the cell type as if a result's own cell were in its window. */
static bool lacks_own_cell(const clp_stage *stage)
{
    for (const clp_window *window = stage->windows; window < stage->windows + stage->rank;
         window++) {
        if (window->weights && window->weights[window->before] == 0)
            return stage->policy == CLPLACE_NAN_OMIT;
    }
    return false;
}

static clplace_status factorise(clp_stage *stage)
{
    const tap centre = find_largest(stage);
    CLP_TRY(read_lines(stage, &centre));
    scale_lines(stage, &centre);
    if (is_product(stage) && !lacks_own_cell(stage)) {
        drop_weights(&stage->footprint);
        stage->footprint.is_box = true;
        return CLPLACE_OK;
    }
    for (int axis = 0; axis < stage->rank; axis++) {
        free(stage->windows[axis].weights);
        stage->windows[axis].weights = NULL;
    }
    return CLPLACE_OK;
}

clplace_status clp_weights_simplify(clp_stage *stage, bool is_line)
{
    const clp_footprint *footprint = &stage->footprint;
    if (!footprint->weights)
        return CLPLACE_OK;
    double magnitude = 0;
    for (int64_t i = 0; i < footprint->cell_count; i++)
        magnitude += fabs(footprint->weights[i]);
    /* The stage refuses weights that are not finite. */
    if (!isfinite(magnitude))
        return CLPLACE_OK;
    if (is_flat(footprint) && (footprint->is_box || !is_line)) {
        flatten(stage);
        return CLPLACE_OK;
    }
    return is_line ? CLPLACE_OK : factorise(stage);
}
