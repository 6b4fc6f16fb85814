#include "ops/terrain/neighbours.h"

#include "cl/terrain/terrain_jobs.h"

#include <math.h>
#include <string.h>

enum {
    /* Three rows of this many cells stay in a CPU's first cache. */
    CPU_STRIP = 2048,
    CPU_BAND = 32,
    GPU_BAND = 8,
    FACTOR_COUNT = 8
};

void clp_neighbours_check(const clplace_graph *graph, clp_node *node, clplace_meaning meaning)
{
    if (graph->rank > 0)
        node->halo[graph->geometry.row_axis] = node->halo[graph->geometry.column_axis] = 1;
    clp_node_gives_values(node, meaning, CLPLACE_FLOAT32);
}

/* Fills the kernel's neighbours_factors. */
static void write_factors(const clp_node *node, const clp_node_tile *tile, const double own[3],
                          char *factors)
{
    const clp_geometry *geometry = &tile->job->graph->geometry;
    const double scale = node->inputs[0]->result.scale;
    const double east = scale * geometry->z_factor / geometry->column_step;
    const double north = scale * geometry->z_factor / geometry->row_step;
    const bool is_upright = tile->job->order[tile->job->whole.rank - 1] == geometry->column_axis;
    const double values[FACTOR_COUNT] = {is_upright ? 0 : east,
                                         is_upright ? east : 0,
                                         is_upright ? north : 0,
                                         is_upright ? 0 : north,
                                         scale,
                                         own[0],
                                         own[1],
                                         own[2]};
    const clp_cell_type type = tile->planes.type;
    for (size_t i = 0; i < FACTOR_COUNT; i++) {
        const clp_cell factor = clp_cell_from(type, values[i]);
        memcpy(factors + i * type, &factor, type);
    }
}

clplace_status clp_neighbours_enqueue(const clp_fitted_node *fitted, const clp_node_tile *tile,
                                      const clp_neighbours_kernel *kernel)
{
    clp_batch *batch = tile->planes.batch;
    const clp_schedule *schedule = &batch->engine->schedule;
    const clp_cell_type type = tile->planes.type;
    const bool is_cpu = clp_schedule_is_for_cpu(schedule);
    const int rank = tile->job->whole.rank;
    clp_neighbours_job job = {.width = tile->shape[rank - 1],
                              .height = tile->shape[rank - 2],
                              .strip = is_cpu ? CPU_STRIP : schedule->group_size,
                              .band = is_cpu ? CPU_BAND : GPU_BAND,
                              .choices = {kernel->choices[0], kernel->choices[1]}};
    char factors[FACTOR_COUNT * sizeof(double)];
    write_factors(fitted->node, tile, kernel->factors, factors);
    const clp_argument arguments[] = {CLP_ARGUMENT(job),
                                      {FACTOR_COUNT * (size_t)type, factors},
                                      CLP_BUFFER_ARGUMENT(tile->inputs[0].memory),
                                      CLP_BUFFER_ARGUMENT(tile->output.memory)};
    const int vector = clp_cell_vector(type, schedule);
    char options[CLP_OPTIONS_SIZE];
    clp_cell_options(options, type, vector, schedule);
    const double cells = (double)tile->planes.cell_count;
    clp_batch_note(
        batch, CLP_FAMILY_WEIGHTS, type,
        (clp_work){.bytes = 2 * cells * (double)type, .operations = cells * kernel->operations});
    const clp_units units = {.count = clp_product(tile->shape, rank - 2) *
                                      clp_divide_up(job.height, job.band) *
                                      clp_divide_up(job.width, job.strip),
                             .work = (double)(job.strip * job.band * kernel->operations),
                             .lanes = vector,
                             .first = &job.first_unit};
    return clp_batch_launch_units(batch, &(clp_program_spec){kernel->name, kernel->source, options},
                                  arguments, CLP_COUNT(arguments), &units);
}

clplace_status clp_neighbours_trial(clp_trial *trial, const clp_descriptor *descriptor,
                                    double wanted)
{
    enum {
        ROWS = 11,
        COLUMNS = 141,
        COUNT = ROWS * COLUMNS,
        HOLE = COUNT / 2
    };
    double cells[COUNT];
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++)
            cells[row * COLUMNS + column] =
                4000 + CLP_TRIAL_RISE_EAST * column - CLP_TRIAL_RISE_NORTH * row;
    }
    cells[HOLE] = NAN;
    const clp_trial_array array = {clp_trial_cell_elements(trial), COUNT, NULL};
    clp_node_trial node = {descriptor, NULL, {ROWS, COLUMNS}, array, array};
    CLP_TRY(clp_trial_input(trial, &node.input, cells));
    CLP_TRY(clp_trial_output(trial, &node.output));
    CLP_TRY(clp_node_trial_enqueue(trial, &node));
    for (int i = 0; i < COUNT; i++)
        cells[i] = i == HOLE ? NAN : wanted;
    return clp_trial_expect(trial, &node.output, cells, 1e-5 * fabs(wanted) + 1e-5);
}
