#include "check/reference/window.h"

#include <math.h>
#include <stdlib.h>

/* scipy leaves an axis alone up to this sigma. */
#define NEGLIGIBLE_SIGMA 1e-15

enum {
    HIGHEST_ORDER = 32
};

int ref_stage_count(clplace_op op)
{
    return op == CLPLACE_OP_OPENING || op == CLPLACE_OP_CLOSING ? 2 : 1;
}

ref_kind ref_stage_kind(clplace_op op, int stage)
{
    static const ref_kind kinds[][2] = {
        [CLPLACE_OP_GAUSSIAN] = {REF_SUM},
        [CLPLACE_OP_UNIFORM] = {REF_SUM},
        [CLPLACE_OP_MINIMUM] = {REF_LOWEST},
        [CLPLACE_OP_MAXIMUM] = {REF_HIGHEST},
        [CLPLACE_OP_MEDIAN] = {REF_RANKED},
        [CLPLACE_OP_PERCENTILE] = {REF_RANKED},
        [CLPLACE_OP_RANK] = {REF_RANKED},
        [CLPLACE_OP_STD] = {REF_DEVIATION},
        [CLPLACE_OP_OPENING] = {REF_LOWEST, REF_HIGHEST},
        [CLPLACE_OP_CLOSING] = {REF_HIGHEST, REF_LOWEST},
        [CLPLACE_OP_CORRELATE] = {REF_SUM},
        [CLPLACE_OP_CONVOLVE] = {REF_SUM},
    };
    return kinds[op][stage];
}

static int64_t integer_at(const clplace_integers *list, int i, int64_t otherwise)
{
    return list->count == 0 ? otherwise : list->values[list->count == 1 ? 0 : i];
}

static int filtered_axis_count(const clplace_step *step, int rank)
{
    return step->axes.count ? (int)step->axes.count : rank;
}

static void add_axis(ref_pass *pass, const clplace_step *step, int i, int rank, int64_t length)
{
    const int64_t before = length / 2 + integer_at(&step->origin, i, 0);
    pass->reach[pass->axis_count] = before > length - 1 - before ? before : length - 1 - before;
    const int axis = step->axes.count ? (int)step->axes.values[i] : i;
    pass->axes[pass->axis_count] = axis < 0 ? axis + rank : axis;
    pass->modes[pass->axis_count] = (clplace_mode)integer_at(&step->mode, i, CLPLACE_MODE_REFLECT);
    pass->axis_count++;
}

static double sigma_at(const clplace_step *step, int i)
{
    return step->sigma.values[step->sigma.count == 1 ? 0 : i];
}

static int order_at(const clplace_step *step, int i)
{
    if (step->op != CLPLACE_OP_GAUSSIAN || sigma_at(step, i) <= NEGLIGIBLE_SIGMA)
        return 0;
    return (int)integer_at(&step->order, i, 0);
}

static int64_t line_length(const clplace_step *step, int i)
{
    if (step->op != CLPLACE_OP_GAUSSIAN)
        return integer_at(&step->size, i, 1);
    const double sigma = sigma_at(step, i);
    if (sigma <= NEGLIGIBLE_SIGMA)
        return 1;
    return 2 * integer_at(&step->radius, i, (int64_t)floor(step->truncate * sigma + 0.5)) + 1;
}

static long double line_weight(const clplace_step *step, int i, int64_t from_centre)
{
    if (step->op != CLPLACE_OP_GAUSSIAN || from_centre == 0)
        return 1;
    const long double sigmas = (long double)from_centre / sigma_at(step, i);
    return expl(-sigmas * sigmas / 2);
}

/* A derivative of exp(-x^2 / 2) is that function times a polynomial q, and the next has q' - xq. */
static long double derivative_polynomial(int order, long double x)
{
    long double coefficients[HIGHEST_ORDER + 2] = {1};
    for (int n = 0; n < order; n++) {
        long double lower = 0;
        for (int power = 0; power <= n + 1; power++) {
            const long double own = coefficients[power];
            coefficients[power] = (power + 1) * coefficients[power + 1] - lower;
            lower = own;
        }
    }
    long double value = 0;
    for (int power = order; power >= 0; power--)
        value = value * x + coefficients[power];
    return value;
}

/* The derivative is convolved with the array, so a cell after the centre meets a negative x. */
static long double derivative_factor(const clplace_step *step, int i, int64_t from_centre)
{
    const int order = order_at(step, i);
    if (order == 0)
        return 1;
    const long double sigma = sigma_at(step, i);
    return derivative_polynomial(order, (long double)-from_centre / sigma) / powl(sigma, order);
}

/*
 * Returns the Gaussian-weighted mean of the derivative factors. The middle factor is subtracted
 * from each, so that no digits cancel.
 */
static long double mean_excess(const clplace_step *step, int i)
{
    const int64_t radius = line_length(step, i) / 2;
    long double sum = 0;
    long double total = 0;
    for (int64_t k = -radius; k <= radius; k++) {
        sum += line_weight(step, i, k) *
               (derivative_factor(step, i, k) - derivative_factor(step, i, 0));
        total += line_weight(step, i, k);
    }
    return sum / total;
}

static bool make_line(ref_pass *pass, const clplace_step *step, int i, int rank, bool is_balanced)
{
    const long double middle = is_balanced ? derivative_factor(step, i, 0) : 0;
    const long double excess = is_balanced ? mean_excess(step, i) : 0;
    const int64_t length = line_length(step, i);
    add_axis(pass, step, i, rank, length);
    pass->taps = calloc((size_t)length, sizeof *pass->taps);
    if (!pass->taps)
        return false;
    for (int64_t k = 0; k < length; k++) {
        const long double weight = line_weight(step, i, k - length / 2);
        const long double factor = derivative_factor(step, i, k - length / 2) - middle - excess;
        const int64_t offset = k - length / 2 - integer_at(&step->origin, i, 0);
        pass->divisor += weight;
        /* scipy's weights are doubles, and one that underflows is outside the window. */
        if ((double)weight > 0 && factor != 0)
            pass->taps[pass->tap_count++] = (ref_tap){weight * factor, {(int32_t)offset}};
    }
    return true;
}

static bool ball_holds(const clplace_step *step, const int64_t *from_centre, int axis_count)
{
    int64_t squares = 0;
    int64_t magnitudes = 0;
    for (int i = 0; i < axis_count; i++) {
        squares += from_centre[i] * from_centre[i];
        magnitudes += llabs(from_centre[i]);
    }
    return step->disk >= 0 ? squares <= step->disk * step->disk : magnitudes <= step->diamond;
}

static long double cell_weight(const clplace_step *step, const ref_footprint *footprint,
                               int64_t cell, const int64_t *from_centre, int axis_count)
{
    if (footprint->weights)
        return footprint->weights[cell];
    if (footprint->cells)
        return footprint->cells[cell] != 0;
    return step->size.count || ball_holds(step, from_centre, axis_count);
}

static bool make_footprint(ref_pass *pass, const clplace_step *step, const ref_footprint *footprint,
                           int rank)
{
    const int axis_count = filtered_axis_count(step, rank);
    const int64_t radius = step->disk >= 0 ? step->disk : step->diamond;
    int64_t shape[CLPLACE_MAX_RANK] = {0};
    for (int i = 0; i < axis_count; i++) {
        shape[i] = footprint->cells || footprint->weights
                       ? footprint->shape[i]
                       : integer_at(&step->size, i, 2 * radius + 1);
        add_axis(pass, step, i, rank, shape[i]);
    }
    const int64_t count = ref_cell_count(axis_count, shape);
    pass->taps = calloc((size_t)count, sizeof *pass->taps);
    if (!pass->taps)
        return false;
    for (int64_t cell = 0; cell < count; cell++) {
        int64_t from_centre[CLPLACE_MAX_RANK] = {0};
        ref_tap tap = {0};
        int64_t stride = count;
        for (int i = 0; i < axis_count; i++) {
            stride /= shape[i];
            from_centre[i] = cell / stride % shape[i] - shape[i] / 2;
            tap.offsets[i] = (int32_t)(from_centre[i] - integer_at(&step->origin, i, 0));
        }
        tap.weight = cell_weight(step, footprint, cell, from_centre, axis_count);
        if (tap.weight != 0)
            pass->taps[pass->tap_count++] = tap;
    }
    pass->divisor = footprint->weights ? 1 : (long double)pass->tap_count;
    return true;
}

bool ref_window_init(ref_window *window, const clplace_step *step, const ref_footprint *footprint,
                     int rank)
{
    *window = (ref_window){.pass_count = 1};
    const ref_kind kind = ref_stage_kind(step->op, 0);
    if (kind == REF_RANKED || kind == REF_DEVIATION || step->sigma.count + step->size.count == 0)
        return make_footprint(&window->passes[0], step, footprint, rank);
    window->pass_count = filtered_axis_count(step, rank);
    for (int i = 0; i < window->pass_count; i++) {
        window->has_derivative |= order_at(step, i) > 0;
        if (!make_line(&window->passes[i], step, i, rank, false))
            return false;
    }
    return true;
}

bool ref_window_balance(ref_window *window, const clplace_step *step, int rank)
{
    for (int i = 0; window->has_derivative && i < window->pass_count; i++) {
        if (order_at(step, i) == 0 || order_at(step, i) % 2 == 1)
            continue;
        free(window->passes[i].taps);
        window->passes[i] = (ref_pass){0};
        if (!make_line(&window->passes[i], step, i, rank, true))
            return false;
    }
    return true;
}

void ref_window_clear(ref_window *window)
{
    for (int i = 0; i < window->pass_count; i++)
        free(window->passes[i].taps);
    *window = (ref_window){0};
}

void ref_window_reverse(ref_window *window)
{
    for (ref_pass *pass = window->passes; pass < window->passes + window->pass_count; pass++) {
        for (ref_tap *tap = pass->taps; tap < pass->taps + pass->tap_count; tap++) {
            for (int i = 0; i < pass->axis_count; i++)
                tap->offsets[i] = -tap->offsets[i];
        }
    }
}

static int64_t modulo(int64_t value, int64_t period)
{
    return (value % period + period) % period;
}

int64_t ref_border_index(clplace_mode mode, int64_t position, int64_t length)
{
    switch (mode) {
    case CLPLACE_MODE_REFLECT:
        position = modulo(position, 2 * length);
        return position < length ? position : 2 * length - 1 - position;
    case CLPLACE_MODE_MIRROR:
        position = length == 1 ? 0 : modulo(position, 2 * length - 2);
        return position < length ? position : 2 * length - 2 - position;
    case CLPLACE_MODE_NEAREST:
        return position < 0 ? 0 : position < length ? position : length - 1;
    case CLPLACE_MODE_WRAP:
        return modulo(position, length);
    case CLPLACE_MODE_CONSTANT:
        break;
    }
    return position >= 0 && position < length ? position : -1;
}

int64_t ref_cell_count(int rank, const int64_t *shape)
{
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++)
        count *= shape[axis];
    return count;
}
