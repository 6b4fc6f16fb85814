/*
 * Lowers a job's nodes to actions in two passes. The first goes backwards from the outputs, and
 * finds in which formats and how far past the tile each node's results are needed. The second goes
 * forwards and lists the actions that make them.
 */
#include "graph/job.h"

#include "base/list.h"
#include "base/type.h"

#include <stdlib.h>
#include <string.h>

/* A crop is a trip over memory, so a node rather does up to this much more work without one. */
#define MOST_EXTRA_WORK 1.1

enum {
    TYPICAL_TILE_SIDE = 2048
};

/* A node's results in one format. */
typedef struct demand {
    bool is_needed;
    clp_margin margin;
    int action;
} demand;

typedef struct lowering {
    clplace_job *job;
    demand (*demands)[CLP_FORMAT_COUNT]; /* Each node has a row. */
} lowering;

static const clp_margin no_margin = {{0}};

static bool picks_integers(const clplace_job *job, const clp_node *node)
{
    return job->nodes[node->index].is_exact && !clp_type_is_float(node->result.source_type);
}

static clp_format format_for(const clplace_job *job, const clp_node *node, clplace_type output)
{
    const clp_job_node *own = &job->nodes[node->index];
    if (node->result.fits_float && clp_type_fits_float(output) && !own->needs_double)
        return CLP_FORMAT_FLOAT;
    if (!picks_integers(job, node))
        return CLP_FORMAT_DOUBLE;
    return clplace_type_size(node->result.source_type) == sizeof(int64_t)
               ? CLP_FORMAT_INTEGER
               : CLP_FORMAT_DOUBLE_OR_INTEGER;
}

/* A difference is taken in a format that holds both of its terms. */
static clp_format format_of_port(const clplace_job *job, const clp_port *port)
{
    const clp_format own = format_for(job, port->node, port->encoding.type);
    const clp_format other =
        port->minuend ? format_for(job, port->minuend, port->encoding.type) : own;
    if (own == other)
        return own;
    if (!picks_integers(job, port->node) || !picks_integers(job, port->minuend))
        return CLP_FORMAT_DOUBLE;
    return own == CLP_FORMAT_INTEGER || other == CLP_FORMAT_INTEGER ? CLP_FORMAT_INTEGER
                                                                    : CLP_FORMAT_DOUBLE_OR_INTEGER;
}

/* A reduction computes in floats where they hold its input, and never in integers. */
static clp_format format_of_reduction(const clplace_job *job, const clp_node *node)
{
    return format_for(job, node, CLPLACE_FLOAT32) == CLP_FORMAT_FLOAT ? CLP_FORMAT_FLOAT
                                                                      : CLP_FORMAT_DOUBLE;
}

/* Such a node converts to the output's type itself, and so runs once more for each such output. */
static bool writes_elements(const clp_port *port)
{
    return port->node->descriptor && port->node->descriptor->takes_elements && !port->minuend &&
           !port->encoding.has_nodata && !port->encoding.has_mask;
}

static void need(lowering *work, const clp_node *node, clp_format format, const clp_margin *margin)
{
    demand *found = &work->demands[node->index][format];
    found->is_needed = true;
    for (int axis = 0; axis < work->job->space.rank; axis++)
        found->margin.cells[axis] = clp_max(found->margin.cells[axis], margin->cells[axis]);
}

static clp_margin with_halo(const clplace_job *job, const clp_node *node, clp_margin margin)
{
    for (int axis = 0; axis < job->space.rank; axis++)
        margin.cells[axis] += job->nodes[node->index].fitted.halo[axis];
    return margin;
}

static void need_inputs(lowering *work, const clp_node *node, clp_format format,
                        const clp_margin *margin)
{
    const clp_margin wider = with_halo(work->job, node, *margin);
    for (int i = 0; i < node->input_count; i++)
        need(work, node->inputs[i], format, &wider);
}

static void need_output(lowering *work, const clp_port *port)
{
    const clplace_job *job = work->job;
    if (clp_node_reduction(port->node)) {
        need_inputs(work, port->node, format_of_reduction(job, port->node), &no_margin);
    } else if (writes_elements(port)) {
        need_inputs(work, port->node, CLP_FORMAT_ELEMENTS, &no_margin);
    } else {
        need(work, port->node, format_of_port(job, port), &no_margin);
        if (port->minuend)
            need(work, port->minuend, format_of_port(job, port), &no_margin);
    }
}

static void pass_demands_back(lowering *work, const clp_node *node)
{
    const demand *own = work->demands[node->index];
    const demand *elements = &own[CLP_FORMAT_ELEMENTS];
    const bool gives_elements = clp_node_gives_elements(node);
    if (!gives_elements && elements->is_needed)
        need(work, node, format_for(work->job, node, node->result.info.type), &elements->margin);
    for (int format = 0; format < CLP_FORMAT_ELEMENTS; format++) {
        if (own[format].is_needed && gives_elements)
            need(work, node, CLP_FORMAT_ELEMENTS, &own[format].margin);
        else if (own[format].is_needed && work->job->nodes[node->index].part == 0)
            need_inputs(work, node, (clp_format)format, &own[format].margin);
    }
    if (gives_elements && elements->is_needed)
        need_inputs(work, node, CLP_FORMAT_ELEMENTS, &elements->margin);
}

static clplace_status add_action(clplace_job *job, const clp_action *action, int *index)
{
    clp_action *actions = clp_list_grow(job->actions, sizeof *actions, (size_t)job->action_count,
                                        &job->action_capacity);
    if (!actions)
        return clp_fail_host_memory();
    job->actions = actions;
    for (int i = 0; i < action->input_count; i++)
        job->actions[action->inputs[i]].use_count++;
    job->node_action_count += action->kind == CLP_ACTION_NODE;
    *index = job->action_count++;
    job->actions[*index] = *action;
    return CLPLACE_OK;
}

/* An action that reads one earlier action, and covers the same cells. */
static clp_action following(const clplace_job *job, clp_action_kind kind, int source)
{
    const clp_action *earlier = &job->actions[source];
    return (clp_action){kind,
                        earlier->node,
                        earlier->format,
                        earlier->margin,
                        earlier->broadcast,
                        .input_count = 1,
                        .inputs = {source},
                        .port = -1};
}

static bool margins_equal(const clp_margin *a, const clp_margin *b)
{
    return memcmp(a->cells, b->cells, sizeof a->cells) == 0;
}

/* Replaces *source by an action that has exactly this margin. */
static clplace_status crop(clplace_job *job, const clp_margin *margin, int *source)
{
    if (margins_equal(&job->actions[*source].margin, margin))
        return CLPLACE_OK;
    for (int i = *source + 1; i < job->action_count; i++) {
        const clp_action *earlier = &job->actions[i];
        if (earlier->kind == CLP_ACTION_CROP && earlier->inputs[0] == *source &&
            margins_equal(&earlier->margin, margin)) {
            *source = i;
            return CLPLACE_OK;
        }
    }
    clp_action action = following(job, CLP_ACTION_CROP, *source);
    action.margin = *margin;
    return add_action(job, &action, source);
}

static double typical_cells(const clplace_job *job, const clp_margin *margin)
{
    double cells = 1;
    for (int axis = 0; axis < job->space.rank; axis++) {
        const int64_t side = clp_min(job->space.count[axis], TYPICAL_TILE_SIDE);
        cells *= (double)clp_min(side + 2 * margin->cells[axis], job->shape.whole.count[axis]);
    }
    return cells;
}

/* Whether a buffer is not worth cropping. Tiles may be far smaller than a small array's whole. */
static bool is_near(const clplace_job *job, const clp_margin *offered, const clp_margin *needed)
{
    bool is_close = typical_cells(job, offered) <= MOST_EXTRA_WORK * typical_cells(job, needed);
    for (int axis = 0; axis < job->space.rank; axis++)
        is_close &= offered->cells[axis] >= needed->cells[axis] &&
                    offered->cells[axis] - needed->cells[axis] <= TYPICAL_TILE_SIDE / 32;
    return is_close;
}

static clplace_status add_node(lowering *work, const clp_node *node, clp_format format,
                               const clp_margin *margin, int *index)
{
    clplace_job *job = work->job;
    clp_action action = {CLP_ACTION_NODE,
                         node->index,
                         format,
                         with_halo(job, node, *margin),
                         .input_count = node->input_count,
                         .port = -1};
    for (int i = 0; i < node->input_count; i++)
        action.inputs[i] = work->demands[node->inputs[i]->index][format].action;
    if (node->input_count == 1 && !clp_node_reduction(node) &&
        is_near(job, &job->actions[action.inputs[0]].margin, &action.margin))
        action.margin = job->actions[action.inputs[0]].margin;
    for (int i = 0; i < node->input_count; i++)
        CLP_TRY(crop(job, &action.margin, &action.inputs[i]));
    return add_action(job, &action, index);
}

/* Adds a node whose earlier parts have run in other sweeps. */
static clplace_status add_resumed(lowering *work, const clp_node *node, clp_format format,
                                  const clp_margin *margin, int *index)
{
    clplace_job *job = work->job;
    const clp_job_node *own = &job->nodes[node->index];
    clp_action load = {CLP_ACTION_LOAD, node->index, format, with_halo(job, node, *margin),
                       .port = -1};
    if (own->part == own->fitted.division.part_count)
        return add_action(job, &load, index);
    clp_action action = load;
    action.kind = CLP_ACTION_NODE;
    for (; load.plane < clp_carried_count(own, own->part); load.plane++)
        CLP_TRY(add_action(job, &load, &action.inputs[action.input_count++]));
    return add_action(job, &action, index);
}

static clplace_status add_read(clplace_job *job, const clp_node *node, demand *elements)
{
    int port = 0;
    while (job->ports[port].node != node)
        port++;
    const clp_action action = {CLP_ACTION_READ,
                               node->index,
                               CLP_FORMAT_ELEMENTS,
                               elements->margin,
                               job->ports[port].broadcast,
                               .port = port};
    CLP_TRY(add_action(job, &action, &elements->action));
    job->ports[port].action = elements->action;
    return CLPLACE_OK;
}

static clplace_status refuse_broadcast(const clplace_job *job, int port)
{
    char role[CLP_ROLE_SIZE];
    char shape[CLP_SHAPE_TEXT_SIZE];
    return clp_fail_argument("the %s has shape %s, which only an expression would broadcast",
                             clp_port_role(job, port, false, role),
                             clp_shape_text(shape, job->ports[port].rank, job->ports[port].shape));
}

static clplace_status lower_elements(lowering *work, const clp_node *node)
{
    clplace_job *job = work->job;
    demand *own = work->demands[node->index];
    demand *elements = &own[CLP_FORMAT_ELEMENTS];
    if (!elements->is_needed)
        return CLPLACE_OK;
    CLP_TRY(node->descriptor
                ? add_node(work, node, CLP_FORMAT_ELEMENTS, &elements->margin, &elements->action)
                : add_read(job, node, elements));
    for (int format = 0; format < CLP_FORMAT_ELEMENTS; format++) {
        if (!own[format].is_needed)
            continue;
        clp_action action = following(job, CLP_ACTION_DECODE, elements->action);
        if (action.broadcast)
            return refuse_broadcast(job, job->actions[elements->action].port);
        action.format = (clp_format)format;
        CLP_TRY(add_action(job, &action, &own[format].action));
    }
    return CLPLACE_OK;
}

static clplace_status lower_cells(lowering *work, const clp_node *node)
{
    demand *own = work->demands[node->index];
    const bool resumes = work->job->nodes[node->index].part > 0;
    for (int format = 0; format < CLP_FORMAT_ELEMENTS; format++) {
        if (own[format].is_needed)
            CLP_TRY((resumes ? add_resumed : add_node)(work, node, (clp_format)format,
                                                       &own[format].margin, &own[format].action));
    }
    if (!own[CLP_FORMAT_ELEMENTS].is_needed)
        return CLPLACE_OK;
    const clp_format cells = format_for(work->job, node, node->result.info.type);
    clp_action action = following(work->job, CLP_ACTION_ENCODE, own[cells].action);
    action.format = CLP_FORMAT_ELEMENTS;
    return add_action(work->job, &action, &own[CLP_FORMAT_ELEMENTS].action);
}

static clplace_status add_encoding(lowering *work, int index)
{
    clplace_job *job = work->job;
    clp_port *port = &job->ports[index];
    const clp_format format = format_of_port(job, port);
    const int source = work->demands[port->node->index][format].action;
    clp_action action = following(job, CLP_ACTION_ENCODE, source);
    action.format = CLP_FORMAT_ELEMENTS;
    action.port = index;
    if (port->minuend) {
        action.inputs[action.input_count++] = work->demands[port->minuend->index][format].action;
        for (int axis = 0; axis < job->space.rank; axis++)
            action.margin.cells[axis] = clp_min(action.margin.cells[axis],
                                                job->actions[action.inputs[1]].margin.cells[axis]);
        for (int i = 0; i < action.input_count; i++)
            CLP_TRY(crop(job, &action.margin, &action.inputs[i]));
    } else if (job->actions[source].kind == CLP_ACTION_NODE && job->actions[source].port < 0) {
        job->actions[source].port = index;
    }
    return add_action(job, &action, &port->action);
}

static clplace_status lower_output(lowering *work, int index)
{
    clplace_job *job = work->job;
    clp_port *port = &job->ports[index];
    const bool reduces = clp_node_reduction(port->node);
    if (!reduces && !writes_elements(port))
        return add_encoding(work, index);
    const clp_format format = reduces ? format_of_reduction(job, port->node) : CLP_FORMAT_ELEMENTS;
    CLP_TRY(add_node(work, port->node, format, &no_margin, &port->action));
    job->actions[port->action].port = index;
    port->may_clip = false;
    return CLPLACE_OK;
}

/* An output is encoded as soon as it can be, so that the next branch can use its buffer again. */
static clplace_status lower_ready_outputs(lowering *work, int last_node)
{
    const clplace_job *job = work->job;
    for (int i = job->input_count; i < job->port_count && !job->stored; i++) {
        const clp_port *port = &job->ports[i];
        if (clp_max(port->node->index, port->minuend ? port->minuend->index : 0) == last_node)
            CLP_TRY(lower_output(work, i));
    }
    return CLPLACE_OK;
}

static bool is_chain(const clplace_job *job)
{
    const clp_port *output = &job->ports[job->port_count - 1];
    if (job->input_count != 1 || job->port_count != 2 || output->operand < 0 ||
        (output->minuend && output->minuend->descriptor))
        return false;
    const clp_node *node = output->node;
    while (node->input_count == 1 && !clp_node_gives_elements(node))
        node = node->inputs[0];
    return !node->descriptor;
}

static clplace_status lower(lowering *work)
{
    clplace_job *job = work->job;
    if (job->stored)
        need(work, job->stored, job->stored_format, &no_margin);
    for (int i = job->input_count; i < job->port_count && !job->stored; i++)
        need_output(work, &job->ports[i]);
    for (int i = job->node_count - 1; i >= 0; i--) {
        if (job->nodes[i].fitted.node)
            pass_demands_back(work, job->nodes[i].fitted.node);
    }
    for (int i = 0; i < job->node_count; i++) {
        const clp_node *node = job->nodes[i].fitted.node;
        if (node)
            CLP_TRY((clp_node_gives_elements(node) ? lower_elements : lower_cells)(work, node));
        CLP_TRY(lower_ready_outputs(work, i));
    }
    job->is_chain = !job->is_sweep && is_chain(job);
    return CLPLACE_OK;
}

clplace_status clp_job_lower(clplace_job *job)
{
    lowering work = {job, calloc((size_t)job->node_count, sizeof *work.demands)};
    const clplace_status status = work.demands ? lower(&work) : clp_fail_host_memory();
    free(work.demands);
    return status;
}
