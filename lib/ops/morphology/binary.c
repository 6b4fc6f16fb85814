/* Erosion and dilation of the cells that are not zero, repeated, and only where a mask allows. */
#include "graph/node_trial.h"
#include "memory/array.h"
#include "ops/morphology/structure.h"
#include "ops/registry.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* On a CPU, a step of up to this many operations is quicker on one core than launched on several.
 */
#define MOST_LONE_OPERATIONS 0x1p23

/* The halo of so many steps covers any axis, and those of a graph's nodes still add up. */
#define ENDLESS ((int64_t)1 << 30)

enum {
    MOST_ITERATIONS = 1 << 20,
    TAP_OPERATIONS = 5,
    CLEAR_OPERATIONS = 5,
    PACK_OPERATIONS = 4 * CLP_PACKED_CELLS,
    UNPACK_OPERATIONS = 4
};

typedef struct parameters {
    clp_step step;
    int64_t iterations;
    bool border, settles;
} parameters;

static const parameters defaults = {.iterations = 1};

static const clp_parameter iterations = {"iterations",
                                         "N",
                                         "apply the structure N times (default 1)",
                                         CLP_PARAMETER_INTEGER,
                                         offsetof(parameters, iterations),
                                         .lowest = 1,
                                         .highest = MOST_ITERATIONS};

static const clp_parameter border = {"border", NULL, "cells outside the array are true",
                                     CLP_PARAMETER_FLAG, .offset = offsetof(parameters, border)};

/* The results then depend on the device, unless they are those that no further step changes. */
static const clp_parameter settles = {"settles",
                                      NULL,
                                      "cells may spread faster than the iterations say",
                                      CLP_PARAMETER_FLAG,
                                      .offset = offsetof(parameters, settles),
                                      .is_hidden = true};

/* Gives -1 if the node has no such input. */
static int input_named(const clp_node *node, const char *name)
{
    int index = node->input_count - 1;
    while (index >= 0 && strcmp(node->input_names[index], name) != 0)
        index--;
    return index;
}

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    const parameters *given = clp_node_parameters(node);
    const int x = input_named(node, "x");
    const int mask = input_named(node, "mask");
    if (x < 0 || node->input_count != 1 + (mask >= 0))
        return clp_fail_argument("%s takes an input called x, and at most a mask",
                                 node->descriptor->name);
    clp_structure structure;
    const int64_t repeats = given->settles ? ENDLESS : given->iterations;
    CLP_TRY(clp_structure_check(graph, node, repeats, &structure));
    clp_result *result = &node->result;
    result->fits_float =
        node->inputs[x]->result.fits_float && (mask < 0 || node->inputs[mask]->result.fits_float);
    result->may_miss = node->inputs[x]->result.may_miss;
    clp_node_gives_values(node, CLPLACE_MEANING_NUMBER,
                          result->may_miss ? CLPLACE_FLOAT32 : CLPLACE_UINT8);
    result->info.is_boolean = true;
    return CLPLACE_OK;
}

/* One tile's launches. */
typedef struct launches {
    clp_node_tile *tile;
    clp_morphology_job job;
    clp_binary_steps steps;
    int vector;
    bool is_alone; /* One work-item takes all the steps. */
    int64_t plane_words;
    int64_t vector_count; /* A step may change so many vectors of a plane. */
    cl_mem offsets, source, mask, spread, holes, changeable, notes;
} launches;

static clplace_status launch(launches *work, int phase, const clp_units *units)
{
    const clp_planes *planes = &work->tile->planes;
    const clp_argument arguments[] = {CLP_ARGUMENT(work->job),
                                      CLP_ARGUMENT(work->steps),
                                      CLP_BUFFER_ARGUMENT(work->offsets),
                                      CLP_BUFFER_ARGUMENT(work->source),
                                      CLP_BUFFER_ARGUMENT(work->mask),
                                      CLP_BUFFER_ARGUMENT(work->spread),
                                      CLP_BUFFER_ARGUMENT(work->holes),
                                      CLP_BUFFER_ARGUMENT(work->changeable),
                                      CLP_BUFFER_ARGUMENT(work->notes),
                                      CLP_BUFFER_ARGUMENT(work->tile->output.memory)};
    char options[CLP_OPTIONS_SIZE];
    clp_cell_options(options, planes->type, work->vector, &planes->batch->engine->schedule);
    work->job.phase = phase;
    return clp_batch_launch_units(planes->batch,
                                  &(clp_program_spec){"binary", clp_source_binary, options},
                                  arguments, CLP_COUNT(arguments), units);
}

/* A plane ends with room for the last vector, and for the word after it that a shift reads. */
static void lay_out(launches *work)
{
    const clp_padding *padding = &work->job.padding;
    const int64_t words = clp_padded_rows(padding) * padding->x.padded / CLP_PACKED_CELLS;
    const int64_t first = clp_padding_start(padding) / CLP_PACKED_CELLS;
    const int64_t end = clp_divide_up(clp_padding_end(padding), CLP_PACKED_CELLS);
    work->vector_count = clp_divide_up(end - first, work->vector);
    work->plane_words = clp_round_up(words + work->vector + 1, work->vector);
    work->steps.first_word = first;
    work->steps.reach = clp_divide_up(clp_max(first, words - end) + 1, work->vector);
}

static clplace_status take_planes(launches *work)
{
    clp_batch *batch = work->tile->planes.batch;
    const int64_t bytes = work->plane_words * (int64_t)sizeof(cl_uint);
    const int64_t pair_bytes = bytes + work->steps.second_plane * (int64_t)sizeof(cl_uint);
    CLP_TRY(clp_batch_scratch(batch, pair_bytes, &work->spread));
    CLP_TRY(clp_batch_scratch(batch, bytes, &work->changeable));
    CLP_TRY(clp_batch_scratch(batch, sizeof(cl_int[CLP_CHANGE_SLOTS][2]), &work->notes));
    work->holes = work->changeable; /* Without holes, any buffer serves. */
    return work->steps.has_holes ? clp_batch_scratch(batch, pair_bytes, &work->holes) : CLPLACE_OK;
}

/* The operations of one step on one vector. */
static double vector_operations(const launches *work)
{
    return (double)((work->job.tap_count + 1) * (1 + work->steps.has_holes) * work->vector) *
           TAP_OPERATIONS;
}

/* Cells that only ever spread end up the same in any order, so they can be changed in place. */
static void choose_method(launches *work, bool only_spreads)
{
    const clp_engine *engine = work->tile->planes.batch->engine;
    const double operations = vector_operations(work) * (double)work->vector_count;
    work->is_alone = clp_schedule_is_for_cpu(&engine->schedule) && !engine->loop_limit &&
                     (only_spreads || operations <= MOST_LONE_OPERATIONS);
    work->steps.second_plane = work->is_alone && only_spreads ? 0 : work->plane_words;
}

/* One work-item needs no launch between its steps, so it can take as many as a launch may last. */
static clp_units cut_steps(launches *work)
{
    const clp_engine *engine = work->tile->planes.batch->engine;
    const double operations = vector_operations(work) * (double)work->vector_count;
    const clp_row_work rows = {1, work->vector_count, vector_operations(work), 1};
    clp_units units = clp_cut_rows(engine, rows, &work->job.units);
    units.lanes = work->vector;
    work->steps.count = 1;
    if (!work->is_alone)
        return units;
    const double most = clp_engine_launch_work(engine, work->vector) /
                        (double)clp_max(engine->device->limits.compute_units, 1);
    work->steps.count = (int64_t)fmax(fmin(most / operations, MOST_ITERATIONS), 1);
    work->job.units.strip = work->vector_count;
    units.count = 1;
    return units;
}

static clplace_status take_steps(launches *work, int64_t count)
{
    const clp_units units = cut_steps(work);
    clp_binary_steps *steps = &work->steps;
    for (; steps->first < count; steps->first += steps->count) {
        steps->count = clp_min(steps->count, count - steps->first);
        CLP_TRY(launch(work, CLP_PHASE_TAPS, &units));
    }
    return CLPLACE_OK;
}

static clplace_status launch_rows(launches *work, int phase, clp_row_work rows)
{
    const clp_units units = clp_cut_rows(work->tile->planes.batch->engine, rows, &work->job.units);
    return launch(work, phase, &units);
}

static clplace_status launch_phases(launches *work, int64_t step_count)
{
    const int64_t width = work->job.padding.x.extent;
    const int64_t rows = work->tile->planes.cell_count / width;
    const int64_t words = clp_divide_up(width, CLP_PACKED_CELLS);
    CLP_TRY(launch_rows(work, CLP_PHASE_CLEAR,
                        (clp_row_work){1, work->plane_words, CLEAR_OPERATIONS, 1}));
    CLP_TRY(launch_rows(work, CLP_PHASE_COPY, (clp_row_work){rows, words, PACK_OPERATIONS, 1}));
    CLP_TRY(take_steps(work, step_count));
    return launch_rows(work, CLP_PHASE_UNPACK,
                       (clp_row_work){rows, width, UNPACK_OPERATIONS, work->vector});
}

static void note_work(const launches *work, int64_t step_count)
{
    const clp_planes *planes = &work->tile->planes;
    const double cells = (double)(planes->cell_count * (2 + work->steps.has_mask));
    const double vectors = (double)work->vector_count * (double)step_count;
    clp_batch_note(planes->batch, CLP_FAMILY_WEIGHTS, planes->type,
                   (clp_work){.bytes = cells * (double)planes->type,
                              .operations = vectors * vector_operations(work)});
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    const clp_structure *structure = fitted->state;
    const parameters *given = clp_node_parameters(fitted->node);
    const int mask = input_named(fitted->node, "mask");
    launches work = {tile,
                     clp_structure_job(structure, tile, CLP_PACKED_CELLS),
                     {.has_holes = tile->may_miss, .has_mask = mask >= 0},
                     clp_cell_vector(tile->planes.type, &tile->planes.batch->engine->schedule),
                     .source = tile->inputs[input_named(fitted->node, "x")].memory,
                     .mask = tile->inputs[clp_max(mask, 0)].memory};
    work.steps.border_spreads = given->border == structure->kind->is_dilation;
    lay_out(&work);
    const bool is_whole = tile->planes.cell_count == clp_region_cells(&tile->job->whole);
    choose_method(&work, given->settles && structure->has_own_cell && is_whole);
    note_work(&work, given->iterations);
    CLP_TRY(clp_structure_tables(structure, &work.job.padding, &tile->planes, &work.offsets, NULL));
    CLP_TRY(take_planes(&work));
    return launch_phases(&work, given->iterations);
}

#define BINARY(dilates)                                                                           \
    CLP_PARAMETERS(defaults, &clp_structure_parameter, &iterations, &border, &settles,            \
                   CLP_STEP(ORIGIN), CLP_STEP(AXES), CLP_STEP(NAN)),                              \
        .names_inputs = true, .constants = &(const clp_morphology){(dilates), 0}, .check = check, \
        .fit = clp_structure_fit, .release = free, .enqueue = enqueue

const clp_descriptor clp_operation_binary_erosion = {
    .name = "binary-erosion",
    .help = "true where every cell of the window is",
    BINARY(false),
};

const clp_descriptor clp_operation_binary_dilation = {
    .name = "binary-dilation",
    .help = "true where any cell of the reversed window is",
    BINARY(true),
};

/* The structure is one cell, a row and a column earlier, so each step moves the whole raster. */
clplace_status clp_trial_binary(clp_trial *trial)
{
    enum {
        WIDTH = 141,
        COUNT = 7 * WIDTH,
        STEPS = 4
    };
    uint8_t corner[] = {1, 0, 0, 0};
    const clplace_array structure = {
        .view = clp_view_dense(corner, CLPLACE_UINT8, 2, (const int64_t[]){2, 2})};
    const parameters given = {{.footprint = &structure}, STEPS, .border = true};
    double cells[COUNT];
    double wanted[COUNT];
    for (int i = 0; i < COUNT; i++) {
        cells[i] = i == WIDTH + 9 ? NAN : clp_trial_number(i) > 50;
        const bool is_inside = i % WIDTH >= STEPS && i / WIDTH >= STEPS;
        wanted[i] = is_inside ? cells[i - STEPS * (WIDTH + 1)] : 1;
    }
    const clp_trial_array array = {clp_trial_cell_elements(trial), COUNT, NULL};
    clp_node_trial node = {
        &clp_operation_binary_erosion, &given, {COUNT / WIDTH, WIDTH}, array, array};
    CLP_TRY(clp_trial_input(trial, &node.input, cells));
    CLP_TRY(clp_trial_output(trial, &node.output));
    CLP_TRY(clp_node_trial_enqueue(trial, &node));
    return clp_trial_expect(trial, &node.output, wanted, 0);
}
