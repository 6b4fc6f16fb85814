/*
 * A runner takes tiles through a device one after another, or through several for a pipeline. It
 * cuts them to fit, and retries when memory is short. A small job is one runner. Several
 * on one device overlap the upload of one tile, the kernels of another and the download of a third.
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

/* A runner's state for one of its devices. */
typedef struct clp_runner_device {
    clp_budget budget;
    clp_device_state *state; /* This is NULL if no other runner uses the device. */
    int retries;
    int recoveries; /* This is the shared state's count from when the present tile began. */
} clp_runner_device;

typedef struct clp_runner {
    const clp_logger *logger;
    clp_build_costs *costs; /* These must have a stopwatch. */
    clp_stream_io *io;      /* This is NULL unless the job is streamed. */
    clp_runner_device *devices;
    int device_count;

    /* The last step ended on this device, which is therefore blamed for a failure. */
    int last_device;
    bool has_finished; /* At least one tile is done. */
    bool has_written;  /* A device array has been written, or may have been. */
    bool cannot_retry; /* A failure has changed what another try would need. */
    /* These carry a pipeline's results from one device to the next. */
    clp_host_buffer intermediates[2];
    int waiting_count;
    clp_region waiting[CLP_MOST_WAITING]; /* This is a stack, whose top is the next tile. */
} clp_runner;

/* The runner starts without tiles. The caller fills each of `devices` before the first step. */
void clp_runner_init(clp_runner *runner, const clp_logger *logger, clp_build_costs *costs,
                     clp_runner_device *devices, int device_count);

/*
 * Runs the next tile and sets *finished_cells to its size. If the tile must be tried again in
 * another way, it prepares that and sets 0.
 */
clplace_status clp_runner_step(clp_runner *runner, int64_t *finished_cells);

void clp_runner_clear(clp_runner *runner);

#endif
