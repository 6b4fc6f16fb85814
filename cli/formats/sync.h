/* Brings a file's contents to its disk. */
#ifndef CLI_FORMATS_SYNC_H
#define CLI_FORMATS_SYNC_H

#include <clplace/clplace.h>

/* Has the disk start on what has been written so far. Any failure is left for cli_sync(). */
void cli_sync_start(const char *path);

/* Waits for the disk. Some file systems report only now that it is full. */
clplace_status cli_sync(const char *path);

#endif
