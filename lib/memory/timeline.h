/*
 * The work that calls have left on one device's array queue, and what it means for each array:
 * what to wait for, and whether its contents are valid. Thread-safe.
 */
#ifndef CLP_MEMORY_TIMELINE_H
#define CLP_MEMORY_TIMELINE_H

#include "device/device.h"
#include "memory/submission.h"

typedef struct clp_timeline clp_timeline;

/* The past of one array's memory. It starts as zeros, and only these functions touch it. */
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

/* The event that must finish before such an access, to release; NULL if there is none. */
cl_event clp_timeline_obstacle(clp_timeline *timeline, const clp_history *history,
                               clp_access access);

/* Takes over a submission that has commands. Waits if the device is far behind, unless adopted. */
void clp_timeline_submit(clp_timeline *timeline, clp_submission *submission, const clp_use *uses,
                         int use_count);

/* Fails if the contents are invalid. Without `waits`, only if that is known already. */
clplace_status clp_timeline_check(clp_timeline *timeline, const clp_history *history, bool waits);

/* Waits for all work. Fails if any has failed since the last call. */
clplace_status clp_timeline_drain(clp_timeline *timeline);

/* Says outright whether the contents are valid, after a write that was not queued or that failed.
 */
void clp_timeline_declare(clp_timeline *timeline, clp_history *history, bool is_valid);

/* Ends a history, and returns its last use, to release; or NULL. */
cl_event clp_timeline_forget(clp_timeline *timeline, clp_history *history);

#endif
