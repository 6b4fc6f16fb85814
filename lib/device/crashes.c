#include "device/crashes.h"

#include "base/files.h"
#include "base/host.h"
#include "base/signals.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MARKER_PREFIX "running-"

enum {
    MOST_HELD = 64
};

typedef struct search {
    const char *folder;
    char prefix[CLP_RECORD_NAME_SIZE];
    clp_record worst;
} search;

/* The markers that this process holds, where a signal handler can read them without a lock. */
static struct {
    atomic_bool is_taken;
    atomic_bool has_path;
    char path[PATH_MAX];
} held[MOST_HELD];

static _Thread_local bool is_in_driver;

static void remove_markers(void)
{
    for (int i = 0; i < MOST_HELD; i++) {
        if (held[i].has_path)
            (void)unlink(held[i].path);
    }
}

/*
 * If a compiler calls exit(), that is a crash and the markers stay. An exit() on any other thread
 * merely interrupts the build.
 */
__attribute__((destructor)) static void remove_at_exit(void)
{
    if (!is_in_driver)
        remove_markers();
}

/* Puts a marker's path into `held`. Returns its slot, or -1 if all are taken. */
static int remember(const char *folder, const char *name)
{
    for (int i = 0; i < MOST_HELD; i++) {
        if (atomic_exchange(&held[i].is_taken, true))
            continue;
        held[i].has_path = snprintf(held[i].path, PATH_MAX, "%s/%s.json", folder, name) < PATH_MAX;
        return i;
    }
    return -1;
}

static void forget(int slot)
{
    clp_signals_listen_end();
    held[slot].has_path = false;
    held[slot].is_taken = false;
}

clp_marker clp_marker_hold(const char *folder, const clp_digest *program, const char *kernel,
                           int earlier)
{
    char unique[40];
    clp_unique_word(unique, sizeof unique);
    clp_marker marker = {.handle = -1};
    (void)snprintf(marker.name, sizeof marker.name, MARKER_PREFIX "%s-%s", program->hex, unique);
    marker.slot = remember(folder, marker.name);
    if (marker.slot < 0)
        return marker;
    clp_signals_listen_begin(remove_markers);
    clp_record record = clp_record_make(marker.name, kernel, 0);
    record.attempt = earlier + 1;
    marker.handle = clp_record_hold(folder, &record);
    is_in_driver = marker.handle >= 0;
    if (marker.handle < 0)
        forget(marker.slot);
    return marker;
}

void clp_marker_release(const char *folder, const clp_marker *marker)
{
    if (marker->handle < 0)
        return;
    clp_record_release(folder, marker->name, marker->handle);
    forget(marker->slot);
    is_in_driver = false;
}

static bool is_found(const search *wanted, const char *name)
{
    return strncmp(name, wanted->prefix, strlen(wanted->prefix)) == 0 &&
           clp_file_is_abandoned(wanted->folder, name);
}

static void keep_worst(void *user, const clp_file_facts *file)
{
    search *wanted = user;
    clp_record marker;
    if (is_found(wanted, file->name) && clp_record_read(wanted->folder, file->name, &marker) &&
        marker.attempt > wanted->worst.attempt)
        wanted->worst = marker;
}

clp_record clp_crashes_find(const char *folder)
{
    search wanted = {.folder = folder, .prefix = MARKER_PREFIX};
    (void)clp_folder_visit(folder, keep_worst, &wanted);
    return wanted.worst;
}

static void remove_found(void *user, const clp_file_facts *file)
{
    const search *wanted = user;
    if (is_found(wanted, file->name))
        (void)clp_file_remove(wanted->folder, file->name);
}

void clp_crashes_forget(const char *folder, const clp_digest *program)
{
    search wanted = {.folder = folder};
    (void)snprintf(wanted.prefix, sizeof wanted.prefix, MARKER_PREFIX "%s",
                   program ? program->hex : "");
    (void)clp_folder_visit(folder, remove_found, &wanted);
}
