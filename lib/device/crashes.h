/*
 * Notices crashes after the fact. A process holds a marker file while a driver compiles; a marker
 * that nobody holds any more belonged to a process that died then. A process that is asked to end,
 * as by Ctrl-C, removes its markers first.
 */
#ifndef CLP_DEVICE_CRASHES_H
#define CLP_DEVICE_CRASHES_H

#include "base/digest.h"
#include "device/record.h"

enum {
    /* One death may have been kill -9 or the application's own fault. */
    CLP_CRASHES_TO_BAR = 2
};

typedef struct clp_marker {
    int handle; /* -1: none is held */
    int slot;   /* among those that the process holds */
    char name[CLP_RECORD_NAME_SIZE];
} clp_marker;

/*
 * Writes and holds a marker, whose reason is the kernel's name.
 *
 * `earlier` is the number of crashes in a row that this process knew of when it started. Workers
 * that are killed together thus count as one crash, not as several in a row.
 */
clp_marker clp_marker_hold(const char *folder, const clp_digest *program, const char *kernel,
                           int earlier);
void clp_marker_release(const char *folder, const clp_marker *marker);

/* Returns the abandoned marker with the highest `attempt`. If there is none, `attempt` is 0. */
clp_record clp_crashes_find(const char *folder);

/* Removes the abandoned markers of one program, or of all for NULL. */
void clp_crashes_forget(const char *folder, const clp_digest *program);

#endif
