/* Turns a caller's list of arguments into a node's inputs and its struct of parameters. */
#include "graph/graph.h"

#include "memory/array.h"

#include <stdlib.h>
#include <string.h>

typedef struct reading {
    clplace_graph *graph;
    const clp_descriptor *descriptor;
    void *parameters;
    int input_count;
    clp_named_node inputs[CLP_MAX_NODE_INPUTS];
} reading;

static clplace_status keep_text(clplace_graph *graph, const char **text)
{
    const size_t size = strlen(*text) + 1;
    char *copy = clp_graph_allocate(graph, size);
    if (!copy)
        return clp_fail_host_memory();
    *text = memcpy(copy, *text, size);
    return CLPLACE_OK;
}

static clplace_status keep_array(clplace_graph *graph, const clplace_array **array)
{
    const clp_view *given = &(*array)->view;
    clplace_array *copy = clp_graph_allocate(graph, sizeof *copy + (size_t)clp_view_bytes(given));
    if (!copy)
        return clp_fail_host_memory();
    *copy =
        (clplace_array){.view = clp_view_dense(copy + 1, given->type, given->rank, given->shape)};
    if (clp_view_bytes(given) > 0)
        clp_view_copy(&copy->view, given);
    *array = copy;
    return CLPLACE_OK;
}

static clplace_status read_input(reading *in, const clplace_argument *argument)
{
    const char *name = in->descriptor->name;
    if (!in->descriptor->names_inputs && strcmp(argument->name, "x") != 0)
        return clp_fail_argument("%s takes one input, which is called x, not %s", name,
                                 argument->name);
    for (int i = 0; i < in->input_count; i++) {
        if (strcmp(in->inputs[i].name, argument->name) == 0)
            return clp_fail_argument("%s has two inputs called %s", name, argument->name);
    }
    if (in->input_count == CLP_MAX_NODE_INPUTS)
        return clp_fail_argument("%s takes at most %d inputs", name, CLP_MAX_NODE_INPUTS);
    clp_named_node *added = &in->inputs[in->input_count++];
    added->name = argument->name;
    CLP_TRY(keep_text(in->graph, &added->name));
    return clp_graph_find(in->graph, argument->node, &added->node);
}

const clp_parameter *clp_parameter_named(const clp_descriptor *descriptor, const char *name)
{
    int index = 0;
    while (clp_parameter_at(descriptor, index) &&
           strcmp(clp_parameter_at(descriptor, index)->name, name) != 0)
        index++;
    return clp_parameter_at(descriptor, index);
}

static clplace_status read_parameter(reading *in, const clplace_argument *argument)
{
    const clp_parameter *parameter = clp_parameter_named(in->descriptor, argument->name);
    if (!parameter)
        return clp_fail_argument("%s takes no %s", in->descriptor->name, argument->name);
    const clplace_status status = clp_parameter_read(parameter, argument, in->parameters);
    if (status == CLPLACE_ERROR_ARGUMENT)
        return clp_fail(status, CLPLACE_LAYER_ARGUMENT, CLPLACE_CAUSE_PARAMETER_VALUE, "%s: %s",
                        parameter->name, clplace_error_message());
    CLP_TRY(status);
    void *field = (char *)in->parameters + parameter->offset;
    if (parameter->kind == CLP_PARAMETER_TEXT)
        return keep_text(in->graph, (const char **)field);
    if (parameter->kind == CLP_PARAMETER_ARRAY)
        return keep_array(in->graph, (const clplace_array **)field);
    return CLPLACE_OK;
}

static clplace_status read_all(reading *in, const clplace_argument *arguments, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!arguments[i].name || arguments[i].reserved)
            return clp_fail_argument("argument %zu has no name, or its reserved field is not 0", i);
        CLP_TRY((arguments[i].node ? read_input : read_parameter)(in, &arguments[i]));
    }
    if (in->input_count == 0 && !in->descriptor->names_inputs)
        return clp_fail_argument("%s needs an input called x", in->descriptor->name);
    return CLPLACE_OK;
}

clplace_status clp_graph_add_arguments(clplace_graph *graph, const clp_descriptor *descriptor,
                                       const clplace_argument *arguments, size_t count,
                                       const clp_node **node)
{
    reading in = {graph, descriptor, .parameters = malloc(descriptor->parameters_size + 1)};
    if (!in.parameters)
        return clp_fail_host_memory();
    if (descriptor->parameters_size > 0)
        memcpy(in.parameters, descriptor->defaults, descriptor->parameters_size);
    clplace_status status = read_all(&in, arguments, count);
    if (status == CLPLACE_OK)
        status = clp_graph_add(graph, descriptor, in.parameters, in.inputs, in.input_count, node);
    free(in.parameters);
    return status;
}
