#include "measure/workloads.h"

#include "ops/registry.h"

#include <stdlib.h>
#include <string.h>

static bool lists(const char *sections, const char *section)
{
    for (const char *next = sections; next && *next; next += *next == ',') {
        const size_t length = strcspn(next, ",");
        if (length == strlen(section) && strncmp(next, section, length) == 0)
            return true;
        next += length;
    }
    return false;
}

static bool is_wanted(const clp_sample_cursor *cursor, const clp_workload *workload)
{
    static const unsigned uses[] = {[CLP_SAMPLES_TO_WARM] = CLP_FOR_WARM,
                                    [CLP_SAMPLES_TO_BENCH] = CLP_FOR_BENCH,
                                    [CLP_SAMPLES_TO_CALIBRATE] = CLP_FOR_CALIBRATION};
    return cursor->use == CLP_SAMPLES_TO_TUNE ? lists(workload->tuning, cursor->section)
                                              : workload->uses & uses[cursor->use];
}

static clp_sample_call call_of(const clp_descriptor *descriptor, const clp_workload *workload)
{
    clp_sample_call call = {descriptor->name,
                            workload->parameter,
                            workload->value,
                            .needs_zero = workload->needs_zero,
                            .type = workload->type ? workload->type : CLPLACE_FLOAT32,
                            .family = workload->family};
    if (call.parameter &&
        clp_parameter_named(descriptor, call.parameter)->kind == CLP_PARAMETER_ARRAY) {
        char *comma;
        call.weights[0] = strtol(call.value, &comma, 10);
        call.weights[1] = strtol(comma + 1, NULL, 10);
    }
    return call;
}

bool clp_sample_next(clp_sample_cursor *cursor, clp_sample_call *call)
{
    for (; cursor->operation < clp_operation_count; cursor->operation++, cursor->workload = 0) {
        const clp_descriptor *descriptor = clp_operations[cursor->operation];
        while (cursor->workload < descriptor->workload_count) {
            const clp_workload *workload = &descriptor->workloads[cursor->workload++];
            if (is_wanted(cursor, workload)) {
                *call = call_of(descriptor, workload);
                return true;
            }
        }
    }
    return false;
}

static clplace_status build(clplace_graph *graph, const clp_sample_call *call,
                            const clp_sample_arrays *arrays)
{
    clplace_input_options input = clplace_input_options_default();
    clplace_output_options output = clplace_output_options_default();
    input.nodata = output.nodata = arrays->nodata;
    clplace_node node;
    CLP_TRY(clplace_graph_input(graph, clplace_array_type(arrays->input), &input, &node));
    clplace_argument arguments[3];
    size_t count = 1;
    if (call->parameter)
        arguments[count++] =
            call->weights[0]
                ? clplace_argument_value(call->parameter, clplace_value_array(arrays->weights))
                : clplace_argument_text(call->parameter, call->value);
    if (arrays->omits_holes &&
        clp_parameter_named(clp_operations[clp_operation_find(call->operation)], "nan"))
        arguments[count++] = clplace_argument_text("nan", "omit");
    for (int i = 0; i <= arrays->repeats; i++) {
        arguments[0] = clplace_argument_node("x", node);
        CLP_TRY(clplace_graph_add(graph, call->operation, arguments, count, &node));
    }
    return clplace_graph_output(graph, node, &output);
}

clplace_status clp_sample_job(const clp_sample_call *call, const clp_sample_arrays *arrays,
                              clplace_job **job)
{
    clplace_graph *graph;
    *job = NULL;
    CLP_TRY(clplace_graph_create(2, NULL, &graph));
    clplace_status status = build(graph, call, arrays);
    if (status == CLPLACE_OK)
        status = clplace_job_create(
            graph, (clplace_job_arrays){&arrays->input, 1, &arrays->output, 1}, NULL, job);
    clplace_graph_release(graph);
    return status;
}

clplace_status clp_sample_run(clplace_runtime *runtime, const char *device,
                              const clp_sample_call *call, const clp_sample_arrays *arrays,
                              clplace_report *report)
{
    clplace_job *job;
    CLP_TRY(clp_sample_job(call, arrays, &job));
    clplace_run_options options = clplace_run_options_default();
    options.device = device;
    const clplace_status status =
        clplace_job_run(runtime, job, (clplace_job_arrays){&arrays->input, 1, &arrays->output, 1},
                        &options, report);
    clplace_job_release(job);
    return status;
}
