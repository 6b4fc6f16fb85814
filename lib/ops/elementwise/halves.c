#include "ops/elementwise/halves.h"

#include "base/type.h"
#include "cl/sources.h"
#include "compute/trial.h"
#include "compute/walk.h"

_Static_assert((int)CLP_FLOAT16 == CLPLACE_FLOAT16 && (int)CLP_BFLOAT16 == CLPLACE_BFLOAT16,
               "the kernel numbers types as the API does");

static clplace_status enqueue(const clp_operation *operation, const clp_region *tile,
                              const cl_mem *buffers, clp_batch *batch)
{
    const clp_halves_job job = {.count = clp_region_cells(tile),
                                .per_group = clp_elements_per_group(batch),
                                .source_type = operation->operands[0].view.type,
                                .target_type = operation->operands[1].view.type};
    const clp_argument arguments[] = {CLP_ARGUMENT(job), CLP_BUFFER_ARGUMENT(buffers[0]),
                                      CLP_BUFFER_ARGUMENT(buffers[1])};
    return clp_elementwise_launch(batch, "halves", clp_source_halves, "", arguments,
                                  CLP_COUNT(arguments), job.count);
}

clplace_status clp_halves_prepare(clp_operation *operation, const clp_view *input,
                                  const clp_view *output)
{
    if (!clp_type_is_short_float(input->type) || !clp_type_is_short_float(output->type))
        return clp_fail_argument("%s cannot be converted to %s; of the types for storage, float16 "
                                 "and bfloat16 convert to each other, and to and from float32",
                                 clplace_type_name(input->type), clplace_type_name(output->type));
    clp_elementwise_init(operation, "conversion", (const clp_view *const[]){input, output}, 2);
    operation->enqueue = enqueue;
    return CLPLACE_OK;
}

static clplace_status convert(clp_trial *trial, clplace_type from, cl_mem source, clplace_type to,
                              const clp_trial_array *target)
{
    const clp_operation operation = {.operands = {{.view.type = from}, {.view.type = to}}};
    const clp_region tile = clp_region_whole(1, &target->count);
    return enqueue(&operation, &tile, (const cl_mem[]){source, target->memory}, &trial->batch);
}

/* Small whole numbers survive a trip through both short types, and a tiny fraction does not. */
clplace_status clp_trial_halves(clp_trial *trial)
{
    enum {
        COUNT = 1100
    };
    double given[COUNT];
    double wanted[COUNT];
    for (int i = 0; i < COUNT; i++) {
        wanted[i] = clp_trial_number(i);
        given[i] = wanted[i] + 0x1p-14;
    }
    clp_trial_array source = {CLPLACE_FLOAT32, COUNT, NULL};
    clp_trial_array result = source;
    clp_trial_array half = {CLPLACE_UINT16, COUNT, NULL};
    clp_trial_array brain = half;
    CLP_TRY(clp_trial_input(trial, &source, given));
    CLP_TRY(clp_trial_output(trial, &half));
    CLP_TRY(clp_trial_output(trial, &brain));
    CLP_TRY(clp_trial_output(trial, &result));
    CLP_TRY(convert(trial, CLPLACE_FLOAT32, source.memory, CLPLACE_FLOAT16, &half));
    CLP_TRY(convert(trial, CLPLACE_FLOAT16, half.memory, CLPLACE_BFLOAT16, &brain));
    CLP_TRY(convert(trial, CLPLACE_BFLOAT16, brain.memory, CLPLACE_FLOAT32, &result));
    return clp_trial_expect(trial, &result, wanted, 0);
}
