/*
 * Carries the tiles of streamed operands through host memory: while one tile is computed, the next
 * is read and the last is written. An operand is streamed if it is a stream, or on "disk" any host
 * array.
 */
#ifndef CLP_EXEC_STREAM_IO_H
#define CLP_EXEC_STREAM_IO_H

#include "tile/streamed.h"

typedef struct clp_stream_io clp_stream_io;

typedef struct clp_stream_lock {
    pthread_mutex_t mutex;
    /* Once a callback has failed, the other runners get its error and do not call it again. */
    int failed_code;
    char failure[CLP_MESSAGE_SIZE];
} clp_stream_lock;

/*
 * The runners of one job share these locks, so that its reads never overlap, and nor do its writes.
 */
typedef struct clp_stream_locks {
    clp_stream_lock reading, writing;
} clp_stream_locks;

/* Sets *io to NULL if no operand is streamed. `locks` is NULL if the job has only one runner. */
clplace_status clp_stream_io_create(const clp_operation *operation, bool on_disk,
                                    clp_stream_locks *locks, clp_stream_io **io);

/* Accepts NULL. Waits for the callbacks that are running. */
void clp_stream_io_destroy(clp_stream_io *io);

/*
 * Gives each streamed operand dense memory for its region of `tile`, which for an input holds its
 * cells. Starts reading `next`, unless that is NULL. After a device's failure, any tile may follow.
 */
clplace_status clp_stream_io_load(clp_stream_io *io, const clp_region *tile, const clp_region *next,
                                  void *held[CLP_MAX_OPERANDS]);

/*
 * Starts writing the tile that was last loaded. With `waits`, all writes have finished on return.
 */
clplace_status clp_stream_io_unload(clp_stream_io *io, bool waits);

#endif
