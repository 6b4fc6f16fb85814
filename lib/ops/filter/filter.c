#include "ops/filter/filter.h"

#include "base/type.h"
#include "memory/array.h"
#include "ops/window/route.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    INPUT,
    INPUT_MASK,
    OUTPUT,
    OUTPUT_MASK
};

/* Rows shorter than this leave most of a vector or a work-group idle. */
enum {
    SHORT_ROW = 16
};

/*
 * A tile is filtered as an array of its own, with its halo. Cells near a cut are then wrong, but
 * only within the halo. It is as wide on both sides because a reflection reaches back inward.
 */
static clp_region input_region(const clp_filter *filter, const clp_region *tile)
{
    clp_region region = *tile;
    for (int axis = 0; axis < tile->rank; axis++) {
        const int64_t extent = filter->whole.count[axis];
        int64_t start = filter->output_start[axis] + tile->start[axis] - filter->halo[axis];
        int64_t end = start + tile->count[axis] + 2 * filter->halo[axis];
        if (!filter->wraps[axis] || end - start >= extent) {
            start = filter->wraps[axis] ? 0 : clp_max(start, 0);
            end = filter->wraps[axis] ? extent : clp_min(end, extent);
        }
        region.start[axis] = start < 0 ? start + extent : start;
        region.count[axis] = end - start;
    }
    return region;
}

/* An output's buffer matches the input's, which stores first what has run past an end. */
static clp_region region_of(const clp_operation *operation, int operand, const clp_region *tile)
{
    const clp_filter *filter = (const clp_filter *)operation;
    clp_region region = input_region(filter, tile);
    if (operand >= CLP_INTERMEDIATE_IN) {
        region.count[tile->rank - 1] *= filter->segment_cells / (int64_t)sizeof(int32_t);
        return region;
    }
    for (int axis = 0; axis < tile->rank && operand >= OUTPUT; axis++) {
        const int64_t end = region.start[axis] + region.count[axis];
        const int64_t past = clp_max(end - filter->whole.count[axis], 0);
        const int64_t first = filter->output_start[axis] + tile->start[axis];
        const int64_t place = first < past ? first : past + first - region.start[axis];
        region.start[axis] = tile->start[axis] - place;
    }
    return region;
}

static clp_kept_cells kept_cells(const clp_filter *filter, const clp_region *tile)
{
    const clp_region region = region_of(&filter->operation, OUTPUT, tile);
    clp_kept_cells kept = {.box.rank = tile->rank,
                           .counts_clipped = filter->may_clip && !filter->is_queued};
    for (int axis = 0; axis < tile->rank; axis++) {
        const int64_t start = tile->start[axis] - region.start[axis];
        kept.box.axes[tile->rank - 1 - axis] =
            (clp_kept_axis){region.count[axis], start, start + tile->count[axis]};
    }
    return kept;
}

static bool fits_float(clplace_type type)
{
    return type == CLPLACE_FLOAT32 || clplace_type_size(type) <= sizeof(int16_t);
}

static clplace_status choose_cells(const clp_filter *filter, const clp_device_limits *limits,
                                   clp_cell_type *type)
{
    const clplace_type input = filter->input.type;
    const clplace_type output = filter->output.type;
    const bool stays_integer = filter->is_exact && !clp_type_is_float(input) &&
                               (limits->has_doubles || output != CLPLACE_FLOAT64);
    if (fits_float(input) && fits_float(output) && !filter->needs_double)
        *type = CLP_CELL_FLOAT;
    else if (stays_integer && (clplace_type_size(input) == sizeof(int64_t) || !limits->has_doubles))
        *type = CLP_CELL_INTEGER;
    else
        *type = CLP_CELL_DOUBLE;
    if (*type != CLP_CELL_DOUBLE || limits->has_doubles)
        *type = filter->segment_cells ? filter->segment_cells : *type;
    if (*type == CLP_CELL_DOUBLE && !limits->has_doubles)
        return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_OPENCL, 0,
                        "this filter from %s to %s needs doubles, which the device lacks",
                        clplace_type_name(input), clplace_type_name(output));
    return CLPLACE_OK;
}

static bool may_be_missing(const clp_encoding *encoding)
{
    return clp_type_is_float(encoding->type) || encoding->has_nodata || encoding->has_mask;
}

/* Whether one pass can do everything. It cannot complain of a missing cell that has no mark. */
static bool converts_inline(const clp_filter *filter, const clp_planes *planes,
                            const clp_inline_conversion *conversion, const int64_t *shape,
                            bool may_miss)
{
    return filter->stage_count == 1 && !filter->subtracts &&
           (!may_miss || may_be_missing(&filter->output)) &&
           clp_conversion_pays_inline(planes, conversion) &&
           clp_route_is_one_pass(filter->stages, planes, shape);
}

/* Runs the stages from `source`, which stays intact, to `target`. */
static clplace_status enqueue_stages(const clp_filter *filter, clp_planes *planes,
                                     const int64_t *shape, cl_mem source, cl_mem target)
{
    bool may_miss = may_be_missing(&filter->input);
    for (size_t i = 0; i < filter->end_stage; i++) {
        const clp_stage *stage = &filter->stages[i];
        may_miss |= !isfinite(stage->cval);
        if (i < filter->first_stage)
            continue;
        cl_mem result = target;
        if (i + 1 < filter->end_stage)
            CLP_TRY(clp_planes_take(planes, &result));
        CLP_TRY(clp_route_enqueue(stage, planes, shape, may_miss, NULL, source, result));
        if (i > filter->first_stage)
            clp_planes_give(planes, source);
        source = result;
    }
    return CLPLACE_OK;
}

static clplace_status enqueue(const clp_operation *operation, const clp_region *tile,
                              const cl_mem *buffers, clp_batch *batch)
{
    const clp_filter *filter = (const clp_filter *)operation;
    const clp_region region = region_of(operation, INPUT, tile);
    clp_planes planes = {.batch = batch, .cell_count = clp_region_cells(&region)};
    CLP_TRY(choose_cells(filter, &batch->engine->device->limits, &planes.type));

    const bool may_miss = may_be_missing(&filter->input) || !isfinite(filter->stages[0].cval);
    const clp_inline_conversion conversion = {filter->input, filter->output,
                                              kept_cells(filter, tile)};
    if (converts_inline(filter, &planes, &conversion, region.count, may_miss))
        return clp_route_enqueue(filter->stages, &planes, region.count, may_miss, &conversion,
                                 buffers[INPUT], buffers[OUTPUT]);

    cl_mem original = buffers[INPUT];
    if (operation->operands[INPUT].view.type &&
        !clp_encoding_is_plain(&filter->input, planes.type)) {
        CLP_TRY(clp_planes_take(&planes, &original));
        CLP_TRY(clp_decode(&planes, &filter->input, buffers[INPUT], buffers[INPUT_MASK], original));
    }
    cl_mem source = filter->first_stage > 0 ? buffers[CLP_INTERMEDIATE_IN] : original;
    if (filter->end_stage < filter->stage_count)
        return enqueue_stages(filter, &planes, region.count, source, buffers[CLP_INTERMEDIATE_OUT]);
    if (clp_encoding_is_plain(&filter->output, planes.type) && !filter->subtracts)
        return enqueue_stages(filter, &planes, region.count, source, buffers[OUTPUT]);

    cl_mem result = NULL;
    CLP_TRY(clp_planes_take(&planes, &result));
    CLP_TRY(enqueue_stages(filter, &planes, region.count, source, result));
    return clp_encode(&planes, &filter->output, &conversion.kept, result, original,
                      filter->subtracts, buffers[OUTPUT], buffers[OUTPUT_MASK]);
}

/* Cells are handed on as they are, in 32-bit words, so a chain is still rounded only once. */
static clplace_status make_segment(const clp_operation *operation, const clp_engine *head,
                                   int first, int end, clp_operation **segment)
{
    const clp_filter *whole = (const clp_filter *)operation;
    clp_cell_type cells;
    CLP_TRY(choose_cells(whole, &head->device->limits, &cells));
    clp_filter *part = malloc(sizeof *part);
    if (!part)
        return clp_fail_host_memory();
    *part = *whole;
    part->first_stage = (size_t)first;
    part->end_stage = (size_t)end;
    part->segment_cells = cells;
    clp_operand *operands = part->operation.operands;
    const bool is_last = end == operation->stage_count;
    if (first > 0)
        operands[CLP_INTERMEDIATE_IN].view.type = CLPLACE_INT32;
    if (first > 0 && !(is_last && whole->subtracts))
        operands[INPUT] = operands[INPUT_MASK] = (clp_operand){0};
    if (!is_last) {
        operands[CLP_INTERMEDIATE_OUT] = (clp_operand){{.type = CLPLACE_INT32}, .is_written = true};
        operands[OUTPUT] = operands[OUTPUT_MASK] = (clp_operand){0};
    }
    *segment = &part->operation;
    return CLPLACE_OK;
}

static bool lies_outside(const clp_view *view, int axis, int other)
{
    if (view->shape[axis] == 1 || view->shape[other] == 1)
        return view->shape[other] != 1;
    return llabs(view->strides[axis]) > llabs(view->strides[other]);
}

/* Axes go in the order that they have in memory, except that rows must not be short. */
static void order_axes(const clp_view *view, int *order)
{
    for (int axis = 0; axis < view->rank; axis++) {
        int place = axis;
        for (; place > 0 && lies_outside(view, axis, order[place - 1]); place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
    const int last = view->rank - 1;
    int row = last;
    while (row >= 0 && view->shape[order[row]] < SHORT_ROW)
        row--;
    /* The short axes after it move to the front, as the colours of a picture become planes. */
    for (int moves = row < 0 ? 0 : last - row; moves > 0; moves--) {
        const int axis = order[last];
        memmove(order + 1, order, (size_t)last * sizeof *order);
        order[0] = axis;
    }
}

static void set_operands(clp_filter *filter, const clplace_array *const *arrays, const int *order)
{
    clp_operation *operation = &filter->operation;
    for (int i = 0; i <= OUTPUT_MASK; i++) {
        if (arrays[i])
            operation->operands[i] = (clp_operand){clp_view_permuted(&arrays[i]->view, order),
                                                   .is_written = i >= OUTPUT};
    }
    const int rank = arrays[INPUT]->view.rank;
    filter->whole = clp_region_whole(rank, operation->operands[INPUT].view.shape);
    operation->space = clp_region_whole(rank, operation->operands[OUTPUT].view.shape);
}

static clplace_status add_stage(clp_filter *filter, const clp_stage_request *request, int index)
{
    clp_stage *stage = &filter->stages[filter->stage_count++];
    filter->end_stage++;
    filter->operation.stage_count++;
    CLP_TRY(clp_stage_prepare(stage, request, index));
    for (int axis = 0; axis < stage->rank; axis++) {
        const clp_window *window = &stage->windows[axis];
        filter->halo[axis] += clp_window_reach(window);
        if (filter->halo[axis] > 0)
            filter->operation.roles[axis] = CLP_AXIS_HALO;
        filter->wraps[axis] |= window->mode == CLPLACE_MODE_WRAP;
    }
    filter->is_exact &= stage->fold != CLP_FOLD_SUM && stage->fold != CLP_FOLD_MOMENTS;
    filter->needs_double |= stage->needs_double;
    return CLPLACE_OK;
}

static clplace_status add_step(clp_filter *filter, const clplace_step *step, const int *order,
                               const clplace_filter_options *options)
{
    const clp_region *space = &filter->whole;
    clp_step_axis given[CLPLACE_MAX_RANK];
    clp_step_axis ordered[CLPLACE_MAX_RANK];
    CLP_TRY(clp_step_read(step, space->rank, filter->input.type, given));
    for (int axis = 0; axis < space->rank; axis++)
        ordered[axis] = given[order[axis]];
    const clp_stage_request request = {step, ordered, space, options->nan_policy,
                                       options->zero_sum_derivatives != 0};
    for (int index = 0; index < clp_stage_count(step); index++)
        CLP_TRY(add_stage(filter, &request, index));
    return CLPLACE_OK;
}

static bool holds_integers(clplace_type type, clplace_type other)
{
    if (clp_type_is_signed(type) == clp_type_is_signed(other))
        return clplace_type_size(type) >= clplace_type_size(other);
    return clp_type_is_signed(type) && clplace_type_size(type) > clplace_type_size(other);
}

/* Most filters give a value that lies among their cells, and need not pay for a count. */
static bool may_clip(const clp_filter *filter)
{
    const clplace_type input = filter->input.type;
    const clplace_type output = filter->output.type;
    if (clp_type_is_float(output))
        return output == CLPLACE_FLOAT32 && (!fits_float(input) || filter->needs_double);
    bool stays = !filter->subtracts && !clp_type_is_float(input) && holds_integers(output, input);
    for (const clp_stage *stage = filter->stages; stage < filter->stages + filter->stage_count;
         stage++)
        stays &= stage->is_mean && (isnan(stage->cval) || clp_type_holds(output, stage->cval));
    return !stays;
}

clplace_status clp_filter_prepare(clp_filter *filter, const clplace_step *steps, size_t step_count,
                                  const clplace_array *input, const clplace_array *output,
                                  const clplace_filter_options *options)
{
    *filter = (clp_filter){
        .operation = {.name = "filter",
                      .region = region_of,
                      .enqueue = enqueue,
                      .make_segment = make_segment,
                      .is_planned = true},
        .stages = calloc(step_count, CLP_MAX_STAGES_PER_STEP * sizeof *filter->stages),
        .input = clp_encoding_of(input->view.type, options->input_nodata, options->input_mask),
        .output = clp_encoding_of(output->view.type, options->output_nodata, options->output_mask),
        .is_exact = true,
        .subtracts = options->residual != 0,
        .is_queued =
            output->view.storage && (!options->output_mask || options->output_mask->view.storage),
    };
    if (!filter->stages)
        return clp_fail_host_memory();
    int order[CLPLACE_MAX_RANK] = {0};
    order_axes(&input->view, order);
    const clplace_array *arrays[] = {input, options->input_mask, output, options->output_mask};
    set_operands(filter, arrays, order);
    for (int axis = 0; axis < options->output_start.count; axis++)
        filter->output_start[axis] = options->output_start.values[order[axis]];

    for (size_t i = 0; i < step_count; i++) {
        const clplace_status status = add_step(filter, &steps[i], order, options);
        if (status != CLPLACE_OK) {
            if (step_count > 1)
                clp_error_prefix("step %zu", i + 1);
            return status;
        }
    }
    filter->may_clip = may_clip(filter);
    return CLPLACE_OK;
}

void clp_filter_clear(clp_filter *filter)
{
    for (size_t i = 0; i < filter->stage_count; i++)
        clp_stage_clear(&filter->stages[i]);
    free(filter->stages);
}
