#include "ops/matmul/matmul.h"

#include "api/plan.h"
#include "base/sized.h"
#include "base/text.h"
#include "memory/array.h"
#include "ops/matmul/clblast.h"

#include <string.h>

static const clplace_matmul_options default_options = {.struct_size =
                                                           sizeof(clplace_matmul_options)};

void clplace_matmul_options_init(clplace_matmul_options *options, size_t size)
{
    clp_sized_write(options, size, &default_options);
}

static clplace_status read_request(const clplace_array *a, const clplace_array *b,
                                   const clplace_matmul_options *given_options,
                                   clplace_matmul_options *options, clp_matmul_shapes *shapes)
{
    *options = default_options;
    CLP_TRY(clp_sized_read(options, given_options,
                           CLP_SIZE_THROUGH(clplace_matmul_options, progress_user),
                           "clplace_matmul_options"));
    if ((unsigned)options->backend > CLPLACE_BACKEND_CLBLAST)
        return clp_fail_argument("backend %d is not a clplace_backend", (int)options->backend);
    if (!a || !b)
        return clp_fail_argument("%s is NULL", a ? "B" : "A");
    return clp_matmul_shapes_find(shapes, &a->view, &b->view, options);
}

clplace_status clplace_matmul_shape(const clplace_array *a, const clplace_array *b,
                                    const clplace_matmul_options *options, int *rank,
                                    int64_t shape[CLPLACE_MAX_RANK])
{
    if (!rank || !shape)
        return clp_fail_argument("the place for the %s is NULL", rank ? "shape" : "rank");
    clplace_matmul_options ours;
    clp_matmul_shapes shapes;
    CLP_TRY(read_request(a, b, options, &ours, &shapes));
    *rank = shapes.result.rank;
    memcpy(shape, shapes.result.count, (size_t)*rank * sizeof *shape);
    return CLPLACE_OK;
}

static clplace_status run(clp_call *call, double alpha, const clplace_array *a,
                          const clplace_array *b, double beta, const clplace_array *c,
                          const clplace_matmul_options *given_options, clplace_plan **plan)
{
    clplace_matmul_options options;
    clp_matmul_state state = {0};
    clp_matmul_request request = {
        .alpha = alpha, .beta = beta, .logger = &call->settings->logger, .state = &state};
    CLP_TRY(read_request(a, b, given_options, &options, &request.shapes));
    if (!c)
        return clp_fail_argument("C is NULL");
    CLP_TRY(clp_matmul_shapes_fit(&request.shapes, &c->view, &request.c));
    CLP_TRY(clp_check_writable(c, "matrix C"));
    const clp_named_array arrays[] = {{a, "matrix A"}, {b, "matrix B"}, {c, "matrix C"}};
    CLP_TRY(clp_check_one_device(call, arrays, CLP_COUNT(arrays)));
    if (options.backend == CLPLACE_BACKEND_CLBLAST)
        CLP_TRY(clp_clblast_require());
    request.backend = options.backend;
    CLP_TRY(clp_call_set_options(call, options.device, options.split, options.progress,
                                 options.progress_user));

    clp_matmul matmul = clp_matmul_prepare(&request);
    const clplace_status status =
        plan ? clp_list_plans(&matmul.operation, call, plan) : clp_execute(&matmul.operation, call);
    if (state.last_backend)
        clp_text_append(call->report->backend, sizeof call->report->backend, "%s",
                        state.last_backend);
    return status;
}

clplace_status clplace_matmul(clplace_runtime *runtime, double alpha, const clplace_array *a,
                              const clplace_array *b, double beta, clplace_array *c,
                              const clplace_matmul_options *options, clplace_report *report)
{
    clp_call call;
    clplace_report ours;
    CLP_TRY(clp_call_begin(&call, runtime, &ours, report));
    return clp_call_end(&call, report, run(&call, alpha, a, b, beta, c, options, NULL));
}

clplace_status clplace_plan_matmul(clplace_runtime *runtime, double alpha, const clplace_array *a,
                                   const clplace_array *b, double beta, const clplace_array *c,
                                   const clplace_matmul_options *options, clplace_plan **plan)
{
    clp_call call;
    clplace_report unseen;
    CLP_TRY(clp_plan_begin(&call, runtime, &unseen, plan));
    return run(&call, alpha, a, b, beta, c, options, plan);
}
