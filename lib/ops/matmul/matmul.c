#include "ops/matmul/matmul.h"

#include "ops/matmul/clblast.h"

#include <stdlib.h>

enum {
    A,
    B,
    ADDEND, /* This is C before the call. */
    TARGET
};

static bool is_column_major(const clp_view *view)
{
    const int64_t *shape = &view->shape[view->rank - 2];
    const int64_t *strides = &view->strides[view->rank - 2];
    return shape[0] > 1 && shape[1] > 1 && llabs(strides[0]) < llabs(strides[1]);
}

/* Returns the axis of a factor's operand along which the sum runs: 0 or 1, among the last two. */
static int depth_axis(const clp_matmul *matmul, int factor)
{
    return (factor == A) != matmul->is_column_major[factor];
}

static clp_region region(const clp_operation *operation, int operand, const clp_region *tile)
{
    clp_region held = *tile;
    if (operand != A && operand != B)
        return held;
    const clp_matmul *matmul = (const clp_matmul *)operation;
    const int stack_rank = tile->rank - 2;
    for (int axis = 0; axis < stack_rank; axis++) {
        if (operation->operands[operand].view.shape[axis] == 1) {
            held.start[axis] = 0;
            held.count[axis] = 1;
        }
    }
    const int along = stack_rank + depth_axis(matmul, operand);
    const int across = stack_rank + 1 - depth_axis(matmul, operand);
    held.start[across] = tile->start[stack_rank + operand];
    held.count[across] = tile->count[stack_rank + operand];
    held.start[along] = 0;
    held.count[along] = matmul->depth;
    return held;
}

/* The steps in a factor's buffer, with one stack step per leading axis of the tile. */
static clp_factor factor_layout(const clp_matmul *matmul, int operand, const clp_region *tile)
{
    const clp_region held = region(&matmul->operation, operand, tile);
    const int64_t pitch = held.count[held.rank - 1];
    const bool is_along = depth_axis(matmul, operand) == 1;
    clp_factor factor = {.step = is_along ? pitch : 1, .depth_step = is_along ? 1 : pitch};
    for (int axis = 0; axis < held.rank - 2; axis++) {
        if (held.count[axis] > 1)
            factor.stack_steps[axis] = clp_product(&held.count[axis + 1], held.rank - axis - 1);
    }
    return factor;
}

/* Adds a slower axis to the stack, or lengthens the last one if the new one continues it. */
static void add_stack_axis(clp_gemm *job, int64_t extent, int64_t a_step, int64_t b_step)
{
    const int64_t last = job->stack_rank - 1;
    if (last < 0 && b_step == 0 && job->a.depth_step == 1 && a_step == job->rows * job->a.step) {
        job->rows *= extent; /* Many matrices times one matrix are a single tall product. */
    } else if (last >= 0 && a_step == job->a.stack_steps[last] * job->stack_extents[last] &&
               b_step == job->b.stack_steps[last] * job->stack_extents[last]) {
        job->stack_extents[last] *= extent;
    } else {
        job->stack_extents[job->stack_rank] = extent;
        job->a.stack_steps[job->stack_rank] = a_step;
        job->b.stack_steps[job->stack_rank++] = b_step;
    }
}

static clp_gemm tile_layout(const clp_matmul *matmul, const clp_region *tile)
{
    const clp_factor a = factor_layout(matmul, A, tile);
    const clp_factor b = factor_layout(matmul, B, tile);
    clp_gemm job = {.rows = tile->count[tile->rank - 2],
                    .columns = tile->count[tile->rank - 1],
                    .depth = matmul->depth,
                    .a = {.step = a.step, .depth_step = a.depth_step},
                    .b = {.step = b.step, .depth_step = b.depth_step}};
    for (int axis = tile->rank - 3; axis >= 0; axis--) {
        if (tile->count[axis] > 1)
            add_stack_axis(&job, tile->count[axis], a.stack_steps[axis], b.stack_steps[axis]);
    }
    return job;
}

/* CLBlast refuses a product without terms, so the native kernel always does that scaling of C. */
static bool takes_clblast(const clp_matmul *matmul, const clp_engine *engine)
{
    const clp_matmul_request *request = matmul->request;
    if (matmul->depth == 0 || !clp_has_clblast)
        return false;
    if (request->backend != CLPLACE_BACKEND_AUTO)
        return request->backend == CLPLACE_BACKEND_CLBLAST;
    const bool prefers = engine->schedule.matmul.prefers_clblast;
    if (request->state->has_switched[engine->device->index])
        return !prefers;
    return prefers && !clp_clblast_is_barred(engine, request->c.type);
}

static const char *backend_name(bool is_clblast)
{
    return is_clblast ? "clblast" : "native";
}

static bool lacks_type(const clp_operation *operation, const clp_engine *engine)
{
    return operation->operands[TARGET].view.type == CLPLACE_FLOAT64 &&
           !engine->device->limits.has_doubles;
}

static clplace_status enqueue(const clp_operation *operation, const clp_region *tile,
                              const cl_mem *buffers, clp_batch *batch)
{
    if (lacks_type(operation, batch->engine))
        return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_OPENCL, 0,
                        "a float64 product needs doubles, which the device lacks");
    const clp_matmul *matmul = (const clp_matmul *)operation;
    const clp_matmul_request *request = matmul->request;
    const clp_products products = {.type = request->c.type,
                                   .layout = tile_layout(matmul, tile),
                                   .alpha = matmul->depth > 0 ? request->alpha : 0,
                                   .beta = request->beta,
                                   .a = buffers[matmul->depth > 0 ? A : TARGET],
                                   .b = buffers[matmul->depth > 0 ? B : TARGET],
                                   .addend = buffers[request->beta != 0 ? ADDEND : TARGET],
                                   .target = buffers[TARGET]};
    const bool is_clblast = takes_clblast(matmul, batch->engine);
    CLP_TRY((is_clblast ? clp_clblast_enqueue : clp_native_enqueue)(&products, batch));
    if (!clp_batch_is_dry_run(batch))
        request->state->last_backend = backend_name(is_clblast);
    return CLPLACE_OK;
}

/* The `auto` back end switches to the other one after a failure, once on each device. */
static bool recover(const clp_operation *operation, clp_engine *engine, clplace_status status)
{
    const clp_matmul *matmul = (const clp_matmul *)operation;
    const clp_matmul_request *request = matmul->request;
    if (status == CLPLACE_ERROR_DEVICE_LOST || lacks_type(operation, engine))
        return false;
    const bool was_clblast =
        clplace_error_layer() == CLPLACE_LAYER_CLBLAST || takes_clblast(matmul, engine);
    if (was_clblast)
        clp_clblast_note_failure(engine, request->c.type, status);

    atomic_bool *has_switched = &request->state->has_switched[engine->device->index];
    const bool would_need_more = status == CLPLACE_ERROR_DEVICE_MEMORY && !was_clblast;
    if (*has_switched || would_need_more)
        return false;
    *has_switched = true;
    if (takes_clblast(matmul, engine) == was_clblast)
        return false;
    clp_log(request->logger, CLPLACE_LOG_WARNING, "%s: turning to the %s back end: %s",
            engine->device->selector, backend_name(!was_clblast), clplace_error_message());
    return true;
}

/* Sets a factor's operand in its storage order, and holds a broadcast matrix only once. */
static void set_factor(clp_matmul *matmul, int operand, clp_view view)
{
    for (int axis = 0; axis < view.rank - 2; axis++) {
        if (view.strides[axis] == 0)
            view.shape[axis] = 1;
    }
    matmul->is_column_major[operand] = is_column_major(&view);
    matmul->operation.operands[operand].view =
        matmul->is_column_major[operand] ? clp_matrix_transposed(&view) : view;
}

clp_matmul clp_matmul_prepare(const clp_matmul_request *request)
{
    /* The transpose of a column-major C is row-major, and is B transposed times A transposed. */
    const bool flips = is_column_major(&request->c);
    const clp_view target = flips ? clp_matrix_transposed(&request->c) : request->c;
    const clp_view *a = &request->shapes.a;
    const clp_view *b = &request->shapes.b;
    clp_matmul matmul = {.operation = {.name = "matmul",
                                       .space = clp_region_whole(target.rank, target.shape),
                                       .region = region,
                                       .enqueue = enqueue,
                                       .recover = recover,
                                       .is_planned = true,
                                       .operand_count = TARGET + 1},
                         .request = request,
                         .depth = request->alpha == 0 ? 0 : a->shape[a->rank - 1]};
    for (int axis = target.rank - 2; axis < target.rank; axis++)
        matmul.operation.roles[axis] = CLP_AXIS_PANEL;
    matmul.operation.operands[TARGET] = (clp_operand){.view = target, .is_written = true};
    if (request->beta != 0)
        matmul.operation.operands[ADDEND].view = target;
    if (matmul.depth > 0) {
        set_factor(&matmul, A, flips ? clp_matrix_transposed(b) : *a);
        set_factor(&matmul, B, flips ? clp_matrix_transposed(a) : *b);
    }
    return matmul;
}
