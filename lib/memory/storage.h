/* The memory behind a device array and its views. */
#ifndef CLP_MEMORY_STORAGE_H
#define CLP_MEMORY_STORAGE_H

#include "memory/pool.h"
#include "memory/timeline.h"
#include "memory/view.h"

#include <stdatomic.h>

/* Where an array lives: a device, with one runtime's pool and timeline for it. */
typedef struct clp_home {
    clp_device *device;
    clp_pool *pool;
    clp_timeline *timeline;
} clp_home;

struct clp_storage {
    atomic_int references;
    clp_home home;
    clp_buffer buffer;
    int64_t bytes; /* those that hold elements */
    clp_history history;
    bool is_callers;       /* the buffer is not the pool's */
    bool is_write_only;    /* no kernel may read it */
    atomic_bool is_shared; /* the application has the handle, and may queue work of its own on it */
    cl_mem root;           /* the buffer, or the one that it is a sub-buffer of */
    int64_t root_offset;
};

clplace_status clp_storage_create(clp_home home, int64_t bytes, clp_storage **storage);

/* Wraps and retains the application's buffer. `bytes` is the size of the array in it. */
clplace_status clp_storage_wrap(clp_home home, cl_mem buffer, int64_t bytes, clp_storage **storage);

void clp_storage_retain(clp_storage *storage);
void clp_storage_release(clp_storage *storage); /* accepts NULL, and never waits */

/* Waits for the contents, and fails if they are invalid. */
clplace_status clp_storage_await(const clp_storage *storage);

/* Whether writing a view writes all of its storage. */
bool clp_covers_storage(const clp_view *view);

/*
 * Whether clp_storage_read() or clp_storage_write() suits the view. If not, a kernel must copy it.
 */
bool clp_storage_is_direct(const clp_view *view, bool is_written);

/* These copy between a device view and a host view of its shape and type, and wait for the copy. */
clplace_status clp_storage_read(const clp_view *view, const clp_view *host);
clplace_status clp_storage_write(const clp_view *view, const clp_view *host);

/* Reads on behalf of another device, so a failure is blamed on the device that holds the view. */
clplace_status clp_storage_fetch(const clp_view *view, const clp_view *host);

/*
 * Moves the storage to another device. Without `keeps_contents` its contents are then undefined. A
 * failure changes nothing. If it was reading from the present device that failed, that device is
 * blamed and *source_failed is true.
 */
clplace_status clp_storage_move(clp_storage *storage, clp_home home, bool keeps_contents,
                                bool *source_failed);

/* Makes the contents depend on an event of the application's. */
clplace_status clp_storage_follow(clp_storage *storage, cl_event event);

/*
 * Gives an event, to release, that ends after all work so far. Fails if the contents are invalid.
 */
clplace_status clp_storage_event(const clp_storage *storage, cl_event *event);

#endif
