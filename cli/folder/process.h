/*
 * A worker process, seen from the run. It is this program started afresh with the same command
 * line: a mere fork would inherit the locks of GDAL's and the drivers' threads, but not the
 * threads.
 */
#ifndef CLI_FOLDER_PROCESS_H
#define CLI_FOLDER_PROCESS_H

#include "folder/channel.h"

#include <sys/types.h>

typedef struct cli_process {
    pid_t id; /* 0: there is none */
    int channel;
    cli_reply reply; /* the latest */
} cli_process;

/* `arguments` are those after "filter", and end with NULL. */
clplace_status cli_process_start(cli_process *process, char *const *arguments);

/* Waits for the next reply. False if the worker has ended. */
bool cli_process_receive(cli_process *process);

/* Has the worker end once it is idle; with `at_once`, also in the middle of a file. */
void cli_process_stop(const cli_process *process, bool at_once);

/*
 * Waits for the end until `deadline` on clp_clock_seconds(), and kills the worker after that.
 * Returns a status as waitpid() does.
 */
int cli_process_reap(cli_process *process, double deadline);

#endif
