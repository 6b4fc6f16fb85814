/*
 * Makes the slope and the local relief of several rasters, each in one pass. Build it with
 *
 *     cc slopes.c $(pkg-config --cflags --libs clplace)
 */
#include <clplace/clplace.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    ROWS = 48,
    COLUMNS = 64
};

static int16_t heights[ROWS][COLUMNS];
static float slope[ROWS][COLUMNS];
static float relief[ROWS][COLUMNS];

/* Success is zero, so each of these stops at its first failure. */
static int describe(clplace_graph *graph)
{
    clplace_input_options input = clplace_input_options_default();
    input.nodata = clplace_value_integer(-32768);
    clplace_node ground;
    clplace_node steepness;
    clplace_node mean;
    if (clplace_graph_input(graph, CLPLACE_INT16, &input, &ground))
        return 1;
    const clplace_argument arguments[] = {clplace_argument_node("x", ground),
                                          clplace_argument_text("sigma", "5m"),
                                          clplace_argument_text("nan", "omit")};
    clplace_output_options difference = clplace_output_options_default();
    difference.minuend = ground;
    return clplace_graph_add(graph, "slope", arguments, 1, &steepness) ||
           clplace_graph_add(graph, "gaussian", arguments, 3, &mean) ||
           clplace_graph_output(graph, steepness, NULL) ||
           clplace_graph_output(graph, mean, &difference);
}

static int run_on_ramps(clplace_runtime *runtime, const clplace_job *job, clplace_job_arrays arrays)
{
    for (int rise = 1; rise <= 2; rise++) {
        for (int i = 0; i < ROWS * COLUMNS; i++)
            heights[i / COLUMNS][i % COLUMNS] = (int16_t)(rise * (i % COLUMNS));
        heights[20][30] = (int16_t)(heights[20][30] + 10);
        if (clplace_job_run(runtime, job, arrays, NULL, NULL))
            return 1;
        printf("a slope of %.1f degrees, with a mound of %.1f m\n", slope[0][0], relief[20][30]);
    }
    return 0;
}

int main(void)
{
    const int64_t shape[] = {ROWS, COLUMNS};
    clplace_graph_options geometry = clplace_graph_options_default();
    geometry.row_step = -2;
    geometry.column_step = 2;
    clplace_runtime *runtime = NULL;
    clplace_graph *graph = NULL;
    clplace_job *job = NULL;
    clplace_array *input = NULL;
    clplace_array *outputs[2] = {NULL, NULL};
    const clplace_job_arrays arrays = {(const clplace_array *const *)&input, 1, outputs, 2};

    const int failed = clplace_runtime_open(NULL, &runtime) ||
                       clplace_array_wrap_const(heights, CLPLACE_INT16, 2, shape, NULL, &input) ||
                       clplace_array_wrap(slope, CLPLACE_FLOAT32, 2, shape, NULL, &outputs[0]) ||
                       clplace_array_wrap(relief, CLPLACE_FLOAT32, 2, shape, NULL, &outputs[1]) ||
                       clplace_graph_create(2, &geometry, &graph) || describe(graph) ||
                       clplace_job_create(graph, arrays, NULL, &job) ||
                       run_on_ramps(runtime, job, arrays);
    if (failed)
        (void)fprintf(stderr, "slopes: %s\n", clplace_error_message());

    clplace_job_release(job);
    clplace_graph_release(graph);
    clplace_array_release(outputs[1]);
    clplace_array_release(outputs[0]);
    clplace_array_release(input);
    clplace_runtime_release(runtime);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
