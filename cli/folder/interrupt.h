/* Defers SIGINT, SIGTERM and SIGHUP until a folder run has stopped its workers. */
#ifndef CLI_FOLDER_INTERRUPT_H
#define CLI_FOLDER_INTERRUPT_H

#include <clplace/status.h>

#include <stdbool.h>

clplace_status cli_interrupt_watch(void);
bool cli_is_interrupted(void);

/* Ends the process by the signal that came, if one did, so that a shell's loop stops too. */
void cli_interrupt_deliver(void);

#endif
