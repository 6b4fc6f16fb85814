/* Short ways to build and run graphs. What these make is released by graphs_release_all(). */
#ifndef GRAPH_GRAPHS_H
#define GRAPH_GRAPHS_H

#include "faults/rig.h"
#include "support/streams.h"

/* A checked fixture's teardown. */
void graphs_release_all(void);

/* `options` may be NULL. */
clplace_graph *graph_create(int rank, const clplace_graph_options *options);
clplace_node graph_input(clplace_graph *graph, clplace_type type);

/* Adds "NAME PARAMETER=TEXT ...", whose inputs are called x and y. `y` may be 0. */
clplace_status graph_try(clplace_graph *graph, const char *step, clplace_node x, clplace_node y,
                         clplace_node *node);
clplace_node graph_add_pair(clplace_graph *graph, const char *step, clplace_node x, clplace_node y);
#define graph_add(graph, step, x) graph_add_pair(graph, step, x, 0)

clplace_node_info graph_describe(const clplace_graph *graph, clplace_node node);

/* Host arrays. The first has zeros in C order, and the second whole numbers below 100. */
clplace_array *graph_zeros(clplace_type type, int rank, const int64_t *shape);
clplace_array *graph_heights(clplace_type type, int rank, const int64_t *shape, uint64_t seed);
clplace_array *graph_keep(clplace_array *array);
#define SHAPE(...) \
    (int)CLP_COUNT(((const int64_t[]){__VA_ARGS__})), ((const int64_t[]){__VA_ARGS__})

static inline void *cells_of(const clplace_array *array)
{
    return (void *)clplace_array_data(array);
}

int64_t count_of(const clplace_array *array);

/* An element of an array in C order. */
long double value_at(const clplace_array *array, int64_t index);

#define INPUTS(...)                              \
    (const clplace_array *const[]){__VA_ARGS__}, \
        CLP_COUNT(((const clplace_array *const[]){__VA_ARGS__}))
#define OUTPUTS(...) \
    (clplace_array *const[]){__VA_ARGS__}, CLP_COUNT(((clplace_array *const[]){__VA_ARGS__}))
#define ARRAYS(...) ((clplace_job_arrays){__VA_ARGS__})

/* Makes a job and runs it once. The last three may be NULL. */
clplace_status graph_run(clplace_runtime *runtime, clplace_graph *graph, clplace_job_arrays arrays,
                         const int64_t *output_start, const clplace_run_options *options,
                         clplace_report *report);

/* Runs one step on whole arrays, into a new one. `y` and `geometry` may be NULL. */
clplace_array *graph_apply(clplace_runtime *runtime, const clplace_graph_options *geometry,
                           const char *step, const clplace_array *x, const clplace_array *y,
                           clplace_type type);

/* Two GPUs and a CPU that share the tests' built programs. The second GPU has these faults. */
void graph_simulate(const char *faults);
clplace_runtime *graph_runtime(const char *memory_limit);

#define assert_refused(call, message)                      \
    do {                                                   \
        ck_assert_int_eq(call, CLPLACE_ERROR_ARGUMENT);    \
        assert_contains(clplace_error_message(), message); \
    } while (0)

#endif
