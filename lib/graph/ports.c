/* Matches a job's arrays with its graph's inputs and outputs, and finds the job's shape. */
#include "graph/job.h"

#include "base/text.h"
#include "base/type.h"
#include "memory/array.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHORT_ROW = 16, /* Shorter rows leave most of a vector or a work-group idle. */
    /* Each count of channels has programs of its own, which a small picture is not worth. */
    MOST_CHANNELS = 4,
    FEWEST_INTERLEAVED_CELLS = 1 << 14
};

const clplace_array *clp_job_array_at(clplace_job_arrays arrays, size_t index)
{
    return index < arrays.input_count ? arrays.inputs[index]
                                      : arrays.outputs[index - arrays.input_count];
}

const char *clp_port_role(const clplace_job *job, int port, bool is_mask, char role[CLP_ROLE_SIZE])
{
    const bool is_input = port < job->input_count;
    const int first = is_input ? 0 : job->input_count;
    const int count = is_input ? job->input_count : job->port_count - first;
    static const char *const names[2][2] = {{"output", "output mask"}, {"input", "input mask"}};
    if (count == 1)
        return names[is_input][is_mask];
    (void)snprintf(role, CLP_ROLE_SIZE, "%s at index %d", names[is_input][is_mask], port - first);
    return role;
}

static int array_count(const clplace_job *job)
{
    if (job->port_count == 0)
        return 0;
    const clp_port *last = &job->ports[job->port_count - 1];
    return last->array + clp_port_arrays(last);
}

static clplace_status add_port(clplace_job *job, const clp_node *node, bool has_mask)
{
    const int array = array_count(job);
    if (array + 1 + has_mask > CLP_MAX_OPERANDS)
        return clp_fail_argument("a job has at most %d arrays, counting masks", CLP_MAX_OPERANDS);
    const bool is_operand = job->nodes[node->index].fitted.node && !clp_node_reduction(node);
    job->ports[job->port_count++] = (clp_port){.node = node,
                                               .encoding.has_mask = has_mask,
                                               .array = array,
                                               .operand = is_operand ? job->operand_count : -1};
    job->operand_count += is_operand ? 1 + has_mask : 0;
    return CLPLACE_OK;
}

static clplace_status list_ports(clplace_job *job)
{
    const clplace_graph *graph = job->graph;
    for (int i = 0; i < graph->node_count; i++) {
        if (!graph->nodes[i]->descriptor)
            CLP_TRY(add_port(job, graph->nodes[i], graph->nodes[i]->has_mask));
    }
    job->input_count = job->port_count;
    for (int i = 0; i < graph->output_count; i++) {
        CLP_TRY(add_port(job, graph->outputs[i].node, graph->outputs[i].has_mask));
        job->ports[job->port_count - 1].minuend = graph->outputs[i].minuend;
    }
    return CLPLACE_OK;
}

static clplace_status check_lists(const clplace_job *job, clplace_job_arrays arrays)
{
    const size_t inputs = (size_t)job->ports[job->input_count].array;
    const size_t outputs = (size_t)array_count(job) - inputs;
    if (arrays.input_count != inputs || arrays.output_count != outputs)
        return clp_fail_argument("the graph reads %zu arrays and writes %zu, counting masks, but "
                                 "%zu and %zu are given",
                                 inputs, outputs, arrays.input_count, arrays.output_count);
    if ((inputs > 0 && !arrays.inputs) || !arrays.outputs)
        return clp_fail_argument("a list of arrays is NULL");
    char role[CLP_ROLE_SIZE];
    for (int i = 0; i < job->port_count; i++) {
        for (int k = 0; k < clp_port_arrays(&job->ports[i]); k++) {
            if (!clp_job_array_at(arrays, job->ports[i].array + k))
                return clp_fail_argument("the %s is NULL", clp_port_role(job, i, k, role));
        }
    }
    return CLPLACE_OK;
}

static clplace_status check_array(const clplace_job *job, int index, bool is_mask,
                                  const clp_view *view)
{
    const clp_port *port = &job->ports[index];
    const clplace_type type = is_mask ? CLPLACE_UINT8 : port->encoding.type;
    char roles[2][CLP_ROLE_SIZE];
    char shapes[2][CLP_SHAPE_TEXT_SIZE];
    if (view->type != type)
        return clp_fail_argument("the %s is %s; it must be %s",
                                 clp_port_role(job, index, is_mask, roles[0]),
                                 clplace_type_name(view->type), clplace_type_name(type));
    if (view->rank == port->rank &&
        memcmp(view->shape, port->shape, (size_t)view->rank * sizeof *view->shape) == 0)
        return CLPLACE_OK;
    return clp_fail_argument("the %s has shape %s, but the %s has %s",
                             clp_port_role(job, index, is_mask, roles[0]),
                             clp_shape_text(shapes[0], view->rank, view->shape),
                             is_mask ? clp_port_role(job, index, false, roles[1]) : "job's",
                             clp_shape_text(shapes[1], port->rank, port->shape));
}

clplace_status clp_job_check_arrays(const clplace_job *job, clplace_job_arrays arrays)
{
    CLP_TRY(check_lists(job, arrays));
    for (int i = 0; i < job->port_count; i++) {
        for (int k = 0; k < clp_port_arrays(&job->ports[i]); k++)
            CLP_TRY(
                check_array(job, i, k, &clp_job_array_at(arrays, job->ports[i].array + k)->view));
    }
    return CLPLACE_OK;
}

/* Sets what the port's array must be, which for an output is mostly what it is. */
static clplace_status describe_port(clplace_job *job, int index, const clp_view *view)
{
    clp_port *port = &job->ports[index];
    const bool is_input = index < job->input_count;
    const clp_reduction *reduction = clp_node_reduction(port->node);
    const clplace_type type = is_input    ? port->node->result.info.type
                              : reduction ? CLPLACE_FLOAT64
                                          : view->type;
    const clp_number nodata =
        is_input ? port->node->nodata : job->graph->outputs[index - job->input_count].nodata;
    char role[CLP_ROLE_SIZE];
    if (clp_type_is_for_storage(type))
        return clp_fail_argument("the %s is %s, a type that is only for storage",
                                 clp_port_role(job, index, false, role), clplace_type_name(type));
    if (!isnan(nodata) && !clp_number_fits(nodata, type)) {
        char text[CLP_REAL_TEXT_SIZE];
        return clp_fail_argument("the nodata of the %s is %s, which %s cannot hold",
                                 clp_port_role(job, index, false, role),
                                 clp_text_real(text, (double)nodata), clplace_type_name(type));
    }
    port->encoding = clp_encoding_of(type, nodata, port->encoding.has_mask);
    port->rank = reduction ? 1 : view->rank;
    memcpy(port->shape, view->shape, sizeof port->shape);
    if (reduction)
        port->shape[0] = reduction->value_count;
    else if (is_input ? view->rank > job->graph->rank : view->rank != job->graph->rank)
        return clp_fail_argument("the %s has %d axes, but the graph has %d",
                                 clp_port_role(job, index, false, role), view->rank,
                                 job->graph->rank);
    return CLPLACE_OK;
}

/* An array of lower rank has its axes last, as in NumPy. */
static int64_t extent_of(const clplace_job *job, const clp_port *port, int axis)
{
    const int own = axis - (job->graph->rank - port->rank);
    return own < 0 ? 1 : port->shape[own];
}

static clplace_status refuse_shape(const clplace_job *job, int index, const char *other,
                                   const int64_t *shape)
{
    char role[CLP_ROLE_SIZE];
    char shapes[2][CLP_SHAPE_TEXT_SIZE];
    const clp_port *port = &job->ports[index];
    return clp_fail_argument("the %s has shape %s, but %s %s",
                             clp_port_role(job, index, false, role),
                             clp_shape_text(shapes[0], port->rank, port->shape), other,
                             clp_shape_text(shapes[1], job->graph->rank, shape));
}

static clplace_status broadcast_inputs(const clplace_job *job, int64_t *whole)
{
    for (int axis = 0; axis < job->graph->rank; axis++)
        whole[axis] = 1;
    for (int i = 0; i < job->input_count; i++) {
        const clp_port *port = &job->ports[i];
        for (int axis = 0; axis < job->graph->rank; axis++) {
            const int64_t extent = extent_of(job, port, axis);
            if (extent != 1 && whole[axis] != 1 && extent != whole[axis])
                return refuse_shape(job, i, "the inputs before it have", whole);
        }
        for (int axis = 0; axis < job->graph->rank; axis++)
            whole[axis] = whole[axis] == 1 ? extent_of(job, port, axis) : whole[axis];
    }
    return CLPLACE_OK;
}

/* Sets *first to the first output that is no reduction, or to -1. */
static clplace_status check_outputs_agree(const clplace_job *job, int *first)
{
    *first = -1;
    for (int i = job->input_count; i < job->port_count; i++) {
        if (job->ports[i].operand < 0)
            continue;
        *first = *first < 0 ? i : *first;
        const int64_t *shape = job->ports[*first].shape;
        if (memcmp(job->ports[i].shape, shape, (size_t)job->graph->rank * sizeof *shape) != 0)
            return refuse_shape(job, i, "the outputs before it have", shape);
    }
    return CLPLACE_OK;
}

static clplace_status check_window(int rank, const int64_t *whole, const int64_t *part,
                                   const int64_t *start)
{
    char texts[3][CLP_SHAPE_TEXT_SIZE];
    for (int axis = 0; axis < rank; axis++) {
        if (start[axis] < 0 || start[axis] > whole[axis] - part[axis])
            return clp_fail_argument("an output of shape %s at %s leaves the input, of shape %s",
                                     clp_shape_text(texts[0], rank, part),
                                     clp_shape_text(texts[1], rank, start),
                                     clp_shape_text(texts[2], rank, whole));
    }
    return CLPLACE_OK;
}

/* Finds the shape of the inputs and that of the outputs, along the caller's axes. */
static clplace_status find_shapes(const clplace_job *job, const int64_t *start, int64_t *whole,
                                  int64_t *part)
{
    const int rank = job->graph->rank;
    int first;
    CLP_TRY(broadcast_inputs(job, whole));
    CLP_TRY(check_outputs_agree(job, &first));
    if (first < 0 && start)
        return clp_fail_argument("output_start needs an output that is no reduction");
    memcpy(part, first < 0 ? whole : job->ports[first].shape, (size_t)rank * sizeof *part);
    if (start)
        return check_window(rank, whole, part, start);
    for (int axis = 0; axis < rank; axis++) {
        if (whole[axis] != 1 && whole[axis] != part[axis])
            return refuse_shape(job, first, "the input has", whole);
    }
    memcpy(whole, part, (size_t)rank * sizeof *part);
    return CLPLACE_OK;
}

static bool lies_outside(const clp_view *view, int axis, int other)
{
    if (view->shape[axis] == 1 || view->shape[other] == 1)
        return view->shape[other] != 1;
    return llabs(view->strides[axis]) > llabs(view->strides[other]);
}

static bool pins_axes(const clplace_job *job)
{
    for (int i = 0; i < job->node_count; i++) {
        const clp_node *node = job->nodes[i].fitted.node;
        if (node && node->descriptor && node->descriptor->pins_axes)
            return true;
    }
    return false;
}

/* Keeps the order among the two axes on the ground, and among the others. */
static void move_ground_last(const clp_geometry *geometry, int rank, int *order)
{
    int given[CLPLACE_MAX_RANK];
    memcpy(given, order, sizeof given);
    int places[2] = {0, rank - 2};
    for (int i = 0; i < rank; i++)
        order[places[clp_cell_size(geometry, given[i]) > 0]++] = given[i];
}

/*
 * The short axes after the last long one move to the front, as a picture's colours become planes.
 */
static void move_short_axes_first(const clp_view *view, int *order)
{
    const int last = view->rank - 1;
    int row = last;
    while (row >= 0 && view->shape[order[row]] < SHORT_ROW)
        row--;
    for (int moves = row < 0 ? 0 : last - row; moves > 0; moves--) {
        const int axis = order[last];
        memmove(order + 1, order, (size_t)last * sizeof *order);
        order[0] = axis;
    }
}

static bool has_window(const clplace_job *job, const clp_node *node)
{
    for (int axis = 0; node && axis < job->graph->rank; axis++) {
        if (node->halo[axis] > 0)
            return true;
    }
    return false;
}

static bool has_windows(const clplace_job *job)
{
    for (int i = 0; i < job->node_count; i++) {
        if (has_window(job, job->nodes[i].fitted.node))
            return true;
    }
    return false;
}

/* Whether every window can skip over a short last axis, which saves moving it. */
static bool has_channels(const clplace_job *job, const clp_view *view)
{
    const int *order = job->shape.order;
    const int last = order[view->rank - 1];
    if (view->rank < 2 || view->shape[last] > MOST_CHANNELS ||
        view->shape[order[view->rank - 2]] < SHORT_ROW ||
        clp_product(view->shape, view->rank) < FEWEST_INTERLEAVED_CELLS)
        return false;
    for (int i = 0; i < job->node_count; i++) {
        const clp_node *node = job->nodes[i].fitted.node;
        if (has_window(job, node) && !(node->channel_axes >> last & 1))
            return false;
    }
    return true;
}

/* Axes go in the order that they have in memory, so that Fortran order costs nothing. */
static void order_axes(clplace_job *job, const clp_view *view)
{
    int *order = job->shape.order;
    for (int axis = 0; axis < view->rank; axis++) {
        int place = axis;
        for (; place > 0 && lies_outside(view, axis, order[place - 1]); place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
    if (pins_axes(job)) {
        move_ground_last(&job->graph->geometry, view->rank, order);
    } else if (has_windows(job)) {
        job->shape.has_channels = has_channels(job, view);
        if (!job->shape.has_channels)
            move_short_axes_first(view, order);
    }
}

static clp_view with_full_rank(const clplace_job *job, const clp_view *view)
{
    clp_view full = *view;
    const int added = job->graph->rank - view->rank;
    full.rank = job->graph->rank;
    for (int axis = 0; axis < full.rank && added > 0; axis++) {
        full.shape[axis] = axis < added ? 1 : view->shape[axis - added];
        full.strides[axis] = axis < added ? 0 : view->strides[axis - added];
    }
    return full;
}

clp_view clp_job_view(const clplace_job *job, const clplace_array *array)
{
    const clp_view full = with_full_rank(job, &array->view);
    return clp_view_permuted(&full, job->shape.order);
}

/* The first of the largest arrays decides the order of the axes. */
static clp_view leading_view(const clplace_job *job, clplace_job_arrays arrays)
{
    const clp_port *best = NULL;
    for (const clp_port *port = job->ports; port < job->ports + job->port_count; port++) {
        if (port->operand >= 0 &&
            (!best || clp_product(port->shape, port->rank) > clp_product(best->shape, best->rank)))
            best = port;
    }
    return with_full_rank(job, &clp_job_array_at(arrays, best ? best->array : 0)->view);
}

clplace_status clp_job_read_arrays(clplace_job *job, clplace_job_arrays arrays,
                                   const int64_t *output_start)
{
    CLP_TRY(list_ports(job));
    CLP_TRY(check_lists(job, arrays));
    if (job->operand_count == 0)
        return clp_fail_argument("the job has no array that gives it a shape");
    for (int i = 0; i < job->port_count; i++)
        CLP_TRY(describe_port(job, i, &clp_job_array_at(arrays, job->ports[i].array)->view));
    CLP_TRY(clp_job_check_arrays(job, arrays));
    int64_t whole[CLPLACE_MAX_RANK] = {0};
    int64_t part[CLPLACE_MAX_RANK] = {0};
    CLP_TRY(find_shapes(job, output_start, whole, part));

    const clp_view leading = leading_view(job, arrays);
    order_axes(job, &leading);
    job->shape.whole.rank = job->space.rank = leading.rank;
    for (int axis = 0; axis < leading.rank; axis++) {
        const int given = job->shape.order[axis];
        job->shape.whole.count[axis] = whole[given];
        job->space.count[axis] = part[given];
        job->output_start[axis] = output_start ? output_start[given] : 0;
        for (clp_port *port = job->ports; port < job->ports + job->input_count; port++)
            port->broadcast |= (unsigned)(extent_of(job, port, given) != whole[given]) << axis;
    }
    return CLPLACE_OK;
}
