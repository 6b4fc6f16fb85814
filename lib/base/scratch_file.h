/*
 * Room on disk for the length of a call. Such a file has no name and only its owner's permissions,
 * so no other user can open it, and the system frees it when it is closed or the process ends.
 */
#ifndef CLP_BASE_SCRATCH_FILE_H
#define CLP_BASE_SCRATCH_FILE_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

/* Reserves all the room at once, under $TMPDIR, or without that under /var/tmp or /tmp. */
clplace_status clp_scratch_file_open(int64_t bytes, int *file);
void clp_scratch_file_close(int file); /* accepts -1 */

enum {
    CLP_MOST_FILE_PIECES = 1024 /* Linux takes this many in one call. */
};

/* Joins pieces of memory that are neighbours in the file into one read or one write. */
typedef struct clp_file_transfer {
    int file;
    bool writes;
    int error; /* It is the errno of the first failure, after which nothing more is moved. */
    int64_t start, end;
    int count;
    struct iovec pieces[CLP_MOST_FILE_PIECES];
} clp_file_transfer;

void clp_file_transfer_add(clp_file_transfer *transfer, int64_t offset, void *memory, size_t size);

/* Moves the pieces that are still waiting, and returns the transfer's error. */
int clp_file_transfer_flush(clp_file_transfer *transfer);

#endif
