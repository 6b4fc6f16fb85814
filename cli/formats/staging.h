/*
 * An output is made under its own name in a hidden folder beside its destination, with whatever
 * sidecar files its format adds, and is moved into place only when complete. The folder is removed
 * after a failure too, and on SIGINT, SIGTERM and SIGHUP. commit.h does the moving.
 */
#ifndef CLI_FORMATS_STAGING_H
#define CLI_FORMATS_STAGING_H

#include "formats/paths.h"

#define CLI_OUTPUT_EXISTS "it exists; give --overwrite to replace it"

typedef struct cli_staging {
    const char *destination;
    const char *name;       /* its last component */
    char folder[PATH_MAX];  /* empty until it exists */
    char path[PATH_MAX];    /* where to write the output */
    char scratch[PATH_MAX]; /* Files whose paths start with this are not moved into place. */
    int lock;
    bool may_overwrite;
    bool is_replacing;         /* the destination exists */
    json_t *retired;           /* an object whose keys are the names of files beside it */
    json_t *retired_elsewhere; /* the same with paths */
} cli_staging;

/*
 * Mends what killed runs have left in the folder that holds `path`, once for each folder. This
 * comes before any file there is read, because some of them may be parked. One thread calls it at a
 * time.
 */
void cli_staging_recover(const char *path);

/* After a failure too, `staging` is released with cli_staging_close(). */
clplace_status cli_staging_open(cli_staging *staging, const char *destination, bool may_overwrite);

/* Fails if something is at the destination that may not be replaced. */
clplace_status cli_staging_check_destination(cli_staging *staging);

/* The sidecars that have been staged so far, as the keys of an object to json_decref(). */
clplace_status cli_staging_sidecars(const cli_staging *staging, json_t **names);

/* Has the commit remove a file that was a part of the old output. */
clplace_status cli_staging_retire(cli_staging *staging, const char *path);

/* Leaves the hidden folder where it is, for a later run or the user to mend. */
void cli_staging_abandon(cli_staging *staging);

/* Takes the hidden folder out of the paths in the current error message. */
void cli_staging_tidy_message(const cli_staging *staging);

/* Accepts a struct that is all zero. */
void cli_staging_close(cli_staging *staging);

#endif
