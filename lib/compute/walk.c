#include "compute/walk.h"

#include "cl/sources.h"
#include "compute/transpose.h"
#include "memory/storage.h"

#include <stdio.h>
#include <string.h>

_Static_assert(CLP_MAX_WALK_AXES == CLPLACE_MAX_RANK, "a walk covers any array");

static clp_region tile_itself(const clp_operation *operation, int operand, const clp_region *tile)
{
    (void)operation;
    (void)operand;
    return *tile;
}

void clp_elementwise_init(clp_operation *operation, const char *name, const clp_view *const *views,
                          int count)
{
    int order[CLPLACE_MAX_RANK] = {0};
    clp_view_memory_order(views[count - 1], order);
    *operation = (clp_operation){.name = name, .region = tile_itself, .operand_count = count};
    for (int i = 0; i < count; i++) {
        if (views[i])
            operation->operands[i] =
                (clp_operand){clp_view_permuted(views[i], order), .is_written = i == count - 1};
    }
    const clp_view *output = &operation->operands[count - 1].view;
    operation->space = clp_region_whole(output->rank, output->shape);
}

bool clp_operand_keeps_strides(const clp_operand *operand)
{
    return operand->takes_strides && operand->view.storage && !operand->view.storage->is_write_only;
}

clp_view clp_operand_layout(const clp_operation *operation, int operand, const clp_region *tile)
{
    const clp_operand *used = &operation->operands[operand];
    const clp_region region = operation->region(operation, operand, tile);
    return clp_operand_keeps_strides(used)
               ? clp_view_part(&used->view, &region)
               : clp_view_dense(NULL, used->view.type, region.rank, region.count);
}

int64_t clp_elements_per_group(const clp_batch *batch)
{
    return batch->engine->schedule.group_size * batch->engine->schedule.elements_per_item;
}

clp_walk clp_walk_between(const clp_batch *batch, const clp_view *target, const clp_view *source)
{
    const int64_t size = (int64_t)clplace_type_size(target->type);
    clp_walk walk = {.count = clp_product(target->shape, target->rank),
                     .per_group = clp_elements_per_group(batch),
                     .rank = 1,
                     .extent = {1},
                     .source_start = source->offset / size,
                     .target_start = target->offset / size};
    for (int axis = 0; axis < target->rank; axis++) {
        const int64_t extent = target->shape[axis];
        const int64_t source_step = source->strides[axis] / size;
        const int64_t target_step = target->strides[axis] / size;
        if (extent == 1)
            continue;
        /* An axis that continues the one before joins it, which makes rows longer. */
        int64_t last = walk.rank - 1;
        if (walk.extent[last] > 1 && (walk.source_step[last] != source_step * extent ||
                                      walk.target_step[last] != target_step * extent))
            walk.extent[last = walk.rank++] = 1;
        walk.extent[last] *= extent;
        walk.source_step[last] = source_step;
        walk.target_step[last] = target_step;
    }
    return walk;
}

clplace_status clp_elementwise_launch(clp_batch *batch, const char *kernel, const char *source,
                                      const char *define, const clp_argument *arguments,
                                      size_t argument_count, int64_t element_count)
{
    char options[64];
    (void)snprintf(options, sizeof options, "-DCPU_SCHEDULE=%d %s",
                   batch->engine->schedule.group_size == 1, define);
    const clp_program_spec spec = {.kernel = kernel, .source = source, .options = options};
    return clp_batch_launch(batch, &spec, arguments, argument_count,
                            clp_divide_up(element_count, clp_elements_per_group(batch)));
}

clp_field clp_real_field(clplace_type type, double value)
{
    const float narrow = (float)value;
    int32_t narrow_bits;
    int64_t wide_bits;
    memcpy(&narrow_bits, &narrow, sizeof narrow_bits);
    memcpy(&wide_bits, &value, sizeof wide_bits);
    return type == CLPLACE_FLOAT32 ? narrow_bits : wide_bits;
}

clplace_status clp_copy_strided(clp_batch *batch, cl_mem target, const clp_view *to, cl_mem source,
                                const clp_view *from)
{
    if (clp_view_is_dense(to) && clp_view_is_dense(from))
        return clp_batch_copy(batch, target, to->offset, source, from->offset, clp_view_bytes(to));
    const clp_walk walk = clp_walk_between(batch, to, from);
    const cl_int size = (cl_int)clplace_type_size(to->type);
    clp_transposition tiles;
    const bool transposes =
        !clp_schedule_is_for_cpu(&batch->engine->schedule) && clp_transposition_of(&walk, &tiles);
    const clp_argument arguments[] = {transposes ? CLP_ARGUMENT(tiles) : CLP_ARGUMENT(walk),
                                      CLP_ARGUMENT(size), CLP_BUFFER_ARGUMENT(source),
                                      CLP_BUFFER_ARGUMENT(target)};
    if (transposes) {
        const clp_program_spec spec = {.kernel = "transpose",
                                       .source = clp_source_transpose_gpu,
                                       .options = "-DCPU_SCHEDULE=0"};
        return clp_batch_launch(batch, &spec, arguments, CLP_COUNT(arguments), tiles.corners.count);
    }
    return clp_elementwise_launch(batch, "strided", clp_source_strided, "", arguments,
                                  CLP_COUNT(arguments), walk.count);
}

static clplace_status enqueue_copy(const clp_operation *operation, const clp_region *tile,
                                   const cl_mem *buffers, clp_batch *batch)
{
    const clp_view from = clp_operand_layout(operation, 0, tile);
    const clp_view to = clp_operand_layout(operation, 1, tile);
    return clp_copy_strided(batch, buffers[1], &to, buffers[0], &from);
}

void clp_copy_prepare(clp_operation *operation, const clp_view *input, const clp_view *output)
{
    clp_elementwise_init(operation, "copy", (const clp_view *const[]){input, output}, 2);
    operation->enqueue = enqueue_copy;
    operation->is_copy = true;
    operation->operands[0].takes_strides = operation->operands[1].takes_strides =
        input->storage && output->storage;
}
