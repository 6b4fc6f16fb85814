#include "formats/sync.h"

#include "message.h"

#include <fcntl.h>
#include <unistd.h>

/* With a flag that waits, this call would take the error that fsync() has to report. */
void cli_sync_start(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    (void)sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
    (void)close(file);
}

clplace_status cli_sync(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return cli_fail_errno();
    const clplace_status status =
        fsync(file) == 0 || errno == EINVAL ? CLPLACE_OK : cli_fail_errno();
    (void)close(file);
    return status;
}
