#include "ops/matmul/clblast.h"

#include "device/health.h"
#include "ops/matmul/clblast_library.h"

#include <math.h>

enum {
    /* A call's result has at least this side, so that it fills CLBlast's tiles. */
    LEAST_SIDE = 256,
    /* A buffer has at most this many cells, because CLBlast's kernels index with ints. */
    MOST_CELLS = 1 << 30,
    /*
     * Some GPUs drop the groups beyond this many in y or z. CLBlast lays a batch along z, and any
     * of m, n and k along y, in groups that cover at least 4 cells.
     */
    MOST_GROUPS = 65535,
    LONGEST_SIDE = 1 << 17,
    ALIGNMENT = 128 /* The widest vector that CLBlast's kernels point to has this many bytes. */
};

const bool clp_has_clblast = true;

static atomic_int engines_in_use;

/* A factor or the result of one call. Its matrices are row-major, and `stride` cells apart. */
typedef struct operand {
    cl_mem buffer;
    CLBlastTranspose transpose;
    size_t offset, pitch, stride;
} operand;

typedef struct gemm {
    clplace_type type;
    size_t m, n, k, count;
    double alpha, beta;
    operand a, b, c;
} gemm;

/* How a tile is cut into calls that keep to the schedule's work and to a GPU's grid. */
typedef struct call_cuts {
    int64_t matrices, rows, columns, terms;
    cl_mem workspace;
} call_cuts;

clplace_status clp_clblast_require(void)
{
    return CLPLACE_OK;
}

static clplace_status check(CLBlastStatusCode code)
{
    if (code == CLBlastSuccess)
        return CLPLACE_OK;
    if (code > CLBlastInsufficientMemoryY) { /* These codes are OpenCL's own. */
        const clplace_status status = clp_cl_check(code, "CLBlast");
        return clp_fail(status, CLPLACE_LAYER_CLBLAST, code, "%s", clplace_error_message());
    }
    const bool lacks = code == CLBlastInvalidLocalMemUsage || code == CLBlastNoDoublePrecision;
    return clp_fail(lacks ? CLPLACE_ERROR_UNSUPPORTED : CLPLACE_ERROR_DEVICE, CLPLACE_LAYER_CLBLAST,
                    code, "CLBlast failed with its status %d", code);
}

bool clp_clblast_is_barred(const clp_engine *engine, clplace_type type)
{
    const clp_digest key = clp_clblast_bar_key(type);
    return clp_health_is_barred(engine->device->health, &key);
}

/* The layer tells the caller that the other back end may do, although CLBlast is barred by now. */
static clplace_status blame_clblast(clplace_status status)
{
    if (status == CLPLACE_ERROR_BUILD)
        clp_error_set(CLPLACE_LAYER_CLBLAST, clplace_error_code(), "%s", clplace_error_message());
    return status;
}

void clp_clblast_note_failure(clp_engine *engine, clplace_type type, clplace_status status)
{
    const bool is_our_refusal = clplace_error_code() == 0;
    if (status == CLPLACE_ERROR_DEVICE_MEMORY || is_our_refusal ||
        clp_clblast_is_barred(engine, type))
        return;
    const clp_digest key = clp_clblast_bar_key(type);
    clp_health_bar(engine->device->health, &key, CLP_FOR_A_DAY, clplace_error_message(), NULL);
}

/* CLBlast's cache keeps every context alive, and can only be cleared for the whole process. */
static void release_clblast(void)
{
    if (atomic_fetch_sub(&engines_in_use, 1) == 1)
        (void)CLBlastClearCache(); /* A failure only keeps contexts alive for longer. */
}

static clplace_status call_single(const gemm *call, cl_command_queue queue, cl_mem workspace,
                                  cl_event *event)
{
    const operand *a = &call->a;
    const operand *b = &call->b;
    const operand *c = &call->c;
    if (call->type == CLPLACE_FLOAT32)
        return check(CLBlastSgemmWithTempBuffer(
            CLBlastLayoutRowMajor, a->transpose, b->transpose, call->m, call->n, call->k,
            (float)call->alpha, a->buffer, a->offset, a->pitch, b->buffer, b->offset, b->pitch,
            (float)call->beta, c->buffer, c->offset, c->pitch, &queue, event, workspace));
    return check(CLBlastDgemmWithTempBuffer(
        CLBlastLayoutRowMajor, a->transpose, b->transpose, call->m, call->n, call->k, call->alpha,
        a->buffer, a->offset, a->pitch, b->buffer, b->offset, b->pitch, call->beta, c->buffer,
        c->offset, c->pitch, &queue, event, workspace));
}

static clplace_status call_batched(const gemm *call, cl_command_queue queue, cl_event *event)
{
    const operand *a = &call->a;
    const operand *b = &call->b;
    const operand *c = &call->c;
    if (call->type == CLPLACE_FLOAT32)
        return check(CLBlastSgemmStridedBatched(
            CLBlastLayoutRowMajor, a->transpose, b->transpose, call->m, call->n, call->k,
            (float)call->alpha, a->buffer, a->offset, a->pitch, a->stride, b->buffer, b->offset,
            b->pitch, b->stride, (float)call->beta, c->buffer, c->offset, c->pitch, c->stride,
            call->count, &queue, event));
    return check(CLBlastDgemmStridedBatched(
        CLBlastLayoutRowMajor, a->transpose, b->transpose, call->m, call->n, call->k, call->alpha,
        a->buffer, a->offset, a->pitch, a->stride, b->buffer, b->offset, b->pitch, b->stride,
        call->beta, c->buffer, c->offset, c->pitch, c->stride, call->count, &queue, event));
}

static clplace_status call_routine(const gemm *call, cl_mem workspace, clp_batch *batch,
                                   cl_event *event)
{
    cl_command_queue queue = NULL;
    CLP_TRY(clp_batch_queue(batch, &queue));
    CLP_TRY(call->count > 1 ? call_batched(call, queue, event)
                            : call_single(call, queue, workspace, event));
    return clp_batch_track(batch, *event, "CLBlast's kernel");
}

static unsigned routine_bit(clplace_type type, int64_t count)
{
    return 1U << (2 * (type == CLPLACE_FLOAT64) + (count > 1));
}

/* A routine compiles in its first call, which is timed as a build and watched for crashes. */
static clplace_status enqueue_call(const gemm *call, cl_mem workspace, clp_batch *batch)
{
    clp_engine *engine = batch->engine;
    const unsigned routine = routine_bit(call->type, call->count);
    cl_event event = NULL;
    if (engine->clblast_routines & routine)
        return call_routine(call, workspace, batch, &event);

    if (!atomic_exchange(&engine->release_library, release_clblast))
        engines_in_use++;
    const clp_digest key = clp_clblast_bar_key(call->type);
    const clp_marker marker = clp_health_enter_driver(engine->device->health, &key, "CLBlast");
    const double start = clp_build_begin(batch->costs);
    const clplace_status status = call_routine(call, workspace, batch, &event);
    clp_build_end(batch->costs, start);
    clp_health_leave_driver(engine->device->health, &marker, &key, status == CLPLACE_OK);
    CLP_TRY(status);
    engine->clblast_routines |= routine;
    batch->costs->programs_built++;
    return CLPLACE_OK;
}

/* `along` is the transpose flag that this factor needs if the terms of a sum are contiguous. */
static operand factor_operand(cl_mem buffer, const clp_factor *factor, const clp_gemm *job,
                              CLBlastTranspose along, int64_t matrix)
{
    int64_t offset = factor->start;
    for (int axis = 0; axis < job->stack_rank; axis++) {
        offset += matrix % job->stack_extents[axis] * factor->stack_steps[axis];
        matrix /= job->stack_extents[axis];
    }
    const bool is_along = factor->depth_step == 1;
    const CLBlastTranspose across =
        along == CLBlastTransposeNo ? CLBlastTransposeYes : CLBlastTransposeNo;
    /* A single line has no meaningful step, but CLBlast checks it. */
    const int64_t pitch = is_along ? clp_max(factor->step, job->depth) : factor->depth_step;
    return (operand){buffer, is_along ? along : across, (size_t)offset, (size_t)pitch,
                     (size_t)factor->stack_steps[0]};
}

/* The matrices of one call lie along the fastest axis of the stack. */
static gemm describe(const clp_products *part, const call_cuts *cuts, int64_t matrix, int64_t top,
                     int64_t left)
{
    const clp_gemm *job = &part->layout;
    const int64_t run = job->stack_rank > 0 ? job->stack_extents[0] : 1;
    gemm call = {
        .type = part->type,
        .m = (size_t)clp_min(cuts->rows, job->rows - top),
        .n = (size_t)clp_min(cuts->columns, job->columns - left),
        .k = (size_t)job->depth,
        .count = (size_t)clp_min(cuts->matrices, run - matrix % run),
        .alpha = part->alpha,
        .beta = part->beta,
        .a = factor_operand(part->a, &job->a, job, CLBlastTransposeNo, matrix),
        .b = factor_operand(part->b, &job->b, job, CLBlastTransposeYes, matrix),
        .c = {part->target, CLBlastTransposeNo, (size_t)((matrix * job->rows + top) * job->columns),
              (size_t)job->columns, (size_t)(job->rows * job->columns)},
    };
    call.a.offset += (size_t)(top * job->a.step);
    call.b.offset += (size_t)(left * job->b.step);
    call.c.offset += (size_t)left;
    return call;
}

/* CLBlast pads large matrices in a workspace, and always does so for one at an offset. */
static clplace_status find_workspace_bytes(const gemm *call, size_t offset, const clp_batch *batch,
                                           size_t *bytes)
{
    /*
     * The planner opens no device and so cannot ask CLBlast. It allows for a copy of each matrix.
     */
    *bytes =
        (call->m * call->k + call->k * call->n + call->m * call->n) * clplace_type_size(call->type);
    if (!batch->engine->device->is_open)
        return CLPLACE_OK;
    /*
     * CLBlast fills and changes its tunings without a lock. Every tile passes here before its first
     * call, so this lock protects them.
     */
    static pthread_mutex_t tables = PTHREAD_MUTEX_INITIALIZER;
    cl_command_queue queue = batch->engine->device->queue;
    pthread_mutex_lock(&tables);
    CLBlastStatusCode code =
        clp_clblast_avoid_bad_tuning(batch->engine->device->id, queue, call->type);
    if (code == CLBlastSuccess)
        code = (call->type == CLPLACE_FLOAT32 ? CLBlastSGemmTempBufferSize
                                              : CLBlastDGemmTempBufferSize)(
            CLBlastLayoutRowMajor, call->a.transpose, call->b.transpose, call->m, call->n, call->k,
            offset, call->a.pitch, offset, call->b.pitch, offset, call->c.pitch, &queue, bytes);
    pthread_mutex_unlock(&tables);
    return check(code);
}

static clplace_status check_size(const clp_products *products, size_t workspace_bytes)
{
    const clp_gemm *job = &products->layout;
    const double longer = (double)clp_max(job->rows, job->columns);
    const double middle = (double)clp_max(clp_min(job->rows, job->columns), job->depth);
    if (longer * middle * (double)clp_products_count(products) <= MOST_CELLS &&
        workspace_bytes / clplace_type_size(products->type) <= MOST_CELLS)
        return CLPLACE_OK;
    return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_CLBLAST, 0,
                    "CLBlast takes at most %d cells at once; a memory limit makes smaller panels",
                    MOST_CELLS);
}

/*
 * Returns the longest side that a call's result may have, if each line along it costs `work` and a
 * call may do `call_work`.
 */
static int64_t side_within(double call_work, int64_t extent, int64_t work)
{
    const int64_t side = (int64_t)fmin(call_work / (double)work, LONGEST_SIDE);
    return clp_min(extent, clp_max(side / LEAST_SIDE, 1) * LEAST_SIDE);
}

static clplace_status choose_cuts(const clp_products *products, clp_batch *batch, call_cuts *cuts)
{
    const clp_schedule *schedule = &batch->engine->schedule;
    const clp_gemm *job = &products->layout;
    const int64_t terms = clp_min(job->depth, clp_min(schedule->matmul.launch_depth, LONGEST_SIDE));
    /* A trial that was cut into smaller calls might not reach the kernels for large matrices. */
    const double call_work = batch->on_trial ? INFINITY : clp_engine_launch_work(batch->engine, 1);
    *cuts = (call_cuts){.matrices = 1, .terms = terms};
    cuts->columns = side_within(call_work, job->columns, clp_min(job->rows, LEAST_SIDE) * terms);
    cuts->rows = side_within(call_work, job->rows, cuts->columns * terms);

    const clp_products first = clp_products_terms(products, 0, cuts->terms);
    const gemm largest = describe(&first, cuts, 0, 0, 0);
    const bool has_offsets = job->stack_rank > 0 || cuts->rows < job->rows ||
                             cuts->columns < job->columns || cuts->terms < job->depth;
    size_t bytes = 0;
    CLP_TRY(find_workspace_bytes(&largest, has_offsets, batch, &bytes));
    if (!clp_batch_is_dry_run(batch))
        CLP_TRY(check_size(products, bytes));
    if (bytes > 0)
        return clp_batch_scratch(batch, (int64_t)bytes, &cuts->workspace);
    /*
     * The batched routine gets only matrices that need no workspace, and so go to its direct
     * kernel. It takes no workspace of ours, and its other kernel ignores offsets and strides.
     */
    const double matrices = call_work / (double)(cuts->rows * cuts->columns * terms);
    cuts->matrices = (int64_t)fmax(fmin(matrices, MOST_GROUPS), 1);
    return CLPLACE_OK;
}

static int64_t result_bytes(const clp_products *products)
{
    return clp_products_count(products) * products->layout.rows * products->layout.columns *
           (int64_t)clplace_type_size(products->type);
}

/* CLBlast accumulates into its output, so the addend must be there first. */
static clplace_status copy_addend(const clp_products *products, clp_batch *batch)
{
    if (products->beta == 0 || products->addend == products->target)
        return CLPLACE_OK;
    return clp_batch_copy(batch, products->target, 0, products->addend, 0, result_bytes(products));
}

static clplace_status enqueue_stack(const clp_products *part, const call_cuts *cuts, int64_t top,
                                    int64_t left, clp_batch *batch)
{
    for (int64_t matrix = 0; matrix < clp_products_count(part);) {
        const gemm call = describe(part, cuts, matrix, top, left);
        CLP_TRY(enqueue_call(&call, cuts->workspace, batch));
        matrix += (int64_t)call.count;
    }
    return CLPLACE_OK;
}

static clplace_status enqueue_calls(const clp_products *products, const call_cuts *cuts,
                                    clp_batch *batch)
{
    const clp_gemm *job = &products->layout;
    CLP_TRY(copy_addend(products, batch));
    for (int64_t term = 0; term < job->depth; term += cuts->terms) {
        const clp_products part = clp_products_terms(products, term, cuts->terms);
        for (int64_t top = 0; top < job->rows; top += cuts->rows) {
            for (int64_t left = 0; left < job->columns; left += cuts->columns)
                CLP_TRY(enqueue_stack(&part, cuts, top, left, batch));
        }
    }
    return CLPLACE_OK;
}

/*
 * Replaces a buffer that lies unaligned in the caller's memory with scratch. A dry run need not
 * count that, since a tile's need includes its host operands whether they are copied or not.
 */
static clplace_status align(clp_batch *batch, bool keeps_contents, cl_mem *buffer)
{
    cl_mem given = *buffer;
    void *address = NULL;
    size_t bytes = 0;
    cl_int code =
        clGetMemObjectInfo(given, CL_MEM_HOST_PTR, sizeof address, (void *)&address, NULL);
    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(given, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    CLP_TRY(clp_cl_check(code, "describing a buffer"));
    if ((uintptr_t)address % ALIGNMENT == 0)
        return CLPLACE_OK;
    CLP_TRY(clp_batch_scratch(batch, (int64_t)bytes, buffer));
    return keeps_contents ? clp_batch_copy(batch, *buffer, 0, given, 0, (int64_t)bytes)
                          : CLPLACE_OK;
}

/* CLBlast checks offsets and pitches before it uses vectors, but trusts a buffer's start. */
static clplace_status enqueue_aligned(const clp_products *products, const call_cuts *cuts,
                                      clp_batch *batch)
{
    clp_products aligned = *products;
    CLP_TRY(align(batch, true, &aligned.a));
    CLP_TRY(align(batch, true, &aligned.b));
    CLP_TRY(align(batch, false, &aligned.target));
    CLP_TRY(enqueue_calls(&aligned, cuts, batch));
    if (aligned.target == products->target)
        return CLPLACE_OK;
    return clp_batch_copy(batch, products->target, 0, aligned.target, 0, result_bytes(products));
}

static clplace_status prove(const clp_products *products, const call_cuts *cuts, clp_batch *batch)
{
    const clp_products first = clp_products_terms(products, 0, cuts->terms);
    const gemm largest = describe(&first, cuts, 0, 0, 0);
    size_t bytes = 0;
    CLP_TRY(find_workspace_bytes(&largest, 1, batch, &bytes));
    return clp_clblast_prove(batch, products->type,
                             largest.count > 1 ? CLP_CLBLAST_BATCHED
                             : bytes > 0       ? CLP_CLBLAST_LARGE
                                               : CLP_CLBLAST_SMALL);
}

static void count_work(const clp_products *products, clp_batch *batch)
{
    clp_work work = clp_products_work(products);
    work.starts = 1;
    clp_batch_note(batch, CLP_FAMILY_CLBLAST, (int64_t)clplace_type_size(products->type), work);
    const unsigned routines = routine_bit(products->type, 1) | routine_bit(products->type, 2);
    batch->work_count->clblast_to_build = !(batch->engine->clblast_routines & routines);
}

clplace_status clp_clblast_enqueue(const clp_products *products, clp_batch *batch)
{
    call_cuts cuts;
    if (batch->engine->loop_limit)
        return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_OPENCL, 0,
                        "the driver has a loop limit, which CLBlast would pass unnoticed");
    const clp_digest key = clp_clblast_bar_key(products->type);
    CLP_TRY(blame_clblast(clp_health_allows(batch->engine->device->health, &key)));
    CLP_TRY(choose_cuts(products, batch, &cuts));
    if (batch->work_count)
        count_work(products, batch);
    if (clp_batch_is_dry_run(batch))
        return CLPLACE_OK;
    CLP_TRY(blame_clblast(prove(products, &cuts, batch)));
    return enqueue_aligned(products, &cuts, batch);
}
