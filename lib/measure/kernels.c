#include "measure/kernels.h"

#include "base/clock.h"
#include "graph/run.h"
#include "measure/workloads.h"
#include "memory/array.h"
#include "ops/matmul/clblast.h"
#include "ops/matmul/matmul.h"
#include "tile/run.h"
#include "tile/tile.h"

#include <math.h>

typedef struct experiment {
    clp_kernel_bench *bench;
    /* For a matrix product this names no operation, only a family and a type. */
    clp_sample_call call;
    int depth; /* A matrix product has this many terms, or is square if this is 0. */
    int repeats;
} experiment;

/* The deep and the shallow products differ in arithmetic per byte, so the fit can tell the two
 * apart. */
static const struct {
    clp_family family;
    clplace_type type;
    int depth;
} products[] = {
    {CLP_FAMILY_MATMUL, CLPLACE_FLOAT32, 0},        {CLP_FAMILY_MATMUL, CLPLACE_FLOAT32, 16},
    {CLP_FAMILY_MATMUL_DOUBLE, CLPLACE_FLOAT64, 0}, {CLP_FAMILY_MATMUL_DOUBLE, CLPLACE_FLOAT64, 16},
    {CLP_FAMILY_MATVEC, CLPLACE_FLOAT32, 0},        {CLP_FAMILY_CLBLAST, CLPLACE_FLOAT32, 0},
    {CLP_FAMILY_CLBLAST, CLPLACE_FLOAT32, 16},
};

enum {
    MOST_EXPERIMENTS = 8 /* A family is measured on its first few workloads. */
};

static void note_programs(const experiment *test, const clp_work_count *work_count,
                          const clp_build_costs *costs)
{
    clp_kernel_bench *bench = test->bench;
    if (costs->programs_built > 0)
        clp_series_add(work_count->clblast_to_build ? &bench->clblast_builds : &bench->builds,
                       (clplace_sample){costs->programs_built, .seconds = costs->seconds});
    else if (work_count->to_load > 0)
        clp_series_add(&bench->loads,
                       (clplace_sample){work_count->to_load, .seconds = costs->seconds});
}

static clplace_status time_operation(const experiment *test, const clp_operation *operation,
                                     clplace_sample *sample)
{
    const clp_testbed *bed = &test->bench->bed;
    clp_work_count work_count = {0};
    clp_memory_need need;
    CLP_TRY(clp_tile_need(operation, bed->engine, &operation->space, &work_count, &need));
    *sample = (clplace_sample){0};
    if (work_count.kernels[test->call.family].starts == 0)
        return CLPLACE_OK;
    clp_tile_request request = {&operation->space, need.total_bytes, .is_first = true};
    clp_build_costs costs = {0};
    const double start = clp_clock_seconds();
    CLP_TRY(clp_tile_run(operation, bed->engine, &request, &costs));
    clp_readbacks_free(request.readbacks);
    if (!bed->engine->device->limits.is_cpu)
        CLP_TRY(clp_storage_await(bed->device_output));
    const double seconds = clp_clock_seconds() - start - costs.seconds;
    note_programs(test, &work_count, &costs);

    const clp_work own = work_count.kernels[test->call.family];
    work_count.kernels[test->call.family] = (clp_work){0};
    bool is_measured = true;
    const double others =
        clp_cost_model_kernel_seconds(test->bench->model, &work_count, &is_measured);
    *sample = (clplace_sample){own.starts, own.bytes, own.operations, .seconds = seconds - others};
    return CLPLACE_OK;
}

/* A CPU is measured on host memory, which is what it will use for the application. */
static clp_view matrix(const experiment *test, bool is_output, int64_t rows, int64_t columns)
{
    const clp_testbed *bed = &test->bench->bed;
    clp_view view = clp_view_dense(NULL, test->call.type, 2, (const int64_t[]){rows, columns});
    if (bed->engine->device->limits.is_cpu)
        view.data = (char *)(is_output ? bed->output : bed->input);
    else
        view.storage = is_output ? bed->device_output : bed->device_input;
    return view;
}

static clplace_status time_job(const experiment *test, const clplace_job *job,
                               const clp_sample_arrays *arrays, clplace_sample *sample)
{
    clp_job_run run;
    clp_job_run_init(&run, job, (clplace_job_arrays){&arrays->input, 1, &arrays->output, 1}, NULL);
    return time_operation(test, &run.operation, sample);
}

static clplace_status time_filter(const experiment *test, int64_t side, clplace_sample *sample)
{
    const clplace_array weights = {
        .view = clp_view_dense(test->bench->bed.input, CLPLACE_FLOAT32, 2, test->call.weights)};
    const clplace_array input = {.view = matrix(test, false, side, side)};
    clplace_array output = {.view = matrix(test, true, side, side)};
    clp_sample_arrays arrays = {&input, &output, &weights, .repeats = test->repeats};
    if (test->call.type != CLPLACE_FLOAT32)
        arrays.nodata = clplace_value_integer(0);
    clplace_job *job;
    CLP_TRY(clp_sample_job(&test->call, &arrays, &job));
    const clplace_status status = time_job(test, job, &arrays, sample);
    clplace_job_release(job);
    return status;
}

static clplace_status time_matmul(const experiment *test, int64_t side, clplace_sample *sample)
{
    const bool is_vector = test->call.family == CLP_FAMILY_MATVEC;
    const int64_t rows = is_vector ? side : side / (test->depth ? 2 : 3);
    const int64_t columns = is_vector ? 1 : rows;
    const int64_t depth = test->depth ? test->depth : rows;
    const clp_view a = matrix(test, false, rows, depth);
    const clp_view b = matrix(test, false, depth, columns);
    clp_matmul_state state = {0};
    clp_matmul_request request = {.c = matrix(test, true, rows, columns),
                                  .alpha = 1,
                                  .backend = test->call.family == CLP_FAMILY_CLBLAST
                                                 ? CLPLACE_BACKEND_CLBLAST
                                                 : CLPLACE_BACKEND_NATIVE,
                                  .logger = test->bench->logger,
                                  .state = &state};
    CLP_TRY(clp_matmul_shapes_find(&request.shapes, &a, &b, &(clplace_matmul_options){0}));
    const clp_matmul matmul = clp_matmul_prepare(&request);
    return time_operation(test, &matmul.operation, sample);
}

static clplace_status time_workload(void *user, int64_t cells, clplace_sample *sample)
{
    const experiment *test = user;
    CLP_TRY(clp_testbed_fill(&test->bench->bed, cells));
    /* Rows that are a power of two apart compete for the cache, as few real ones do. */
    const int64_t side = (int64_t)sqrt((double)cells) / 64 * 62;
    return (test->call.operation ? time_filter : time_matmul)(test, side, sample);
}

static bool is_used(const clp_engine *engine, clp_family family)
{
    if (family == CLP_FAMILY_CLBLAST)
        return clp_has_clblast && engine->schedule.matmul.prefers_clblast;
    return family != CLP_FAMILY_MATMUL_DOUBLE || engine->device->limits.has_doubles;
}

static int list_experiments(clp_kernel_bench *bench, clp_family family, experiment *tests)
{
    int count = 0;
    clp_sample_cursor cursor = {.use = CLP_SAMPLES_TO_CALIBRATE};
    for (clp_sample_call call; count < MOST_EXPERIMENTS && clp_sample_next(&cursor, &call);) {
        if (call.family == (int)family)
            tests[count++] = (experiment){bench, .call = call};
    }
    for (size_t i = 0; i < CLP_COUNT(products) && count < MOST_EXPERIMENTS; i++) {
        if (products[i].family == family)
            tests[count++] = (experiment){
                bench, {.type = products[i].type, .family = family}, .depth = products[i].depth};
    }
    return count;
}

clplace_status clp_measure_family(clp_kernel_bench *bench, clp_family family, double seconds,
                                  clp_series *series)
{
    experiment tests[MOST_EXPERIMENTS];
    const int count =
        is_used(bench->bed.engine, family) ? list_experiments(bench, family, tests) : 0;
    for (int i = 0; i < count; i++)
        CLP_TRY(
            clp_series_extend(series, time_workload, &tests[i], bench->bed.cells, seconds / count));
    return CLPLACE_OK;
}

static clplace_status time_fresh_scratch(void *user, int64_t cells, clplace_sample *sample)
{
    const experiment *test = user;
    clp_pool *pool = test->bench->bed.engine->pool;
    clplace_sample fresh;
    clplace_sample used;
    clp_pool_empty(pool);
    CLP_TRY(time_workload(user, cells, &fresh));
    CLP_TRY(time_workload(user, cells, &used));
    *sample = (clplace_sample){.bytes = (double)clp_pool_statistics(pool).idle_bytes,
                               .seconds = fresh.seconds - used.seconds};
    return CLPLACE_OK;
}

clplace_status clp_measure_fresh_memory(clp_kernel_bench *bench, double seconds, clp_series *series)
{
    experiment test = {bench,
                       {"minimum", "size", "3", .type = CLPLACE_FLOAT32, CLP_FAMILY_BOX_EXTREME},
                       .repeats = 1};
    CLP_TRY(clp_series_extend(series, time_fresh_scratch, &test, bench->bed.cells, seconds));
    /*
     * Only the largest sample is kept. An allocator reuses small blocks, so those may not have been
     * new.
     */
    series->samples[0] = series->samples[clp_max(series->count, 1) - 1];
    series->count = series->count > 0;
    return CLPLACE_OK;
}
