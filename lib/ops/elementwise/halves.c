#include "ops/elementwise/halves.h"

#include "base/type.h"
#include "cl/sources.h"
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
