/*
 * The buffers of one device. Released ones are kept for reuse, because fresh memory costs a page
 * fault per page on a CPU and a driver call on a GPU. Thread-safe.
 *
 * A buffer may come back while work on it is still queued. It is then reused only by work that is
 * queued after that, so a loop of queued calls needs no more scratch than its first iteration.
 */
#ifndef CLP_MEMORY_POOL_H
#define CLP_MEMORY_POOL_H

#include "device/device.h"

#include <clplace/memory.h>

typedef struct clp_pool clp_pool;

typedef struct clp_buffer {
    cl_mem memory;
    int64_t bytes;
    cl_event last_use; /* on the device's array queue; may be NULL or finished */

    /* Only the pool uses the fields below. */
    int64_t spare_bytes; /* beyond what the caller reserved */
    uint64_t table[2];   /* the hash of constant contents; zeros if there are none */
} clp_buffer;

/* `limit` bounds arrays, scratch and idle buffers together. */
clplace_status clp_pool_create(clp_device *device, int64_t limit, clp_pool **pool);
void clp_pool_destroy(clp_pool *pool);

int64_t clp_pool_limit(const clp_pool *pool);

/* Returns the limit less the bytes that arrays hold. */
int64_t clp_pool_room(clp_pool *pool);
int64_t clp_pool_array_bytes(clp_pool *pool);

/*
 * Returns what a buffer of `bytes` counts for. Sizes are rounded up so that buffers can be reused.
 */
int64_t clp_pool_rounded(const clp_pool *pool, int64_t bytes);

/*
 * A caller reserves all the scratch that it will take, and waits while other threads hold too much.
 * Since nobody waits while holding a reservation, the wait ends. Fails if arrays leave no room.
 */
clplace_status clp_pool_reserve(clp_pool *pool, int64_t bytes);
void clp_pool_unreserve(clp_pool *pool, int64_t bytes);

/*
 * Waits until the pool holds only arrays, and lets no thread take more until it is resumed. The
 * caller must hold no reservation.
 */
void clp_pool_pause(clp_pool *pool);
void clp_pool_resume(clp_pool *pool);

/* Takes scratch with undefined contents. No work on it is still queued, unless `may_be_busy`. */
clplace_status clp_pool_take(clp_pool *pool, int64_t bytes, bool may_be_busy, clp_buffer *buffer);

/*
 * Takes read-only scratch that holds a copy of `contents`. An idle buffer with the same contents is
 * reused without an upload.
 */
clplace_status clp_pool_take_table(clp_pool *pool, const void *contents, int64_t bytes,
                                   clp_buffer *buffer);

/* Gives scratch or a table back to the pool. `last_use` may be NULL, and stays the caller's. */
void clp_pool_give(clp_pool *pool, clp_buffer buffer, cl_event last_use);

/*
 * An array's memory needs no reservation. If the array queue is in order, earlier work on the
 * buffer may still be queued.
 */
clplace_status clp_pool_take_array(clp_pool *pool, int64_t bytes, clp_buffer *buffer);
void clp_pool_give_array(clp_pool *pool, clp_buffer buffer, bool is_reusable);

/* Frees the idle buffers. */
void clp_pool_empty(clp_pool *pool);

/* Frees what a disabled pool was keeping until its work finished. */
void clp_pool_tidy(clp_pool *pool);

/* Records permanently that a fallback has put an array on this device instead of another. */
void clp_pool_note_fallback(clp_pool *pool);
bool clp_pool_has_taken_fallback(const clp_pool *pool);

void clp_pool_set_enabled(clp_pool *pool, bool is_enabled);
clplace_pool_statistics clp_pool_statistics(clp_pool *pool);

#endif
