#include "graph/graphs.h"

#include "check/reference/element.h"
#include "check/trials/random.h"

#include <stdlib.h>

enum {
    MOST_KEPT = 4096
};

static clplace_graph *graphs[MOST_KEPT];
static clplace_array *kept_arrays[MOST_KEPT];
static size_t graph_count, array_count;

void graphs_release_all(void)
{
    while (graph_count > 0)
        clplace_graph_release(graphs[--graph_count]);
    while (array_count > 0)
        clplace_array_release(kept_arrays[--array_count]);
}

clplace_graph *graph_create(int rank, const clplace_graph_options *options)
{
    ck_assert_uint_lt(graph_count, MOST_KEPT);
    assert_ok(clplace_graph_create(rank, options, &graphs[graph_count]));
    return graphs[graph_count++];
}

clplace_node graph_input(clplace_graph *graph, clplace_type type)
{
    clplace_node node;
    assert_ok(clplace_graph_input(graph, type, NULL, &node));
    return node;
}

clplace_status graph_try(clplace_graph *graph, const char *step, clplace_node x, clplace_node y,
                         clplace_node *node)
{
    clplace_argument arguments[12] = {clplace_argument_node("x", x), clplace_argument_node("y", y)};
    size_t count = y ? 2 : 1;
    char *rest = test_format("%s", step);
    const char *operation = strsep(&rest, " ");
    while (rest) {
        char *text = strsep(&rest, " ");
        const char *name = strsep(&text, "=");
        arguments[count++] = clplace_argument_text(name, text);
    }
    return clplace_graph_add(graph, operation, arguments, count, node);
}

clplace_node graph_add_pair(clplace_graph *graph, const char *step, clplace_node x, clplace_node y)
{
    clplace_node node;
    ck_assert_msg(graph_try(graph, step, x, y, &node) == CLPLACE_OK, "%s: %s", step,
                  clplace_error_message());
    return node;
}

clplace_node_info graph_describe(const clplace_graph *graph, clplace_node node)
{
    clplace_node_info info = clplace_node_info_default();
    assert_ok(clplace_graph_describe(graph, node, &info));
    return info;
}

clplace_array *graph_keep(clplace_array *array)
{
    ck_assert_uint_lt(array_count, MOST_KEPT);
    return kept_arrays[array_count++] = array;
}

clplace_array *graph_zeros(clplace_type type, int rank, const int64_t *shape)
{
    clplace_array *array;
    void *cells = test_alloc((size_t)clp_product(shape, rank) * clplace_type_size(type) + 1);
    assert_ok(clplace_array_wrap(cells, type, rank, shape, NULL, &array));
    return graph_keep(array);
}

clplace_array *graph_heights(clplace_type type, int rank, const int64_t *shape, uint64_t seed)
{
    clplace_array *array = graph_zeros(type, rank, shape);
    random_source random = {seed};
    for (int64_t i = 0; i < count_of(array); i++)
        ref_store(type, cells_of(array), i, random_between(&random, 0, 99));
    return array;
}

int64_t count_of(const clplace_array *array)
{
    return clp_product(clplace_array_shape(array), clplace_array_rank(array));
}

long double value_at(const clplace_array *array, int64_t index)
{
    return ref_load(clplace_array_type(array), cells_of(array), index);
}

clplace_status graph_run(clplace_runtime *runtime, clplace_graph *graph, clplace_job_arrays arrays,
                         const int64_t *output_start, const clplace_run_options *options,
                         clplace_report *report)
{
    clplace_job *job;
    CLP_TRY(clplace_job_create(graph, arrays, output_start, &job));
    const clplace_status status = clplace_job_run(runtime, job, arrays, options, report);
    clplace_job_release(job);
    return status;
}

clplace_array *graph_apply(clplace_runtime *runtime, const clplace_graph_options *geometry,
                           const char *step, const clplace_array *x, const clplace_array *y,
                           clplace_type type)
{
    clplace_graph *graph = graph_create(clplace_array_rank(x), geometry);
    const clplace_node first = graph_input(graph, clplace_array_type(x));
    const clplace_node second = y ? graph_input(graph, clplace_array_type(y)) : 0;
    assert_ok(clplace_graph_output(graph, graph_add_pair(graph, step, first, second), NULL));
    clplace_array *output = graph_zeros(type, clplace_array_rank(x), clplace_array_shape(x));
    const clplace_array *inputs[] = {x, y};
    assert_ok(graph_run(runtime, graph, ARRAYS(inputs, y ? 2 : 1, &output, 1), NULL, NULL, NULL));
    return output;
}

void graph_simulate(const char *faults)
{
    rig_devices(test_format("type=gpu name=Card;type=gpu name=Card %s;type=cpu name=Card", faults));
    setenv("CLPLACE_SCHEDULE", "cpu", 1);
    setenv("CLPLACE_CACHE_DIR", test_variable("CLPLACE_TEST_CACHE_DIR"), 1);
}

clplace_runtime *graph_runtime(const char *memory_limit)
{
    clplace_runtime_options options = clplace_runtime_options_default();
    options.device = "cpu";
    options.memory_limit = memory_limit;
    clplace_runtime *runtime;
    assert_ok(clplace_runtime_open(&options, &runtime));
    return runtime;
}
