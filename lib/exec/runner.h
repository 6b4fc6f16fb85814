/*
 * A runner takes tiles through a device one after another, or through several for a pipeline. It
 * cuts them to fit, and retries when memory is short. A job on one device is one runner. Two
 * runners on one device overlap the transfers of one tile with the kernels of another.
 */
#ifndef CLP_EXEC_RUNNER_H
#define CLP_EXEC_RUNNER_H

#include "base/host_buffer.h"
#include "exec/device_state.h"
#include "exec/stream_io.h"

enum {
    /* Each halving leaves one tile waiting. An axis of n cells halves ceil(log2 n) times, and up
     * to three times more along blocks. */
    CLP_MOST_WAITING = 64 + 4 * CLPLACE_MAX_RANK
};

/* A runner's stop at one device. */
typedef struct clp_runner_device {
    clp_budget budget;
    clp_device_state *shared; /* NULL if no other runner comes here */
    int retries;
    int recoveries; /* the shared's, when the present tile began */
} clp_runner_device;

typedef struct clp_runner {
    const clp_logger *logger;
    clp_build_costs *costs; /* with a stopwatch */
    clp_stream_io *io;      /* NULL unless the job is streamed */
    clp_runner_device *devices;
    int device_count;

    int last_device;   /* where the last step ended, and so the one to blame for a failure */
    bool has_finished; /* a tile */
    bool has_written;  /* to a device array, or may have */
    bool is_spent;     /* a failure has changed what another try would need */
    clp_host_buffer intermediates[2]; /* from place to place */
    int waiting_count;
    clp_region waiting[CLP_MOST_WAITING]; /* a stack, whose top is the next tile */
} clp_runner;

/* The runner starts without tiles. The caller fills each of `devices` before the first step. */
void clp_runner_init(clp_runner *runner, const clp_logger *logger, clp_build_costs *costs,
                     clp_runner_device *devices, int device_count);

/* Runs the next tile and gives its cells, or gives 0 and prepares to try in another way. */
clplace_status clp_runner_step(clp_runner *runner, int64_t *finished_cells);

void clp_runner_clear(clp_runner *runner);

#endif
