#include "base/scratch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* A file system without nameless files gets one that loses its name at once. */
static int open_nameless(const char *folder)
{
    int file = open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    if (file >= 0 || (errno != EOPNOTSUPP && errno != EISDIR))
        return file;
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/clplace-XXXXXX", folder) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        (void)unlink(path);
    return file;
}

/* Returns an errno, or 0. */
static int reserve(int file, int64_t bytes)
{
    /* Passing this limit would raise SIGXFSZ, which ends the application. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)bytes > limit.rlim_cur)
        return EFBIG;
    /* A reservation that fails would first fill the disk, under everybody else's writes. */
    struct statvfs disk;
    if (fstatvfs(file, &disk) == 0 && disk.f_blocks > 0 &&
        (double)bytes > (double)disk.f_bavail * (double)disk.f_frsize)
        return ENOSPC;
    while (fallocate(file, 0, 0, bytes) != 0) {
        if (errno != EINTR)
            return errno == EOPNOTSUPP ? 0 : errno;
    }
    return 0;
}

static clplace_status open_in(const char *folder, int64_t bytes, int *file)
{
    *file = open_nameless(folder);
    const int error = *file < 0 ? errno : reserve(*file, bytes);
    if (!error)
        return CLPLACE_OK;
    clp_scratch_file_close(*file);
    *file = -1;
    return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, error,
                    "a scratch file of %" PRId64 " bytes cannot be made in %s: %s; set TMPDIR",
                    bytes, folder, strerror(error));
}

/* /tmp comes last because it is often held in memory. */
clplace_status clp_scratch_file_open(int64_t bytes, int *file)
{
    const char *chosen = getenv("TMPDIR");
    if (chosen && *chosen)
        return open_in(chosen, bytes, file);
    return open_in("/var/tmp", bytes, file) == CLPLACE_OK ? CLPLACE_OK
                                                          : open_in("/tmp", bytes, file);
}

void clp_scratch_file_close(int file)
{
    if (file >= 0)
        (void)close(file);
}

/* Returns the first piece that is not yet moved whole, and shortens it to what is left. */
static struct iovec *skip(struct iovec *next, const struct iovec *end, size_t moved)
{
    for (; next < end && moved >= next->iov_len; next++)
        moved -= next->iov_len;
    if (next < end)
        *next = (struct iovec){(char *)next->iov_base + moved, next->iov_len - moved};
    return next;
}

int clp_file_transfer_flush(clp_file_transfer *transfer)
{
    const struct iovec *end = transfer->pieces + transfer->count;
    for (struct iovec *next = transfer->pieces; next < end && !transfer->error;) {
        const ssize_t moved = (transfer->writes ? pwritev : preadv)(
            transfer->file, next, (int)(end - next), transfer->start);
        if (moved > 0) {
            next = skip(next, end, (size_t)moved);
            transfer->start += moved;
        } else if (moved == 0 || errno != EINTR) {
            transfer->error = moved == 0 ? EIO : errno;
        }
    }
    transfer->count = 0;
    return transfer->error;
}

void clp_file_transfer_add(clp_file_transfer *transfer, int64_t offset, void *memory, size_t size)
{
    if (offset != transfer->end || transfer->count == CLP_MOST_FILE_PIECES)
        (void)clp_file_transfer_flush(transfer);
    transfer->end = offset + (int64_t)size;
    if (transfer->count == 0) {
        transfer->start = offset;
    } else {
        struct iovec *last = &transfer->pieces[transfer->count - 1];
        if ((char *)last->iov_base + last->iov_len == memory) {
            last->iov_len += size;
            return;
        }
    }
    transfer->pieces[transfer->count++] = (struct iovec){memory, size};
}
