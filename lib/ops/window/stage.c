#include "ops/window/stage.h"

#include "ops/window/weights.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    /* Beyond 2^60 or below its inverse, a weight times a cell comes near a float's limits. */
    FLOAT_EXPONENT_RANGE = 60,
    /* Folding this many float moments in a row could use up half of the promised error. */
    LONGEST_FLOAT_MOMENTS = 4096
};

static int64_t rank_among(const clp_stage_request *request, int64_t valid, int64_t cells)
{
    const int64_t repeats = request->repeats;
    return request->kind->rank_among(request->step, valid * repeats, cells * repeats) / repeats;
}

static clplace_status prepare_ranks(clp_stage *stage, const clp_stage_request *request)
{
    const clp_step *step = request->step;
    const int64_t cells = stage->footprint.cell_count;
    if (step->rank >= cells * request->repeats)
        return clp_fail_argument("rank %" PRId64 " is not within a window of %" PRId64 " cells",
                                 step->rank, cells * request->repeats);
    const int64_t rank = rank_among(request, cells, cells);
    if (rank == 0 || rank == cells - 1) {
        stage->fold = rank == 0 ? CLP_FOLD_MINIMUM : CLP_FOLD_MAXIMUM;
        return CLPLACE_OK;
    }
    stage->ranks = malloc((size_t)(cells + 1) * sizeof *stage->ranks);
    if (!stage->ranks)
        return clp_fail_host_memory();
    const int64_t fewest = stage->policy == CLPLACE_NAN_PROPAGATE ? cells : 1;
    for (int64_t valid = 0; valid <= cells; valid++)
        stage->ranks[valid] = valid < fewest ? -1 : (int32_t)rank_among(request, valid, cells);
    return CLPLACE_OK;
}

/* The number of axes before `end` along which the window is longer than one cell. */
static int count_long_axes(const clp_stage *stage, int end)
{
    int count = 0;
    for (int axis = 0; axis < end; axis++)
        count += stage->windows[axis].size > 1;
    return count;
}

/* Whether passes along one or two axes at a time can stand in for the footprint. */
static bool is_separable(const clp_stage *stage)
{
    const bool is_line = count_long_axes(stage, stage->rank) <= 1;
    if (stage->footprint.weights)
        return is_line;
    if (!stage->footprint.is_box || stage->fold == CLP_FOLD_RANK)
        return false;
    /* Moments have several parts, and cannot be stored between passes. */
    return stage->fold != CLP_FOLD_MOMENTS || is_line ||
           count_long_axes(stage, stage->rank - 2) == 0;
}

/* Hands the weights of a footprint that is a line to that line's window. */
static clplace_status move_weights_to_window(clp_stage *stage)
{
    const clp_footprint *footprint = &stage->footprint;
    clp_window *window = &stage->windows[stage->rank - 1];
    while (window > stage->windows && window->size == 1)
        window--;
    window->weights = calloc((size_t)window->size, sizeof *window->weights);
    if (!window->weights)
        return clp_fail_host_memory();
    for (int64_t i = 0; i < footprint->chord_count; i++) {
        const clp_chord *chord = &footprint->chords[i];
        for (int32_t k = 0; k < chord->length; k++)
            window->weights[chord->layer + chord->row + chord->start + k] =
                footprint->weights[chord->first_cell + k];
    }
    return CLPLACE_OK;
}

static clplace_status prepare_footprint(clp_stage *stage, const clp_stage_request *request,
                                        bool reversed)
{
    const clp_step *step = request->step;
    if (!clp_filter_needs_cells(request->kind, step))
        return CLPLACE_OK;
    CLP_TRY(clp_footprint_read(&stage->footprint, step, request->axes, request->space, reversed));
    if (stage->fold == CLP_FOLD_RANK)
        CLP_TRY(prepare_ranks(stage, request));
    CLP_TRY(clp_weights_simplify(stage, count_long_axes(stage, stage->rank) <= 1));
    stage->has_footprint = !is_separable(stage);
    if (stage->has_footprint)
        return CLPLACE_OK;
    if (stage->footprint.weights)
        CLP_TRY(move_weights_to_window(stage));
    clp_footprint_clear(&stage->footprint);
    return CLPLACE_OK;
}

/*
 * Scales one list of weights by a power of two, and adds the exponent to the stage's. Multiplies
 * `least_share` by the least share of the weights that a window's valid cells can have. `own` is
 * the index of the weight on a result's own cell.
 */
static clplace_status scale_weights(clp_stage *stage, double *weights, int64_t count, int64_t own,
                                    double *least_share)
{
    double magnitude = 0;
    for (int64_t i = 0; i < count; i++)
        magnitude += fabs(weights[i]);
    if (!isfinite(magnitude))
        return clp_fail_argument("the weights, or their sum, are not finite");
    if (magnitude == 0) {
        stage->policy = CLPLACE_NAN_PROPAGATE;
        stage->keeps_holes = false;
        return CLPLACE_OK;
    }
    const int exponent = ilogb(magnitude);
    const bool has_own =
        stage->policy == CLPLACE_NAN_OMIT && own >= 0 && own < count && weights[own] != 0;
    double least = magnitude;
    for (int64_t i = 0; i < count; i++) {
        if (weights[i] != 0 && (!has_own || i == own))
            least = fmin(least, weights[i]);
        weights[i] = ldexp(weights[i], -exponent);
    }
    stage->exponent += exponent;
    *least_share *= least / magnitude;
    return CLPLACE_OK;
}

static clplace_status prepare_weights(clp_stage *stage)
{
    clp_footprint *footprint = &stage->footprint;
    double least_share = 1;
    if (stage->has_footprint && (footprint->weights || footprint->cell_count == 0))
        CLP_TRY(scale_weights(stage, footprint->weights, footprint->cell_count, -1, &least_share));
    for (clp_window *window = stage->windows; window < stage->windows + stage->rank; window++) {
        if (window->weights && !clp_window_is_identity(window))
            CLP_TRY(
                scale_weights(stage, window->weights, window->size, window->before, &least_share));
    }
    stage->needs_double |=
        abs(stage->exponent) > FLOAT_EXPONENT_RANGE ||
        (stage->policy != CLPLACE_NAN_PROPAGATE && least_share < ldexp(1, -FLOAT_EXPONENT_RANGE));
    return CLPLACE_OK;
}

static bool sums_to_zero(const clp_window *window)
{
    long double sum = 0;
    for (int64_t i = 0; window->weights && i < window->size; i++)
        sum += window->weights[i];
    return window->weights && window->size > 1 && sum == 0;
}

/*
 * Returns the window that takes a difference, as one of Sobel's does, if others would run before it
 * and round its cells. Passes go from the last axis to the first.
 */
static clp_window *find_late_difference(clp_stage *stage)
{
    int earlier = 0;
    for (int axis = stage->rank - 1; axis >= 0; axis--) {
        if (sums_to_zero(&stage->windows[axis]))
            return earlier > 0 ? &stage->windows[axis] : NULL;
        earlier += stage->windows[axis].size > 1;
    }
    return NULL;
}

static clplace_status prepare_windows(clp_stage *stage, const clp_stage_request *request)
{
    clp_window *last_derivative = NULL;
    for (int axis = 0; axis < stage->rank && !stage->has_footprint; axis++) {
        const clp_step_axis *given = &request->axes[axis];
        clp_window *window = &stage->windows[axis];
        window->needs_tail = stage->policy == CLPLACE_NAN_FILL;
        if (given->sigma > 0)
            CLP_TRY(clp_window_weigh_gaussian(window, given->sigma, given->order));
        if (given->order > 0 && request->step->zero_sum_derivatives) {
            if (given->order % 2 == 0)
                clp_window_balance(window, given->sigma);
            last_derivative = window;
        }
        if (stage->fold != CLP_FOLD_MOMENTS)
            CLP_TRY(clp_window_shorten(window, request->space->count[axis],
                                       stage->fold == CLP_FOLD_SUM));
    }
    if (request->step->weights)
        last_derivative = find_late_difference(stage);
    if (last_derivative)
        clp_window_choose_pivot(last_derivative);
    return stage->fold == CLP_FOLD_SUM ? prepare_weights(stage) : CLPLACE_OK;
}

static void reverse_order(clp_stage *stage)
{
    if (stage->fold == CLP_FOLD_MINIMUM || stage->fold == CLP_FOLD_MAXIMUM)
        stage->fold = stage->fold == CLP_FOLD_MINIMUM ? CLP_FOLD_MAXIMUM : CLP_FOLD_MINIMUM;
    for (int64_t valid = 1; stage->ranks && valid <= stage->footprint.cell_count; valid++) {
        if (stage->ranks[valid] >= 0)
            stage->ranks[valid] = (int32_t)(valid - 1 - stage->ranks[valid]);
    }
}

static void finish_stage(clp_stage *stage, const clp_step *step)
{
    bool copies = !stage->has_footprint && stage->exponent == 0 && stage->flat_weight == 1;
    for (const clp_window *window = stage->windows; window < stage->windows + stage->rank;
         window++) {
        if (clp_window_is_identity(window))
            continue;
        copies = false;
        if (window->mode == CLPLACE_MODE_CONSTANT)
            stage->cval = step->cval;
        stage->needs_double |=
            stage->fold == CLP_FOLD_MOMENTS &&
            clp_max(window->size, stage->footprint.chord_count) > LONGEST_FLOAT_MOMENTS;
    }
    /* A sum that only copies runs as the minimum of one cell, which is exact in every type. */
    if (copies && stage->fold == CLP_FOLD_SUM)
        stage->fold = CLP_FOLD_MINIMUM;
    stage->needs_double |= !clp_number_fits(stage->cval, CLPLACE_FLOAT32);
}

clplace_status clp_stage_prepare(clp_stage *stage, const clp_stage_request *request)
{
    const clp_step *step = request->step;
    *stage = (clp_stage){.fold = request->kind->fold,
                         .policy = (clplace_nan_policy)step->nan_policy,
                         .keeps_holes = step->nan_policy == CLPLACE_NAN_OMIT,
                         .filled_copy = request->filled_copy,
                         .flat_weight = 1,
                         .flat_cells = 1,
                         .rank = request->space->rank,
                         .channels = request->channels};
    const bool is_difference =
        stage->fold == CLP_FOLD_MOMENTS || clp_step_effect_of(step).is_difference;
    stage->is_mean = !step->weights && !is_difference;
    /* Weights that can cancel cannot be rescaled, so cells that are not filled first propagate. */
    if (is_difference && stage->fold == CLP_FOLD_SUM)
        stage->policy = CLPLACE_NAN_PROPAGATE;

    const bool reversed = request->kind->is_reversed;
    for (int axis = 0; axis < stage->rank; axis++) {
        const clp_step_axis *given = &request->axes[axis];
        stage->windows[axis] = (clp_window){
            .size = given->size,
            .before = reversed ? given->size - 1 - given->before : given->before,
            .mode = given->mode,
        };
    }
    CLP_TRY(prepare_footprint(stage, request, reversed));
    if (request->is_descending)
        reverse_order(stage);
    CLP_TRY(prepare_windows(stage, request));
    finish_stage(stage, step);
    return CLPLACE_OK;
}

void clp_stage_clear(clp_stage *stage)
{
    for (int axis = 0; axis < stage->rank; axis++)
        free(stage->windows[axis].weights);
    clp_footprint_clear(&stage->footprint);
    free(stage->ranks);
}
