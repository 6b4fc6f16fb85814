/* Removes folders of unfinished files, also when a signal ends the process. */
#ifndef CLI_FORMATS_CLEANUP_H
#define CLI_FORMATS_CLEANUP_H

#include <clplace/status.h>

#include <stdbool.h>
#include <stddef.h>

enum {
    CLI_MAX_STAGINGS = 16 /* So many outputs may be unfinished at a time. */
};

/* Removes the folder and all in it, as far as it can. Follows no link. */
void cli_cleanup_remove(const char *folder);

/* Watches for exit() and the usual signals, and turns a file size limit into a failed write. */
clplace_status cli_cleanup_watch(void);

/* The folder is removed if the process ends, until it is spared. The text is not copied. */
void cli_cleanup_doom(const char *folder);
void cli_cleanup_spare(const char *folder);

/* Whether the path leads to a doomed folder. */
bool cli_cleanup_is_doomed(const char *path);

/* A signal that arrives between these two calls is deferred until the second. */
void cli_cleanup_hold(void);
void cli_cleanup_resume(void);

/* Installs a handler for each signal that is not ignored already, as under nohup. */
clplace_status cli_catch_signals(const int *numbers, size_t count, void (*handler)(int));

#endif
