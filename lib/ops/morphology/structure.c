#include "ops/morphology/structure.h"

#include "base/type.h"
#include "memory/array.h"

#include <math.h>
#include <stdlib.h>

/* A CPU's unit is about this many operations, which is far more than starting a group takes. */
#define CPU_UNIT_OPERATIONS 0x1p18

_Static_assert((int)CLP_HOLES_SPREAD == CLPLACE_NAN_PROPAGATE &&
                   (int)CLP_HOLES_STAY == CLPLACE_NAN_OMIT &&
                   (int)CLP_HOLES_FILL == CLPLACE_NAN_FILL,
               "the kernels number the policies alike");

const clp_parameter clp_structure_parameter = {"structure", "FILE.npy", "the structuring element",
                                               CLP_PARAMETER_ARRAY,
                                               .offset = offsetof(clp_step, footprint)};

/* A graph keeps its arrays dense. */
static double element_at(const clp_view *view, int64_t index)
{
    return clp_type_read(view->type, view->data + index * (int64_t)clplace_type_size(view->type));
}

static int64_t own_element(const clp_structure *structure)
{
    const clp_view *view = &structure->step->footprint->view;
    int64_t index = 0;
    for (const clp_step_axis *along = structure->axes; along < structure->axes + structure->rank;
         along++) {
        const int later = along->position + 1;
        index += along->before * clp_product(view->shape + later, view->rank - later);
    }
    return index;
}

/* `order` may be NULL, for the caller's own. */
static clplace_status read_structure(const clplace_graph *graph, const clp_node *node,
                                     const int *order, clp_structure *structure)
{
    *structure = (clp_structure){node->descriptor->constants, clp_node_parameters(node),
                                 .rank = graph->rank};
    if (!structure->step->footprint)
        return clp_fail_argument("%s needs a structure", node->descriptor->name);
    clp_step_axis given[CLPLACE_MAX_RANK];
    CLP_TRY(clp_step_read(structure->step, graph, true, given));
    for (int axis = 0; axis < graph->rank; axis++)
        structure->axes[axis] = given[order ? order[axis] : axis];
    const clp_view *view = &structure->step->footprint->view;
    const int64_t count = clp_product(view->shape, view->rank);
    structure->has_own_cell = element_at(view, own_element(structure)) != structure->kind->absent;
    for (int64_t i = 0; i < count; i++) {
        const double value = element_at(view, i);
        if (value == structure->kind->absent)
            continue;
        if (!isfinite(value))
            return clp_fail_argument("the structure has a height that is not finite");
        structure->tap_count++;
        structure->largest = fmax(structure->largest, fabs(value));
    }
    return CLPLACE_OK;
}

clplace_status clp_structure_check(const clplace_graph *graph, clp_node *node, int64_t repeats,
                                   clp_structure *structure)
{
    CLP_TRY(read_structure(graph, node, NULL, structure));
    for (int i = 0; i < node->input_count; i++) {
        if (node->inputs[i]->result.scale != 1 || node->inputs[i]->result.offset != 0)
            return clp_fail_argument("%s would ignore the scale and the offset of %s; use calc",
                                     node->descriptor->name, node->input_names[i]);
    }
    for (int axis = 0; axis < graph->rank; axis++) {
        const clp_step_axis *along = &structure->axes[axis];
        node->halo[axis] = repeats * clp_step_axis_reach(along);
        node->wraps[axis] = along->size > 1 && along->mode == CLPLACE_MODE_WRAP;
    }
    return CLPLACE_OK;
}

clplace_status clp_structure_fit(const clp_job_shape *job, clp_fitted_node *fitted)
{
    fitted->state = malloc(sizeof(clp_structure));
    if (!fitted->state)
        return clp_fail_host_memory();
    for (int axis = 0; axis < job->whole.rank; axis++)
        fitted->halo[axis] = clp_min(fitted->halo[axis], job->whole.count[axis]);
    return read_structure(job->graph, fitted->node, job->order, fitted->state);
}

/* A dilation turns the structure about its own cell. */
static clp_padded_axis pad_axis(const clp_structure *structure, int axis, int64_t extent,
                                int64_t lanes)
{
    const clp_step_axis *along = &structure->axes[axis];
    const int64_t before =
        structure->kind->is_dilation ? along->size - 1 - along->before : along->before;
    const int64_t after = along->size - 1 - before;
    const int64_t start = clp_round_up(before, lanes);
    return (clp_padded_axis){extent, start,
                             start + clp_round_up(extent, lanes) + clp_round_up(after, lanes),
                             along->mode};
}

clp_morphology_job clp_structure_job(const clp_structure *structure, const clp_node_tile *tile,
                                     int64_t lanes)
{
    const int last = structure->rank - 1;
    clp_morphology_job job = {
        {pad_axis(structure, last, tile->shape[last], lanes), .outer_rank = last},
        .tap_count = structure->tap_count,
        .is_dilation = structure->kind->is_dilation,
        .policy = structure->step->nan_policy};
    for (int axis = 0; axis < last; axis++)
        job.padding.outer[last - 1 - axis] = pad_axis(structure, axis, tile->shape[axis], 1);
    return job;
}

int64_t clp_padded_rows(const clp_padding *padding)
{
    int64_t rows = 1;
    for (int i = 0; i < padding->outer_rank; i++)
        rows *= padding->outer[i].padded;
    return rows;
}

/* The place in the copy of the array's first cell, or of its last. */
static int64_t corner_of(const clp_padding *padding, bool is_last)
{
    int64_t row = 0;
    for (int64_t i = padding->outer_rank - 1; i >= 0; i--) {
        const clp_padded_axis *along = &padding->outer[i];
        row = row * along->padded + along->before + (is_last ? along->extent - 1 : 0);
    }
    return row * padding->x.padded + padding->x.before + (is_last ? padding->x.extent - 1 : 0);
}

int64_t clp_padding_start(const clp_padding *padding)
{
    return corner_of(padding, false);
}

int64_t clp_padding_end(const clp_padding *padding)
{
    return corner_of(padding, true) + 1;
}

static int64_t offset_of(const clp_structure *structure, const clp_padding *padding,
                         const int64_t *index)
{
    const int last = structure->rank - 1;
    int64_t offset = 0;
    for (int axis = 0; axis <= last; axis++) {
        const clp_step_axis *along = &structure->axes[axis];
        offset *= axis == last ? padding->x.padded : padding->outer[last - 1 - axis].padded;
        offset += along->position < 0 ? 0 : index[along->position] - along->before;
    }
    return structure->kind->is_dilation ? -offset : offset;
}

static void list_taps(const clp_structure *structure, const clp_padding *padding,
                      clp_cell_type type, int64_t *offsets, void *heights)
{
    const clp_view *view = &structure->step->footprint->view;
    int64_t index[CLPLACE_MAX_RANK] = {0};
    int64_t element = 0;
    int64_t tap = 0;
    do {
        const double value = element_at(view, element++);
        if (value == structure->kind->absent)
            continue;
        clp_cell_set_weight(heights, tap, type, value);
        offsets[tap++] = offset_of(structure, padding, index);
    } while (clp_index_next(index, view->shape, view->rank));
}

clplace_status clp_structure_tables(const clp_structure *structure, const clp_padding *padding,
                                    const clp_planes *planes, cl_mem *offsets, cl_mem *heights)
{
    const int64_t count = clp_max(structure->tap_count, 1);
    int64_t *places = calloc((size_t)count, sizeof *places);
    void *cells = calloc((size_t)count, planes->type);
    if (!places || !cells) {
        free(places);
        free(cells);
        return clp_fail_host_memory();
    }
    if (!clp_batch_is_dry_run(planes->batch))
        list_taps(structure, padding, planes->type, places, cells);
    const clplace_status status =
        clp_batch_table(planes->batch, places, count * (int64_t)sizeof *places, offsets);
    if (status == CLPLACE_OK && heights)
        return clp_batch_table(planes->batch, cells, count * planes->type, heights);
    free(cells);
    return status;
}

clp_units clp_cut_rows(const clp_engine *engine, clp_row_work work, clp_row_units *units)
{
    const int64_t batch = (int64_t)CLP_MORPHOLOGY_BATCH * engine->schedule.group_size * work.lanes;
    const bool takes_many = clp_schedule_is_for_cpu(&engine->schedule) && !engine->loop_limit;
    const int64_t indices =
        takes_many ? clp_round_up((int64_t)ceil(CPU_UNIT_OPERATIONS / work.operations), batch)
                   : batch;
    *units = (clp_row_units){work.rows, work.width, .strip = indices,
                             .band = takes_many ? clp_max(indices / work.width, 1) : 1};
    return (clp_units){clp_divide_up(work.rows, units->band) * clp_divide_up(work.width, indices),
                       (double)indices * work.operations, work.lanes, &units->first};
}
