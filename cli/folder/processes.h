/* The worker processes of a folder run. They serve all of its passes, since a start is slow. */
#ifndef CLI_FOLDER_PROCESSES_H
#define CLI_FOLDER_PROCESSES_H

#include <clplace/status.h>

#include <sys/types.h>

enum {
    CLI_MAX_JOBS = 256,
    CLI_SECONDS_TO_END = 5, /* A worker that takes longer is killed. */
    CLI_DEATH_TEXT_SIZE = 96
};

typedef struct cli_process {
    pid_t id; /* 0: there is none */
    int channel;
} cli_process;

typedef struct cli_processes {
    char *const *arguments; /* those after "filter", ending with NULL */
    cli_process all[CLI_MAX_JOBS];
} cli_processes;

/* Does nothing if that worker is running. It learns of its device from its first order. */
clplace_status cli_processes_start(cli_processes *processes, int index);

/* Waits for the worker to end, and says how it did. */
void cli_process_reap(cli_process *process, double seconds, char death[CLI_DEATH_TEXT_SIZE]);

/* Ends all workers, which must be idle. */
void cli_processes_end(cli_processes *processes);

#endif
