/* Enqueues a job's actions for one tile, and uses each scratch buffer again once it is free. */
#include "graph/run.h"

#include "base/type.h"
#include "compute/walk.h"
#include "graph/regions.h"
#include "graph/sweep_files.h"

#include <math.h>
#include <stdlib.h>

/* Where an action's results are. */
typedef struct slot {
    cl_mem buffer;
    int owner;     /* That action's scratch is the buffer. It is -1 if the buffer is an operand. */
    int uses_left; /* An owner counts the reads of all actions that share its buffer. */
    int64_t bytes;
    bool is_in_port; /* The node has written straight to its output. */
    bool is_done;    /* An earlier node has given these results with its own. */
} slot;

typedef struct tile_work {
    const clp_job_run *run;
    const clplace_job *job;
    const clp_region *tile;
    const cl_mem *operands;
    clp_batch *batch;
    const clp_device_limits *limits; /* These decide the cell types. */
    clp_idle_planes idle;
    slot *slots;
} tile_work;

static clplace_type element_type(const tile_work *work, const clp_action *action)
{
    if (action->format != CLP_FORMAT_ELEMENTS)
        return clp_cell_element_type(clp_format_cells(action->format, work->limits));
    return action->port >= 0 ? work->job->ports[action->port].encoding.type
                             : work->job->nodes[action->node].fitted.node->result.info.type;
}

static int64_t value_size(const tile_work *work, const clp_action *action)
{
    const clplace_type type = element_type(work, action);
    return type ? (int64_t)clplace_type_size(type) : CLP_CELL_INTEGER;
}

static clp_planes planes_of(tile_work *work, const clp_action *action, const clp_region *region)
{
    const bool has_cells = action->format != CLP_FORMAT_ELEMENTS;
    return (clp_planes){work->batch, &work->idle,
                        has_cells ? clp_format_cells(action->format, work->limits) : CLP_CELL_FLOAT,
                        clp_region_cells(region)};
}

static clplace_status take_scratch(tile_work *work, int index, const clp_region *region)
{
    const clp_action *action = &work->job->actions[index];
    slot *own = &work->slots[index];
    *own = (slot){.owner = index,
                  .uses_left = action->use_count,
                  .bytes = clp_region_cells(region) * value_size(work, action)};
    return clp_idle_take(&work->idle, work->batch, own->bytes, &own->buffer);
}

static void use_operand(tile_work *work, int index, int operand)
{
    work->slots[index] = (slot){work->operands[operand], .owner = -1};
}

/* An action that changes nothing takes over its input's buffer. */
static void share_input(tile_work *work, int index)
{
    const clp_action *action = &work->job->actions[index];
    const slot *input = &work->slots[action->inputs[0]];
    work->slots[index] = (slot){input->buffer, .owner = input->owner};
    if (input->owner >= 0)
        work->slots[input->owner].uses_left += action->use_count;
}

static void finish_reading(tile_work *work, const clp_action *action)
{
    for (int i = 0; i < action->input_count; i++) {
        const int owner = work->slots[action->inputs[i]].owner;
        if (owner >= 0 && --work->slots[owner].uses_left == 0)
            clp_idle_give(&work->idle, work->slots[owner].bytes, work->slots[owner].buffer);
    }
}

static cl_mem mask_of(const tile_work *work, const clp_port *port)
{
    return port && port->encoding.has_mask ? work->operands[port->operand + 1] : NULL;
}

static clplace_status decode(tile_work *work, int index, const clp_region *region)
{
    const clp_action *action = &work->job->actions[index];
    const clp_action *source = &work->job->actions[action->inputs[0]];
    const clp_port *port = source->port >= 0 ? &work->job->ports[source->port] : NULL;
    const clp_encoding encoding =
        port ? port->encoding : clp_encoding_of(element_type(work, source), NAN, false);
    clp_planes planes = planes_of(work, action, region);
    if (clp_encoding_is_plain(&encoding, planes.type)) {
        share_input(work, index);
        return CLPLACE_OK;
    }
    CLP_TRY(take_scratch(work, index, region));
    return clp_decode(&planes, &encoding, work->slots[action->inputs[0]].buffer,
                      mask_of(work, port), work->slots[index].buffer);
}

static clplace_status crop(tile_work *work, int index, const clp_region *region)
{
    const clp_action *action = &work->job->actions[index];
    const int source = action->inputs[0];
    const clp_region held = clp_action_region(work->job, &work->job->actions[source], work->tile);
    if (clp_region_cells(&held) == clp_region_cells(region)) {
        share_input(work, index);
        return CLPLACE_OK;
    }
    CLP_TRY(take_scratch(work, index, region));
    return clp_enqueue_crop(work->job, work->batch, value_size(work, action),
                            work->slots[source].buffer, &held, work->slots[index].buffer, region);
}

static clp_kept_cells kept_cells(const tile_work *work, const clp_action *action)
{
    const bool may_clip = action->port >= 0 && work->job->ports[action->port].may_clip;
    return (clp_kept_cells){clp_action_kept_box(work->job, action, work->tile),
                            may_clip && clp_job_run_counts_clipped(work->run), action->port};
}

static clplace_status encode(tile_work *work, int index, const clp_region *region)
{
    const clp_action *action = &work->job->actions[index];
    const clp_action *source = &work->job->actions[action->inputs[0]];
    const clp_port *port = action->port >= 0 ? &work->job->ports[action->port] : NULL;
    const clp_encoding encoding =
        port ? port->encoding : clp_encoding_of(element_type(work, action), NAN, false);
    clp_planes planes = planes_of(work, source, region);
    const bool is_done =
        port ? work->slots[action->inputs[0]].is_in_port && source->port == action->port
             : clp_encoding_is_plain(&encoding, planes.type);
    if (is_done) {
        share_input(work, index);
        return CLPLACE_OK;
    }
    if (port)
        use_operand(work, index, port->operand);
    else
        CLP_TRY(take_scratch(work, index, region));
    const clp_kept_cells kept = kept_cells(work, action);
    return clp_encode(&planes, &encoding, &kept, work->slots[action->inputs[0]].buffer,
                      work->slots[action->inputs[action->input_count - 1]].buffer,
                      action->input_count > 1, work->slots[index].buffer, mask_of(work, port));
}

static clplace_status choose_target(tile_work *work, int index, const clp_region *region)
{
    const clp_action *action = &work->job->actions[index];
    const clp_port *port = action->port >= 0 ? &work->job->ports[action->port] : NULL;
    if (index == work->run->handed_on) {
        use_operand(work, index, work->run->operation.operand_count - 1);
    } else if (port && port->operand < 0) {
        work->slots[index] = (slot){.owner = -1};
    } else if (port && (action->format == CLP_FORMAT_ELEMENTS ||
                        clp_encoding_is_plain(&port->encoding,
                                              clp_format_cells(action->format, work->limits)))) {
        use_operand(work, index, port->operand);
        work->slots[index].is_in_port = true;
    } else {
        return take_scratch(work, index, region);
    }
    return CLPLACE_OK;
}

static clp_node_buffer buffer_of(const tile_work *work, int index)
{
    const clp_action *action = &work->job->actions[index];
    return (clp_node_buffer){work->slots[index].buffer, element_type(work, action),
                             action->broadcast};
}

static clp_node_tile describe_tile(tile_work *work, const clp_action *action,
                                   const clp_region *region)
{
    return (clp_node_tile){.job = &work->job->shape,
                           .shape = region->count,
                           .kept = clp_action_kept_part(work->job, action, work->tile),
                           .planes = planes_of(work, action, region),
                           .may_miss = work->job->nodes[action->node].may_miss,
                           .readback = action->port};
}

static clplace_status add_sharer(tile_work *work, int index, const clp_region *region,
                                 clp_sharers *sharers)
{
    CLP_TRY(choose_target(work, index, region));
    work->slots[index].is_done = true;
    sharers->nodes[sharers->count] = work->job->nodes[work->job->actions[index].node].fitted.node;
    sharers->outputs[sharers->count++] = work->slots[index].buffer;
    return CLPLACE_OK;
}

/* Gives a target to the action's node, and to each later one that can share its work. */
static clplace_status find_sharers(tile_work *work, int index, const clp_region *region,
                                   clp_sharers *sharers)
{
    const clplace_job *job = work->job;
    CLP_TRY(add_sharer(work, index, region, sharers));
    const clp_descriptor *first = sharers->nodes[0]->descriptor;
    for (int i = index + 1;
         first->can_share && i < job->action_count && sharers->count < CLP_MAX_SHARERS; i++) {
        const clp_action *later = &job->actions[i];
        const clp_node *other = job->nodes[later->node].fitted.node;
        if (later->kind == CLP_ACTION_NODE && !work->slots[i].is_done &&
            later->inputs[0] == job->actions[index].inputs[0] &&
            other->descriptor->can_share == first->can_share &&
            first->can_share(job->graph, sharers, other))
            CLP_TRY(add_sharer(work, i, region, sharers));
    }
    return CLPLACE_OK;
}

static const cl_mem *files_of(const tile_work *work, int index, int plane, clp_cell_type type)
{
    return &work->operands[clp_sweep_files_find(work->run, index, plane, type)];
}

static clplace_status load(tile_work *work, int index, const clp_region *region)
{
    const clp_action *action = &work->job->actions[index];
    const clp_planes planes = planes_of(work, action, region);
    const cl_mem *files = files_of(work, index - action->plane, action->plane, planes.type);
    work->slots[index] = (slot){files[0], .owner = -1};
    if (clp_cell_words(planes.type) == 1)
        return CLPLACE_OK;
    CLP_TRY(take_scratch(work, index, region));
    return clp_sweep_files_copy(&planes, work->slots[index].buffer, region, files, region, false);
}

/* Runs a sweep's last action. Its files receive the tile without the halo. */
static clplace_status store_part(tile_work *work, int index, clp_node_tile *tile)
{
    const clp_action *action = &work->job->actions[index];
    const clp_job_node *own = &work->job->nodes[action->node];
    clp_planes *planes = &tile->planes;
    const int count = clp_carried_count(own, own->part + 1);
    const int made = count - (count > 1 && own->fitted.division.carries_input);
    const bool is_direct =
        clp_cell_words(planes->type) == 1 && planes->cell_count == clp_region_cells(work->tile);
    cl_mem outputs[CLP_MAX_CARRIED] = {NULL};
    outputs[count - 1] = tile->inputs[action->input_count - 1].memory;
    for (int i = 0; i < made; i++) {
        outputs[i] = *files_of(work, index, i, planes->type);
        if (!is_direct)
            CLP_TRY(clp_planes_take(planes, &outputs[i]));
    }
    CLP_TRY(own->fitted.node->descriptor->enqueue_part(&own->fitted, tile, own->part, outputs));
    const clp_region held = clp_action_output_region(work->job, action, work->tile);
    for (int i = is_direct ? made : 0; i < count; i++)
        CLP_TRY(clp_sweep_files_copy(planes, outputs[i], &held,
                                     files_of(work, index, i, planes->type), work->tile, true));
    return CLPLACE_OK;
}

/* Every buffer of a job's only element-wise node is an operand. */
static clplace_status run_strided(const tile_work *work, const clp_action *action,
                                  const clp_node_tile *tile)
{
    const clplace_job *job = work->job;
    clp_view layouts[CLP_MAX_NODE_INPUTS + 1];
    for (int i = 0; i <= action->input_count; i++) {
        const clp_action *user =
            i < action->input_count ? &job->actions[action->inputs[i]] : action;
        layouts[i] =
            clp_operand_layout(&work->run->operation, job->ports[user->port].operand, work->tile);
    }
    clp_node_tile strided = *tile;
    strided.layouts = layouts;
    const clp_fitted_node *fitted = &job->nodes[action->node].fitted;
    return fitted->node->descriptor->enqueue(fitted, &strided);
}

static clplace_status run_node(tile_work *work, int index, const clp_region *region)
{
    if (work->slots[index].is_done)
        return CLPLACE_OK;
    const clp_action *action = &work->job->actions[index];
    const clp_job_node *own = &work->job->nodes[action->node];
    const clp_fitted_node *fitted = &own->fitted;
    clp_node_tile tile = describe_tile(work, action, region);
    for (int i = 0; i < action->input_count; i++)
        tile.inputs[i] = buffer_of(work, action->inputs[i]);
    if (fitted->node == work->job->stored)
        return store_part(work, index, &tile);
    CLP_TRY(find_sharers(work, index, region, &tile.sharers));
    tile.output = buffer_of(work, index);
    const clp_descriptor *descriptor = fitted->node->descriptor;
    if (descriptor->takes_strides && work->run->operation.reads_in_place)
        return run_strided(work, action, &tile);
    return own->is_divided ? descriptor->enqueue_part(fitted, &tile, own->part, &tile.output.memory)
                           : descriptor->enqueue(fitted, &tile);
}

static clplace_status run_action(tile_work *work, int index)
{
    const clp_action *action = &work->job->actions[index];
    const clp_region region = clp_action_region(work->job, action, work->tile);
    switch (action->kind) {
    case CLP_ACTION_READ:
        use_operand(work, index, work->job->ports[action->port].operand);
        return CLPLACE_OK;
    case CLP_ACTION_LOAD:
        return load(work, index, &region);
    case CLP_ACTION_DECODE:
        return decode(work, index, &region);
    case CLP_ACTION_NODE:
        return run_node(work, index, &region);
    case CLP_ACTION_CROP:
        return crop(work, index, &region);
    default:
        return encode(work, index, &region);
    }
}

/* The last segment reads and decodes the chain's input again if that is a minuend. */
static bool is_in_segment(const clp_job_run *run, int index)
{
    const bool has_input = run->operation.operands[0].view.type;
    if (run->handed_on >= 0 && index > run->handed_on)
        return false;
    const clp_action_kind kind = run->job->actions[index].kind;
    return index > run->received ||
           (has_input && (kind == CLP_ACTION_READ || kind == CLP_ACTION_DECODE));
}

static bool can_mark_holes(const clp_encoding *encoding)
{
    return clp_type_is_float(encoding->type) || encoding->has_nodata || encoding->has_mask;
}

/*
 * Lets a job's only node read and write the caller's elements, if it offers to. Such a pass cannot
 * report a missing cell that the output has no mark for.
 */
static bool converts_inline(tile_work *work, clplace_status *status)
{
    const clplace_job *job = work->job;
    const clp_port *output = &job->ports[1];
    if (!job->is_chain || job->node_action_count != 1 || output->minuend)
        return false;
    const clp_job_node *only = &job->nodes[output->node->index];
    const clp_descriptor *descriptor = output->node->descriptor;
    if (!descriptor->converts || (only->may_miss && !can_mark_holes(&output->encoding)))
        return false;
    const clp_action *last = &job->actions[output->action];
    const clp_region region = clp_action_region(job, last, work->tile);
    const clp_inline_conversion conversion = {job->ports[0].encoding, output->encoding,
                                              kept_cells(work, last)};
    clp_node_tile tile = describe_tile(work, &job->actions[last->inputs[0]], &region);
    tile.inputs[0].memory = work->operands[0];
    tile.output.memory = work->operands[output->operand];
    tile.conversion = &conversion;
    if (!descriptor->converts(&only->fitted, &tile))
        return false;
    *status = descriptor->enqueue(&only->fitted, &tile);
    return true;
}

static clplace_status check_doubles(const tile_work *work)
{
    const clplace_job *job = work->job;
    if (work->batch->engine->device->limits.has_doubles)
        return CLPLACE_OK;
    for (const clp_action *next = job->actions; next < job->actions + job->action_count; next++) {
        if (element_type(work, next) != CLPLACE_FLOAT64)
            continue;
        return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_OPENCL, 0,
                        "this filter from %s to %s needs doubles, which the device lacks",
                        clplace_type_name(job->ports[0].encoding.type),
                        clplace_type_name(job->ports[job->port_count - 1].encoding.type));
    }
    return CLPLACE_OK;
}

clplace_status clp_job_enqueue(const clp_operation *operation, const clp_region *tile,
                               const cl_mem *buffers, clp_batch *batch)
{
    const clp_job_run *run = (const clp_job_run *)operation;
    tile_work work = {run,   run->job,
                      tile,  buffers,
                      batch, .limits = run->head ? run->head : &batch->engine->device->limits};
    clplace_status status = check_doubles(&work);
    if (status != CLPLACE_OK || converts_inline(&work, &status))
        return status;
    work.slots = calloc((size_t)run->job->action_count, sizeof *work.slots);
    if (!work.slots)
        return clp_fail_host_memory();
    if (run->received >= 0)
        use_operand(&work, run->received, run->job->operand_count);
    for (int i = 0; i < run->job->action_count && status == CLPLACE_OK; i++) {
        if (!is_in_segment(run, i))
            continue;
        status = run_action(&work, i);
        finish_reading(&work, &run->job->actions[i]);
    }
    free(work.slots);
    return status;
}
