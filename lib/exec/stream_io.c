#include "exec/stream_io.h"

#include "base/host_buffer.h"
#include "base/thread.h"
#include "memory/stream.h"
#include "tile/tile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct direction direction;

/* Host memory for one tile of all the streamed inputs, or of all the streamed outputs. */
typedef struct tile_buffer {
    direction *owner;
    clp_region tile; /* Its rank is 0 while the buffer holds no tile. */
    clp_host_buffer operands[CLP_MAX_OPERANDS];
} tile_buffer;

/*
 * The inputs or the outputs, double buffered: the device uses one tile buffer while the thread
 * reads or writes the other.
 */
struct direction {
    const clp_operation *operation;
    bool includes[CLP_MAX_OPERANDS];
    clp_stream_lock *lock; /* This may be NULL. */
    tile_buffer tiles[2];
    int current;             /* The device uses the tile buffer with this index. */
    clp_host_buffer scratch; /* This holds a box in the stream's own order of axes. */
    clp_thread thread;
};

struct clp_stream_io {
    direction in, out;
};

clplace_status clp_stream_io_create(const clp_operation *operation, bool on_disk,
                                    clp_stream_locks *locks, clp_stream_io **io)
{
    *io = NULL;
    if (!clp_operation_is_streamed(operation, on_disk))
        return CLPLACE_OK;
    clp_stream_io *made = calloc(1, sizeof *made);
    if (!made)
        return clp_fail_host_memory();
    made->in.operation = made->out.operation = operation;
    made->in.lock = locks ? &locks->reading : NULL;
    made->out.lock = locks ? &locks->writing : NULL;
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

static void clear_direction(direction *dir)
{
    clp_thread_discard(&dir->thread);
    for (int i = 0; i < CLP_MAX_OPERANDS; i++) {
        free(dir->tiles[0].operands[i].cells);
        free(dir->tiles[1].operands[i].cells);
    }
    free(dir->scratch.cells);
}

void clp_stream_io_destroy(clp_stream_io *io)
{
    if (!io)
        return;
    clear_direction(&io->in);
    clear_direction(&io->out);
    free(io);
}

static int64_t streamed_bytes(const direction *dir, int operand, const clp_region *tile)
{
    return dir->includes[operand] ? clp_tile_operand_bytes(dir->operation, operand, tile) : 0;
}

static clplace_status assign(tile_buffer *buffer, const clp_region *tile)
{
    buffer->tile = *tile;
    for (int i = 0; i < CLP_MAX_OPERANDS; i++)
        CLP_TRY(clp_host_buffer_grow(&buffer->operands[i], streamed_bytes(buffer->owner, i, tile)));
    return CLPLACE_OK;
}

/* The direction's thread must not be running, since it uses the scratch. */
static clplace_status grow_scratch(const tile_buffer *buffer)
{
    for (int i = 0; i < buffer->owner->operation->operand_count; i++) {
        if (buffer->owner->operation->operands[i].view.stream)
            CLP_TRY(clp_host_buffer_grow(&buffer->owner->scratch,
                                         streamed_bytes(buffer->owner, i, &buffer->tile)));
    }
    return CLPLACE_OK;
}

static clplace_status read_operand(const tile_buffer *buffer, int operand)
{
    const clp_operation *operation = buffer->owner->operation;
    const clp_view *view = &operation->operands[operand].view;
    const clp_region region = operation->region(operation, operand, &buffer->tile);
    const clp_view held =
        clp_view_dense(buffer->operands[operand].cells, view->type, region.rank, region.count);
    for (int i = 0; i < clp_piece_count(&region, view->shape); i++) {
        const clp_piece piece = clp_piece_at(&region, view->shape, i);
        const clp_view from = clp_view_part(view, &piece.in_array);
        const clp_view to = clp_view_part(&held, &piece.in_storage);
        if (view->stream)
            CLP_TRY(clp_stream_read(&from, &to, buffer->owner->scratch.cells));
        else
            clp_view_copy(&to, &from);
    }
    return CLPLACE_OK;
}

static clplace_status write_operand(const tile_buffer *buffer, int operand)
{
    const clp_operation *operation = buffer->owner->operation;
    const clp_view *view = &operation->operands[operand].view;
    const clp_region region = operation->region(operation, operand, &buffer->tile);
    const clp_view from =
        clp_view_held(buffer->operands[operand].cells, view->type, &region, &buffer->tile);
    const clp_view to = clp_view_part(view, &buffer->tile);
    if (view->stream)
        return clp_stream_write(&to, &from, buffer->owner->scratch.cells);
    clp_view_copy(&to, &from);
    return CLPLACE_OK;
}

static clplace_status move_operands(const tile_buffer *buffer)
{
    const direction *dir = buffer->owner;
    for (int i = 0; i < CLP_MAX_OPERANDS; i++) {
        if (dir->includes[i])
            CLP_TRY(
                (dir->operation->operands[i].is_written ? write_operand : read_operand)(buffer, i));
    }
    return CLPLACE_OK;
}

/* The caller holds the lock. Only a callback can fail here, and its code is not 0. */
static clplace_status move_unless_failed(const tile_buffer *buffer, clp_stream_lock *lock)
{
    if (lock->failed_code)
        return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, lock->failed_code, "%s",
                        lock->failure);
    const clplace_status status = move_operands(buffer);
    if (status != CLPLACE_OK) {
        lock->failed_code = clplace_error_code();
        (void)snprintf(lock->failure, sizeof lock->failure, "%s", clplace_error_message());
    }
    return status;
}

/* Reads or writes a tile buffer. It may run on any thread. */
static clplace_status read_or_write(void *argument)
{
    const tile_buffer *buffer = argument;
    clp_stream_lock *lock = buffer->owner->lock;
    if (!lock)
        return move_operands(buffer);
    pthread_mutex_lock(&lock->mutex);
    const clplace_status status = move_unless_failed(buffer, lock);
    pthread_mutex_unlock(&lock->mutex);
    return status;
}

static clplace_status dispatch(tile_buffer *buffer, bool in_background)
{
    CLP_TRY(grow_scratch(buffer));
    if (!in_background)
        return read_or_write(buffer);
    clp_thread_start(&buffer->owner->thread, read_or_write, buffer);
    return CLPLACE_OK;
}

static bool holds(const tile_buffer *buffer, const clp_region *tile)
{
    const size_t size = (size_t)tile->rank * sizeof *tile->start;
    return buffer->tile.rank == tile->rank && memcmp(buffer->tile.start, tile->start, size) == 0 &&
           memcmp(buffer->tile.count, tile->count, size) == 0;
}

static clplace_status fetch(tile_buffer *buffer, const clp_region *tile, bool in_background)
{
    if (holds(buffer, tile))
        return CLPLACE_OK;
    CLP_TRY(assign(buffer, tile));
    return dispatch(buffer, in_background);
}

clplace_status clp_stream_io_load(clp_stream_io *io, const clp_region *tile, const clp_region *next,
                                  void *held[CLP_MAX_OPERANDS])
{
    direction *in = &io->in;
    direction *out = &io->out;
    CLP_TRY(clp_thread_await(&in->thread));
    if (holds(&in->tiles[1 - in->current], tile))
        in->current = 1 - in->current;
    CLP_TRY(fetch(&in->tiles[in->current], tile, false));
    if (next)
        CLP_TRY(fetch(&in->tiles[1 - in->current], next, true));
    CLP_TRY(assign(&out->tiles[out->current], tile));
    for (int i = 0; i < CLP_MAX_OPERANDS; i++) {
        const direction *dir = in->includes[i] ? in : out;
        held[i] = dir->tiles[dir->current].operands[i].cells;
    }
    return CLPLACE_OK;
}

clplace_status clp_stream_io_unload(clp_stream_io *io, bool waits)
{
    direction *out = &io->out;
    CLP_TRY(clp_thread_await(&out->thread));
    tile_buffer *finished = &out->tiles[out->current];
    if (!waits)
        out->current = 1 - out->current;
    return dispatch(finished, !waits);
}
