#include "base/key_lock.h"

#include "base/cancel.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OFFSET_DIGITS = 15 /* So many hexadecimal digits fit an off_t. */
};

static int open_locks(const char *folder)
{
    char *path =
        folder && clp_folder_make(folder, S_IRWXU) ? clp_text_format("%s/locks", folder) : NULL;
    const int handle = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR) : -1;
    free(path);
    return handle;
}

/* Each key has one byte of a file that stays empty, so no lock leaves anything behind. */
int clp_key_lock(const char *folder, const clp_digest *key, double seconds)
{
    const int handle = open_locks(folder);
    if (handle < 0)
        return -1;
    const off_t offset = strtoll(key->hex + CLP_DIGEST_LENGTH - OFFSET_DIGITS, NULL, 16);
    struct flock byte = {.l_type = F_WRLCK, .l_start = offset, .l_len = 1};
    clp_deadline deadline = clp_deadline_in(seconds);
    while (fcntl(handle, F_OFD_SETLK, &byte) != 0) {
        const bool is_held = errno == EAGAIN || errno == EACCES;
        if (!is_held || clp_deadline_has_passed(&deadline) || clp_cancel_is_requested()) {
            (void)close(handle);
            return -1;
        }
        clp_clock_sleep(0.01);
    }
    return handle;
}

/* Closing alone would leave the lock with a child that another thread has forked meanwhile. */
void clp_key_unlock(int handle)
{
    if (handle < 0)
        return;
    (void)fcntl(handle, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
    (void)close(handle);
}
