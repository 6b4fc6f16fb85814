#include "memory/pool.h"

#include "base/region.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    MOST_IDLE = 256,
    EXACT_BYTES = 1 << 16, /* smaller sizes are not rounded */
    SIZES_PER_DOUBLING = 8,
    MOST_OVERSIZE = 8 /* large scratch may be this many times what was asked for */
};

struct clp_pool {
    clp_device *device;
    pthread_mutex_t lock;
    pthread_cond_t room_freed;
    clplace_pool_statistics counts;
    int64_t reserved_bytes;
    bool is_paused;
    clp_buffer idle[MOST_IDLE]; /* oldest first */
    int idle_count;
    atomic_bool has_taken_fallback;
};

typedef struct request {
    int64_t bytes;
    int64_t most_bytes;
    bool may_be_busy;
    const void *contents; /* of a table */
    uint64_t table[2];
} request;

static clp_buffer remove_idle(clp_pool *pool, int index)
{
    const clp_buffer buffer = pool->idle[index];
    pool->idle_count--;
    memmove(&pool->idle[index], &pool->idle[index + 1],
            (size_t)(pool->idle_count - index) * sizeof buffer);
    pool->counts.idle_bytes -= buffer.bytes;
    return buffer;
}

/* The driver keeps the memory until the work on it has finished. */
static void free_buffer(clp_buffer buffer)
{
    clp_cl_replace_event(&buffer.last_use, NULL);
    clp_cl_release_buffer(buffer.memory);
}

/* Frees the oldest idle buffers that no work is queued on, until at most `bytes` are left. */
static void trim_finished(clp_pool *pool, int64_t bytes)
{
    for (int i = 0; i < pool->idle_count && pool->counts.idle_bytes > bytes;) {
        if (clp_cl_is_pending(pool->idle[i].last_use))
            i++;
        else
            free_buffer(remove_idle(pool, i));
    }
}

/*
 * Trims as trim_finished() does, and then waits for busy buffers and frees them too. It does not
 * wait in an adopted context, where their work may never start.
 */
static void trim(clp_pool *pool, int64_t bytes)
{
    trim_finished(pool, bytes);
    while (!pool->device->is_adopted && pool->idle_count > 0 && pool->counts.idle_bytes > bytes) {
        const clp_buffer buffer = remove_idle(pool, 0);
        clp_cl_wait_unchecked(buffer.last_use);
        free_buffer(buffer);
    }
}

clplace_status clp_pool_create(clp_device *device, int64_t limit, clp_pool **pool)
{
    *pool = calloc(1, sizeof **pool);
    if (!*pool)
        return clp_fail_host_memory();
    (*pool)->device = device;
    (*pool)->counts = (clplace_pool_statistics){
        .struct_size = sizeof(clplace_pool_statistics), .limit_bytes = limit, .is_enabled = 1};
    pthread_mutex_init(&(*pool)->lock, NULL);
    pthread_cond_init(&(*pool)->room_freed, NULL);
    return CLPLACE_OK;
}

void clp_pool_destroy(clp_pool *pool)
{
    if (!pool)
        return;
    for (int i = 0; i < pool->idle_count; i++)
        free_buffer(pool->idle[i]);
    pthread_cond_destroy(&pool->room_freed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

int64_t clp_pool_limit(const clp_pool *pool)
{
    return pool->counts.limit_bytes;
}

static int64_t room(const clp_pool *pool)
{
    return pool->counts.limit_bytes - pool->counts.array_bytes;
}

int64_t clp_pool_room(clp_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    const int64_t bytes = room(pool);
    pthread_mutex_unlock(&pool->lock);
    return bytes;
}

int64_t clp_pool_array_bytes(clp_pool *pool)
{
    return clp_pool_limit(pool) - clp_pool_room(pool);
}

int64_t clp_pool_rounded(const clp_pool *pool, int64_t bytes)
{
    if (bytes <= EXACT_BYTES)
        return bytes;
    int64_t step = EXACT_BYTES / SIZES_PER_DOUBLING;
    while (bytes / SIZES_PER_DOUBLING > 2 * step)
        step *= 2;
    const int64_t largest = clp_max(bytes, pool->device->limits.max_buffer_bytes);
    return clp_min(clp_round_up(bytes, step), largest);
}

static clplace_status refuse(const clp_pool *pool, int64_t bytes, const char *holder, int64_t held)
{
    return clp_fail(CLPLACE_ERROR_DEVICE_MEMORY, CLPLACE_LAYER_ARGUMENT, 0,
                    "%" PRId64 " bytes are needed, but the memory limit is %" PRId64
                    " and %s hold %" PRId64,
                    bytes, pool->counts.limit_bytes, holder, held);
}

static clplace_status wait_for_room(clp_pool *pool, int64_t bytes)
{
    while (bytes <= room(pool) && (pool->is_paused || pool->reserved_bytes + bytes > room(pool)))
        pthread_cond_wait(&pool->room_freed, &pool->lock);
    return bytes <= room(pool) ? CLPLACE_OK
                               : refuse(pool, bytes, "arrays", pool->counts.array_bytes);
}

clplace_status clp_pool_reserve(clp_pool *pool, int64_t bytes)
{
    pthread_mutex_lock(&pool->lock);
    const clplace_status status = wait_for_room(pool, bytes);
    if (status == CLPLACE_OK)
        pool->reserved_bytes += bytes;
    pthread_mutex_unlock(&pool->lock);
    return status;
}

void clp_pool_unreserve(clp_pool *pool, int64_t bytes)
{
    pthread_mutex_lock(&pool->lock);
    pool->reserved_bytes -= bytes;
    pthread_cond_broadcast(&pool->room_freed);
    pthread_mutex_unlock(&pool->lock);
}

void clp_pool_pause(clp_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->is_paused)
        pthread_cond_wait(&pool->room_freed, &pool->lock);
    pool->is_paused = true;
    while (pool->reserved_bytes > 0)
        pthread_cond_wait(&pool->room_freed, &pool->lock);
    trim(pool, 0);
    pthread_mutex_unlock(&pool->lock);
}

void clp_pool_resume(clp_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->is_paused = false;
    pthread_cond_broadcast(&pool->room_freed);
    pthread_mutex_unlock(&pool->lock);
}

/* Returns the index of the smallest idle buffer that suits, and of those the newest; or -1. */
static int find_idle(const clp_pool *pool, const request *wanted)
{
    int best = -1;
    for (int i = pool->idle_count - 1; i >= 0; i--) {
        const clp_buffer *idle = &pool->idle[i];
        if (idle->bytes >= wanted->bytes && idle->bytes <= wanted->most_bytes &&
            (best < 0 || idle->bytes < pool->idle[best].bytes) &&
            memcmp(idle->table, wanted->table, sizeof idle->table) == 0 &&
            (wanted->may_be_busy || !clp_cl_is_pending(idle->last_use)))
            best = i;
    }
    return best;
}

static clplace_status allocate(const clp_pool *pool, const request *wanted, clp_buffer *buffer)
{
    /* Without ALLOC_HOST_PTR, PoCL finds out that memory is short by crashing at first use. */
    const cl_mem_flags flags =
        wanted->contents
            ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR
            : CL_MEM_READ_WRITE | (pool->device->limits.is_cpu ? CL_MEM_ALLOC_HOST_PTR : 0);
    cl_int code = CL_SUCCESS;
    *buffer = (clp_buffer){.bytes = wanted->bytes, .table = {wanted->table[0], wanted->table[1]}};
    buffer->memory = clCreateBuffer(pool->device->context, flags, (size_t)wanted->bytes,
                                    (void *)wanted->contents, &code);
    return clp_cl_check(code, "allocating a buffer");
}

static clplace_status create(clp_pool *pool, const request *wanted, clp_buffer *buffer)
{
    clplace_pool_statistics *counts = &pool->counts;
    const int64_t most_idle = room(pool) - counts->scratch_bytes - wanted->bytes;
    trim(pool, counts->is_enabled ? most_idle : 0);
    if (counts->idle_bytes > most_idle)
        return refuse(pool, wanted->bytes, "arrays and queued calls",
                      counts->array_bytes + counts->scratch_bytes + counts->idle_bytes);
    clplace_status status = allocate(pool, wanted, buffer);
    if (status == CLPLACE_ERROR_DEVICE_MEMORY && pool->idle_count > 0) {
        trim(pool, 0);
        status = allocate(pool, wanted, buffer);
    }
    CLP_TRY(status);
    counts->buffers_created++;
    counts->peak_bytes = clp_max(counts->peak_bytes, counts->array_bytes + counts->scratch_bytes +
                                                         counts->idle_bytes + wanted->bytes);
    return CLPLACE_OK;
}

/* Adds the buffer to `held`, one of the pool's counts. */
static clplace_status take(clp_pool *pool, const request *wanted, int64_t *held, clp_buffer *buffer)
{
    const int found = pool->counts.is_enabled ? find_idle(pool, wanted) : -1;
    if (found >= 0) {
        *buffer = remove_idle(pool, found);
        pool->counts.buffers_reused++;
    } else {
        CLP_TRY(create(pool, wanted, buffer));
    }
    buffer->spare_bytes = buffer->bytes - wanted->bytes;
    pool->reserved_bytes += buffer->spare_bytes;
    *held += buffer->bytes;
    return CLPLACE_OK;
}

clplace_status clp_pool_take(clp_pool *pool, int64_t bytes, bool may_be_busy, clp_buffer *buffer)
{
    const int64_t rounded = clp_pool_rounded(pool, bytes);
    const int64_t spare = rounded > EXACT_BYTES ? (MOST_OVERSIZE - 1) * rounded : 0;
    pthread_mutex_lock(&pool->lock);
    const request wanted = {rounded, rounded + clp_min(spare, room(pool) - pool->reserved_bytes),
                            .may_be_busy = may_be_busy};
    const clplace_status status = take(pool, &wanted, &pool->counts.scratch_bytes, buffer);
    pthread_mutex_unlock(&pool->lock);
    return status;
}

clplace_status clp_pool_take_table(clp_pool *pool, const void *contents, int64_t bytes,
                                   clp_buffer *buffer)
{
    const XXH128_hash_t hash = XXH3_128bits(contents, (size_t)bytes);
    const request wanted = {bytes, bytes, true, contents, {hash.low64, hash.high64 | 1}};
    pthread_mutex_lock(&pool->lock);
    const clplace_status status = take(pool, &wanted, &pool->counts.scratch_bytes, buffer);
    pthread_mutex_unlock(&pool->lock);
    return status;
}

static clplace_status take_array(clp_pool *pool, int64_t bytes, clp_buffer *buffer)
{
    const int64_t largest = pool->device->limits.max_buffer_bytes;
    if (bytes > largest)
        return clp_fail(CLPLACE_ERROR_DEVICE_MEMORY, CLPLACE_LAYER_OPENCL, 0,
                        "the array needs a buffer of %" PRId64
                        " bytes, and the device's largest is %" PRId64,
                        bytes, largest);
    const int64_t rounded = clp_pool_rounded(pool, bytes);
    const int64_t size = rounded <= room(pool) ? rounded : bytes;
    CLP_TRY(wait_for_room(pool, size));
    const request wanted = {size, size, .may_be_busy = !pool->device->is_out_of_order};
    return take(pool, &wanted, &pool->counts.array_bytes, buffer);
}

clplace_status clp_pool_take_array(clp_pool *pool, int64_t bytes, clp_buffer *buffer)
{
    pthread_mutex_lock(&pool->lock);
    const clplace_status status = take_array(pool, bytes, buffer);
    pthread_mutex_unlock(&pool->lock);
    return status;
}

static void keep(clp_pool *pool, clp_buffer buffer)
{
    if (pool->idle_count == MOST_IDLE)
        trim(pool, pool->counts.idle_bytes - 1);
    if (pool->idle_count == MOST_IDLE)
        free_buffer(remove_idle(pool, 0));
    pool->idle[pool->idle_count++] = buffer;
    pool->counts.idle_bytes += buffer.bytes;
    /* The device is shared with other programs, and a CPU's memory with the application. */
    trim_finished(pool, pool->counts.is_enabled ? pool->device->limits.global_bytes / 4 : 0);
}

void clp_pool_give(clp_pool *pool, clp_buffer buffer, cl_event last_use)
{
    if (clp_cl_is_pending(last_use))
        clp_cl_replace_event(&buffer.last_use, last_use);
    pthread_mutex_lock(&pool->lock);
    pool->counts.scratch_bytes -= buffer.bytes;
    pool->reserved_bytes -= buffer.spare_bytes;
    keep(pool, buffer);
    pthread_mutex_unlock(&pool->lock);
}

void clp_pool_give_array(clp_pool *pool, clp_buffer buffer, bool is_reusable)
{
    pthread_mutex_lock(&pool->lock);
    pool->counts.array_bytes -= buffer.bytes;
    if (is_reusable)
        keep(pool, buffer);
    else
        free_buffer(buffer);
    pthread_cond_broadcast(&pool->room_freed);
    pthread_mutex_unlock(&pool->lock);
}

void clp_pool_empty(clp_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    trim(pool, 0);
    pthread_mutex_unlock(&pool->lock);
}

void clp_pool_tidy(clp_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    if (!pool->counts.is_enabled)
        trim_finished(pool, 0);
    pthread_mutex_unlock(&pool->lock);
}

void clp_pool_note_fallback(clp_pool *pool)
{
    pool->has_taken_fallback = true;
}

bool clp_pool_has_taken_fallback(const clp_pool *pool)
{
    return pool->has_taken_fallback;
}

void clp_pool_set_enabled(clp_pool *pool, bool is_enabled)
{
    pthread_mutex_lock(&pool->lock);
    pool->counts.is_enabled = is_enabled;
    if (!is_enabled)
        trim(pool, 0);
    pthread_mutex_unlock(&pool->lock);
}

clplace_pool_statistics clp_pool_statistics(clp_pool *pool)
{
    clp_pool_tidy(pool);
    pthread_mutex_lock(&pool->lock);
    const clplace_pool_statistics counts = pool->counts;
    pthread_mutex_unlock(&pool->lock);
    return counts;
}
