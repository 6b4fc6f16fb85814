/* Erosion and dilation by a structure that has heights. -inf marks its gaps. */
#include "graph/node_trial.h"
#include "memory/array.h"
#include "ops/morphology/structure.h"
#include "ops/registry.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    TAP_OPERATIONS = 4,
    COPY_OPERATIONS = 4
};

static bool reads_cval(const clp_structure *structure)
{
    for (int axis = 0; axis < structure->rank; axis++) {
        if (structure->axes[axis].mode == CLPLACE_MODE_CONSTANT)
            return true;
    }
    return false;
}

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    clp_structure structure;
    CLP_TRY(clp_structure_check(graph, node, 1, &structure));
    if (structure.tap_count == 0)
        return clp_fail_argument("the structure is empty");
    clp_result *result = &node->result;
    node->mixes_cells = true;
    result->may_miss |= reads_cval(&structure) && isnan(structure.step->cval);
    result->info.is_boolean = false;
    result->info.darkest = result->info.lightest = 0;
    result->info.type = result->source_type = clp_real_type(result);
    return CLPLACE_OK;
}

static clplace_status fit(const clp_job_shape *job, clp_fitted_node *fitted)
{
    CLP_TRY(clp_structure_fit(job, fitted));
    const clp_structure *structure = fitted->state;
    const clp_number cval = reads_cval(structure) ? structure->step->cval : 0;
    fitted->makes_holes = isnan(cval);
    fitted->needs_double =
        structure->largest > FLT_MAX || (isfinite(cval) && fabsl(cval) > FLT_MAX);
    return CLPLACE_OK;
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    const clp_structure *structure = fitted->state;
    const clp_planes *planes = &tile->planes;
    clp_batch *batch = planes->batch;
    const int vector = clp_cell_vector(planes->type, &batch->engine->schedule);
    clp_morphology_job job = clp_structure_job(structure, tile, vector);
    const clp_padded_axis *x = &job.padding.x;
    const clp_row_work phases[] = {
        [CLP_PHASE_COPY] = {clp_padded_rows(&job.padding), x->padded, COPY_OPERATIONS, vector},
        [CLP_PHASE_TAPS] = {planes->cell_count / x->extent, x->extent,
                            (double)job.tap_count * TAP_OPERATIONS, vector}};
    const int64_t bytes = phases[CLP_PHASE_COPY].rows * x->padded * planes->type;
    cl_mem offsets;
    cl_mem heights;
    cl_mem copy;
    CLP_TRY(clp_structure_tables(structure, &job.padding, planes, &offsets, &heights));
    CLP_TRY(clp_idle_take(planes->idle, batch, bytes, &copy));
    const clp_cell cval = clp_cell_from(planes->type, structure->step->cval);
    const clp_argument arguments[] = {CLP_ARGUMENT(job),
                                      {planes->type, &cval},
                                      CLP_BUFFER_ARGUMENT(offsets),
                                      CLP_BUFFER_ARGUMENT(heights),
                                      CLP_BUFFER_ARGUMENT(tile->inputs[0].memory),
                                      CLP_BUFFER_ARGUMENT(copy),
                                      CLP_BUFFER_ARGUMENT(tile->output.memory)};
    char options[CLP_OPTIONS_SIZE];
    clp_cell_options(options, planes->type, vector, &batch->engine->schedule);
    const double operations = (double)planes->cell_count * phases[CLP_PHASE_TAPS].operations;
    clp_batch_note(batch, CLP_FAMILY_WEIGHTS, planes->type,
                   (clp_work){.bytes = 4 * (double)bytes, .operations = operations});
    for (job.phase = CLP_PHASE_COPY; job.phase <= CLP_PHASE_TAPS; job.phase++) {
        const clp_units units = clp_cut_rows(batch->engine, phases[job.phase], &job.units);
        CLP_TRY(clp_batch_launch_units(batch, &(clp_program_spec){"grey", clp_source_grey, options},
                                       arguments, CLP_COUNT(arguments), &units));
    }
    clp_idle_give(planes->idle, bytes, copy);
    return CLPLACE_OK;
}

#define GREY(dilates)                                                                           \
    CLP_STEP_PARAMETERS(&clp_structure_parameter),                                              \
        .constants = &(const clp_morphology){(dilates), -INFINITY}, .check = check, .fit = fit, \
        .release = free, .enqueue = enqueue

const clp_descriptor clp_operation_grey_erosion = {
    .name = "grey-erosion",
    .help = "lowest of the window's cells minus the structure's heights",
    GREY(false),
};

const clp_descriptor clp_operation_grey_dilation = {
    .name = "grey-dilation",
    .help = "highest of the reversed window's cells plus the structure's heights",
    GREY(true),
};

/* The structure has two cells: a result's own, and the one that lies a row and a column later. */
clplace_status clp_trial_grey(clp_trial *trial)
{
    enum {
        WIDTH = 141,
        COUNT = 5 * WIDTH,
        OWN = 3,
        LATER = 20,
        CVAL = 50
    };
    double heights[] = {OWN, -INFINITY, -INFINITY, LATER};
    const clplace_array structure = {
        .view = clp_view_dense(heights, CLPLACE_FLOAT64, 2, (const int64_t[]){2, 2})};
    const clp_step step = {CVAL, .footprint = &structure, .mode = {1, {CLPLACE_MODE_CONSTANT}},
                           .origin = {1, {-1}}};
    double cells[COUNT];
    double wanted[COUNT];
    for (int i = COUNT - 1; i >= 0; i--) {
        cells[i] = i == 2 * WIDTH + 9 ? NAN : clp_trial_number(i);
        const bool is_inside = i % WIDTH < WIDTH - 1 && i + WIDTH < COUNT;
        const double later = is_inside ? cells[i + WIDTH + 1] : CVAL;
        wanted[i] = isnan(cells[i] + later) ? NAN : fmin(cells[i] - OWN, later - LATER);
    }
    const clp_trial_array array = {clp_trial_cell_elements(trial), COUNT, NULL};
    clp_node_trial node = {
        &clp_operation_grey_erosion, &step, {COUNT / WIDTH, WIDTH}, array, array};
    CLP_TRY(clp_trial_input(trial, &node.input, cells));
    CLP_TRY(clp_trial_output(trial, &node.output));
    CLP_TRY(clp_node_trial_enqueue(trial, &node));
    return clp_trial_expect(trial, &node.output, wanted, 0);
}
