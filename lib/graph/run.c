#include "graph/run.h"

#include "graph/regions.h"
#include "memory/array.h"

#include <stdlib.h>

/* Intermediates travel as 32-bit words, so that a chain is still rounded only once. */
static clp_region intermediate_region(const clp_job_run *run, bool is_written,
                                      const clp_region *tile)
{
    const clp_action *action = &run->job->actions[is_written ? run->handed_on : run->received];
    clp_region region = clp_action_region(run->job, action, tile);
    region.count[tile->rank - 1] *=
        clp_format_cells(action->format, run->head) / (int64_t)sizeof(int32_t);
    return region;
}

static clp_region region_of(const clp_operation *operation, int operand, const clp_region *tile)
{
    const clp_job_run *run = (const clp_job_run *)operation;
    const clplace_job *job = run->job;
    const bool is_written = operation->operands[operand].is_written;
    if (operation->operands[operand].is_intermediate)
        return intermediate_region(run, is_written, tile);
    if (operand >= job->operand_count)
        return is_written ? *tile
                          : clp_action_region(job, &job->actions[run->file_actions[operand]], tile);
    const clp_port *port = job->ports;
    while (port->operand < 0 || port->operand + clp_port_arrays(port) <= operand)
        port++;
    return (is_written ? clp_action_output_region
                       : clp_action_region)(job, &job->actions[port->action], tile);
}

static clplace_status collect(const clp_operation *operation, const clp_region *tile,
                              const clp_readback *readbacks)
{
    return clp_totals_add(((const clp_job_run *)operation)->totals, tile, readbacks);
}

/* The action of a chain's stage. */
static int action_of_stage(const clplace_job *job, int stage)
{
    int action = 0;
    while (job->actions[action].kind != CLP_ACTION_NODE || stage-- > 0)
        action++;
    return action;
}

static void leave_out(clp_operation *operation, const clp_port *port)
{
    for (int i = 0; i < clp_port_arrays(port); i++)
        operation->operands[port->operand + i] = (clp_operand){0};
}

static clplace_status make_segment(const clp_operation *operation, const clp_engine *head,
                                   int first, int end, clp_operation **segment)
{
    clp_job_run *run = malloc(sizeof *run);
    if (!run)
        return clp_fail_host_memory();
    *run = *(const clp_job_run *)operation;
    const clp_port *input = &run->job->ports[0];
    const clp_port *output = &run->job->ports[1];
    const bool is_last = end == operation->stage_count;
    clp_operation *part = *segment = &run->operation;
    run->head = &head->device->limits;
    if (first > 0) {
        run->received = action_of_stage(run->job, first - 1);
        part->operands[part->operand_count++] =
            (clp_operand){{.type = CLPLACE_INT32}, .is_intermediate = true};
    }
    if (first > 0 && !(is_last && output->minuend))
        leave_out(part, input);
    if (!is_last) {
        run->handed_on = action_of_stage(run->job, end - 1);
        part->operands[part->operand_count++] =
            (clp_operand){{.type = CLPLACE_INT32}, .is_written = true, .is_intermediate = true};
        leave_out(part, output);
    }
    return CLPLACE_OK;
}

/* A sweep keeps the roles of the axes, so that a split applies to all sweeps or to none. */
void clp_job_run_init_sweep(clp_job_run *run, const clp_job_run *whole, const clplace_job *sweep,
                            const clp_device_limits *head)
{
    *run = *whole;
    run->job = sweep;
    run->head = head;
    run->operation.space = sweep->space;
    run->operation.stage_count = 0;
    for (const clp_port *port = sweep->ports; port < sweep->ports + sweep->port_count; port++) {
        if (port->operand >= 0 && port->action < 0)
            leave_out(&run->operation, port);
    }
}

/* Returns whether the call must wait, because something that it gives goes to the host. */
static bool set_operands(clp_job_run *run, clplace_job_arrays arrays)
{
    const clplace_job *job = run->job;
    bool waits = false;
    for (int i = 0; i < job->port_count; i++) {
        const clp_port *port = &job->ports[i];
        const bool is_written = i >= job->input_count;
        for (int k = 0; k < clp_port_arrays(port); k++) {
            const clplace_array *array = clp_job_array_at(arrays, port->array + k);
            waits |= is_written && !array->view.storage;
            if (port->operand >= 0)
                run->operation.operands[port->operand + k] =
                    (clp_operand){clp_job_view(job, array), .is_written = is_written};
        }
    }
    return waits;
}

/* Such a node reads all the elements of an index before it writes that index, and no others. */
static bool is_one_elementwise_launch(const clplace_job *job)
{
    const clp_action *last = &job->actions[job->action_count - 1];
    return job->node_action_count == 1 && last->kind == CLP_ACTION_NODE &&
           last->format == CLP_FORMAT_ELEMENTS && job->port_count == job->input_count + 1;
}

/* A device array's view is not worth copying, unless its rows are short or have gaps. */
static void offer_strides(clp_job_run *run)
{
    const int64_t long_row = 32;
    const clplace_job *job = run->job;
    if (!run->operation.reads_in_place ||
        !job->ports[job->input_count].node->descriptor->takes_strides)
        return;
    for (int i = 0; i < run->operation.operand_count; i++) {
        clp_operand *operand = &run->operation.operands[i];
        const clp_view *view = &operand->view;
        const int last = view->rank - 1;
        operand->takes_strides = view->strides[last] == (int64_t)clplace_type_size(view->type) &&
                                 (view->shape[last] >= long_row || clp_view_is_dense(view));
    }
}

void clp_job_run_init(clp_job_run *run, const clplace_job *job, clplace_job_arrays arrays,
                      clp_totals *totals)
{
    *run = (clp_job_run){.operation = {.name = "filter",
                                       .space = job->space,
                                       .region = region_of,
                                       .enqueue = clp_job_enqueue,
                                       .make_segment = make_segment,
                                       .stage_count = job->is_chain ? job->node_action_count : 0,
                                       .is_planned = true,
                                       .reads_in_place = is_one_elementwise_launch(job),
                                       .operand_count = job->operand_count},
                         .job = job,
                         .totals = totals,
                         .received = -1,
                         .handed_on = -1};
    run->operation.collect = set_operands(run, arrays) ? collect : NULL;
    offer_strides(run);
    for (const clp_action *next = job->actions; next < job->actions + job->action_count; next++) {
        for (int axis = 0; axis < job->space.rank; axis++) {
            if (next->margin.cells[axis] > 0)
                run->operation.roles[axis] = CLP_AXIS_HALO;
        }
    }
}
