#include "ops/filter/filter.h"

#include "api/plan.h"
#include "base/sized.h"

#include <inttypes.h>
#include <stdlib.h>

static const clplace_filter_options default_options = {.struct_size =
                                                           sizeof(clplace_filter_options)};

void clplace_step_init(clplace_step *step, size_t size)
{
    clp_sized_write(step, size, &clp_step_defaults);
}

void clplace_filter_options_init(clplace_filter_options *options, size_t size)
{
    clp_sized_write(options, size, &default_options);
}

static clplace_status check_mask(const clplace_array *mask, const char *role,
                                 const clplace_array *model, const char *model_role)
{
    if (!mask)
        return CLPLACE_OK;
    if (clplace_array_type(mask) != CLPLACE_UINT8)
        return clp_fail_argument("the %s is %s; it must be uint8", role,
                                 clplace_type_name(clplace_array_type(mask)));
    return clp_check_same_shape(mask, role, model, model_role);
}

static clplace_status check_window(const clplace_array *input, const clplace_array *output,
                                   const clplace_integers *start)
{
    const int rank = clplace_array_rank(input);
    if (start->count == 0)
        return clp_check_same_shape(output, "output", input, "input");
    if (start->count != rank || clplace_array_rank(output) != rank)
        return clp_fail_argument("the input has %d axes, but the output has %d and output_start "
                                 "%" PRId64,
                                 rank, clplace_array_rank(output), start->count);
    const int64_t *whole = clplace_array_shape(input);
    const int64_t *part = clplace_array_shape(output);
    char texts[3][CLP_SHAPE_TEXT_SIZE];
    for (int axis = 0; axis < rank; axis++) {
        if (start->values[axis] < 0 || start->values[axis] > whole[axis] - part[axis])
            return clp_fail_argument("an output of shape %s at %s leaves the input, of shape %s",
                                     clp_shape_text(texts[0], rank, part),
                                     clp_shape_text(texts[1], rank, start->values),
                                     clp_shape_text(texts[2], rank, whole));
    }
    return CLPLACE_OK;
}

static clplace_status check_arrays(const clplace_array *input, const clplace_array *output,
                                   const clplace_filter_options *options)
{
    if (!input || !output)
        return clp_fail_argument("the %s is NULL", input ? "output" : "input");
    CLP_TRY(clp_check_computable(input, "input"));
    CLP_TRY(clp_check_computable(output, "output"));
    CLP_TRY(check_window(input, output, &options->output_start));
    CLP_TRY(clp_check_writable(output, "output"));
    CLP_TRY(check_mask(options->input_mask, "input mask", input, "input"));
    CLP_TRY(check_mask(options->output_mask, "output mask", output, "output"));
    return options->output_mask ? clp_check_writable(options->output_mask, "output mask")
                                : CLPLACE_OK;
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

/* The caller's steps are as far apart as its own header made them long. */
static clplace_status read_steps(clplace_step *ours, const clplace_step *theirs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ours[i] = clp_step_defaults;
        CLP_TRY(clp_sized_read(&ours[i], (const char *)theirs + i * theirs->struct_size,
                               CLP_SIZE_THROUGH(clplace_step, weights), "clplace_step"));
        CLP_TRY(clp_check_computable(ours[i].footprint, "footprint"));
        CLP_TRY(clp_check_computable(ours[i].weights, "array of weights"));
    }
    return CLPLACE_OK;
}

static clplace_status run(clp_call *call, const clplace_step *given_steps, size_t step_count,
                          const clplace_array *input, const clplace_array *output,
                          const clplace_filter_options *given_options, clplace_plan **plan)
{
    clplace_filter_options options;
    CLP_TRY(read_options(&options, given_options));
    CLP_TRY(check_arrays(input, output, &options));
    const clp_named_array arrays[] = {{input, "input"},
                                      {output, "output"},
                                      {options.input_mask, "input mask"},
                                      {options.output_mask, "output mask"}};
    CLP_TRY(clp_check_one_device(call, arrays, CLP_COUNT(arrays)));
    if (!given_steps || step_count == 0)
        return clp_fail_argument("there are no steps");
    call->selector = options.device;
    call->split = options.split;
    call->progress = options.progress;
    call->progress_user = options.progress_user;

    clp_filter filter = {0};
    clplace_step *steps = calloc(step_count, sizeof *steps);
    clplace_status status =
        steps ? read_steps(steps, given_steps, step_count) : clp_fail_host_memory();
    if (status == CLPLACE_OK)
        status = clp_filter_prepare(&filter, steps, step_count, input, output, &options);
    if (status == CLPLACE_OK)
        status = clp_execute_or_plan(&filter.operation, call, plan);
    if (filter.may_clip && filter.is_queued)
        call->report->clipped_cells = -1;
    clp_filter_clear(&filter);
    free(steps);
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
