/*
 * Makes calls for recorder.c to see, and ignores their results. First come the registry's sample
 * calls, each announced by a line "call". Then comes a grid of windows, because the filters' build
 * options depend on sizes that random trials rarely draw together.
 *
 * Given an operation, and perhaps a parameter and its value, it makes only that call.
 */
#include "base/error.h"
#include "measure/workloads.h"

#include <clplace/clplace.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    RANK = 3,
    SAMPLE_SIDE = 1024,
    PICTURE_SIDE = 256,
    LEAST_SIDE = 17, /* Shorter rows would be transposed. */
    MOST_WINDOW_CELLS = 100000,
    MOST_CELLS = 4 * SAMPLE_SIDE * SAMPLE_SIDE
};

typedef enum pattern {
    FULL,
    CHEQUERED, /* It has the most chords. */
    SPARSE,    /* It has few enough cells for a sorting network, however far apart. */
    LESS_SPARSE,
    PATTERN_COUNT
} pattern;

static clplace_runtime *runtime;
static double input_cells[MOST_CELLS], output_cells[MOST_CELLS], weight_cells[MOST_WINDOW_CELLS];

static void require(clplace_status status)
{
    if (status == CLPLACE_OK)
        return;
    (void)fprintf(stderr, "make_calls: %s\n", clplace_error_message());
    exit(EXIT_FAILURE);
}

static clplace_array *wrap(double *cells, clplace_type type, int rank, const int64_t *shape)
{
    clplace_array *array;
    require(clplace_array_wrap(cells, type, rank, shape, NULL, &array));
    return array;
}

static clplace_array *make_weights(int rank, const int64_t *shape, pattern kind)
{
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++)
        count *= shape[axis];
    const int64_t steps[] = {1, 2, count / 8 + 1, count / 24 + 1};
    for (int64_t i = 0; i < count; i++)
        weight_cells[i] = i % steps[kind] == 0 || i == count - 1 ? (double)(1 + i % 7) : 0;
    return wrap(weight_cells, CLPLACE_FLOAT64, rank, shape);
}

static void make_sample_call(const clp_sample_call *call, bool omits_holes)
{
    const int64_t shape[] = {SAMPLE_SIDE, SAMPLE_SIDE};
    clplace_array *input = wrap(input_cells, call->type, 2, shape);
    clplace_array *output = wrap(output_cells, call->type, 2, shape);
    clplace_array *weights = call->weights[0] ? make_weights(2, call->weights, FULL) : NULL;
    clp_sample_arrays arrays = {input, output, .weights = weights, .omits_holes = omits_holes};
    if (call->type != CLPLACE_FLOAT32 && call->type != CLPLACE_FLOAT64)
        arrays.nodata = clplace_value_integer(1);
    printf("call\t%s", call->operation);
    if (call->parameter)
        printf(" %s %s", call->parameter, call->value);
    if (call->type != CLPLACE_FLOAT32)
        printf(" of %s", clplace_type_name(call->type));
    printf("\n");
    require(clp_sample_run(runtime, NULL, call, &arrays, NULL));
    clplace_array_release(input);
    clplace_array_release(output);
    clplace_array_release(weights);
}

static void make_sample_calls(clp_sample_use use)
{
    clp_sample_cursor cursor = {.use = use};
    for (clp_sample_call call; clp_sample_next(&cursor, &call);)
        make_sample_call(&call, false);
}

/* Returns the extent of an array that does not shorten the window. */
static int64_t extent_for(const int64_t *window, int axis)
{
    return axis > 0 && window[axis] < LEAST_SIDE ? LEAST_SIDE : window[axis];
}

/* Runs the step on a type for each kind of cell. */
static void filter(const clplace_step *step, const int64_t *window, clplace_nan_policy policy)
{
    static const clplace_type types[] = {CLPLACE_FLOAT32, CLPLACE_FLOAT64, CLPLACE_INT64};
    const bool picks_cells = step->op == CLPLACE_OP_MINIMUM || step->op == CLPLACE_OP_MEDIAN;
    const int64_t shape[RANK] = {extent_for(window, 0), extent_for(window, 1),
                                 extent_for(window, 2)};
    clplace_filter_options options = clplace_filter_options_default();
    options.nan_policy = policy;
    options.zero_sum_derivatives = step->order.count > 0;
    for (size_t i = 0; i < CLP_COUNT(types) - !picks_cells; i++) {
        clplace_array *input = wrap(input_cells, types[i], RANK, shape);
        clplace_array *output = wrap(output_cells, types[i], RANK, shape);
        require(clplace_filter(runtime, step, 1, input, output, &options, NULL));
        clplace_array_release(input);
        clplace_array_release(output);
    }
}

static void filter_with_pattern(const int64_t *window, pattern kind)
{
    static const clplace_op ops[] = {CLPLACE_OP_UNIFORM, CLPLACE_OP_MINIMUM, CLPLACE_OP_MEDIAN,
                                     CLPLACE_OP_STD, CLPLACE_OP_CORRELATE};
    clplace_array *weights = make_weights(RANK, window, kind);
    for (size_t i = 0; i < CLP_COUNT(ops); i++) {
        clplace_step step = clplace_step_default(ops[i]);
        *(ops[i] == CLPLACE_OP_CORRELATE ? &step.weights : &step.footprint) = weights;
        filter(&step, window, CLPLACE_NAN_PROPAGATE);
    }
    clplace_array_release(weights);
}

static void filter_with_gaussians(const int64_t *window, int axis)
{
    /* The outer weights of the narrower one are zeros. */
    static const double sigmas_in_window[] = {8, 200};
    for (size_t i = 0; i < CLP_COUNT(sigmas_in_window); i++) {
        for (int order = 0; order <= 2; order++) {
            clplace_step step = clplace_step_gaussian((double)window[axis] / sigmas_in_window[i]);
            step.axes = (clplace_integers){1, {axis}};
            step.radius = (clplace_integers){1, {window[axis] / 2}};
            if (order > 0)
                step.order = (clplace_integers){1, {order}};
            filter(&step, window, CLPLACE_NAN_PROPAGATE);
        }
    }
}

static void filter_with_window(const int64_t *window)
{
    for (int kind = 0; kind < PATTERN_COUNT; kind++)
        filter_with_pattern(window, (pattern)kind);
    if (window[0] == 1 && (window[1] == 1) != (window[2] == 1))
        filter_with_gaussians(window, window[1] == 1 ? 2 : 1);
}

static void sweep_windows(void)
{
    static const int64_t sizes[] = {1, 3, 5, 41, 127, 131, 601, 2501, 4099, 9001, 40001};
    for (size_t y = 0; y < CLP_COUNT(sizes); y++) {
        for (size_t x = 0; x < CLP_COUNT(sizes); x++) {
            if (sizes[y] * sizes[x] <= MOST_WINDOW_CELLS)
                filter_with_window((const int64_t[]){1, sizes[y], sizes[x]});
        }
    }
    /* Layers make a table long and leave the scratch small. */
    filter_with_window((const int64_t[]){701, 3, 3});
    filter_with_window((const int64_t[]){2501, 3, 5});
    filter_with_window((const int64_t[]){41, 3, 601});
}

/* Means that omit holes have programs which make their sums and their weights together. */
static void sweep_means(void)
{
    static const int64_t sizes[] = {1, 3, 41, 61, 401, 3001};
    const int64_t count = CLP_COUNT(sizes);
    for (int64_t i = 0; i < count * count * count; i++) {
        const int64_t window[] = {sizes[i / count / count], sizes[i / count % count],
                                  sizes[i % count]};
        int64_t cells = 1;
        clplace_step gaussian = clplace_step_gaussian(1);
        clplace_step uniform = clplace_step_default(CLPLACE_OP_UNIFORM);
        gaussian.sigma.count = uniform.size.count = RANK;
        for (int axis = 0; axis < RANK; axis++) {
            gaussian.sigma.values[axis] = (double)(window[axis] - 1) / 8;
            uniform.size.values[axis] = window[axis];
            cells *= extent_for(window, axis);
        }
        if (cells <= MOST_CELLS) {
            filter(&gaussian, window, CLPLACE_NAN_OMIT);
            filter(&uniform, window, CLPLACE_NAN_OMIT);
        }
    }
}

/* A picture's colours stay last, and each kernel has programs for that. */
static void filter_pictures(void)
{
    static const clplace_op ops[] = {CLPLACE_OP_GAUSSIAN, CLPLACE_OP_UNIFORM, CLPLACE_OP_MINIMUM,
                                     CLPLACE_OP_MEDIAN, CLPLACE_OP_STD};
    const int64_t shape[RANK] = {PICTURE_SIDE, PICTURE_SIDE, 3};
    clplace_array *input = wrap(input_cells, CLPLACE_FLOAT32, RANK, shape);
    clplace_array *output = wrap(output_cells, CLPLACE_FLOAT32, RANK, shape);
    for (size_t i = 0; i < 2 * CLP_COUNT(ops); i++) {
        clplace_step step = clplace_step_default(ops[i / 2]);
        if (step.op == CLPLACE_OP_GAUSSIAN)
            step = clplace_step_gaussian(2);
        else if (i % 2)
            step.disk = 2;
        else
            step.size = (clplace_integers){1, {3}};
        step.axes = (clplace_integers){2, {0, 1}};
        require(clplace_filter(runtime, &step, 1, input, output, NULL, NULL));
    }
    clplace_array_release(input);
    clplace_array_release(output);
}

static void make_all_calls(void)
{
    make_sample_calls(CLP_SAMPLES_TO_BENCH);
    make_sample_calls(CLP_SAMPLES_TO_WARM);
    make_sample_calls(CLP_SAMPLES_TO_CALIBRATE);
    printf("call\t\n");
    sweep_windows();
    sweep_means();
    filter_pictures();
}

int main(int argc, char **argv)
{
    require(clplace_runtime_open(NULL, &runtime));
    if (argc > 1) {
        const clp_sample_call call = {argv[1], argc > 3 ? argv[2] : NULL, argc > 3 ? argv[3] : NULL,
                                      .type = CLPLACE_FLOAT32};
        make_sample_call(&call, false);
        make_sample_call(&call, true);
    } else {
        make_all_calls();
    }
    clplace_runtime_release(runtime);
    return EXIT_SUCCESS;
}
