/* One stored fact about a device, as a small JSON file: see docs/internals/caches.md. */
#ifndef CLP_DEVICE_RECORD_H
#define CLP_DEVICE_RECORD_H

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    CLP_RECORD_NAME_SIZE = 96,
    /* A card that hangs may recover at any time, so a record spares only the next few jobs. */
    CLP_HANG_RECORD_SECONDS = 600
};

typedef struct clp_record {
    char name[CLP_RECORD_NAME_SIZE]; /* the file's, without ".json"; empty: there is no record */
    char reason[CLP_MESSAGE_SIZE];
    int64_t time;    /* seconds since 1970 */
    int64_t seconds; /* how long it holds; 0: without end */
    int attempt;     /* how many crashes in a row it stands for */
    int loop_limit;  /* as the known-answer run found it; 0: none */
    bool has_log;    /* the log is in NAME.log */
} clp_record;

/* The record gets the present time. */
clp_record clp_record_make(const char *name, const char *reason, int64_t seconds);

/* Whether there is a record, and it has not expired. */
bool clp_record_holds(const clp_record *record);

/* Returns false for a file that is not a record, is damaged, or has another release's format. */
bool clp_record_read(const char *folder, const char *file_name, clp_record *record);

/* `log` may be NULL. Sets errno on failure. */
bool clp_record_write(const char *folder, clp_record *record, const char *log);
void clp_record_remove(const char *folder, const char *name);

/* These hold and remove a record's file, as clp_file_hold() and its counterpart do. */
int clp_record_hold(const char *folder, const clp_record *record);
void clp_record_release(const char *folder, const char *name, int handle);

#endif
