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

/* A registered folder is removed if the process ends. The text is not copied. */
void cli_cleanup_register(const char *folder);
void cli_cleanup_unregister(const char *folder);

/* Whether the path leads to a registered folder. */
bool cli_cleanup_is_registered(const char *path);

/* A signal that arrives between these two calls is deferred until the second. */
void cli_cleanup_hold(void);
void cli_cleanup_resume(void);

/* Installs a handler for each signal that is not ignored already, as under nohup. */
clplace_status cli_catch_signals(const int *numbers, size_t count, void (*handler)(int));

#endif
