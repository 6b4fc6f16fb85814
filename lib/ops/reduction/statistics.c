/* The count, sum, mean, population deviation, minimum and maximum of the valid cells. */
#include "cl/reduction/statistics_job.h"
#include "cl/sources.h"
#include "graph/node_trial.h"
#include "ops/registry.h"

#include <math.h>

enum {
    VALUE_COUNT = 6,
    OPERATIONS_PER_CELL = 12,
    LEAST_SUMMARIES_PER_UNIT = 128
};

typedef struct moments {
    int64_t count;
    double minimum, maximum;
    long double sum;
    long double squares; /* These are of the deviations from the mean. */
} moments;

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    (void)graph;
    node->mixes_cells = true;
    node->result.info.type = CLPLACE_FLOAT64;
    node->result.info.is_boolean = false;
    return CLPLACE_OK;
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    (void)fitted;
    clp_batch *batch = tile->planes.batch;
    const clp_schedule *schedule = &batch->engine->schedule;
    const clp_cell_type type = tile->planes.type;
    const int vector = clp_cell_vector(type, schedule);
    const int64_t block = (int64_t)schedule->group_size * vector;
    clp_statistics_job job = {.count = tile->planes.cell_count,
                              .summaries_per_unit = clp_max(block, LEAST_SUMMARIES_PER_UNIT)};
    job.summaries = clp_round_up(clp_divide_up(job.count, CLP_CELLS_PER_SUMMARY), block);
    cl_mem summaries;
    CLP_TRY(clp_batch_readback(batch, tile->readback, job.summaries * CLP_SUMMARY_CELLS * type,
                               &summaries));
    const clp_argument arguments[] = {CLP_ARGUMENT(job),
                                      CLP_BUFFER_ARGUMENT(tile->inputs[0].memory),
                                      CLP_BUFFER_ARGUMENT(summaries)};
    char options[CLP_OPTIONS_SIZE];
    clp_cell_options(options, type, vector, schedule);
    const double cells = (double)job.count;
    clp_batch_note(
        batch, CLP_FAMILY_WEIGHTS, type,
        (clp_work){.bytes = cells * (double)type, .operations = cells * OPERATIONS_PER_CELL});
    const clp_units units = {clp_divide_up(job.summaries, job.summaries_per_unit),
                             (double)job.summaries_per_unit * CLP_CELLS_PER_SUMMARY *
                                 OPERATIONS_PER_CELL,
                             vector, &job.first_unit};
    return clp_batch_launch_units(batch,
                                  &(clp_program_spec){"statistics", clp_source_statistics, options},
                                  arguments, CLP_COUNT(arguments), &units);
}

static void merge(void *total, const void *partial)
{
    moments *a = total;
    const moments *b = partial;
    if (a->count == 0 || b->count == 0) {
        *a = a->count ? *a : *b;
        return;
    }
    const long double distance = b->sum / b->count - a->sum / a->count;
    a->squares += b->squares + distance * distance * a->count * b->count / (a->count + b->count);
    a->sum += b->sum;
    a->count += b->count;
    a->minimum = a->minimum < b->minimum ? a->minimum : b->minimum;
    a->maximum = a->maximum > b->maximum ? a->maximum : b->maximum;
}

/* A run with an infinity has no usable sums, so it adds only to the count and the ends. */
static void summarize(const clp_readback *readback, clp_cell_type type, void *partial)
{
    const int64_t count = readback->bytes / CLP_SUMMARY_CELLS / type;
    for (int64_t i = 0; i < count; i++) {
        double cells[CLP_SUMMARY_CELLS];
        for (int k = 0; k < CLP_SUMMARY_CELLS; k++)
            cells[k] = type == CLP_CELL_FLOAT ? ((const float *)readback->data)[k * count + i]
                                              : ((const double *)readback->data)[k * count + i];
        moments run = {(int64_t)cells[CLP_SUMMARY_COUNT], cells[CLP_SUMMARY_MINIMUM],
                       .maximum = cells[CLP_SUMMARY_MAXIMUM]};
        if (isfinite(run.minimum) && isfinite(run.maximum)) {
            const long double unit = cells[CLP_SUMMARY_UNIT];
            run.sum =
                (long double)cells[CLP_SUMMARY_ORIGIN] * run.count + cells[CLP_SUMMARY_SUM] * unit;
            run.squares = cells[CLP_SUMMARY_SQUARES] * unit * unit;
        }
        merge(partial, &run);
    }
}

static void finish(const void *total, double *values)
{
    const moments *all = total;
    const bool is_empty = all->count == 0;
    const bool is_finite = isfinite(all->minimum) && isfinite(all->maximum);
    const long double sum = is_empty ? 0 : is_finite ? all->sum : all->minimum + all->maximum;
    values[0] = (double)all->count;
    values[1] = (double)sum;
    values[2] = is_empty ? NAN : (double)(sum / all->count);
    values[3] = is_empty || !is_finite ? NAN : (double)sqrtl(all->squares / all->count);
    values[4] = is_empty ? NAN : all->minimum;
    values[5] = is_empty ? NAN : all->maximum;
}

const clp_descriptor clp_operation_statistics = {
    .name = "statistics",
    .help = "count, sum, mean, standard deviation, minimum and maximum of the valid cells",
    .check = check,
    .enqueue = enqueue,
    .reduction = &(const clp_reduction){sizeof(moments), VALUE_COUNT, summarize, merge, finish},
};

clplace_status clp_trial_statistics(clp_trial *trial)
{
    enum {
        COUNT = 3000
    };
    double cells[COUNT] = {NAN};
    moments known = {0};
    for (int i = 1; i < COUNT; i++) {
        cells[i] = clp_trial_number(i);
        merge(&known, &(moments){1, cells[i], cells[i], cells[i], 0});
    }
    clp_node_trial node = {&clp_operation_statistics, .shape = {1, COUNT},
                           .input = {clp_trial_cell_elements(trial), COUNT, NULL}};
    /* The node has no output buffer, but every trial begins with one. */
    node.output = node.input;
    CLP_TRY(clp_trial_input(trial, &node.input, cells));
    CLP_TRY(clp_trial_output(trial, &node.output));
    CLP_TRY(clp_node_trial_enqueue(trial, &node));
    CLP_TRY(clp_batch_seal(&trial->batch));
    CLP_TRY(clp_batch_finish(&trial->batch));
    moments found = {0};
    summarize(trial->batch.readbacks, (clp_cell_type)clplace_type_size(node.input.type), &found);
    double got[VALUE_COUNT];
    double wanted[VALUE_COUNT];
    finish(&found, got);
    finish(&known, wanted);
    for (int i = 0; i < VALUE_COUNT; i++)
        CLP_TRY(clp_trial_compare(trial, i, got[i], wanted[i], 1e-5 * wanted[i]));
    return CLPLACE_OK;
}
