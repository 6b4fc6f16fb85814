#include "check/trials/layout.h"

#include "check/trials/random.h"

#include <string.h>

/* Each way of straying from C order has this chance, or none in a plain layout. */
#define ODDITY_CHANCE 0.2

typedef struct arranger {
    const ref_job *job;
    random_source random;
    double oddity;
    layout result;
} arranger;

static bool strays(arranger *state)
{
    return random_chance(&state->random, state->oddity);
}

/*
 * Draws strides that may be transposed, gapped, unaligned, reversed or repeated. Returns the bytes
 * that the view spans.
 */
static int64_t draw_strides(arranger *state, layout_view *view, bool may_repeat)
{
    const ref_job *job = state->job;
    int order[CLPLACE_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    if (strays(state))
        random_order(&state->random, order, job->rank);
    const int64_t element = (int64_t)clplace_type_size(view->type);
    const int64_t gap_unit = strays(state) ? 1 : element;
    int64_t span = element;
    for (int i = job->rank - 1; i >= 0; i--) {
        const int axis = order[i];
        if (may_repeat && strays(state) && random_chance(&state->random, 0.3))
            continue;
        if (strays(state))
            span += gap_unit * random_between(&state->random, 1, 3);
        view->strides[axis] = strays(state) ? -span : span;
        if (view->strides[axis] < 0)
            view->offset += span * (job->shape[axis] - 1);
        span *= job->shape[axis];
    }
    view->offset += strays(state) ? gap_unit * random_between(&state->random, 1, 7) : 0;
    return span + 7 * element;
}

static void place(arranger *state, layout_role role, clplace_type type, int64_t start)
{
    layout_view *view = &state->result.views[role];
    *view = (layout_view){.type = type, .offset = start};
    const bool is_read = role == LAYOUT_INPUT || role == LAYOUT_INPUT_MASK;
    const int64_t end = start + draw_strides(state, view, is_read);
    const int64_t size = (end / LAYOUT_ALIGNMENT + 2) * LAYOUT_ALIGNMENT;
    state->result.size = size > state->result.size ? size : state->result.size;
}

static bool repeats(const ref_job *job, const layout_view *view)
{
    for (int axis = 0; axis < job->rank; axis++) {
        if (view->strides[axis] == 0)
            return true;
    }
    return false;
}

/* The written array lies apart from the read one, on top of it, or across it in another layout. */
static void place_pair(arranger *state, layout_role read, clplace_type read_type,
                       clplace_type written_type)
{
    layout_view *views = state->result.views;
    const layout_role written = read == LAYOUT_INPUT ? LAYOUT_OUTPUT : LAYOUT_OUTPUT_MASK;
    const int64_t start = state->result.size;
    if (read_type)
        place(state, read, read_type, start);
    if (!written_type)
        return;
    if (read_type == written_type && !repeats(state->job, &views[read]) && strays(state))
        views[written] = views[read];
    else
        place(state, written, written_type, strays(state) ? start : state->result.size);
}

layout layout_draw(const trial *attempt)
{
    const ref_job *job = &attempt->job;
    arranger state = {.job = job,
                      .random = {attempt->layout_seed},
                      .oddity = attempt->layout_seed ? ODDITY_CHANCE : 0,
                      .result.size = LAYOUT_ALIGNMENT};
    place_pair(&state, LAYOUT_INPUT, job->input_type, job->output_type);
    place_pair(&state, LAYOUT_INPUT_MASK, job->input_mask ? CLPLACE_UINT8 : 0,
               attempt->has_output_mask ? CLPLACE_UINT8 : 0);
    return state.result;
}

/* Moves `indices` to the next cell in C order, and returns how far that is in the view. */
static int64_t advance(const ref_job *job, const layout_view *view, int64_t *indices)
{
    int64_t distance = 0;
    for (int axis = job->rank - 1; axis >= 0; axis--) {
        if (++indices[axis] < job->shape[axis])
            return distance + view->strides[axis];
        distance -= view->strides[axis] * (job->shape[axis] - 1);
        indices[axis] = 0;
    }
    return distance;
}

void layout_scatter(const ref_job *job, const layout_view *view, uint8_t *block, const void *cells)
{
    const size_t size = clplace_type_size(view->type);
    const size_t count = size ? (size_t)ref_cell_count(job->rank, job->shape) : 0;
    int64_t indices[CLPLACE_MAX_RANK] = {0};
    uint8_t *cell = block + view->offset;
    for (size_t i = 0; i < count; i++, cell += advance(job, view, indices))
        memcpy(cell, (const uint8_t *)cells + i * size, size);
}

void layout_gather(const ref_job *job, const layout_view *view, const uint8_t *block, void *cells)
{
    const size_t size = clplace_type_size(view->type);
    const size_t count = size ? (size_t)ref_cell_count(job->rank, job->shape) : 0;
    int64_t indices[CLPLACE_MAX_RANK] = {0};
    const uint8_t *cell = block + view->offset;
    for (size_t i = 0; i < count; i++, cell += advance(job, view, indices))
        memcpy((uint8_t *)cells + i * size, cell, size);
}
