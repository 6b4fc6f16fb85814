/*
 * Tracks the work that is queued on one device's array queue. For each array it tells what to wait
 * for, and whether the contents are valid. Thread-safe.
 */
#ifndef CLP_MEMORY_TIMELINE_H
#define CLP_MEMORY_TIMELINE_H

#include "device/device.h"
#include "memory/submission.h"

typedef struct clp_timeline clp_timeline;

/* The queued uses of one array's memory. It starts as zeros, and only these functions touch it. */
typedef struct clp_history {
    clp_submission *writer; /* NULL: valid, and nothing to wait for */
    cl_event last_use;      /* finishes after all the reads and writes so far */
} clp_history;

typedef enum clp_access {
    CLP_READS,
    CLP_UPDATES, /* writes a part, so invalid contents stay invalid */
    CLP_REPLACES
} clp_access;

typedef struct clp_use {
    clp_history *history;
    clp_access access;
} clp_use;

clplace_status clp_timeline_create(clp_device *device, clp_timeline **timeline);

/* Waits for the work, except in an adopted context. No history may be left. */
void clp_timeline_destroy(clp_timeline *timeline);

/* Returns the event that must finish before such an access, to release; NULL if there is none. */
cl_event clp_timeline_dependency(clp_timeline *timeline, const clp_history *history,
                                 clp_access access);

/*
 * Takes ownership of a submission that has commands. If too many are pending, it waits for the
 * oldest, except in an adopted context.
 */
void clp_timeline_submit(clp_timeline *timeline, clp_submission *submission, const clp_use *uses,
                         int use_count);

/* Fails if the contents are invalid. Without `waits`, work that is still pending is not checked. */
clplace_status clp_timeline_check(clp_timeline *timeline, const clp_history *history, bool waits);

/* Waits for all work. Fails if any has failed since the last call. */
clplace_status clp_timeline_drain(clp_timeline *timeline);

/* Marks the contents as valid or invalid, after a write that was not queued or that failed. */
void clp_timeline_set_valid(clp_timeline *timeline, clp_history *history, bool is_valid);

/* Ends a history. Returns the event of its last use, to release, or NULL. */
cl_event clp_timeline_forget(clp_timeline *timeline, clp_history *history);

#endif
