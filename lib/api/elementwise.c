#include "base/sized.h"
#include "base/type.h"
#include "exec/array.h"
#include "exec/entry.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/halves.h"
#include "ops/elementwise/random.h"
#include "ops/reduction/reduce.h"

static const clplace_elementwise_options default_options = {.struct_size = sizeof default_options};

void clplace_elementwise_options_init(clplace_elementwise_options *options, size_t size)
{
    clp_sized_write(options, size, &default_options);
}

typedef struct request request;

struct request {
    clplace_status (*run)(const request *asked, const clp_call *call);
    int op;
    clplace_value operands[2];
    const char *roles[2]; /* NULL marks an absent operand. */
    clp_random_request random;
    clplace_reduce_op reduction;
    bool changes_shape;
    clplace_array *output;
};

static clplace_status check_operand(const request *asked, clplace_value operand, const char *role)
{
    if (operand.array && asked->changes_shape)
        return CLPLACE_OK;
    if (operand.array)
        return clp_check_same_shape(asked->output, "output", operand.array, role);
    if (operand.type == CLPLACE_INT64 || operand.type == CLPLACE_UINT64 ||
        operand.type == CLPLACE_FLOAT64)
        return CLPLACE_OK;
    return clp_fail_argument("the %s is NULL", role);
}

static clplace_status check_types(const clp_named_array *arrays, size_t count)
{
    for (size_t i = 0; i < count; i++)
        CLP_TRY(clp_check_computable(arrays[i].array, arrays[i].role));
    return CLPLACE_OK;
}

static clplace_status check_and_run(const request *asked, clp_call *call,
                                    const clplace_elementwise_options *given)
{
    clplace_elementwise_options options = default_options;
    CLP_TRY(clp_sized_read(&options, given, CLP_SIZE_THROUGH(clplace_elementwise_options, device),
                           "clplace_elementwise_options"));
    call->selector = options.device;
    if (!asked->output)
        return clp_fail_argument("the output is NULL");
    CLP_TRY(clp_check_writable(asked->output, "output"));
    for (int i = 0; i < 2 && asked->roles[i]; i++)
        CLP_TRY(check_operand(asked, asked->operands[i], asked->roles[i]));
    const clp_named_array arrays[] = {{asked->operands[0].array, asked->roles[0]},
                                      {asked->operands[1].array, asked->roles[1]},
                                      {asked->output, "output"}};
    if (asked->op != CLP_CONVERT)
        CLP_TRY(check_types(arrays, CLP_COUNT(arrays)));
    CLP_TRY(clp_check_one_device(call, arrays, CLP_COUNT(arrays)));
    return asked->run(asked, call);
}

static clplace_status serve(const request *asked, clplace_runtime *runtime,
                            const clplace_elementwise_options *options, clplace_report *report)
{
    clp_call call;
    clplace_report ours;
    CLP_TRY(clp_call_begin(&call, runtime, &ours, report));
    return clp_call_end(&call, report, check_and_run(asked, &call, options));
}

static clplace_status run_fill(const request *asked, const clp_call *call)
{
    if (asked->operands[0].array)
        return clp_fail_argument("the value is an array; clplace_convert() copies those");
    clp_filling filling;
    clp_filling_prepare(&filling, asked->operands[0], &asked->output->view);
    return clp_execute(&filling.operation, call);
}

static clplace_status run_arithmetic(const request *asked, const clp_call *call)
{
    if (asked->op == 0)
        return clp_fail_argument("the operation is not a clplace_%s_op",
                                 asked->roles[1] ? "binary" : "unary");
    clp_arithmetic arithmetic;
    clp_arithmetic_prepare(&arithmetic, asked->op, asked->operands, &asked->output->view);
    return clp_execute(&arithmetic.operation, call);
}

static clplace_status run_conversion(const request *asked, const clp_call *call)
{
    const clp_view *input = &asked->operands[0].array->view;
    const clp_view *output = &asked->output->view;
    clp_operation operation;
    if (input->type == output->type)
        clp_copy_prepare(&operation, input, output);
    else if (clp_type_is_for_storage(input->type) || clp_type_is_for_storage(output->type))
        CLP_TRY(clp_halves_prepare(&operation, input, output));
    else
        return run_arithmetic(asked, call);
    return clp_execute(&operation, call);
}

static clplace_status run_random(const request *asked, const clp_call *call)
{
    clp_random fill;
    CLP_TRY(clp_random_prepare(&fill, &asked->random, &asked->output->view));
    return clp_execute(&fill.operation, call);
}

static clplace_status run_reduction(const request *asked, const clp_call *call)
{
    const clp_view *input = &asked->operands[0].array->view;
    clp_reduce reduce;
    CLP_TRY(clp_reduce_prepare(&reduce, asked->reduction, input, &asked->output->view));
    if (clp_view_bytes(input) > 0)
        return clp_execute(&reduce.operation, call);
    return run_fill(&(request){.operands = {clplace_value_integer(0)}, .output = asked->output},
                    call);
}

static request unary_request(int op, const clplace_array *input, clplace_array *output)
{
    return (request){.run = op == CLP_CONVERT ? run_conversion : run_arithmetic,
                     .op = op,
                     .operands = {clplace_value_array(input), clplace_value_integer(0)},
                     .roles = {"input"},
                     .output = output};
}

clplace_status clplace_fill(clplace_runtime *runtime, clplace_value scalar, clplace_array *output,
                            const clplace_elementwise_options *options, clplace_report *report)
{
    const request asked = {run_fill, .operands = {scalar}, .roles = {"value"}, .output = output};
    return serve(&asked, runtime, options, report);
}

clplace_status clplace_convert(clplace_runtime *runtime, const clplace_array *input,
                               clplace_array *output, const clplace_elementwise_options *options,
                               clplace_report *report)
{
    const request asked = unary_request(CLP_CONVERT, input, output);
    return serve(&asked, runtime, options, report);
}

clplace_status clplace_unary(clplace_runtime *runtime, clplace_unary_op op,
                             const clplace_array *input, clplace_array *output,
                             const clplace_elementwise_options *options, clplace_report *report)
{
    const int known = op == CLPLACE_ABS ? CLP_ABS : op == CLPLACE_SQRT ? CLP_SQRT : 0;
    const request asked = unary_request(known, input, output);
    return serve(&asked, runtime, options, report);
}

clplace_status clplace_binary(clplace_runtime *runtime, clplace_binary_op op, clplace_value left,
                              clplace_value right, clplace_array *output,
                              const clplace_elementwise_options *options, clplace_report *report)
{
    const request asked = {.run = run_arithmetic,
                           .op = (unsigned)op <= CLPLACE_HYPOT ? (int)op : 0,
                           .operands = {left, right},
                           .roles = {"left operand", "right operand"},
                           .output = output};
    return serve(&asked, runtime, options, report);
}

clplace_status clplace_reduce(clplace_runtime *runtime, clplace_reduce_op op,
                              const clplace_array *input, clplace_array *output,
                              const clplace_elementwise_options *options, clplace_report *report)
{
    const request asked = {.run = run_reduction,
                           .operands = {clplace_value_array(input)},
                           .roles = {"input"},
                           .reduction = op,
                           .changes_shape = true,
                           .output = output};
    return serve(&asked, runtime, options, report);
}

clplace_status clplace_random_uniform(clplace_runtime *runtime, uint64_t seed, uint64_t stream,
                                      double low, double high, clplace_array *output,
                                      const clplace_elementwise_options *options,
                                      clplace_report *report)
{
    const request asked = {run_random, .random = {seed, stream, false, low, high},
                           .output = output};
    return serve(&asked, runtime, options, report);
}

clplace_status clplace_random_normal(clplace_runtime *runtime, uint64_t seed, uint64_t stream,
                                     double mean, double deviation, clplace_array *output,
                                     const clplace_elementwise_options *options,
                                     clplace_report *report)
{
    const request asked = {run_random, .random = {seed, stream, true, mean, deviation},
                           .output = output};
    return serve(&asked, runtime, options, report);
}
