#include "graph/graph.h"

#include "base/list.h"
#include "base/text.h"
#include "base/type.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct clp_graph_memory {
    clp_graph_memory *next;
    max_align_t contents[];
};

static clplace_status read_axis(const char *name, int given, int rank, int *axis)
{
    *axis = given < 0 ? given + rank : given;
    if (*axis >= 0 && *axis < rank)
        return CLPLACE_OK;
    return clp_fail_argument("%s is %d, but the rank is %d", name, given, rank);
}

static clplace_status check_factor(const char *name, double value)
{
    char text[CLP_REAL_TEXT_SIZE];
    if (isnormal(value))
        return CLPLACE_OK;
    return clp_fail_argument("%s is %s; it must be finite and not 0", name,
                             clp_text_real(text, value));
}

clplace_status clp_graph_init(clplace_graph *graph, int rank, const clplace_graph_options *options)
{
    *graph = (clplace_graph){
        .references = 1, .rank = rank, .geometry = {rank < 2 ? -1 : rank - 2, rank - 1, -1, 1, 1}};
    if (rank < 0 || rank > CLPLACE_MAX_RANK)
        return clp_fail_argument("rank is %d; it must be 0 to %d", rank, CLPLACE_MAX_RANK);
    if (!options)
        return CLPLACE_OK;
    clp_geometry *geometry = &graph->geometry;
    if (rank >= 2) {
        CLP_TRY(read_axis("row_axis", options->row_axis, rank, &geometry->row_axis));
        CLP_TRY(read_axis("column_axis", options->column_axis, rank, &geometry->column_axis));
        if (geometry->row_axis == geometry->column_axis)
            return clp_fail_argument("row_axis and column_axis are the same axis");
    }
    geometry->row_step = options->row_step;
    geometry->column_step = options->column_step;
    geometry->z_factor = options->z_factor;
    CLP_TRY(check_factor("row_step", options->row_step));
    CLP_TRY(check_factor("column_step", options->column_step));
    return check_factor("z_factor", options->z_factor);
}

void clp_graph_clear(clplace_graph *graph)
{
    for (int i = 0; i < graph->node_count; i++)
        free(graph->nodes[i]);
    free((void *)graph->nodes);
    while (graph->memory) {
        clp_graph_memory *next = graph->memory->next;
        free(graph->memory);
        graph->memory = next;
    }
}

void *clp_graph_allocate(clplace_graph *graph, size_t size)
{
    clp_graph_memory *added = malloc(sizeof *added + size);
    if (!added)
        return NULL;
    added->next = graph->memory;
    graph->memory = added;
    return added->contents;
}

double clp_cell_size(const clp_geometry *geometry, int axis)
{
    if (axis == geometry->column_axis)
        return fabs(geometry->column_step);
    return axis == geometry->row_axis ? fabs(geometry->row_step) : 0;
}

/* The graph owns the node once this has succeeded. */
static clplace_status append(clplace_graph *graph, clp_node *node)
{
    clp_node **nodes = (clp_node **)clp_list_grow((void *)graph->nodes, sizeof(clp_node *),
                                                  (size_t)graph->node_count, &graph->node_capacity);
    if (!nodes)
        return clp_fail_host_memory();
    graph->nodes = nodes;
    node->index = graph->node_count;
    graph->nodes[graph->node_count++] = node;
    return CLPLACE_OK;
}

static clplace_status check_input(const clp_input *input)
{
    if (clplace_type_size(input->type) == 0 || clp_type_is_for_storage(input->type))
        return clp_fail_argument("type %d is not one that operations compute in", (int)input->type);
    if (!isnan(input->nodata) && !clp_number_fits(input->nodata, input->type)) {
        char text[CLP_REAL_TEXT_SIZE];
        return clp_fail_argument("the input's nodata is %s, which %s cannot hold",
                                 clp_text_real(text, (double)input->nodata),
                                 clplace_type_name(input->type));
    }
    if (!isfinite(input->scale) || !isfinite(input->offset))
        return clp_fail_argument("the input's scale or offset is not finite");
    return CLPLACE_OK;
}

clplace_status clp_graph_input(clplace_graph *graph, const clp_input *input, const clp_node **node)
{
    CLP_TRY(check_input(input));
    clp_node *made = malloc(sizeof *made);
    if (!made)
        return clp_fail_host_memory();
    const clplace_type type = input->type;
    *made = (clp_node){
        .nodata = input->nodata,
        .has_mask = input->has_mask,
        .result = {.info = {sizeof(clplace_node_info), .type = type, .offset_gain = 1,
                            .unit = input->unit},
                   .source_type = type,
                   .fits_float = clp_type_fits_float(type),
                   .may_miss = clp_type_is_float(type) || !isnan(input->nodata) || input->has_mask,
                   .scale = input->scale,
                   .offset = input->offset}};
    const clplace_status status = append(graph, made);
    if (status == CLPLACE_OK)
        *node = made;
    else
        free(made);
    return status;
}

void clp_node_gives_values(clp_node *node, clplace_meaning meaning, clplace_type type)
{
    clp_result *result = &node->result;
    node->mixes_cells = true;
    const bool is_length =
        meaning == CLPLACE_MEANING_HEIGHT || meaning == CLPLACE_MEANING_DIFFERENCE;
    result->info.meaning = meaning;
    result->info.unit = is_length ? node->inputs[0]->result.info.unit : CLPLACE_UNIT_NONE;
    result->info.applies_scale = true;
    result->info.is_boolean = result->info.is_signed = false;
    result->info.darkest = result->info.lightest = 0;
    result->info.offset_gain = 0;
    result->info.type = result->source_type = type;
    result->scale = 1;
    result->offset = 0;
}

double clp_metres_per_element(const clp_geometry *geometry, const clp_node *node)
{
    const clp_result *input = &node->inputs[0]->result;
    return input->scale * (input->info.unit == CLPLACE_UNIT_NONE ? 1 : geometry->z_factor);
}

/* Runs after `check`, which may have dropped inputs that the node does not read. */
static void add_inputs_to_result(clp_node *node)
{
    clplace_node_info *info = &node->result.info;
    info->mixes_cells |= node->mixes_cells;
    /* The factor is for heights only. The loop below still notes its use by earlier nodes. */
    if (node->input_count > 0 && node->inputs[0]->result.info.unit == CLPLACE_UNIT_NONE)
        info->uses_z_factor = false;
    for (int axis = 0; axis < CLPLACE_MAX_RANK; axis++) {
        info->halo[axis] = node->halo[axis];
        info->wraps[axis] = node->wraps[axis];
    }
    for (int i = 0; i < node->input_count; i++) {
        const clplace_node_info *earlier = &node->inputs[i]->result.info;
        info->uses_geometry |= earlier->uses_geometry;
        info->uses_z_factor |= earlier->uses_z_factor;
        for (int axis = 0; axis < CLPLACE_MAX_RANK; axis++) {
            info->halo[axis] = clp_max(info->halo[axis], earlier->halo[axis] + node->halo[axis]);
            info->wraps[axis] |= earlier->wraps[axis];
        }
    }
}

static clplace_status complete(clplace_graph *graph, clp_node *node)
{
    const clp_descriptor *descriptor = node->descriptor;
    if (descriptor->pins_axes && graph->rank == 1)
        return clp_fail_argument("%s needs rows and columns, but the input has one axis",
                                 descriptor->name);
    if (descriptor->names_inputs)
        node->result.info.struct_size = sizeof(clplace_node_info);
    else
        node->result = node->inputs[0]->result;
    node->result.info.fills_holes = false;
    if (descriptor->check)
        CLP_TRY(descriptor->check(graph, node));
    add_inputs_to_result(node);
    if (descriptor->reduction)
        node->result.info.value_count = descriptor->reduction->value_count;
    if (!descriptor->expand)
        return CLPLACE_OK;
    CLP_TRY(descriptor->expand(graph, node, &node->expansion));
    node->result = node->expansion->result;
    return CLPLACE_OK;
}

static bool are_equal(const clp_node *a, const clp_node *b)
{
    bool is_equal = a->descriptor == b->descriptor && a->input_count == b->input_count;
    for (int i = 0; i < a->input_count && is_equal; i++)
        is_equal =
            a->inputs[i] == b->inputs[i] && strcmp(a->input_names[i], b->input_names[i]) == 0;
    for (int i = 0; is_equal && clp_parameter_at(b->descriptor, i); i++)
        is_equal = clp_parameter_is_equal(clp_parameter_at(b->descriptor, i), a->parameters,
                                          b->parameters);
    return is_equal;
}

/* An equal node has the same inputs, and so comes after them. */
static const clp_node *find_equal(const clplace_graph *graph, const clp_node *node)
{
    for (int i = node->input_count ? node->inputs[0]->index + 1 : 0; i < graph->node_count; i++) {
        if (are_equal(graph->nodes[i], node))
            return graph->nodes[i];
    }
    return NULL;
}

static clplace_status refuse_reduction(const clp_node *node)
{
    if (!node || node->result.info.value_count == 0)
        return CLPLACE_OK;
    return clp_fail_argument("the results of %s can only be an output", node->descriptor->name);
}

clplace_status clp_graph_add(clplace_graph *graph, const clp_descriptor *descriptor,
                             const void *parameters, const clp_named_node *inputs, int input_count,
                             const clp_node **node)
{
    for (int i = 0; i < input_count; i++)
        CLP_TRY(refuse_reduction(inputs[i].node));
    clp_node *made = malloc(sizeof *made + descriptor->parameters_size);
    if (!made)
        return clp_fail_host_memory();
    *made = (clp_node){descriptor, .step = graph->step, .input_count = input_count};
    if (descriptor->parameters_size > 0)
        memcpy(made->parameters, parameters, descriptor->parameters_size);
    for (int i = 0; i < input_count; i++) {
        made->inputs[i] = clp_node_expanded(inputs[i].node);
        made->input_names[i] = inputs[i].name;
    }
    clplace_status status = complete(graph, made);
    const clp_node *equal = status == CLPLACE_OK ? find_equal(graph, made) : NULL;
    if (status == CLPLACE_OK && !equal)
        status = append(graph, made);
    if (status == CLPLACE_OK)
        *node = equal ? equal : made;
    if (status != CLPLACE_OK || equal)
        free(made);
    return status;
}

clplace_status clp_graph_apply(clplace_graph *graph, const clp_descriptor *descriptor,
                               const void *parameters, const clp_node *input, const clp_node **node)
{
    return clp_graph_add(graph, descriptor, parameters, &(clp_named_node){"x", input}, 1, node);
}

/* Stored values and plain ones differ by the offset, which a difference of the two would hide. */
static bool can_subtract(const clp_result *minuend, const clp_result *result)
{
    return fabs(minuend->scale) == fabs(result->scale) &&
           (minuend->info.applies_scale == result->info.applies_scale ||
            minuend->offset == result->offset);
}

clplace_status clp_graph_output(clplace_graph *graph, clp_output output)
{
    output.node = clp_node_expanded(output.node);
    output.minuend = clp_node_expanded(output.minuend);
    if (graph->output_count == CLP_MAX_OPERANDS)
        return clp_fail_argument("a graph has at most %d outputs", CLP_MAX_OPERANDS);
    CLP_TRY(refuse_reduction(output.minuend));
    if (output.node->result.info.value_count > 0 &&
        (output.minuend || output.has_mask || !isnan(output.nodata)))
        return clp_fail_argument("the output of %s takes no nodata, mask or minuend",
                                 output.node->descriptor->name);
    if (output.minuend && !can_subtract(&output.minuend->result, &output.node->result))
        return clp_fail_argument(
            "the minuend has another scale or offset than the result; use calc");
    graph->outputs[graph->output_count++] = output;
    return CLPLACE_OK;
}

clplace_status clp_graph_find(const clplace_graph *graph, clplace_node handle,
                              const clp_node **node)
{
    if (handle < 1 || handle > graph->node_count)
        return clp_fail_argument("the graph has no node %d", handle);
    *node = graph->nodes[handle - 1];
    return CLPLACE_OK;
}
