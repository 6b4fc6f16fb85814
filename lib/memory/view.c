#include "memory/view.h"

#include "memory/storage.h"

#include <stdlib.h>
#include <string.h>

clp_view clp_view_dense(void *data, clplace_type type, int rank, const int64_t *shape)
{
    clp_view view = {.data = data, .type = type, .rank = rank};
    int64_t stride = (int64_t)clplace_type_size(type);
    for (int axis = rank - 1; axis >= 0; axis--) {
        view.shape[axis] = shape[axis];
        view.strides[axis] = stride;
        stride *= shape[axis];
    }
    return view;
}

bool clp_view_is_dense(const clp_view *view)
{
    const clp_view dense = clp_view_dense(NULL, view->type, view->rank, view->shape);
    for (int axis = 0; axis < view->rank; axis++) {
        if (view->shape[axis] > 1 && view->strides[axis] != dense.strides[axis])
            return false;
    }
    return true;
}

int64_t clp_view_bytes(const clp_view *view)
{
    return clp_product(view->shape, view->rank) * (int64_t)clplace_type_size(view->type);
}

clp_view clp_view_permuted(const clp_view *view, const int *order)
{
    clp_view permuted = *view;
    for (int axis = 0; axis < view->rank; axis++) {
        permuted.shape[axis] = view->shape[order[axis]];
        permuted.strides[axis] = view->strides[order[axis]];
    }
    return permuted;
}

clp_view clp_view_part(const clp_view *view, const clp_region *region)
{
    clp_view part = *view;
    for (int axis = 0; axis < view->rank; axis++) {
        clp_view_advance(&part, region->start[axis] * view->strides[axis]);
        part.shape[axis] = region->count[axis];
    }
    return part;
}

void clp_view_advance(clp_view *view, int64_t bytes)
{
    if (view->data)
        view->data += bytes;
    else
        view->offset += bytes;
}

void clp_view_memory_order(const clp_view *view, int *order)
{
    for (int axis = 0; axis < view->rank; axis++) {
        const int64_t stride = llabs(view->strides[axis]);
        int place = axis;
        for (; place > 0 && stride > llabs(view->strides[order[place - 1]]); place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
}

clp_span clp_view_span(const clp_view *view)
{
    clp_span bytes = {0, (int64_t)clplace_type_size(view->type)};
    for (int axis = 0; axis < view->rank; axis++) {
        const int64_t reach = (view->shape[axis] - 1) * view->strides[axis];
        *(reach < 0 ? &bytes.first : &bytes.end) += reach;
    }
    return bytes;
}

/* Host memory is one address space, and each buffer with its sub-buffers is another. */
static cl_mem address_space(const clp_view *view)
{
    return view->storage ? view->storage->root : NULL;
}

static int64_t position(const clp_view *view)
{
    return view->storage ? view->storage->root_offset + view->offset : (intptr_t)view->data;
}

int clp_view_crowded_axis(const clp_view *view)
{
    int order[CLPLACE_MAX_RANK] = {0};
    clp_view_memory_order(view, order);
    int64_t needed = (int64_t)clplace_type_size(view->type);
    int64_t spanned = needed;
    for (int place = view->rank - 1; place >= 0; place--) {
        const int axis = order[place];
        needed *= view->shape[axis];
        spanned += (view->shape[axis] - 1) * llabs(view->strides[axis]);
        if (spanned < needed)
            return axis;
    }
    return -1;
}

bool clp_views_overlap(const clp_view *a, const clp_view *b)
{
    if (a->stream || b->stream)
        return false;
    const clp_span one = clp_view_span(a);
    const clp_span other = clp_view_span(b);
    const int64_t distance = position(b) - position(a);
    return address_space(a) == address_space(b) && one.first < other.end + distance &&
           other.first + distance < one.end;
}

/* Any multiple of `step` up to `most` of them. */
typedef struct multiples {
    int64_t step, most;
} multiples;

/* Keeps the list sorted from the longest step down, with equal steps joined. */
static int add_multiples(multiples *list, int count, multiples added)
{
    int place = 0;
    while (place < count && list[place].step > added.step)
        place++;
    if (place < count && list[place].step == added.step) {
        list[place].most += added.most;
        return count;
    }
    memmove(list + place + 1, list + place, (size_t)(count - place) * sizeof *list);
    list[place] = added;
    return count + 1;
}

/* Whether one number from each entry can add up to a value from `low` to `high`. */
static bool can_sum_to(const multiples *list, int count, int64_t low, int64_t high, int *tries)
{
    int64_t rest = 0;
    int64_t divisor = 0;
    for (int i = 0; i < count; i++) {
        rest += i > 0 ? list[i].step * list[i].most : 0;
        divisor = clp_gcd(divisor, list[i].step);
    }
    if (count == 0 || high < 0)
        return low <= 0 && high >= 0;
    if (high / divisor * divisor < low)
        return false;
    const int64_t last = clp_min(high / list->step, list->most);
    for (int64_t n = clp_divide_up(clp_max(low - rest, 0), list->step); n <= last; n++) {
        const int64_t taken = n * list->step;
        if (--*tries < 0 || can_sum_to(list + 1, count - 1, low - taken, high - taken, tries))
            return true;
    }
    return false;
}

bool clp_views_share_bytes(const clp_view *a, const clp_view *b)
{
    if (a->stream != b->stream || (!a->stream && !clp_views_overlap(a, b)))
        return false;
    multiples list[2 * CLPLACE_MAX_RANK];
    int count = 0;
    for (int i = 0; i < 2; i++) {
        const clp_view *view = i == 0 ? a : b;
        for (int axis = 0; axis < view->rank; axis++) {
            const multiples along = {llabs(view->strides[axis]), view->shape[axis] - 1};
            if (along.step > 0 && along.most > 0)
                count = add_multiples(list, count, along);
        }
    }
    /* Going up from the first byte of one and down from the last of the other must close this gap.
     */
    const int64_t distance = a->stream ? b->offset - a->offset : position(b) - position(a);
    const int64_t gap = distance + clp_view_span(b).end - 1 - clp_view_span(a).first;
    const int64_t slack = (int64_t)(clplace_type_size(a->type) + clplace_type_size(b->type)) - 2;
    int tries = 1 << 16;
    return can_sum_to(list, count, gap - slack, gap, &tries);
}

bool clp_views_coincide(const clp_view *a, const clp_view *b)
{
    const size_t list_size = (size_t)a->rank * sizeof(int64_t);
    return address_space(a) == address_space(b) && position(a) == position(b) &&
           clplace_type_size(a->type) == clplace_type_size(b->type) && a->rank == b->rank &&
           memcmp(a->shape, b->shape, list_size) == 0 &&
           memcmp(a->strides, b->strides, list_size) == 0;
}

static int64_t overrun(const clp_region *region, const int64_t *shape, int axis)
{
    return clp_max(region->start[axis] + region->count[axis] - shape[axis], 0);
}

int clp_piece_count(const clp_region *region, const int64_t *shape)
{
    int count = 1;
    for (int axis = 0; axis < region->rank; axis++)
        count *= overrun(region, shape, axis) > 0 ? 2 : 1;
    return count;
}

/* Each axis that overruns takes one bit of `number`. What ran past the end is stored first. */
clp_piece clp_piece_at(const clp_region *region, const int64_t *shape, int number)
{
    clp_piece piece = {*region, *region};
    for (int axis = 0; axis < region->rank; axis++) {
        const int64_t past = overrun(region, shape, axis);
        const bool is_past = past > 0 && number % 2 == 1;
        number /= past > 0 ? 2 : 1;
        piece.in_array.start[axis] = is_past ? 0 : region->start[axis];
        piece.in_storage.start[axis] = is_past ? 0 : past;
        piece.in_array.count[axis] = piece.in_storage.count[axis] =
            is_past ? past : region->count[axis] - past;
    }
    return piece;
}

clp_view clp_view_held(void *cells, clplace_type type, const clp_region *held,
                       const clp_region *wanted)
{
    clp_region place = *wanted;
    for (int axis = 0; axis < held->rank; axis++)
        place.start[axis] -= held->start[axis];
    const clp_view stored = clp_view_dense(cells, type, held->rank, held->count);
    return clp_view_part(&stored, &place);
}

/* Inlined for each element size, so that the copy of an element is one move. */
static inline void copy_spaced(char *target, int64_t target_step, const char *source,
                               int64_t source_step, int64_t count, size_t size)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(target + i * target_step, source + i * source_step, size);
}

static void copy_row(char *target, int64_t target_step, const char *source, int64_t source_step,
                     int64_t count, size_t size)
{
    if (target_step == (int64_t)size && source_step == (int64_t)size)
        memcpy(target, source, (size_t)count * size);
    else if (size == 1)
        copy_spaced(target, target_step, source, source_step, count, 1);
    else if (size == 2)
        copy_spaced(target, target_step, source, source_step, count, 2);
    else if (size == 4)
        copy_spaced(target, target_step, source, source_step, count, 4);
    else
        copy_spaced(target, target_step, source, source_step, count, 8);
}

static char *address_of(const clp_view *view, const int64_t *index)
{
    char *address = view->data;
    for (int axis = 0; axis < view->rank; axis++)
        address += index[axis] * view->strides[axis];
    return address;
}

/* Copies `count` columns of every row, from column `first` on. */
static void copy_columns(const clp_view *target, const clp_view *source, int64_t first,
                         int64_t count)
{
    const int last = source->rank - 1;
    int64_t index[CLPLACE_MAX_RANK] = {0};
    index[last] = first;
    do {
        copy_row(address_of(target, index), target->strides[last], address_of(source, index),
                 source->strides[last], count, clplace_type_size(source->type));
    } while (clp_index_next(index, source->shape, last));
}

void clp_view_copy(const clp_view *target, const clp_view *source)
{
    enum {
        CACHE_LINE = 64,
        TRANSPOSED_COLUMNS = 64
    };
    if (clp_view_bytes(source) == 0)
        return;
    /* A transposition takes few columns at a time, so that its cache lines serve the next rows. */
    const int last = source->rank - 1;
    const int64_t width = source->shape[last];
    const bool transposes = clp_max(source->strides[last], target->strides[last]) >= CACHE_LINE;
    const int64_t step = transposes ? TRANSPOSED_COLUMNS : width;
    for (int64_t first = 0; first < width; first += step)
        copy_columns(target, source, first, clp_min(step, width - first));
}

void clp_view_gather(void *dense, const clp_view *source, const clp_region *region)
{
    const clp_view target = clp_view_dense(dense, source->type, region->rank, region->count);
    for (int i = 0; i < clp_piece_count(region, source->shape); i++) {
        const clp_piece piece = clp_piece_at(region, source->shape, i);
        const clp_view target_piece = clp_view_part(&target, &piece.in_storage);
        const clp_view source_piece = clp_view_part(source, &piece.in_array);
        clp_view_copy(&target_piece, &source_piece);
    }
}
