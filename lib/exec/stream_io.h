/*
 * Carries the tiles of streamed operands through host memory: while one tile is computed, the next
 * is read and the last is written. An operand is streamed if it is a stream, or on "disk" any host
 * array.
 */
#ifndef CLP_EXEC_STREAM_IO_H
#define CLP_EXEC_STREAM_IO_H

#include "tile/streamed.h"

typedef struct clp_stream_io clp_stream_io;

/* The ios of one job share these, so that its reads come in turn, and so do its writes. */
typedef struct clp_stream_turns {
    pthread_mutex_t reading, writing;
} clp_stream_turns;

/* *io is NULL if no operand is streamed. `turns` is NULL for a job's only io. */
clplace_status clp_stream_io_create(const clp_operation *operation, bool on_disk,
                                    clp_stream_turns *turns, clp_stream_io **io);

/* Accepts NULL. Waits for the callbacks that are running. */
void clp_stream_io_destroy(clp_stream_io *io);

/*
 * Gives each streamed operand dense memory for its region of `tile`, which for an input holds its
 * cells. Starts reading `next`, unless that is NULL. After a device's failure, any tile may follow.
 */
clplace_status clp_stream_io_load(clp_stream_io *io, const clp_region *tile, const clp_region *next,
                                  void *held[CLP_MAX_OPERANDS]);

/* Starts writing the tile that was last loaded. If it `waits`, everything is then written. */
clplace_status clp_stream_io_unload(clp_stream_io *io, bool waits);

#endif
