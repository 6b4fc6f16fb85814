#include "memory/stream.h"

#include "base/error.h"

#include <stdatomic.h>
#include <stdlib.h>

struct clp_stream {
    atomic_int references;
    clplace_stream callbacks; /* each extent of its block is from 1 to the array's */
    clp_view whole;
};

clplace_status clp_stream_create(const clplace_stream *callbacks, const clp_view *whole,
                                 clp_stream **stream)
{
    clp_stream *made = malloc(sizeof *made);
    if (!made)
        return clp_fail_host_memory();
    *made = (clp_stream){.references = 1, .callbacks = *callbacks, .whole = *whole};
    for (int axis = 0; axis < whole->rank; axis++)
        made->callbacks.block[axis] =
            clp_max(clp_min(callbacks->block[axis], whole->shape[axis]), 1);
    *stream = made;
    return CLPLACE_OK;
}

void clp_stream_retain(clp_stream *stream)
{
    if (stream)
        atomic_fetch_add(&stream->references, 1);
}

void clp_stream_release(clp_stream *stream)
{
    if (stream && atomic_fetch_sub(&stream->references, 1) == 1)
        free(stream);
}

/* The stream's axis along which an axis of a view runs; -1 if it stands still or runs along none.
 */
static int stream_axis(const clp_view *view, int axis)
{
    const clp_view *whole = &view->stream->whole;
    for (int own = 0; own < whole->rank && view->shape[axis] > 1; own++) {
        if (whole->shape[own] > 1 && whole->strides[own] == view->strides[axis])
            return own;
    }
    return -1;
}

static clp_region box_of(const clp_view *part)
{
    const clp_view *whole = &part->stream->whole;
    clp_region box = {.rank = whole->rank};
    for (int own = 0; own < whole->rank; own++) {
        box.start[own] = part->offset / whole->strides[own] % whole->shape[own];
        box.count[own] = 1;
    }
    for (int axis = 0; axis < part->rank; axis++) {
        const int own = stream_axis(part, axis);
        if (own >= 0)
            box.count[own] = part->shape[axis];
    }
    return box;
}

/* The part's elements within `cells`, which holds its box. */
static clp_view within_box(const clp_view *part, const clp_region *box, void *cells)
{
    const clp_view stored = clp_view_dense(NULL, part->type, box->rank, box->count);
    clp_view view = clp_view_dense(cells, part->type, part->rank, part->shape);
    for (int axis = 0; axis < part->rank; axis++) {
        const int own = stream_axis(part, axis);
        view.strides[axis] = own >= 0 ? stored.strides[own] : 0;
    }
    return view;
}

/* An axis with a stride of 0 repeats the box, as a matmul's shared operand does. */
static bool is_box(const clp_view *view)
{
    const clp_region box = box_of(view);
    int64_t cells = 1;
    for (int axis = 0; axis < view->rank; axis++)
        cells *= view->strides[axis] == 0 ? 1 : view->shape[axis];
    for (int own = 0; own < box.rank; own++) {
        if (box.start[own] + box.count[own] > view->stream->whole.shape[own])
            return false;
    }
    return cells == clp_region_cells(&box);
}

clplace_status clp_stream_check(const clp_view *view, bool is_written)
{
    if (!is_written && !view->stream->callbacks.read)
        return clp_fail_argument("an input is a stream without a read callback");
    if (!is_box(view))
        return clp_fail_argument("a stream can be sliced only in steps of 1");
    return CLPLACE_OK;
}

int64_t clp_stream_block_cells(const clp_view *part)
{
    const clp_region box = box_of(part);
    int64_t cells = 1;
    for (int own = 0; own < box.rank; own++) {
        const int64_t block = part->stream->callbacks.block[own];
        const int64_t end = clp_round_up(box.start[own] + box.count[own], block);
        cells *= clp_min(end, part->stream->whole.shape[own]) - box.start[own] / block * block;
    }
    return cells;
}

int64_t clp_stream_block_along(const clp_view *part, int axis, int64_t *skipped)
{
    const int own = stream_axis(part, axis);
    const int64_t block = own < 0 ? 1 : part->stream->callbacks.block[own];
    *skipped = own < 0 ? 0 : box_of(part).start[own] % block;
    return block;
}

static clplace_status judge(int code, const char *callback, const clp_region *box)
{
    char texts[2][CLP_SHAPE_TEXT_SIZE];
    if (code == 0)
        return CLPLACE_OK;
    return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, code,
                    "the %s callback returned %d for the box of shape %s at %s", callback, code,
                    clp_shape_text(texts[0], box->rank, box->count),
                    clp_shape_text(texts[1], box->rank, box->start));
}

/* Where the callback finds the part: in `host` itself if that is laid out as the box is. */
static clp_view handed_over(const clp_view *part, const clp_region *box, const clp_view *host,
                            void *scratch)
{
    const clp_view boxed = within_box(part, box, scratch);
    return clp_view_is_dense(host) && clp_view_is_dense(&boxed) ? *host : boxed;
}

clplace_status clp_stream_read(const clp_view *part, const clp_view *host, void *scratch)
{
    const clplace_stream *callbacks = &part->stream->callbacks;
    const clp_region box = box_of(part);
    const clp_view cells = handed_over(part, &box, host, scratch);
    CLP_TRY(
        judge(callbacks->read(callbacks->user, box.start, box.count, cells.data), "read", &box));
    if (cells.data != host->data)
        clp_view_copy(host, &cells);
    return CLPLACE_OK;
}

clplace_status clp_stream_write(const clp_view *part, const clp_view *host, void *scratch)
{
    const clplace_stream *callbacks = &part->stream->callbacks;
    const clp_region box = box_of(part);
    const clp_view cells = handed_over(part, &box, host, scratch);
    if (cells.data != host->data)
        clp_view_copy(&cells, host);
    return judge(callbacks->write(callbacks->user, box.start, box.count, cells.data), "write",
                 &box);
}
