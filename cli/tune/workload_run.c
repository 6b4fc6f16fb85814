#include "tune/workload_run.h"

#include "base/region.h"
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
    return workload->kind == CLI_NATIVE_PRODUCT || workload->kind == CLI_CHOSEN_PRODUCT;
}

static clplace_status prepare_step(cli_exercise *exercise)
{
    const cli_workload *workload = exercise->workload;
    const int value = workload->value;
    exercise->step = workload->kind == CLI_GAUSSIAN ? clplace_step_gaussian(value)
                     : workload->kind == CLI_BOX    ? clplace_step_box(workload->op, value)
                                                    : clplace_step_default(workload->op);
    if (workload->kind == CLI_DISK)
        exercise->step.disk = value;
    if (workload->op != CLPLACE_OP_CORRELATE)
        return CLPLACE_OK;
    CLP_TRY(cli_fixtures_get(exercise->stock, CLI_WEIGHTS, CLPLACE_FLOAT64,
                             workload->kind == CLI_ROW_WEIGHTS ? 1 : value,
                             workload->kind == CLI_COLUMN_WEIGHTS ? 1 : value, &exercise->other));
    exercise->step.weights = exercise->other->host;
    return CLPLACE_OK;
}

clplace_status cli_exercise_prepare(cli_exercise *exercise, const cli_workload *workload,
                                    cli_fixtures *stock, clplace_type type, int64_t side)
{
    *exercise = (cli_exercise){.workload = workload, .stock = stock};
    if (is_product(workload))
        side = clp_divide_up(side, workload->value);
    const int64_t rows = side ? side : RAGGED_ROWS;
    const int64_t columns = side ? side : RAGGED_COLUMNS;
    CLP_TRY(cli_fixtures_get(stock, CLI_POISON, type, rows, columns, &exercise->output));
    if (is_product(workload)) {
        const int64_t depth = side ? side : RAGGED_DEPTH;
        CLP_TRY(cli_fixtures_get(stock, CLI_RANDOM, type, rows, depth, &exercise->input));
        return cli_fixtures_get(stock, CLI_RANDOM, type, depth, columns, &exercise->other);
    }
    CLP_TRY(cli_fixtures_get(stock, side ? CLI_RANDOM : CLI_HOLED, type, rows, columns,
                             &exercise->input));
    return prepare_step(exercise);
}

static clplace_nan_policy nan_policy_of(const cli_exercise *exercise)
{
    return exercise->input->contents == CLI_HOLED ? CLPLACE_NAN_OMIT : CLPLACE_NAN_PROPAGATE;
}

static clplace_status start(const cli_exercise *exercise, const clp_schedule *schedule)
{
    clplace_runtime *runtime = exercise->stock->runtime;
    if (!is_product(exercise->workload)) {
        clplace_filter_options options = clplace_filter_options_default();
        options.nan_policy = nan_policy_of(exercise);
        return clplace_filter(runtime, &exercise->step, 1, exercise->input->placed,
                              exercise->output->placed, &options, NULL);
    }
    /* By name, since `auto` would hide a failure behind the other back end. */
    clplace_matmul_options options = clplace_matmul_options_default();
    options.backend =
        exercise->workload->kind == CLI_CHOSEN_PRODUCT && schedule->matmul.prefers_clblast
            ? CLPLACE_BACKEND_CLBLAST
            : CLPLACE_BACKEND_NATIVE;
    return clplace_matmul(runtime, 1, exercise->input->placed, exercise->other->placed, 0,
                          exercise->output->placed, &options, NULL);
}

clplace_status cli_exercise_run(const cli_exercise *exercise, const clp_schedule *schedule,
                                int runs)
{
    for (int run = 0; run < runs; run++)
        CLP_TRY(start(exercise, schedule));
    return clplace_array_synchronize(exercise->output->placed);
}

static bool agrees_with_reference(const cli_exercise *exercise, ref_verdict *verdict)
{
    const cli_matrix *input = exercise->input;
    const cli_matrix *other = exercise->other;
    if (is_product(exercise->workload)) {
        const ref_product job = {input->type,     input->shape[0], other->shape[1],
                                 input->shape[1], input->cells,    other->cells};
        return ref_product_compare(&job, exercise->output->cells, SAMPLES, verdict);
    }
    ref_job job = {.rank = 2,
                   .shape = {input->shape[0], input->shape[1]},
                   .input_type = input->type,
                   .output_type = input->type,
                   .input = input->cells,
                   .step_count = 1,
                   .steps = {exercise->step},
                   .nan_policy = nan_policy_of(exercise)};
    if (other)
        job.footprints[0] =
            (ref_footprint){.shape = {other->shape[0], other->shape[1]}, .weights = other->cells};
    return ref_compare(&job, exercise->output->cells, NULL, SAMPLES, verdict);
}

clplace_status cli_exercise_verify(const cli_exercise *exercise, const clp_schedule *schedule)
{
    CLP_TRY(cli_fixtures_refill(exercise->stock, exercise->output));
    CLP_TRY(cli_exercise_run(exercise, schedule, 1));
    CLP_TRY(cli_matrix_fetch(exercise->output));
    ref_verdict verdict;
    return agrees_with_reference(exercise, &verdict)
               ? CLPLACE_OK
               : cli_fail("a wrong result: %s", verdict.message);
}

/* The promised accuracy for cells from 0 to 1, relative to a result above 1. */
static double allowed_error(const cli_exercise *exercise)
{
    const bool is_narrow = exercise->input->type == CLPLACE_FLOAT32;
    if (is_product(exercise->workload))
        return (double)(exercise->input->shape[1] + 4) * (is_narrow ? 0x1p-24 : 0x1p-53);
    switch (exercise->workload->op) {
    case CLPLACE_OP_MINIMUM:
    case CLPLACE_OP_MAXIMUM:
    case CLPLACE_OP_MEDIAN:
        return 0;
    case CLPLACE_OP_STD:
        return 1e-3;
    default:
        return is_narrow ? 1e-5 : 1e-12;
    }
}

static double cell_at(clplace_type type, const void *cells, int64_t index)
{
    return type == CLPLACE_FLOAT32 ? ((const float *)cells)[index] : ((const double *)cells)[index];
}

clplace_status cli_exercise_compare(const cli_exercise *exercise, const void *expected)
{
    const cli_matrix *output = exercise->output;
    const double tolerance = 2 * allowed_error(exercise);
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
