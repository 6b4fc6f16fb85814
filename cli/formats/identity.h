/* What tells whether an input has changed: digests of all the files that it is made of. */
#ifndef CLI_FORMATS_IDENTITY_H
#define CLI_FORMATS_IDENTITY_H

#include "base/digest.h"
#include "raster/coverage.h"

#include <clplace/status.h>

#include <jansson.h>
#include <time.h>

typedef struct cli_identity {
    json_t *members;  /* an object whose keys are the paths: the input, sidecars, a VRT's tiles */
    int version;      /* of the records that the digests are for */
    clp_digest stamp; /* of sizes, inodes and times; if unchanged, so are the contents */
    clp_digest contents; /* empty until cli_identity_read() */
} cli_identity;

/* Reads no cells. After a failure too, `identity` is released with cli_identity_clear(). */
clplace_status cli_identity_open(cli_identity *identity, const char *path, int version);
void cli_identity_clear(cli_identity *identity);

/* Reads the files to fill `contents`, unless that is filled already. */
clplace_status cli_identity_read(cli_identity *identity);

/* Whether a record's `stamp` or else its `contents` is that of the files. */
bool cli_identity_matches(cli_identity *identity, const json_t *recorded);

/*
 * Version 1 knows a member of an archive only by its name, size and time, and overlooks a file that
 * a VRT names as NETCDF:a.nc:z. This tells whether an archive or such a file is newer than `time`.
 */
bool cli_identity_has_newer_container(const cli_identity *identity, struct timespec time);

void cli_digest_extend(clp_digest *chain, const char *part);

/*
 * Adds the area's position relative to `tile`, so that the digest survives a mosaic that grows
 * elsewhere.
 */
void cli_digest_extend_area(clp_digest *chain, cli_rectangle area, cli_rectangle tile);

/* Adds the file's inode, size and times. */
void cli_digest_extend_stamp(clp_digest *stamp, const char *path);

/* An empty digest matches nothing. */
bool cli_json_has_digest(const json_t *object, const char *key, const clp_digest *digest);

clplace_status cli_digest_file(const char *path, clp_digest *digest);

/* False too if a file cannot be read. */
bool cli_have_same_bytes(const char *a, const char *b);

#endif
