#include "graph/graph.h"

#include "base/sized.h"
#include "ops/registry.h"

#include <math.h>
#include <stdlib.h>

/* Adding a node looks through the others, so a graph without a limit could take very long. */
enum {
    MOST_NODES = 4096
};

static const clplace_graph_options default_options = {sizeof default_options, -2, -1, -1, 1, 1};
static const clplace_input_options default_input = {sizeof default_input, .scale = 1};
static const clplace_output_options default_output = {.struct_size = sizeof default_output};
static const clplace_node_info default_info = {.struct_size = sizeof default_info};

void clplace_graph_options_init(clplace_graph_options *value, size_t size)
{
    clp_sized_write(value, size, &default_options);
}

void clplace_input_options_init(clplace_input_options *value, size_t size)
{
    clp_sized_write(value, size, &default_input);
}

void clplace_output_options_init(clplace_output_options *value, size_t size)
{
    clp_sized_write(value, size, &default_output);
}

void clplace_node_info_init(clplace_node_info *value, size_t size)
{
    clp_sized_write(value, size, &default_info);
}

clplace_status clplace_graph_create(int rank, const clplace_graph_options *options,
                                    clplace_graph **graph)
{
    if (!graph)
        return clp_fail_argument("the place for the graph is NULL");
    *graph = NULL;
    clplace_graph_options ours = default_options;
    CLP_TRY(clp_sized_read(&ours, options, CLP_SIZE_THROUGH(clplace_graph_options, z_factor),
                           "clplace_graph_options"));
    clplace_graph *made = malloc(sizeof *made);
    if (!made)
        return clp_fail_host_memory();
    const clplace_status status = clp_graph_init(made, rank, &ours);
    if (status == CLPLACE_OK)
        *graph = made;
    else
        clplace_graph_release(made);
    return status;
}

void clplace_graph_release(clplace_graph *graph)
{
    if (!graph || atomic_fetch_sub(&graph->references, 1) > 1)
        return;
    clp_graph_clear(graph);
    free(graph);
}

static clplace_status check_graph(const clplace_graph *graph)
{
    return graph ? CLPLACE_OK : clp_fail_argument("the graph is NULL");
}

static clplace_status begin_node(const clplace_graph *graph, clplace_node *node)
{
    if (!node)
        return clp_fail_argument("the place for the node is NULL");
    *node = 0;
    CLP_TRY(check_graph(graph));
    if (graph->node_count >= MOST_NODES)
        return clp_fail_argument("a graph has at most %d nodes", MOST_NODES);
    return CLPLACE_OK;
}

static clplace_status read_nodata(clplace_value value, clp_number *nodata)
{
    *nodata = clp_value_is_scalar(value) ? clp_number_of_value(value) : NAN;
    if (clp_value_is_scalar(value) || (!value.array && !value.type))
        return CLPLACE_OK;
    return clp_fail_argument("the nodata is no scalar");
}

clplace_status clplace_graph_input(clplace_graph *graph, clplace_type type,
                                   const clplace_input_options *options, clplace_node *node)
{
    CLP_TRY(begin_node(graph, node));
    clplace_input_options ours = default_input;
    CLP_TRY(clp_sized_read(&ours, options, CLP_SIZE_THROUGH(clplace_input_options, offset),
                           "clplace_input_options"));
    if ((unsigned)ours.unit > CLPLACE_UNIT_UNKNOWN)
        return clp_fail_argument("unit %d is not a clplace_unit", (int)ours.unit);
    clp_input input = {type, .has_mask = ours.has_mask != 0, ours.scale, ours.offset, ours.unit};
    CLP_TRY(read_nodata(ours.nodata, &input.nodata));
    const clp_node *added;
    CLP_TRY(clp_graph_input(graph, &input, &added));
    *node = added->index + 1;
    return CLPLACE_OK;
}

clplace_status clplace_graph_add(clplace_graph *graph, const char *operation,
                                 const clplace_argument *arguments, size_t argument_count,
                                 clplace_node *node)
{
    CLP_TRY(begin_node(graph, node));
    if (!operation || (!arguments && argument_count > 0))
        return clp_fail_argument("the %s NULL", operation ? "arguments are" : "operation is");
    const int index = clp_operation_find(operation);
    if (index < 0)
        return clp_fail_argument("unknown operation '%s'", operation);
    const clp_node *added;
    CLP_TRY(
        clp_graph_add_arguments(graph, clp_operations[index], arguments, argument_count, &added));
    *node = added->index + 1;
    return CLPLACE_OK;
}

static clplace_status find(const clplace_graph *graph, clplace_node handle, const clp_node **node)
{
    CLP_TRY(check_graph(graph));
    return clp_graph_find(graph, handle, node);
}

clplace_status clplace_graph_describe(const clplace_graph *graph, clplace_node node,
                                      clplace_node_info *info)
{
    const clp_node *found;
    CLP_TRY(find(graph, node, &found));
    if (!info)
        return clp_fail_argument("the place for the info is NULL");
    CLP_TRY(
        clp_sized_check(info, CLP_SIZE_THROUGH(clplace_node_info, lightest), "clplace_node_info"));
    clp_sized_write(info, info->struct_size, &found->result.info);
    return CLPLACE_OK;
}

int clplace_graph_depends(const clplace_graph *graph, clplace_node node, clplace_node other)
{
    if (!graph || other < 1 || node < 1 || other > graph->node_count || node > graph->node_count)
        return 0;
    /* A composite operation may take a graph a few nodes past its limit. */
    bool is_needed[2 * MOST_NODES] = {false};
    is_needed[node - 1] = true;
    for (int i = node - 1; i >= 0; i--) {
        const clp_node *next = graph->nodes[i];
        if (is_needed[i] && next->expansion)
            is_needed[next->expansion->index] = true;
        for (int k = 0; is_needed[i] && k < next->input_count; k++)
            is_needed[next->inputs[k]->index] = true;
    }
    return is_needed[clp_node_expanded(graph->nodes[other - 1])->index];
}

static json_t *parameters_json(const clp_node *node)
{
    const clp_descriptor *descriptor = node->descriptor;
    json_t *object = json_pack("{s:s}", "op", descriptor->name);
    for (int i = 0; object && clp_parameter_at(descriptor, i); i++) {
        const clp_parameter *next = clp_parameter_at(descriptor, i);
        if (!clp_parameter_is_equal(next, node->parameters, descriptor->defaults) &&
            json_object_set_new(object, next->name, clp_parameter_json(next, node->parameters))) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

clplace_status clplace_graph_parameters(const clplace_graph *graph, clplace_node node, char **json)
{
    if (!json)
        return clp_fail_argument("the place for the text is NULL");
    *json = NULL;
    const clp_node *found;
    CLP_TRY(find(graph, node, &found));
    if (!found->descriptor)
        return clp_fail_argument("node %d is an input, which has no parameters", node);
    json_t *object = parameters_json(found);
    /* The application may have given Jansson an allocator of its own, which free() does not match.
     */
    const size_t length = object ? json_dumpb(object, NULL, 0, JSON_COMPACT) : 0;
    *json = length ? calloc(length + 1, 1) : NULL;
    if (*json && json_dumpb(object, *json, length, JSON_COMPACT) != length) {
        free(*json);
        *json = NULL;
    }
    json_decref(object);
    return *json ? CLPLACE_OK : clp_fail_host_memory();
}

clplace_status clplace_graph_output(clplace_graph *graph, clplace_node node,
                                    const clplace_output_options *options)
{
    clplace_output_options ours = default_output;
    CLP_TRY(clp_sized_read(&ours, options, CLP_SIZE_THROUGH(clplace_output_options, minuend),
                           "clplace_output_options"));
    clp_output output = {.has_mask = ours.has_mask != 0};
    CLP_TRY(find(graph, node, &output.node));
    if (ours.minuend)
        CLP_TRY(find(graph, ours.minuend, &output.minuend));
    CLP_TRY(read_nodata(ours.nodata, &output.nodata));
    return clp_graph_output(graph, output);
}
