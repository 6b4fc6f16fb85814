#include "api/job.h"

#include "base/sized.h"
#include "exec/sweeping.h"
#include "memory/array.h"
#include "plan/sweep_choice.h"

#include <stdlib.h>

static const clplace_run_options default_options = {.struct_size = sizeof default_options};

void clplace_run_options_init(clplace_run_options *value, size_t size)
{
    clp_sized_write(value, size, &default_options);
}

clplace_status clplace_job_create(clplace_graph *graph, clplace_job_arrays arrays,
                                  const int64_t *output_start, clplace_job **job)
{
    if (!job)
        return clp_fail_argument("the place for the job is NULL");
    *job = NULL;
    if (!graph)
        return clp_fail_argument("the graph is NULL");
    clplace_job *made = malloc(sizeof *made);
    if (!made)
        return clp_fail_host_memory();
    atomic_fetch_add(&graph->references, 1);
    const clplace_status status = clp_job_init(made, graph, arrays, output_start);
    if (status == CLPLACE_OK)
        *job = made;
    else
        clplace_job_release(made);
    return status;
}

void clplace_job_release(clplace_job *job)
{
    if (!job)
        return;
    clp_job_clear(job);
    clplace_graph_release(job->graph);
    free(job);
}

static clplace_status check_outputs_apart(const clp_named_array *outputs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const clp_view *view = &outputs[i].array->view;
        CLP_TRY(clp_check_writable(outputs[i].array, outputs[i].role));
        for (size_t k = 0; k < i && clp_view_bytes(view) > 0; k++) {
            const clp_view *other = &outputs[k].array->view;
            if (clp_view_bytes(other) > 0 && clp_views_share_bytes(view, other))
                return clp_fail_argument("the %s overlaps the %s", outputs[i].role,
                                         outputs[k].role);
        }
    }
    return CLPLACE_OK;
}

/* These checks are about where the arrays lie, which may differ from run to run. */
static clplace_status check_places(const clplace_job *job, clplace_job_arrays arrays,
                                   const clp_call *call)
{
    char roles[CLP_MAX_OPERANDS][CLP_ROLE_SIZE];
    clp_named_array named[CLP_MAX_OPERANDS] = {{NULL, NULL}};
    for (int i = 0; i < job->port_count; i++) {
        const clp_port *port = &job->ports[i];
        for (int k = port->array; k < port->array + clp_port_arrays(port); k++)
            named[k] = (clp_named_array){clp_job_array_at(arrays, k),
                                         clp_port_role(job, i, k > port->array, roles[k])};
        if (clp_node_reduction(port->node) && !clp_job_array_at(arrays, port->array)->view.data)
            return clp_fail_argument("the %s is a reduction's, and must be a host array",
                                     named[port->array].role);
    }
    CLP_TRY(check_outputs_apart(named + arrays.input_count, arrays.output_count));
    return clp_check_one_device(call, named, arrays.input_count + arrays.output_count);
}

static void report_clipped(const clp_job_run *run, clplace_report *report, int64_t *by_output)
{
    const clplace_job *job = run->job;
    for (int i = job->input_count; i < job->port_count; i++) {
        const bool is_unknown = job->ports[i].may_clip && !clp_job_run_counts_clipped(run);
        const int64_t count = is_unknown ? -1 : run->totals->clipped_cells[i];
        report->clipped_cells = is_unknown ? -1 : report->clipped_cells + count;
        if (by_output)
            by_output[i - job->input_count] = count;
    }
}

static clplace_status execute(const clplace_job *job, clplace_job_arrays arrays,
                              const clp_call *call, int64_t *clipped_cells, clplace_plan **plan)
{
    clp_totals totals;
    clp_job_run run;
    clp_totals_init(&totals, job);
    clp_job_run_init(&run, job, arrays, &totals);
    clp_sweeps sweeps;
    clplace_status status = clp_choose_sweeps(&run, call, &sweeps);
    if (status == CLPLACE_OK)
        status = plan ? clp_list_sweep_plans(&sweeps, &run.operation, call, plan)
                      : clp_execute_sweeps(&sweeps, &run.operation, call);
    clp_sweeps_clear(&sweeps);
    if (status == CLPLACE_OK && !plan)
        status = clp_totals_write(&totals, arrays);
    if (!plan)
        report_clipped(&run, call->report, clipped_cells);
    clp_totals_clear(&totals);
    return status;
}

clplace_status clp_job_execute(const clplace_job *job, clplace_job_arrays arrays,
                               const clp_call *call, int64_t *clipped_cells, clplace_plan **plan)
{
    CLP_TRY(check_places(job, arrays, call));
    if (call->split != CLPLACE_SPLIT_DATA || !job->shape.has_channels)
        return execute(job, arrays, call, clipped_cells, plan);
    /* Every tile holds all interleaved channels, so only planes can go to different devices. */
    clplace_job planes;
    clplace_status status = clp_job_init_planes(&planes, job);
    if (status == CLPLACE_OK)
        status = execute(&planes, arrays, call, clipped_cells, plan);
    clp_job_clear(&planes);
    return status;
}

static clplace_status check_and_run(clp_call *call, const clplace_job *job,
                                    clplace_job_arrays arrays, const clplace_run_options *given,
                                    clplace_plan **plan)
{
    clplace_run_options options = default_options;
    CLP_TRY(clp_sized_read(&options, given, CLP_SIZE_THROUGH(clplace_run_options, reserved),
                           "clplace_run_options"));
    if (options.reserved)
        return clp_fail_argument("a reserved field of the options is not 0");
    if (!job)
        return clp_fail_argument("the job is NULL");
    CLP_TRY(clp_job_check_arrays(job, arrays));
    CLP_TRY(clp_call_set_options(call, options.device, options.split, options.progress,
                                 options.progress_user));
    return clp_job_execute(job, arrays, call, options.clipped_cells, plan);
}

clplace_status clplace_job_run(clplace_runtime *runtime, const clplace_job *job,
                               clplace_job_arrays arrays, const clplace_run_options *options,
                               clplace_report *report)
{
    clp_call call;
    clplace_report ours;
    CLP_TRY(clp_call_begin(&call, runtime, &ours, report));
    return clp_call_end(&call, report, check_and_run(&call, job, arrays, options, NULL));
}

clplace_status clplace_plan_job(clplace_runtime *runtime, const clplace_job *job,
                                clplace_job_arrays arrays, const clplace_run_options *options,
                                clplace_plan **plan)
{
    clp_call call;
    clplace_report unseen;
    CLP_TRY(clp_plan_begin(&call, runtime, &unseen, plan));
    return check_and_run(&call, job, arrays, options, plan);
}
