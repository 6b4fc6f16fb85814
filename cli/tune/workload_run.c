#include "tune/workload_run.h"

#include "base/region.h"
#include "check/operations/operation.h"
#include "check/reference/product.h"
#include "message.h"

#include <inttypes.h>
#include <math.h>

enum {
    SAMPLES = 12,
    /* Primes, so that no strip, band, tile or block divides them. */
    RAGGED_ROWS = 37,
    RAGGED_COLUMNS = 1031,
    RAGGED_DEPTH = 541
};

static bool is_product(const cli_workload *workload)
{
    return !workload->call.operation;
}

clplace_status cli_workload_prepare(cli_workload_instance *instance, const cli_workload *workload,
                                    cli_fixtures *fixtures, clplace_type type, int64_t side)
{
    *instance = (cli_workload_instance){.workload = *workload, .fixtures = fixtures};
    if (is_product(workload))
        side = clp_divide_up(side, workload->divisor);
    const int64_t rows = side ? side : RAGGED_ROWS;
    const int64_t columns = side ? side : RAGGED_COLUMNS;
    CLP_TRY(cli_fixtures_get(fixtures, CLI_POISON, type, rows, columns, &instance->output));
    if (is_product(workload)) {
        const int64_t depth = side ? side : RAGGED_DEPTH;
        CLP_TRY(cli_fixtures_get(fixtures, CLI_RANDOM, type, rows, depth, &instance->input));
        return cli_fixtures_get(fixtures, CLI_RANDOM, type, depth, columns, &instance->other);
    }
    CLP_TRY(cli_fixtures_get(fixtures, side ? CLI_RANDOM : CLI_HOLED, type, rows, columns,
                             &instance->input));
    const int64_t *window = workload->call.weights;
    const cli_contents weights =
        workload->call.needs_zero && fixtures->uploads ? CLI_WEIGHTS_WITH_ZERO : CLI_WEIGHTS;
    return window[0] ? cli_fixtures_get(fixtures, weights, CLPLACE_FLOAT64, window[0], window[1],
                                        &instance->other)
                     : CLPLACE_OK;
}

static clplace_status start(const cli_workload_instance *instance, bool prefers_clblast)
{
    clplace_runtime *runtime = instance->fixtures->runtime;
    if (!is_product(&instance->workload)) {
        const clp_sample_arrays arrays = {instance->input->placed, instance->output->placed,
                                          instance->other ? instance->other->host : NULL,
                                          .omits_holes = instance->input->contents == CLI_HOLED};
        return clp_sample_run(runtime, NULL, &instance->workload.call, &arrays, NULL);
    }
    /* By name, since `auto` would hide a failure behind the other back end. */
    clplace_matmul_options options = clplace_matmul_options_default();
    options.backend = instance->workload.uses_preferred && prefers_clblast ? CLPLACE_BACKEND_CLBLAST
                                                                           : CLPLACE_BACKEND_NATIVE;
    return clplace_matmul(runtime, 1, instance->input->placed, instance->other->placed, 0,
                          instance->output->placed, &options, NULL);
}

clplace_status cli_workload_run(const cli_workload_instance *instance, bool prefers_clblast,
                                int runs)
{
    for (int run = 0; run < runs; run++)
        CLP_TRY(start(instance, prefers_clblast));
    return clplace_array_synchronize(instance->output->placed);
}

static bool agrees_with_reference(const cli_workload_instance *instance, ref_verdict *verdict)
{
    const cli_matrix *input = instance->input;
    const cli_matrix *other = instance->other;
    if (is_product(&instance->workload)) {
        const ref_product job = {input->type,     input->shape[0], other->shape[1],
                                 input->shape[1], input->cells,    other->cells};
        return ref_product_compare(&job, instance->output->cells, SAMPLES, verdict);
    }
    const check_sample sample = {&instance->workload.call,
                                 input->type,
                                 input->shape[0],
                                 input->shape[1],
                                 input->cells,
                                 instance->output->cells,
                                 other ? other->cells : NULL,
                                 input->contents == CLI_HOLED,
                                 SAMPLES};
    const check_operation *operation = check_operation_named(sample.call->operation);
    return operation->agrees(operation, &sample, verdict);
}

clplace_status cli_workload_verify(const cli_workload_instance *instance, bool prefers_clblast)
{
    CLP_TRY(cli_fixtures_refill(instance->fixtures, instance->output));
    CLP_TRY(cli_workload_run(instance, prefers_clblast, 1));
    CLP_TRY(cli_matrix_fetch(instance->output));
    ref_verdict verdict;
    return agrees_with_reference(instance, &verdict)
               ? CLPLACE_OK
               : cli_fail("a wrong result: %s", verdict.message);
}

/* The promised accuracy for cells from 0 to 1, relative to a result above 1. */
static double allowed_error(const cli_workload_instance *instance)
{
    const bool is_narrow = instance->input->type == CLPLACE_FLOAT32;
    if (is_product(&instance->workload))
        return (double)(instance->input->shape[1] + 4) * (is_narrow ? 0x1p-24 : 0x1p-53);
    return check_operation_named(instance->workload.call.operation)->error * (is_narrow ? 1 : 1e-7);
}

static double cell_at(clplace_type type, const void *cells, int64_t index)
{
    return type == CLPLACE_FLOAT32 ? ((const float *)cells)[index] : ((const double *)cells)[index];
}

clplace_status cli_workload_compare(const cli_workload_instance *instance, const void *expected)
{
    const cli_matrix *output = instance->output;
    const double tolerance = 2 * allowed_error(instance);
    for (int64_t i = 0; i < output->shape[0] * output->shape[1]; i++) {
        const double got = cell_at(output->type, output->cells, i);
        const double wanted = cell_at(output->type, expected, i);
        if (isnan(wanted) ? !isnan(got)
                          : !(fabs(got - wanted) <= tolerance * (wanted > 1 ? wanted : 1)))
            return cli_fail("a wrong result: cell [%" PRId64 "][%" PRId64 "] is %.17g, not %.17g",
                            i / output->shape[1], i % output->shape[1], got, wanted);
    }
    return CLPLACE_OK;
}
