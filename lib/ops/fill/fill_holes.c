/* The host's side of cl/fill/fill_holes.cl. */
#include "base/text.h"
#include "base/type.h"
#include "cl/fill/fill_jobs.h"
#include "cl/sources.h"
#include "graph/node_trial.h"
#include "ops/registry.h"

#include <math.h>

/* A squared length grows by this, so that rounding cannot drop a cell that lies just on it. */
#define SLACK (1 + 0x1p-21)

enum {
    /* A cell's cost grows with the distance, and floats must hold its square exactly. */
    LONGEST_DISTANCE = 1000,
    REACH_IN_RAYS = 4,
    CPU_STRIP = 4096,
    /* Holes are uneven work, so the units that fill them are small. */
    CPU_FILL_STRIP = 256,
    GPU_BAND = 4,
    /* A cell of a large hole takes about this many operations for each cell of the distance. */
    FILL_OPERATIONS = 200,
    /* Searching a block's surroundings takes, for each of its cells, this share of a window. */
    SEARCH_DIVISOR = 2048,
    /* With more cells in a window than this, a GPU's work-item takes one row. */
    LARGE_WINDOW = 1 << 18
};

typedef struct parameters {
    clp_lengths distance;
} parameters;

static const parameters defaults = {{.count = 1, .values = {100}}};

static const clp_parameter distance = {
    "distance",
    "D",
    "fill cells with ground on both sides within D cells, or metres such as 50m (default 100)",
    CLP_PARAMETER_LENGTH,
    offsetof(parameters, distance),
    .highest = INFINITY};

/* Lengths are counted in a cell's shorter side, so that on square cells they are exact. */
typedef struct lengths {
    double row_step, column_step, distance;
    double unit; /* This is that side in metres, if the distance was given in them. */
} lengths;

static lengths lengths_of(const clp_geometry *geometry, const clp_node *node)
{
    const clp_lengths *given = &((const parameters *)clp_node_parameters(node))->distance;
    if (!given->in_metres)
        return (lengths){1, 1, given->values[0], 0};
    const double row = fabs(geometry->row_step);
    const double column = fabs(geometry->column_step);
    const double shorter = fmin(row, column);
    return (lengths){row / shorter, column / shorter, given->values[0] / shorter, shorter};
}

static int64_t steps_within(const lengths *all, double step)
{
    return (int64_t)(all->distance * sqrt(SLACK) / step);
}

static clplace_status check_distance(const lengths *all, const clp_lengths *given)
{
    if (all->distance > LONGEST_DISTANCE * SLACK)
        return clp_fail_argument("the distance is %.0f cells; the most is %d", ceil(all->distance),
                                 LONGEST_DISTANCE);
    const double longer = fmax(all->row_step, all->column_step);
    if (steps_within(all, longer) > 0)
        return CLPLACE_OK;
    if (!given->in_metres || all->distance == 0)
        return clp_fail_argument("the distance is less than a cell, so nothing could be filled");
    char texts[2][CLP_REAL_TEXT_SIZE];
    return clp_fail_argument(
        "the distance of %s m is less than a cell of %s m, so nothing could be filled",
        clp_text_real(texts[0], given->values[0]), clp_text_real(texts[1], longer * all->unit));
}

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    const clp_lengths *given = &((const parameters *)clp_node_parameters(node))->distance;
    const lengths all = lengths_of(&graph->geometry, node);
    /* Without a rank, the size of a cell is not known yet. */
    if (graph->rank > 0 || !given->in_metres || given->values[0] == 0)
        CLP_TRY(check_distance(&all, given));
    /* It takes one cell more to tell whether the farthest one lies on a rim. */
    if (graph->rank > 0) {
        node->halo[graph->geometry.row_axis] = steps_within(&all, all.row_step) + 1;
        node->halo[graph->geometry.column_axis] = steps_within(&all, all.column_step) + 1;
    }
    node->mixes_cells = true;
    clplace_node_info *info = &node->result.info;
    info->fills_holes = true;
    info->is_boolean = false;
    info->uses_geometry |= given->in_metres != 0;
    /* The next node may need elements, and has no nodata for the holes that remain. */
    if (node->result.may_miss && !clp_type_is_float(info->type))
        info->type = clp_real_type(&node->result);
    return CLPLACE_OK;
}

typedef struct launcher {
    const clp_node_tile *tile;
    clp_holes_job job;
    char squares[4 * sizeof(double)]; /* This is the kernel's squared_lengths. */
    cl_mem valid, rims, blocks, rim_rows;
} launcher;

static void measure(launcher *self, const clp_node *node)
{
    const clp_job_shape *job = self->tile->job;
    const clp_geometry *geometry = &job->graph->geometry;
    const lengths all = lengths_of(geometry, node);
    const bool is_upright = job->order[job->whole.rank - 1] == geometry->column_axis;
    const double across = is_upright ? all.column_step : all.row_step;
    const double down = is_upright ? all.row_step : all.column_step;
    self->job =
        (clp_holes_job){.width = self->tile->shape[job->whole.rank - 1],
                        .height = self->tile->shape[job->whole.rank - 2],
                        .across = steps_within(&all, across),
                        .down = steps_within(&all, down),
                        .diagonal = steps_within(&all, sqrt(across * across + down * down))};
    const double squares[] = {across * across, down * down, all.distance * all.distance * SLACK,
                              REACH_IN_RAYS * REACH_IN_RAYS * SLACK};
    for (size_t i = 0; i < CLP_COUNT(squares); i++)
        clp_cell_set_weight(self->squares, (int64_t)i, self->tile->planes.type, squares[i]);
}

/*
 * Among scattered ground, nearly every cell within the distance is a rim cell that a fit must read.
 * A GPU's launches allow for that, since its driver resets it after one that runs too long.
 */
static int64_t window_cells(const clp_holes_job *job)
{
    return clp_min(2 * job->across + 1, job->width) * clp_min(2 * job->down + 1, job->height);
}

/* Cuts the raster into the phase's units, and gives the operations for each of their cells. */
static int64_t choose_units(clp_holes_job *job, const clp_engine *engine)
{
    const bool is_cpu = clp_schedule_is_for_cpu(&engine->schedule);
    const int64_t items = engine->schedule.group_size;
    /* A driver that limits a work-item's loops gets the least work in each. */
    const bool is_roomy = is_cpu && !engine->loop_limit;
    const int64_t window = is_cpu ? 0 : window_cells(job);
    if (job->phase != CLP_HOLES_FILL) {
        job->strip = is_roomy ? CPU_STRIP : items * CLP_MASK_BITS;
        job->band = is_cpu || job->phase == CLP_HOLES_FIND_RIMS ? CLP_MASK_BITS : GPU_BAND;
        return 4 + (job->phase == CLP_HOLES_FIND_RIMS ? window / SEARCH_DIVISOR : 0);
    }
    job->strip = is_roomy ? CPU_FILL_STRIP : is_cpu ? CLP_MASK_BITS : items;
    job->band = is_roomy                                      ? CLP_MASK_BITS
                : engine->loop_limit || window > LARGE_WINDOW ? 1
                                                              : GPU_BAND;
    return FILL_OPERATIONS * clp_max(job->across, job->down) + window;
}

static clplace_status launch(launcher *self, int phase)
{
    const clp_node_tile *tile = self->tile;
    clp_batch *batch = tile->planes.batch;
    const clp_cell_type type = tile->planes.type;
    const int vector = clp_cell_vector(type, &batch->engine->schedule);
    char options[CLP_OPTIONS_SIZE];
    clp_cell_options(options, type, vector, &batch->engine->schedule);
    clp_holes_job *job = &self->job;
    job->phase = phase;
    const int64_t operations = choose_units(job, batch->engine);
    const clp_argument arguments[] = {CLP_ARGUMENT(*job),
                                      {4 * (size_t)type, self->squares},
                                      CLP_BUFFER_ARGUMENT(tile->inputs[0].memory),
                                      CLP_BUFFER_ARGUMENT(tile->output.memory),
                                      CLP_BUFFER_ARGUMENT(self->valid),
                                      CLP_BUFFER_ARGUMENT(self->rims),
                                      CLP_BUFFER_ARGUMENT(self->blocks),
                                      CLP_BUFFER_ARGUMENT(self->rim_rows)};
    const int64_t planes = clp_product(tile->shape, tile->job->whole.rank - 2);
    const clp_units units = {
        planes * clp_divide_up(job->height, job->band) * clp_divide_up(job->width, job->strip),
        (double)(job->strip * job->band * operations), vector, &job->first_unit};
    const clp_program_spec spec = {"fill_holes", clp_source_fill_holes, options};
    return clp_batch_launch_units(batch, &spec, arguments, CLP_COUNT(arguments), &units);
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    clp_batch *batch = tile->planes.batch;
    launcher self = {.tile = tile};
    measure(&self, fitted->node);
    const int64_t row_bytes = clp_product(tile->shape, tile->job->whole.rank - 2) *
                              clp_divide_up(self.job.width, CLP_MASK_BITS) *
                              (int64_t)sizeof(cl_uint);
    CLP_TRY(clp_batch_scratch(batch, row_bytes * self.job.height, &self.valid));
    CLP_TRY(clp_batch_scratch(batch, row_bytes * self.job.height, &self.rims));
    const int64_t block_bytes = row_bytes * clp_divide_up(self.job.height, CLP_MASK_BITS);
    CLP_TRY(clp_batch_scratch(batch, block_bytes, &self.blocks));
    CLP_TRY(clp_batch_scratch(batch, block_bytes, &self.rim_rows));
    /* The cost model cannot see the holes, and is told that they cover a hundredth. */
    const double cells = (double)tile->planes.cell_count;
    clp_batch_note(batch, CLP_FAMILY_WEIGHTS, tile->planes.type,
                   (clp_work){.bytes = 2 * cells * (double)tile->planes.type,
                              .operations = cells / 100 * FILL_OPERATIONS * (double)self.job.down});
    CLP_TRY(launch(&self, CLP_HOLES_MARK));
    CLP_TRY(launch(&self, CLP_HOLES_FIND_RIMS));
    return launch(&self, CLP_HOLES_FILL);
}

const clp_descriptor clp_operation_fill_holes = {
    .name = "fill-holes",
    .help = "fill enclosed holes smoothly from their rims",
    .example = "--distance 20",
    CLP_PARAMETERS(defaults, &distance),
    .pins_axes = true,
    .check = check,
    .enqueue = enqueue,
};

/* A tilted plane has a hole across two words of the masks, and a notch that must stay open. */
clplace_status clp_trial_fill_holes(clp_trial *trial)
{
    enum {
        ROWS = 9,
        COLUMNS = 141,
        COUNT = ROWS * COLUMNS
    };
    double given[COUNT];
    double wanted[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const int row = i / COLUMNS;
        const int column = i % COLUMNS;
        const bool is_notch = row == 0 && column > 60 && column < 70;
        wanted[i] = is_notch ? NAN : 4000.0 + 3 * column - 4 * row;
        given[i] = row > 2 && row < 6 && column > 124 && column < 131 ? NAN : wanted[i];
    }
    const clp_trial_array array = {clp_trial_cell_elements(trial), COUNT, NULL};
    clp_node_trial node = {&clp_operation_fill_holes, NULL, {ROWS, COLUMNS}, array, array};
    CLP_TRY(clp_trial_input(trial, &node.input, given));
    CLP_TRY(clp_trial_output(trial, &node.output));
    CLP_TRY(clp_node_trial_enqueue(trial, &node));
    return clp_trial_expect(trial, &node.output, wanted, 1e-3);
}
