/* clplace_filter() is a graph that is one chain, which is built and run in one call. */
#include "api/job.h"
#include "api/step.h"
#include "base/sized.h"
#include "memory/array.h"

#include <inttypes.h>
#include <math.h>

static const clplace_filter_options default_options = {.struct_size =
                                                           sizeof(clplace_filter_options)};

void clplace_filter_options_init(clplace_filter_options *options, size_t size)
{
    clp_sized_write(options, size, &default_options);
}

static clplace_status check_arrays(const clplace_array *input, const clplace_array *output,
                                   const clplace_integers *start)
{
    if (!input || !output)
        return clp_fail_argument("the %s is NULL", input ? "output" : "input");
    CLP_TRY(clp_check_computable(input, "input"));
    CLP_TRY(clp_check_computable(output, "output"));
    if (start->count == 0)
        return clp_check_same_shape(output, "output", input, "input");
    if (start->count != input->view.rank || output->view.rank != input->view.rank)
        return clp_fail_argument("the input has %d axes, but the output has %d and output_start "
                                 "%" PRId64,
                                 input->view.rank, output->view.rank, start->count);
    return CLPLACE_OK;
}

static clplace_status read_options(clplace_filter_options *ours,
                                   const clplace_filter_options *theirs)
{
    *ours = default_options;
    CLP_TRY(clp_sized_read(ours, theirs, CLP_SIZE_THROUGH(clplace_filter_options, progress_user),
                           "clplace_filter_options"));
    if ((unsigned)ours->nan_policy > CLPLACE_NAN_FILL)
        return clp_fail_argument("nan_policy %d is not a clplace_nan_policy",
                                 (int)ours->nan_policy);
    if (ours->reserved || ours->reserved_2)
        return clp_fail_argument("a reserved field of the options is not 0");
    return clp_check_integers(&ours->output_start, "output_start");
}

static clp_number nodata_of(const clplace_array *array, const void *nodata)
{
    return nodata ? clp_number_read(array->view.type, nodata) : NAN;
}

static clplace_status add_step(clplace_graph *graph, const void *given,
                               const clplace_filter_options *options, const clp_node **node)
{
    const clp_descriptor *descriptor;
    clp_step step;
    CLP_TRY(clp_step_convert(given, &descriptor, &step));
    step.nan_policy = options->nan_policy;
    step.zero_sum_derivatives = options->zero_sum_derivatives != 0;
    return clp_graph_apply(graph, descriptor, &step, *node, node);
}

static clplace_status build(clplace_graph *graph, const clplace_step *steps, size_t step_count,
                            const clplace_array *input, const clplace_array *output,
                            const clplace_filter_options *options)
{
    CLP_TRY(clp_graph_init(graph, input->view.rank, NULL));
    const clp_input described = {input->view.type, nodata_of(input, options->input_nodata),
                                 options->input_mask != NULL, .scale = 1};
    const clp_node *first;
    CLP_TRY(clp_graph_input(graph, &described, &first));
    const clp_node *last = first;
    for (size_t i = 0; i < step_count; i++) {
        graph->step = step_count > 1 ? (int)i + 1 : 0;
        /* The caller's steps are as far apart as its own header made them long. */
        const void *step = (const char *)steps + i * steps->struct_size;
        const clplace_status status = add_step(graph, step, options, &last);
        if (status != CLPLACE_OK && graph->step)
            clp_error_prefix("step %d", graph->step);
        CLP_TRY(status);
    }
    return clp_graph_output(graph, (clp_output){last, options->residual ? first : NULL,
                                                nodata_of(output, options->output_nodata),
                                                options->output_mask != NULL});
}

static clplace_status run(clp_call *call, const clplace_step *steps, size_t step_count,
                          const clplace_array *input, const clplace_array *output,
                          const clplace_filter_options *given_options, clplace_plan **plan)
{
    clplace_filter_options options;
    CLP_TRY(read_options(&options, given_options));
    CLP_TRY(clp_call_set_options(call, options.device, options.split, options.progress,
                                 options.progress_user));
    CLP_TRY(check_arrays(input, output, &options.output_start));
    if (!steps || step_count == 0)
        return clp_fail_argument("there are no steps");

    const clplace_array *inputs[] = {input, options.input_mask};
    clplace_array *outputs[] = {(clplace_array *)output, options.output_mask};
    const clplace_job_arrays arrays = {inputs, inputs[1] ? 2 : 1, outputs, outputs[1] ? 2 : 1};
    const int64_t *start = options.output_start.count ? options.output_start.values : NULL;
    clplace_graph graph;
    clplace_status status = build(&graph, steps, step_count, input, output, &options);
    if (status == CLPLACE_OK) {
        clplace_job job;
        status = clp_job_init(&job, &graph, arrays, start);
        if (status == CLPLACE_OK)
            status = clp_job_execute(&job, arrays, call, NULL, plan);
        clp_job_clear(&job);
    }
    clp_graph_clear(&graph);
    return status;
}

clplace_status clplace_filter(clplace_runtime *runtime, const clplace_step *steps,
                              size_t step_count, const clplace_array *input, clplace_array *output,
                              const clplace_filter_options *options, clplace_report *report)
{
    clp_call call;
    clplace_report ours;
    CLP_TRY(clp_call_begin(&call, runtime, &ours, report));
    return clp_call_end(&call, report, run(&call, steps, step_count, input, output, options, NULL));
}

clplace_status clplace_plan_filter(clplace_runtime *runtime, const clplace_step *steps,
                                   size_t step_count, const clplace_array *input,
                                   const clplace_array *output,
                                   const clplace_filter_options *options, clplace_plan **plan)
{
    clp_call call;
    clplace_report unseen;
    CLP_TRY(clp_plan_begin(&call, runtime, &unseen, plan));
    return run(&call, steps, step_count, input, output, options, plan);
}
