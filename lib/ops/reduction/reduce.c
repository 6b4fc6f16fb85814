#include "ops/reduction/reduce.h"

#include "base/type.h"
#include "cl/reduction/reduce_job.h"
#include "compute/trial.h"

#include <math.h>

enum {
    INPUT,
    OUTPUT
};

enum {
    LEAST_WIDTH = 256, /* A row of this many fills a CPU's vectors and a GPU's groups. */
    CPU_ELEMENTS_PER_UNIT = 1 << 16,
    OPERATIONS_PER_ELEMENT = 4
};

/* Dense elements on their way to the results. */
typedef struct partial {
    cl_mem buffer;
    clplace_type type;
    int64_t outer, length, inner; /* The middle axis is the one to reduce next. */
} partial;

static bool is_sum(clplace_reduce_op op)
{
    return op == CLPLACE_REDUCE_SUM || op == CLPLACE_REDUCE_NANSUM;
}

static clplace_type widened(clplace_type type)
{
    if (clp_type_is_float(type))
        return type;
    return clp_type_is_signed(type) ? CLPLACE_INT64 : CLPLACE_UINT64;
}

/*
 * A column past the end of a short band holds no element, and gives the lowest or the highest
 * number of 64 bits. The kernel orders every integer type but uint64 as signed.
 */
static clplace_type partial_type(clplace_reduce_op op, clplace_type type)
{
    const bool is_ordered_as_signed = !clp_type_is_float(type) && type != CLPLACE_UINT64;
    return !is_sum(op) && is_ordered_as_signed ? CLPLACE_INT64 : widened(type);
}

static clp_region region(const clp_operation *operation, int operand, const clp_region *tile)
{
    clp_region held = *tile;
    for (int axis = 0; axis < tile->rank && operand == INPUT; axis++) {
        if (operation->space.count[axis] == 1)
            held.count[axis] = operation->operands[INPUT].view.shape[axis];
    }
    return held;
}

/* Short rows are joined, as long as that leaves the bands full. */
static clp_reduce_job lay_out(const clp_schedule *schedule, const partial *source)
{
    const int64_t folds = clp_divide_up(source->length, CLP_ROWS_PER_FOLD);
    const int64_t joined = clp_min(folds, clp_divide_up(LEAST_WIDTH, source->inner));
    const int64_t per_item = CPU_ELEMENTS_PER_UNIT / clp_min(source->length, CLP_ROWS_PER_FOLD);
    clp_reduce_job job = {.per_unit = clp_schedule_is_for_cpu(schedule)
                                          ? clp_round_up(per_item, CLP_FOLDS_PER_ITEM)
                                          : schedule->group_size,
                          .plane = source->length * source->inner,
                          .width = joined * source->inner,
                          .bands = clp_divide_up(folds, joined),
                          .source_type = source->type};
    job.count = source->outer * job.bands * job.width;
    return job;
}

static clplace_status launch(clp_batch *batch, clp_reduce_job *job, cl_mem source, cl_mem target)
{
    const clplace_type type = (clplace_type)job->source_type;
    const clp_cell_type cells =
        clp_type_is_float(type) ? (clp_cell_type)clplace_type_size(type) : CLP_CELL_INTEGER;
    char options[CLP_OPTIONS_SIZE];
    clp_cell_options(options, cells, 1, &batch->engine->schedule);
    const double work =
        OPERATIONS_PER_ELEMENT * (double)job->plane / (double)job->bands / (double)job->width;
    clp_batch_note(batch, CLP_FAMILY_CONVERT, cells,
                   (clp_work){.operations = work * (double)job->count});
    const clp_argument arguments[] = {CLP_ARGUMENT(*job), CLP_BUFFER_ARGUMENT(source),
                                      CLP_BUFFER_ARGUMENT(target)};
    const clp_units units = {clp_divide_up(job->count, job->per_unit), work * (double)job->per_unit,
                             1, &job->first_unit};
    return clp_batch_launch_units(batch, &(clp_program_spec){"reduce", clp_source_reduce, options},
                                  arguments, CLP_COUNT(arguments), &units);
}

/* Shortens the middle axis. The pass that leaves only as many elements as `results` writes those.
 */
static clplace_status fold(clp_batch *batch, clplace_reduce_op *op, const partial *results,
                           partial *state)
{
    clp_reduce_job job = lay_out(&batch->engine->schedule, state);
    job.is_sum = is_sum(*op);
    job.is_maximum = *op == CLPLACE_REDUCE_MAX || *op == CLPLACE_REDUCE_NANMAX;
    job.omits_nan = *op >= CLPLACE_REDUCE_NANSUM;
    /* A partial sum is NaN where infinities have cancelled, and that must not be left out. */
    *op = job.is_sum ? CLPLACE_REDUCE_SUM : *op;

    cl_mem source = state->buffer;
    const bool is_last = job.count == results->outer;
    job.target_type = state->type = is_last ? results->type : partial_type(*op, state->type);
    state->length = job.count / state->outer / state->inner;
    state->buffer = results->buffer;
    if (!is_last)
        CLP_TRY(clp_batch_scratch(batch, job.count * (int64_t)clplace_type_size(state->type),
                                  &state->buffer));
    return launch(batch, &job, source, state->buffer);
}

/* Neighbouring axes that go are reduced as one, from the last to the first. */
static clplace_status enqueue(const clp_operation *operation, const clp_region *tile,
                              const cl_mem *buffers, clp_batch *batch)
{
    const clp_region held = region(operation, INPUT, tile);
    const partial results = {buffers[OUTPUT], operation->operands[OUTPUT].view.type,
                             .outer = clp_region_cells(tile)};
    partial state = {buffers[INPUT], operation->operands[INPUT].view.type, clp_region_cells(&held),
                     1, 1};
    if (state.type == CLPLACE_FLOAT64 && !batch->engine->device->limits.has_doubles)
        return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_OPENCL, 0,
                        "this reduction needs doubles, which the device lacks");
    clplace_reduce_op op = ((const clp_reduce *)operation)->op;
    if (state.outer == results.outer)
        return fold(batch, &op, &results, &state);
    for (int axis = tile->rank - 1; axis >= 0; axis--) {
        state.outer /= held.count[axis];
        state.inner *= tile->count[axis];
        state.length *= held.count[axis] / tile->count[axis];
        while (state.length > 1 && (axis == 0 || tile->count[axis - 1] > 1))
            CLP_TRY(fold(batch, &op, &results, &state));
    }
    return CLPLACE_OK;
}

static clplace_status check_shapes(const clp_view *input, const clp_view *output)
{
    bool agree = input->rank == output->rank;
    for (int axis = 0; axis < input->rank && agree; axis++)
        agree = output->shape[axis] == 1 || output->shape[axis] == input->shape[axis];
    if (agree)
        return CLPLACE_OK;
    char texts[2][CLP_SHAPE_TEXT_SIZE];
    return clp_fail_argument("the output has shape %s, which is not the input's, %s, with an "
                             "extent of 1 along some axes",
                             clp_shape_text(texts[0], output->rank, output->shape),
                             clp_shape_text(texts[1], input->rank, input->shape));
}

clplace_status clp_reduce_prepare(clp_reduce *reduce, clplace_reduce_op op, const clp_view *input,
                                  const clp_view *output)
{
    if (op < CLPLACE_REDUCE_SUM || op > CLPLACE_REDUCE_NANMAX)
        return clp_fail_argument("the operation is not a clplace_reduce_op");
    CLP_TRY(check_shapes(input, output));
    const clplace_type type = is_sum(op) ? widened(input->type) : input->type;
    if (output->type != type)
        return clp_fail_argument("the output is %s; it must be %s", clplace_type_name(output->type),
                                 clplace_type_name(type));
    if (!is_sum(op) && clp_view_bytes(input) == 0 && clp_view_bytes(output) > 0)
        return clp_fail_argument("an axis to reduce is empty, and so has no minimum or maximum");
    int order[CLPLACE_MAX_RANK] = {0};
    clp_view_memory_order(input, order);
    const clp_view results = clp_view_permuted(output, order);
    *reduce = (clp_reduce){
        {.name = "reduction",
         .space = clp_region_whole(results.rank, results.shape),
         .region = region,
         .enqueue = enqueue,
         .operand_count = 2,
         .operands = {{.view = clp_view_permuted(input, order)}, {results, .is_written = true}}},
        op};
    return CLPLACE_OK;
}

/* The middle axis takes two passes, and leaves a short row in the first. */
static clplace_status try_reducing(clp_trial *trial, clplace_reduce_op op, clplace_type type)
{
    enum {
        PLANES = 50,
        LENGTH = 67,
        ROW = 3
    };
    double given[PLANES * LENGTH * ROW];
    double wanted[PLANES * ROW] = {0};
    for (int i = 0; i < PLANES * LENGTH * ROW; i++) {
        double *result = &wanted[i / (LENGTH * ROW) * ROW + i % ROW];
        given[i] = clp_trial_number(i);
        *result = is_sum(op) ? *result + given[i] : fmax(*result, given[i]);
    }
    clp_trial_array source = {type, CLP_COUNT(given), NULL};
    clp_trial_array target = {is_sum(op) ? widened(type) : type, CLP_COUNT(wanted), NULL};
    CLP_TRY(clp_trial_input(trial, &source, given));
    CLP_TRY(clp_trial_output(trial, &target));
    const clp_view input = clp_view_dense(NULL, type, 3, (const int64_t[]){PLANES, LENGTH, ROW});
    const clp_view output = clp_view_dense(NULL, target.type, 3, (const int64_t[]){PLANES, 1, ROW});
    clp_reduce reduce;
    CLP_TRY(clp_reduce_prepare(&reduce, op, &input, &output));
    CLP_TRY(enqueue(&reduce.operation, &reduce.operation.space,
                    (const cl_mem[]){source.memory, target.memory}, &trial->batch));
    return clp_trial_expect(trial, &target, wanted, 0);
}

clplace_status clp_trial_reduce(clp_trial *trial)
{
    const clplace_type real = clp_trial_cell_elements(trial);
    CLP_TRY(try_reducing(trial, CLPLACE_REDUCE_SUM, real ? real : CLPLACE_INT16));
    return try_reducing(trial, CLPLACE_REDUCE_NANMAX, real ? real : CLPLACE_UINT8);
}
