#include "check/operations/operation.h"

enum {
    MOST_ARGUMENTS = 16
};

const check_operation *const check_operations[] = {
#define CLP_OPERATION(name) &check_operation_##name,
#include "ops/registry.def"
#undef CLP_OPERATION
};

const check_operation *check_operation_named(const char *name)
{
    return check_operations[clplace_operation_find(name)];
}

const char *check_operation_name(const check_operation *operation)
{
    int index = 0;
    while (check_operations[index] != operation)
        index++;
    clplace_operation_info info = clplace_operation_info_default();
    return clplace_operation_describe(index, &info) == CLPLACE_OK ? info.name : "?";
}

const char *check_filter_name(clplace_op filter)
{
    for (size_t i = 0; i < CLP_COUNT(check_operations) && filter; i++) {
        if (check_operations[i]->filter == filter)
            return check_operation_name(check_operations[i]);
    }
    return "?";
}

clplace_array *check_wrap(void *cells, clplace_type type, int rank, const int64_t *shape)
{
    clplace_array *array;
    return clplace_array_wrap(cells, type, rank, shape, NULL, &array) == CLPLACE_OK ? array : NULL;
}

static clplace_status build(const check_call *call, clplace_graph *graph)
{
    clplace_argument arguments[MOST_ARGUMENTS];
    size_t count = 0;
    clplace_input_options options = clplace_input_options_default();
    options.scale = call->scale != 0 ? call->scale : 1;
    clplace_node node;
    for (int i = 0; i < call->input_count; i++) {
        CLP_TRY(clplace_graph_input(graph, clplace_array_type(call->inputs[i]), &options, &node));
        arguments[count++] = clplace_argument_node(call->names[i], node);
    }
    for (const char *const *next = call->settings; next && *next; next += 2)
        arguments[count++] = clplace_argument_text(next[0], next[1]);
    if (call->array)
        arguments[count++] = *call->array;
    CLP_TRY(
        clplace_graph_add(graph, check_operation_name(call->operation), arguments, count, &node));
    return clplace_graph_output(graph, node, NULL);
}

bool check_run(const check_call *call, clplace_runtime *runtime, trial_outcome *outcome)
{
    const clplace_job_arrays arrays = {call->inputs, (size_t)call->input_count, &call->output, 1};
    clplace_graph *graph = NULL;
    clplace_job *job = NULL;
    const bool has_arrays = call->output && call->inputs[0] && call->inputs[call->input_count - 1];
    clplace_status status = has_arrays ? clplace_graph_create(clplace_array_rank(call->inputs[0]),
                                                              call->geometry, &graph)
                                       : clp_fail_host_memory();
    if (status == CLPLACE_OK)
        status = build(call, graph);
    if (status == CLPLACE_OK)
        status = clplace_job_create(graph, arrays, NULL, &job);
    if (status == CLPLACE_OK)
        status = clplace_job_run(runtime, job, arrays, NULL, NULL);
    clplace_job_release(job);
    clplace_graph_release(graph);
    for (int i = 0; i < call->input_count; i++)
        clplace_array_release((clplace_array *)call->inputs[i]);
    clplace_array_release(call->output);
    return workload_begin_outcome(outcome, status);
}
