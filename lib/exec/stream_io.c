#include "exec/stream_io.h"

#include "base/host_buffer.h"
#include "base/thread.h"
#include "memory/stream.h"
#include "tile/tile.h"

#include <stdlib.h>
#include <string.h>

typedef struct direction direction;

/* One tile of all the streamed operands that go one way. */
typedef struct tile_buffer {
    direction *owner;
    clp_region tile; /* of rank 0 while there is none */
    clp_host_buffer buffers[CLP_MAX_OPERANDS];
} tile_buffer;

/* The inputs, or the outputs. The device has one tile_buffer while the thread has the other. */
struct direction {
    const clp_operation *operation;
    bool includes[CLP_MAX_OPERANDS];
    pthread_mutex_t *lock; /* may be NULL */
    tile_buffer tiles[2];
    int turn;                /* the device's tile_buffer */
    clp_host_buffer scratch; /* where a box lies in the stream's own order */
    clp_thread thread;
};

struct clp_stream_io {
    direction in, out;
};

clplace_status clp_stream_io_create(const clp_operation *operation, bool on_disk,
                                    clp_stream_turns *turns, clp_stream_io **io)
{
    *io = NULL;
    if (!clp_operation_is_streamed(operation, on_disk))
        return CLPLACE_OK;
    clp_stream_io *made = calloc(1, sizeof *made);
    if (!made)
        return clp_fail_host_memory();
    made->in.operation = made->out.operation = operation;
    made->in.lock = turns ? &turns->reading : NULL;
    made->out.lock = turns ? &turns->writing : NULL;
    for (int i = 0; i < 2; i++) {
        made->in.tiles[i].owner = &made->in;
        made->out.tiles[i].owner = &made->out;
    }
    for (int i = 0; i < operation->operand_count; i++) {
        const clp_operand *operand = &operation->operands[i];
        (operand->is_written ? &made->out : &made->in)->includes[i] =
            clp_is_streamed(operand, on_disk);
    }
    *io = made;
    return CLPLACE_OK;
}

static void clear_direction(direction *way)
{
    clp_thread_discard(&way->thread);
    for (int i = 0; i < CLP_MAX_OPERANDS; i++) {
        free(way->tiles[0].buffers[i].cells);
        free(way->tiles[1].buffers[i].cells);
    }
    free(way->scratch.cells);
}

void clp_stream_io_destroy(clp_stream_io *io)
{
    if (!io)
        return;
    clear_direction(&io->in);
    clear_direction(&io->out);
    free(io);
}

static int64_t streamed_bytes(const direction *way, int operand, const clp_region *tile)
{
    return way->includes[operand] ? clp_tile_operand_bytes(way->operation, operand, tile) : 0;
}

static clplace_status assign(tile_buffer *load, const clp_region *tile)
{
    load->tile = *tile;
    for (int i = 0; i < CLP_MAX_OPERANDS; i++)
        CLP_TRY(clp_host_buffer_grow(&load->buffers[i], streamed_bytes(load->owner, i, tile)));
    return CLPLACE_OK;
}

/* The direction's thread is not running. */
static clplace_status grow_scratch(const tile_buffer *load)
{
    for (int i = 0; i < load->owner->operation->operand_count; i++) {
        if (load->owner->operation->operands[i].view.stream)
            CLP_TRY(clp_host_buffer_grow(&load->owner->scratch,
                                         streamed_bytes(load->owner, i, &load->tile)));
    }
    return CLPLACE_OK;
}

static clplace_status read_operand(const tile_buffer *load, int operand)
{
    const clp_operation *operation = load->owner->operation;
    const clp_view *view = &operation->operands[operand].view;
    const clp_region region = operation->region(operation, operand, &load->tile);
    const clp_view held =
        clp_view_dense(load->buffers[operand].cells, view->type, region.rank, region.count);
    for (int i = 0; i < clp_piece_count(&region, view->shape); i++) {
        const clp_piece piece = clp_piece_at(&region, view->shape, i);
        const clp_view from = clp_view_part(view, &piece.in_array);
        const clp_view to = clp_view_part(&held, &piece.in_storage);
        if (view->stream)
            CLP_TRY(clp_stream_read(&from, &to, load->owner->scratch.cells));
        else
            clp_view_copy(&to, &from);
    }
    return CLPLACE_OK;
}

static clplace_status write_operand(const tile_buffer *load, int operand)
{
    const clp_operation *operation = load->owner->operation;
    const clp_view *view = &operation->operands[operand].view;
    const clp_region region = operation->region(operation, operand, &load->tile);
    const clp_view from =
        clp_view_held(load->buffers[operand].cells, view->type, &region, &load->tile);
    const clp_view to = clp_view_part(view, &load->tile);
    if (view->stream)
        return clp_stream_write(&to, &from, load->owner->scratch.cells);
    clp_view_copy(&to, &from);
    return CLPLACE_OK;
}

/* Reads or writes a tile_buffer, on any thread. */
static clplace_status move(void *argument)
{
    const tile_buffer *load = argument;
    const direction *way = load->owner;
    clplace_status status = CLPLACE_OK;
    if (way->lock)
        pthread_mutex_lock(way->lock);
    for (int i = 0; i < CLP_MAX_OPERANDS && status == CLPLACE_OK; i++) {
        if (way->includes[i])
            status =
                (way->operation->operands[i].is_written ? write_operand : read_operand)(load, i);
    }
    if (way->lock)
        pthread_mutex_unlock(way->lock);
    return status;
}

static clplace_status dispatch(tile_buffer *load, bool in_background)
{
    CLP_TRY(grow_scratch(load));
    if (!in_background)
        return move(load);
    clp_thread_start(&load->owner->thread, move, load);
    return CLPLACE_OK;
}

static bool holds(const tile_buffer *load, const clp_region *tile)
{
    const size_t size = (size_t)tile->rank * sizeof *tile->start;
    return load->tile.rank == tile->rank && memcmp(load->tile.start, tile->start, size) == 0 &&
           memcmp(load->tile.count, tile->count, size) == 0;
}

static clplace_status fetch(tile_buffer *load, const clp_region *tile, bool in_background)
{
    if (holds(load, tile))
        return CLPLACE_OK;
    CLP_TRY(assign(load, tile));
    return dispatch(load, in_background);
}

clplace_status clp_stream_io_load(clp_stream_io *io, const clp_region *tile, const clp_region *next,
                                  void *held[CLP_MAX_OPERANDS])
{
    direction *in = &io->in;
    direction *out = &io->out;
    CLP_TRY(clp_thread_await(&in->thread));
    if (holds(&in->tiles[1 - in->turn], tile))
        in->turn = 1 - in->turn;
    CLP_TRY(fetch(&in->tiles[in->turn], tile, false));
    if (next)
        CLP_TRY(fetch(&in->tiles[1 - in->turn], next, true));
    CLP_TRY(assign(&out->tiles[out->turn], tile));
    for (int i = 0; i < CLP_MAX_OPERANDS; i++) {
        const direction *way = in->includes[i] ? in : out;
        held[i] = way->tiles[way->turn].buffers[i].cells;
    }
    return CLPLACE_OK;
}

clplace_status clp_stream_io_unload(clp_stream_io *io, bool waits)
{
    direction *out = &io->out;
    CLP_TRY(clp_thread_await(&out->thread));
    tile_buffer *finished = &out->tiles[out->turn];
    if (!waits)
        out->turn = 1 - out->turn;
    return dispatch(finished, !waits);
}
