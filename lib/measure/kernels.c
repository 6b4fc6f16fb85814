#include "measure/kernels.h"

#include "base/clock.h"
#include "memory/array.h"
#include "ops/filter/filter.h"
#include "ops/matmul/clblast.h"
#include "ops/matmul/matmul.h"
#include "tile/run.h"
#include "tile/tile.h"

#include <math.h>

/* Each family has jobs of different arithmetic per byte, so that the fit can tell the two apart. */
typedef struct workload {
    clp_family family;
    clplace_op op; /* 0: a matmul */
    int size; /* sigma, a window's width or a disk's radius; a matmul's depth, or 0 for square */
    clplace_type type; /* 0: float32 */
} workload;

static const workload workloads[] = {
    {CLP_FAMILY_SEPARABLE, CLPLACE_OP_GAUSSIAN, .size = 1},
    {CLP_FAMILY_SEPARABLE, CLPLACE_OP_GAUSSIAN, .size = 4},
    {CLP_FAMILY_SEPARABLE, CLPLACE_OP_GAUSSIAN, .size = 8},
    {CLP_FAMILY_SMOOTH, CLPLACE_OP_GAUSSIAN, .size = 45},
    {CLP_FAMILY_SMOOTH, CLPLACE_OP_GAUSSIAN, .size = 100},
    {CLP_FAMILY_BOX_SUM, CLPLACE_OP_UNIFORM, .size = 3},
    {CLP_FAMILY_BOX_SUM, CLPLACE_OP_UNIFORM, .size = 13},
    {CLP_FAMILY_BOX_SUM, CLPLACE_OP_UNIFORM, .size = 61},
    {CLP_FAMILY_BOX_EXTREME, CLPLACE_OP_MINIMUM, .size = 3},
    {CLP_FAMILY_BOX_EXTREME, CLPLACE_OP_MINIMUM, .size = 13},
    {CLP_FAMILY_BOX_EXTREME, CLPLACE_OP_MINIMUM, .size = 61},
    {CLP_FAMILY_FOOTPRINT, CLPLACE_OP_MINIMUM, .size = 4},
    {CLP_FAMILY_FOOTPRINT, CLPLACE_OP_MINIMUM, .size = 16},
    {CLP_FAMILY_WEIGHTS, CLPLACE_OP_CORRELATE, .size = 3},
    {CLP_FAMILY_WEIGHTS, CLPLACE_OP_CORRELATE, .size = 9},
    {CLP_FAMILY_MOMENTS, CLPLACE_OP_STD, .size = 3},
    {CLP_FAMILY_MOMENTS, CLPLACE_OP_STD, .size = 21},
    {CLP_FAMILY_RANK_NETWORK, CLPLACE_OP_MEDIAN, .size = 3},
    {CLP_FAMILY_RANK_NETWORK, CLPLACE_OP_MEDIAN, .size = 5},
    {CLP_FAMILY_RANK_SEARCH, CLPLACE_OP_MEDIAN, .size = 7},
    {CLP_FAMILY_RANK_SEARCH, CLPLACE_OP_MEDIAN, .size = 17},
    {CLP_FAMILY_CONVERT, CLPLACE_OP_MINIMUM, 3, CLPLACE_INT16},
    {CLP_FAMILY_CONVERT, CLPLACE_OP_MINIMUM, 3, CLPLACE_UINT8},
    {CLP_FAMILY_MATMUL, .size = 0},
    {CLP_FAMILY_MATMUL, .size = 16},
    {CLP_FAMILY_MATMUL_DOUBLE, .size = 0, .type = CLPLACE_FLOAT64},
    {CLP_FAMILY_MATMUL_DOUBLE, .size = 16, .type = CLPLACE_FLOAT64},
    {CLP_FAMILY_MATVEC, .size = 0},
    {CLP_FAMILY_CLBLAST, .size = 0},
    {CLP_FAMILY_CLBLAST, .size = 16},
};

typedef struct experiment {
    clp_kernel_bench *bench;
    const workload *load;
    size_t step_count; /* of a filter: times that its step is applied */
} experiment;

static void note_programs(const experiment *trial, const clp_work_count *work_count,
                          const clp_build_costs *costs)
{
    clp_kernel_bench *bench = trial->bench;
    if (costs->programs_built > 0)
        clp_series_add(work_count->clblast_to_build ? &bench->clblast_builds : &bench->builds,
                       (clplace_sample){costs->programs_built, .seconds = costs->seconds});
    else if (work_count->to_load > 0)
        clp_series_add(&bench->loads,
                       (clplace_sample){work_count->to_load, .seconds = costs->seconds});
}

static clplace_status time_operation(const experiment *trial, const clp_operation *operation,
                                     clplace_sample *sample)
{
    const clp_testbed *bed = &trial->bench->bed;
    clp_work_count work_count = {0};
    clp_memory_need need;
    CLP_TRY(clp_tile_need(operation, bed->engine, &operation->space, &work_count, &need));
    *sample = (clplace_sample){0};
    if (work_count.kernels[trial->load->family].starts == 0)
        return CLPLACE_OK;
    clp_tile_order order = {&operation->space, need.total_bytes, .is_first = true};
    clp_build_costs costs = {0};
    const double start = clp_clock_seconds();
    CLP_TRY(clp_tile_run(operation, bed->engine, &order, &costs));
    if (!bed->engine->device->limits.is_cpu)
        CLP_TRY(clp_storage_await(bed->device_output));
    const double seconds = clp_clock_seconds() - start - costs.seconds;
    note_programs(trial, &work_count, &costs);

    const clp_work own = work_count.kernels[trial->load->family];
    work_count.kernels[trial->load->family] = (clp_work){0};
    bool is_measured = true;
    const double others =
        clp_cost_model_kernel_seconds(trial->bench->model, &work_count, &is_measured);
    *sample = (clplace_sample){own.starts, own.bytes, own.operations, .seconds = seconds - others};
    return CLPLACE_OK;
}

/* A CPU works in the host's memory, as it will for the application. */
static clp_view matrix(const experiment *trial, bool is_output, int64_t rows, int64_t columns)
{
    const clp_testbed *bed = &trial->bench->bed;
    const clplace_type type = trial->load->type ? trial->load->type : CLPLACE_FLOAT32;
    clp_view view = clp_view_dense(NULL, type, 2, (const int64_t[]){rows, columns});
    if (bed->engine->device->limits.is_cpu)
        view.data = (char *)(is_output ? bed->output : bed->input);
    else
        view.storage = is_output ? bed->device_output : bed->device_input;
    return view;
}

static clplace_step step_of(const workload *load, const clplace_array *weights)
{
    clplace_step step = clp_step_defaults;
    step.op = load->op;
    if (load->op == CLPLACE_OP_GAUSSIAN)
        step.sigma = (clplace_reals){1, {load->size}};
    else if (load->op == CLPLACE_OP_CORRELATE)
        step.weights = weights;
    else if (load->family == CLP_FAMILY_FOOTPRINT)
        step.disk = load->size;
    else
        step.size = (clplace_integers){1, {load->size}};
    return step;
}

static clplace_status time_filter(const experiment *trial, int64_t side, clplace_sample *sample)
{
    const workload *load = trial->load;
    const int64_t window[] = {load->size, load->size};
    const clplace_array weights = {
        .view = clp_view_dense(trial->bench->bed.input, CLPLACE_FLOAT32, 2, window)};
    const clplace_array input = {.view = matrix(trial, false, side, side)};
    const clplace_array output = {.view = matrix(trial, true, side, side)};
    const clplace_step steps[] = {step_of(load, &weights), step_of(load, &weights)};
    const int64_t nodata = 0;
    const clplace_filter_options options = {.input_nodata = load->type ? &nodata : NULL,
                                            .output_nodata = load->type ? &nodata : NULL};
    clp_filter filter;
    clplace_status status =
        clp_filter_prepare(&filter, steps, trial->step_count, &input, &output, &options);
    if (status == CLPLACE_OK)
        status = time_operation(trial, &filter.operation, sample);
    clp_filter_clear(&filter);
    return status;
}

static clplace_status time_matmul(const experiment *trial, int64_t side, clplace_sample *sample)
{
    const workload *load = trial->load;
    const bool is_vector = load->family == CLP_FAMILY_MATVEC;
    const int64_t rows = is_vector ? side : side / (load->size ? 2 : 3);
    const int64_t columns = is_vector ? 1 : rows;
    const int64_t depth = load->size ? load->size : rows;
    const clp_view a = matrix(trial, false, rows, depth);
    const clp_view b = matrix(trial, false, depth, columns);
    clp_matmul_course course = {0};
    clp_matmul_request request = {.c = matrix(trial, true, rows, columns),
                                  .alpha = 1,
                                  .backend = load->family == CLP_FAMILY_CLBLAST
                                                 ? CLPLACE_BACKEND_CLBLAST
                                                 : CLPLACE_BACKEND_NATIVE,
                                  .logger = trial->bench->logger,
                                  .course = &course};
    CLP_TRY(clp_matmul_shapes_find(&request.shapes, &a, &b, &(clplace_matmul_options){0}));
    const clp_matmul matmul = clp_matmul_prepare(&request);
    return time_operation(trial, &matmul.operation, sample);
}

static clplace_status time_workload(void *user, int64_t cells, clplace_sample *sample)
{
    const experiment *trial = user;
    CLP_TRY(clp_testbed_fill(&trial->bench->bed, cells));
    /* Rows that are a power of two apart compete for the cache, as few real ones do. */
    const int64_t side = (int64_t)sqrt((double)cells) / 64 * 62;
    return (trial->load->op ? time_filter : time_matmul)(trial, side, sample);
}

static bool is_used(const clp_engine *engine, clp_family family)
{
    if (family == CLP_FAMILY_CLBLAST)
        return clp_has_clblast && engine->schedule.matmul.prefers_clblast;
    return family != CLP_FAMILY_MATMUL_DOUBLE || engine->device->limits.has_doubles;
}

clplace_status clp_measure_family(clp_kernel_bench *bench, clp_family family, double seconds,
                                  clp_series *series)
{
    int count = 0;
    for (size_t i = 0; i < CLP_COUNT(workloads); i++)
        count += workloads[i].family == family;
    for (size_t i = 0; i < CLP_COUNT(workloads) && is_used(bench->bed.engine, family); i++) {
        experiment trial = {bench, &workloads[i], .step_count = 1};
        if (workloads[i].family == family)
            CLP_TRY(clp_series_extend(series, time_workload, &trial, bench->bed.cells,
                                      seconds / count));
    }
    return CLPLACE_OK;
}

static clplace_status time_fresh_scratch(void *user, int64_t cells, clplace_sample *sample)
{
    const experiment *trial = user;
    clp_pool *pool = trial->bench->bed.engine->pool;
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
    static const workload chain = {CLP_FAMILY_BOX_EXTREME, CLPLACE_OP_MINIMUM, .size = 3};
    experiment trial = {bench, &chain, .step_count = 2};
    CLP_TRY(clp_series_extend(series, time_fresh_scratch, &trial, bench->bed.cells, seconds));
    /* Only the largest is sure to be new: an allocator hands small blocks out again. */
    series->samples[0] = series->samples[clp_max(series->count, 1) - 1];
    series->count = series->count > 0;
    return CLPLACE_OK;
}
