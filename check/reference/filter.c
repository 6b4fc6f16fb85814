/*
 * A result is worked out on demand, by recursion: a pass at one cell merges the previous pass at
 * each of its taps, and a stage's first pass merges the results of the stage before.
 */
#include "check/reference/element.h"
#include "check/reference/extrapolate.h"
#include "check/reference/reference.h"
#include "check/reference/statistics.h"
#include "check/reference/window.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define DEVIATION_TOLERANCE 1e-3

/* What a filter needs to know of a part of its window. */
typedef struct summary {
    long double value; /* This is the weighted sum, or the extreme, of the valid cells. */
    /* This sums the magnitudes of the valid cells' weights, and is 0 if no cell is valid. */
    long double weight;
    double magnitude; /* This is the largest finite magnitude of a cell. */
    double bound;     /* This is the largest error that a cell brings from earlier steps. */
    bool holds_missing;
    bool is_known;
} summary;

typedef struct kept_cell {
    ref_cell cell;
    bool is_known;
} kept_cell;

typedef struct stage {
    ref_filter *filter;
    const clplace_step *step;
    ref_kind kind;
    clplace_nan_policy policy;
    ref_window window;
    bool can_cancel;
    /* Weights that can cancel filter this in place of their input, unless holes propagate. */
    ref_extrapolation *filled;
    const int64_t *shape; /* The passes go over an array of this shape. */
    int64_t strides[CLPLACE_MAX_RANK];
    long double full_weight; /* A summary has this weight if no cell is missing. */
    long double gain;        /* This is the sum of the true weights' magnitudes. */
    double tolerance;
    summary outside[CLPLACE_MAX_RANK]; /* Each pass reads its entry beyond a constant border. */
    /* A rank or a deviation lists its window's cells here. Other stages leave it NULL. */
    long double *values;

    /* These memoise the result at each cell, and are NULL if nothing is memoised. */
    summary *kept_passes[CLPLACE_MAX_RANK];
    kept_cell *kept_results;
} stage;

struct ref_filter {
    const ref_job *job;
    int stage_count;
    stage stages[2 * REF_MAX_STEPS];
    bool may_overflow;
};

static const ref_cell missing = {.value = NAN, .is_missing = true};

static ref_cell input_cell(const ref_job *job, int64_t index)
{
    const long double value = ref_load(job->input_type, job->input, index);
    if (isnan(value) || (job->input_mask && job->input_mask[index]) ||
        (job->input_nodata && value == ref_load(job->input_type, job->input_nodata, 0)))
        return missing;
    return (ref_cell){.value = value};
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

static summary summary_of(ref_cell cell)
{
    if (isnan(cell.value))
        return (summary){.holds_missing = true};
    const double magnitude = fabs((double)cell.value);
    return (summary){.value = cell.value,
                     .weight = 1,
                     .magnitude = isinf(magnitude) ? 0 : magnitude,
                     .bound = (double)cell.bound};
}

static void merge(summary *whole, const summary *part, long double weight, ref_kind kind)
{
    whole->holds_missing |= part->holds_missing;
    if (part->weight == 0)
        return;
    if (kind == REF_SUM)
        whole->value += weight * part->value;
    else if (whole->weight == 0 ||
             (kind == REF_LOWEST ? part->value < whole->value : part->value > whole->value))
        whole->value = part->value;
    whole->weight += fabsl(weight) * part->weight;
    whole->magnitude = larger(whole->magnitude, part->magnitude);
    whole->bound = larger(whole->bound, part->bound);
}

/*
 * Returns the index of the cell under a tap, or -1 for the constant border. `position` is along the
 * pass's axes.
 */
static int64_t tap_index(const stage *current, const ref_pass *pass, const ref_tap *tap,
                         const int64_t *position, int64_t index)
{
    for (int i = 0; i < pass->axis_count; i++) {
        const int64_t length = current->shape[pass->axes[i]];
        int64_t source = position[i] + tap->offsets[i];
        if (source < 0 || source >= length)
            source = ref_border_index(pass->modes[i], source, length);
        if (source < 0)
            return -1;
        index += (source - position[i]) * current->strides[pass->axes[i]];
    }
    return index;
}

static ref_cell after_stages(ref_filter *filter, int stages, int64_t index);

/*
 * Returns a cell's summary after a stage's first `passes` passes. A rank or a deviation has one
 * pass, which also lists the valid cells.
 */
static summary after_passes(ref_filter *filter, int stage_index, int passes, int64_t index)
{
    const stage *current = &filter->stages[stage_index];
    if (passes == 0)
        return summary_of(current->filled ? ref_extrapolation_cell(current->filled, index)
                                          : after_stages(filter, stage_index, index));
    summary *kept = current->kept_passes[passes - 1];
    if (kept && kept[index].is_known)
        return kept[index];

    const ref_pass *pass = &current->window.passes[passes - 1];
    int64_t position[CLPLACE_MAX_RANK] = {0};
    for (int i = 0; i < pass->axis_count; i++)
        position[i] = index / current->strides[pass->axes[i]] % current->shape[pass->axes[i]];
    summary whole = {.is_known = true};
    long double *listed = current->values;
    for (const ref_tap *tap = pass->taps; tap < pass->taps + pass->tap_count; tap++) {
        const int64_t source = tap_index(current, pass, tap, position, index);
        const summary part = source < 0 ? current->outside[passes - 1]
                                        : after_passes(filter, stage_index, passes - 1, source);
        merge(&whole, &part, tap->weight, current->kind);
        if (listed && !part.holds_missing)
            *listed++ = part.value;
    }
    if (kept)
        kept[index] = whole;
    return whole;
}

/* The library holds cells as doubles at best, which rounds a 64-bit integer above 2^53. */
static double deviation_bound(const ref_job *job, const stage *current, const summary *whole)
{
    const bool is_rounded = !ref_type_is_float(job->input_type) && whole->magnitude >= 0x1p53;
    const long double range = ref_range(current->values, (int64_t)whole->weight);
    return (double)(current->tolerance * range) +
           (is_rounded ? whole->magnitude * DBL_EPSILON / 2 : 0);
}

/*
 * Turns a summary into a result. An error in the cells moves a rank or a deviation by no more than
 * the largest such error.
 */
static ref_cell conclude(const ref_job *job, const stage *current, const summary *whole)
{
    ref_cell cell = {.value = whole->value, .bound = whole->bound};
    if (current->kind == REF_SUM) {
        cell.value = whole->value / whole->weight * current->gain;
        cell.bound = current->gain * (whole->bound + current->tolerance * whole->magnitude);
    } else if (current->kind == REF_RANKED) {
        cell.value = ref_pick(current->step, current->values, (int64_t)whole->weight,
                              (int64_t)current->full_weight);
    } else if (current->kind == REF_DEVIATION) {
        cell.value = ref_deviation(current->values, (int64_t)whole->weight);
        cell.bound += deviation_bound(job, current, whole);
    }
    return isnan(cell.value) ? missing : cell;
}

static ref_cell work_out(ref_filter *filter, int stage_index, int64_t index)
{
    const stage *current = &filter->stages[stage_index];
    if (current->full_weight == 0)
        return (ref_cell){.value = 0};
    if (current->policy == CLPLACE_NAN_OMIT && after_stages(filter, stage_index, index).is_missing)
        return missing;
    const int64_t place = current->filled ? ref_extrapolation_index(current->filled, index) : index;
    const summary whole = after_passes(filter, stage_index, current->window.pass_count, place);
    const bool needs_all = current->policy == CLPLACE_NAN_PROPAGATE || current->can_cancel;
    if (whole.weight == 0 || (needs_all && whole.holds_missing))
        return missing;
    return conclude(filter->job, current, &whole);
}

static ref_cell after_stages(ref_filter *filter, int stages, int64_t index)
{
    if (stages == 0)
        return input_cell(filter->job, index);
    kept_cell *kept = filter->stages[stages - 1].kept_results;
    if (!kept)
        return work_out(filter, stages - 1, index);
    if (!kept[index].is_known)
        kept[index] = (kept_cell){work_out(filter, stages - 1, index), true};
    return kept[index].cell;
}

/*
 * The residual of integers that were only selected, as by a median, is exact. Any other may be
 * computed in double.
 */
static double subtraction_bound(const ref_filter *filter, long double input, long double difference)
{
    bool is_rounded = false;
    for (int i = 0; i < filter->stage_count; i++)
        is_rounded |= filter->stages[i].tolerance > 0;
    if (!isfinite(difference) || (!is_rounded && !ref_type_is_float(filter->job->input_type)))
        return 0;
    return (double)((fabsl(difference) + (is_rounded ? fabsl(input) : 0)) * DBL_EPSILON / 2);
}

ref_cell ref_filter_cell(ref_filter *filter, int64_t index)
{
    ref_cell cell = after_stages(filter, filter->stage_count, index);
    cell.may_overflow = filter->may_overflow;
    if (!filter->job->residual)
        return cell;
    const long double input = input_cell(filter->job, index).value;
    cell.value = input - cell.value;
    cell.bound += subtraction_bound(filter, input, cell.value);
    return isnan(cell.value) ? missing : cell;
}

/* Picking a cell is exact, and so are sigma 0 and size 1. */
static double tolerance_of(const stage *current, const ref_footprint *footprint,
                           clplace_type output_type)
{
    if (current->kind != REF_SUM)
        return current->kind == REF_DEVIATION ? DEVIATION_TOLERANCE : 0;
    bool is_copy = !footprint->cells && !footprint->weights && !current->window.has_derivative;
    for (int p = 0; p < current->window.pass_count; p++)
        is_copy &= current->window.passes[p].tap_count == 1;
    if (is_copy)
        return 0;
    return output_type == CLPLACE_FLOAT32 || clplace_type_size(output_type) <= 2 ? 1e-5 : 1e-12;
}

/*
 * Mode constant pads the array only once, so beyond the border a later pass reads what the earlier
 * passes made of cval.
 */
static void weigh_passes(stage *current)
{
    current->can_cancel = current->window.has_derivative;
    summary outside = summary_of((ref_cell){.value = current->step->cval});
    current->full_weight = current->gain = 1;
    for (int p = 0; p < current->window.pass_count; p++) {
        const ref_pass *pass = &current->window.passes[p];
        current->outside[p] = outside;
        outside = (summary){0};
        long double magnitudes = 0;
        for (const ref_tap *tap = pass->taps; tap < pass->taps + pass->tap_count; tap++) {
            merge(&outside, &current->outside[p], tap->weight, current->kind);
            magnitudes += fabsl(tap->weight);
            current->can_cancel |= tap->weight < 0;
        }
        current->full_weight *= magnitudes;
        current->gain *= magnitudes / pass->divisor;
    }
}

static ref_cell input_of_stage(void *user, int64_t index)
{
    const stage *current = user;
    return after_stages(current->filter, (int)(current - current->filter->stages), index);
}

static bool choose_array(stage *current)
{
    const ref_job *job = current->filter->job;
    current->shape = job->shape;
    if (current->can_cancel && current->policy != CLPLACE_NAN_PROPAGATE) {
        const ref_holed_array array = {
            job->rank,         job->shape, input_of_stage, current, isnan(current->step->cval),
            current->tolerance};
        current->filled = ref_extrapolation_create(&array, &current->window);
        if (!current->filled)
            return false;
        current->shape = ref_extrapolation_shape(current->filled);
    }
    for (int axis = 0; axis < job->rank; axis++)
        current->strides[axis] = ref_cell_count(job->rank - axis - 1, current->shape + axis + 1);
    return true;
}

static bool add_stage(ref_filter *filter, size_t step, int part)
{
    const ref_job *job = filter->job;
    const clplace_op op = job->steps[step].op;
    stage *current = &filter->stages[filter->stage_count++];
    *current = (stage){.filter = filter,
                       .step = &job->steps[step],
                       .kind = ref_stage_kind(op, part),
                       .policy = job->nan_policy};
    if (!ref_window_init(&current->window, current->step, &job->footprints[step], job->rank))
        return false;
    if (job->zero_sum_derivatives &&
        !ref_window_balance(&current->window, current->step, job->rank))
        return false;
    if (op == CLPLACE_OP_CONVOLVE || (ref_stage_count(op) > 1 && current->kind == REF_HIGHEST))
        ref_window_reverse(&current->window);
    weigh_passes(current);
    current->tolerance = tolerance_of(current, &job->footprints[step], job->output_type);
    filter->may_overflow |= job->footprints[step].weights || current->window.has_derivative;
    if (!choose_array(current))
        return false;
    if (current->kind != REF_RANKED && current->kind != REF_DEVIATION)
        return true;
    current->values = calloc((size_t)current->full_weight, sizeof *current->values);
    return current->values != NULL;
}

static bool make_room_to_keep(stage *current, size_t cell_count, bool is_last)
{
    const size_t passed = (size_t)ref_cell_count(current->filter->job->rank, current->shape);
    for (int p = 0; p < current->window.pass_count - 1; p++) {
        current->kept_passes[p] = calloc(passed, sizeof(summary));
        if (!current->kept_passes[p])
            return false;
    }
    current->kept_results = is_last ? NULL : calloc(cell_count, sizeof(kept_cell));
    return is_last || current->kept_results;
}

static bool prepare(ref_filter *filter, ref_access access)
{
    const ref_job *job = filter->job;
    for (size_t step = 0; step < job->step_count; step++) {
        for (int part = 0; part < ref_stage_count(job->steps[step].op); part++) {
            if (!add_stage(filter, step, part))
                return false;
        }
    }
    const size_t count = (size_t)ref_cell_count(job->rank, job->shape);
    for (int i = 0; access == REF_MOST_CELLS && count > 0 && i < filter->stage_count; i++) {
        if (!make_room_to_keep(&filter->stages[i], count, i + 1 == filter->stage_count))
            return false;
    }
    return true;
}

ref_filter *ref_filter_create(const ref_job *job, ref_access access)
{
    ref_filter *filter = calloc(1, sizeof *filter);
    if (!filter)
        return NULL;
    filter->job = job;
    filter->may_overflow = job->residual;
    if (prepare(filter, access))
        return filter;
    ref_filter_destroy(filter);
    return NULL;
}

void ref_filter_destroy(ref_filter *filter)
{
    for (int i = 0; filter && i < filter->stage_count; i++) {
        stage *current = &filter->stages[i];
        ref_window_clear(&current->window);
        ref_extrapolation_destroy(current->filled);
        free(current->values);
        free(current->kept_results);
        for (int p = 0; p < CLPLACE_MAX_RANK; p++)
            free(current->kept_passes[p]);
    }
    free(filter);
}
