#include "ops/window/footprint.h"

#include "base/error.h"
#include "base/type.h"
#include "memory/array.h"

#include <stdlib.h>

enum {
    TALLEST_IN_EXTENTS = 4
};

typedef struct reader {
    const clp_step *step;
    const clp_step_axis *axes;
    int rank;
    bool reversed;
    int64_t shape[CLPLACE_MAX_RANK];
} reader;

static double pattern_at(const reader *in, const clp_view *pattern, const int64_t *index)
{
    int64_t offset = 0;
    for (int axis = 0; axis < in->rank; axis++) {
        const int64_t place = in->reversed ? in->shape[axis] - 1 - index[axis] : index[axis];
        if (in->axes[axis].position >= 0)
            offset += place * pattern->strides[in->axes[axis].position];
    }
    return clp_type_read(pattern->type, pattern->data + offset);
}

/* Returns a cell's weight, which is 0 outside the footprint. */
static double value_at(const reader *in, const int64_t *index)
{
    const clp_step *step = in->step;
    if (clp_step_pattern(step))
        return pattern_at(in, &clp_step_pattern(step)->view, index);
    if (clp_step_is_box(step))
        return 1;
    int64_t offset[CLPLACE_MAX_RANK];
    for (int axis = 0; axis < in->rank; axis++)
        offset[axis] = index[axis] - in->shape[axis] / 2;
    return clp_step_covers(step, in->axes, in->rank, offset);
}

/* Counts the chords and cells of one line, and also stores them once their arrays are allocated. */
static void scan_line(clp_footprint *footprint, const reader *in, int64_t *index, int64_t line)
{
    const int last = in->rank - 1;
    const int64_t height = footprint->outer_rank < last ? clp_max(in->shape[last - 1], 1) : 1;
    int64_t length = 0;
    for (index[last] = 0; index[last] < in->shape[last]; index[last]++) {
        const double value = value_at(in, index);
        if (value == 0) {
            length = 0;
            continue;
        }
        footprint->chord_count += ++length == 1;
        if (footprint->chords)
            footprint->chords[footprint->chord_count - 1] = (clp_chord){
                .layer = (int32_t)(line / height),
                .length = (int32_t)length,
                .start = (int32_t)(index[last] + 1 - length),
                .row = (int32_t)(line % height),
                .first_cell = (int32_t)(footprint->cell_count + 1 - length),
            };
        if (footprint->weights)
            footprint->weights[footprint->cell_count] = value;
        footprint->cell_count++;
    }
}

static void scan(clp_footprint *footprint, const reader *in)
{
    int64_t index[CLPLACE_MAX_RANK] = {0};
    int64_t line = 0;
    footprint->chord_count = footprint->cell_count = 0;
    do {
        scan_line(footprint, in, index, line++);
    } while (clp_index_next(index, in->shape, in->rank - 1));
}

clplace_status clp_footprint_read(clp_footprint *footprint, const clp_step *step,
                                  const clp_step_axis *axes, const clp_region *space, bool reversed)
{
    const int rank = space->rank;
    reader in = {.step = step, .axes = axes, .rank = rank, .reversed = reversed};
    for (int axis = 0; axis < rank; axis++)
        in.shape[axis] = axes[axis].size;
    /* A kernel folds every row that it loads into a whole window's height of rows. Where the array
     * has far fewer, it is cheaper to load the rows of each window anew, as layers. */
    const bool has_rows =
        rank > 1 && in.shape[rank - 2] / TALLEST_IN_EXTENTS <= space->count[rank - 2];
    *footprint = (clp_footprint){.outer_rank = rank - (has_rows ? 2 : 1)};
    scan(footprint, &in);
    if (footprint->chord_count == 0)
        return step->weights ? CLPLACE_OK
                             : clp_fail_argument("the footprint is empty: it has no nonzero cell");

    footprint->is_box = footprint->cell_count == clp_product(in.shape, rank);
    footprint->chords = calloc((size_t)footprint->chord_count, sizeof *footprint->chords);
    if (step->weights)
        footprint->weights = calloc((size_t)footprint->cell_count, sizeof *footprint->weights);
    if (!footprint->chords || (step->weights && !footprint->weights))
        return clp_fail_host_memory();
    scan(footprint, &in);
    return CLPLACE_OK;
}

void clp_footprint_clear(clp_footprint *footprint)
{
    free(footprint->chords);
    free(footprint->weights);
    *footprint = (clp_footprint){0};
}

const clp_chord *clp_footprint_layer_end(const clp_footprint *footprint, const clp_chord *first)
{
    const clp_chord *end = first;
    while (end < footprint->chords + footprint->chord_count && end->layer == first->layer)
        end++;
    return end;
}

int64_t clp_footprint_layer_count(const clp_footprint *footprint)
{
    int64_t count = 0;
    for (int64_t i = 0; i < footprint->chord_count; i++)
        count += i == 0 || footprint->chords[i].layer != footprint->chords[i - 1].layer;
    return count;
}
